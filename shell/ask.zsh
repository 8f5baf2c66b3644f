# Defines Ctrl-X and `os`, which turn words into a command. Sourcing this starts no process.

# Usage: [PREFIX]. Prints records of KIND, NAME and VALUE. Each field starts with PREFIX and ends in a NUL.
# Run it in a subshell. shellhook/assistant/situation/shell_state.py reads the records.
_shellhook_ask_state() {
  builtin emulate -L zsh
  builtin local _shellhook_name _shellhook_line _sh_field="$1%s\\0"
  for (( _shellhook_name = HISTCMD - 40; _shellhook_name <= HISTCMD; _shellhook_name++ )); do
    _shellhook_line=${history[$_shellhook_name]}
    (( ${_shellhook_ask_hidden[(Ie)${_shellhook_line//[[:space:]]}]} )) ||
      builtin printf $_sh_field command '' "${_shellhook_line//$'\0'}"
  done
  _shellhook_ask_last_record "$1"
  builtin printf $_sh_field variable _shellhook_globbing "${_shellhook_globbing-}"
  for _shellhook_name in ${(k)aliases}; do
    builtin printf $_sh_field alias "$_shellhook_name" "${aliases[$_shellhook_name]//$'\0'}"
  done
  for _shellhook_name in ${${(k)functions}:#_*}; do
    builtin printf $_sh_field function "$_shellhook_name" \
      "$_shellhook_name() {"$'\n'"${functions[$_shellhook_name]//$'\0'}"$'\n}'
  done
  for _shellhook_name in ${(M)${(k)parameters[(R)scalar]}:#[[:alpha:]]*}; do
    builtin printf $_sh_field variable "$_shellhook_name" "${${(P)_shellhook_name}//$'\0'}"
  done
} 2>/dev/null

# Usage: PREFIX. Prints the environment as records, for the checker, which does not inherit it.
_shellhook_ask_exports() {
  builtin local _shellhook_name
  for _shellhook_name in ${(k)parameters[(R)*-export*]}; do
    builtin printf "$1%s\\0" export "$_shellhook_name" "${${(P)_shellhook_name}//$'\0'}"
  done
} 2>/dev/null

# Usage: [PREFIX]. Prints the record of the last line that ran.
_shellhook_ask_last_record() {
  builtin printf "${1-}%s\\0" last "$_shellhook_ask_last_counts" "${_shellhook_ask_last//$'\0'}"
}

# Usage: STATUS LINE. Notes the line that has just run. For `os` that is the command which it ran, and not its own line.
_shellhook_ask_note_line() {
  _shellhook_ask_entered=
  [[ $2 != (os|'shellhook ask')([[:space:]]*|) ]] || return 0
  _shellhook_ask_last=$2 _shellhook_ask_last_counts="$1 $(( ++_shellhook_ask_lines ))"
  [[ -n $_shellhook_ask_filled ]] || return 0
  _shellhook_ask_filled=
  # The prompt does not wait for the history, and the subshell keeps this out of `jobs` and `$!`.
  (_shellhook_ask_last_record | _shellhook_cli ask --shell zsh --shell-state 0 --ended &!) >/dev/null 2>&1
}

# Runs `shellhook ask`. The shell's state goes in on descriptor 3, so that the terminal stays the input.
_shellhook_ask() {
  builtin emulate -L zsh -o no_multios
  { _shellhook_ask_state | _shellhook_cli ask --shell zsh --shell-state 3 "$@" 3<&0 <&4 4<&- } 4<&0
}

# Usage: FOLDER. Runs the command in the folder, which has been shown, checked and accepted, under the person's options.
_shellhook_ask_run() {
  builtin local _shellhook_command="$(<"$1/command")"
  : >|"$1/command" # it was accepted for one run
  if [[ -e $1/output ]]; then
    # The first byte tells the relay that both streams are open.
    { builtin printf .; builtin eval " $_shellhook_command" } >>"$1/output" 2>>"$1/errors"
  else
    builtin eval " $_shellhook_command"
  fi
}

_shellhook_os() {
  builtin local _shellhook_folder _shellhook_line _shellhook_status=0
  _shellhook_folder="$(command mktemp -d "${TMPDIR:-/tmp}/shellhook-ask.XXXXXX")" || return
  builtin typeset -g _shellhook_ask_unfinished=$_shellhook_folder
  _shellhook_ask --hand-over "$_shellhook_folder" "$@" || _shellhook_status=$?
  while [[ -s $_shellhook_folder/command ]]; do
    _shellhook_line="$(<"$_shellhook_folder/command")" _shellhook_ask_filled=
    builtin print -rs -- "$_shellhook_line"
    _shellhook_ask_run "$_shellhook_folder" && _shellhook_status=0 || _shellhook_status=$?
    () { builtin emulate -L zsh; _shellhook_ask_note_line "$@" } "$_shellhook_status" "$_shellhook_line"
    [[ -d $_shellhook_folder ]] || break # after Ctrl-Z, a copy of this function goes on with the job
    _shellhook_ask --hand-over "$_shellhook_folder" --exit-code "$_shellhook_status" || break
  done
  # Ctrl-Z leaves the loop, and zsh then waits for no program until its next prompt.
  [[ -f $_shellhook_folder/command ]] || _shellhook_ask_finish
  return $_shellhook_status
}

# Usage: [STATUS]. Cleans up after `os`. It is also called before a prompt, since Ctrl-C and Ctrl-Z end `os` early.
_shellhook_ask_finish() {
  builtin local exit_code=$(( ${1:-0} > 128 ? ${1:-0} : 130 )) folder=${_shellhook_ask_unfinished-}
  [[ -n $folder ]] || return 0
  _shellhook_ask_unfinished=
  [[ ! -f $folder/command ]] || _shellhook_ask --hand-over "$folder" --exit-code $exit_code || :
  command rm -rf -- "$folder"
}

# Notes each line that starts with a space as it is entered, since HIST_REDUCE_BLANKS would remove that space.
_shellhook_ask_note_hidden() {
  [[ $1 != *[^[:space:]]* ]] || _shellhook_ask_entered=$1
  [[ $1 == ' '* ]] || return 0
  builtin emulate -L zsh
  _shellhook_ask_hidden+=("${1//[[:space:]]}")
}

# Usage: BEFORE [AFTER]. Replaces the line, and puts the cursor between the two parts.
_shellhook_set_line() {
  builtin zle || return 0
  BUFFER=$1${2-}
  CURSOR=$#1
}

# Moves the cursor to the line's next placeholder. Fails if there is none.
_shellhook_ask_next_placeholder() {
  builtin local _sh_placeholder _sh_before _sh_after _sh_text
  _shellhook_open_placeholder "$BUFFER" || return 1
  builtin zle split-undo
  _shellhook_set_line "$_sh_before" "$_sh_after"
  builtin typeset -g _shellhook_ask_line=$BUFFER
  _shellhook_translate placeholder
  _shellhook_ask_show "${_sh_text/\%s/$_sh_placeholder}"
}

# Handles Ctrl-X. The reply's first line is the command, its second lists the placeholders, and the rest explains it.
_shellhook_ask_widget() {
  builtin emulate -L zsh
  builtin local _shellhook_reply
  [[ $CONTEXT == start ]] || return 0
  ! _shellhook_ask_next_placeholder || return 0
  _shellhook_hang_up # a live warning's request may still be out
  if ! _shellhook_fill_quickly "${BUFFER//$'\0'}"; then
    builtin trap '' INT # Ctrl-C would throw the typed words away
    builtin zle -I
    _shellhook_reply="$(_shellhook_ask --fill -- "$BUFFER" </dev/tty 2>/dev/tty)" || return 0
  fi
  if [[ $_shellhook_reply != $'\n'* ]]; then
    builtin zle split-undo
    _shellhook_set_line "${_shellhook_reply%%$'\n'*}"
    _shellhook_expect_placeholders "${${_shellhook_reply#*$'\n'}%%$'\n'*}"
    _shellhook_ask_filled=yes
  fi
  builtin typeset -g _shellhook_ask_line=$BUFFER
  _shellhook_ask_show "${_shellhook_reply#*$'\n'*$'\n'}"
}

_shellhook_ask_show() {
  if (( ${#${:-·}} > 1 )) && [[ $1 == *[^[:ascii:]]* ]]; then
    _shellhook_say "$1" # without a UTF-8 locale, the editor would spell out each byte
  else
    builtin zle -R # a message is placed by where the line is, so the line comes first
    _shellhook_show_message "$1"
  fi
}

# Waits half a second for the rest of a chord. zsh itself waits only for KEYTIMEOUT, which vi users make tiny.
_shellhook_ask_or_chord() {
  builtin emulate -L zsh
  builtin local keys=$KEYS spelled=$KEYS next seconds=$(( (50 - ${KEYTIMEOUT:-40}) / 100.0 ))
  while (( seconds > 0 )) && [[ -n $(builtin bindkey -M $KEYMAP -p -- $spelled) ]] && builtin read -k -t $seconds next; do
    keys+=$next spelled+=${${next/\\/\\\\}/\^/\\^}
    if [[ $(builtin bindkey -M $KEYMAP -- $spelled) != *' undefined-key' ]]; then
      builtin zle -U -- $keys # now they come together
      return
    fi
  done
  builtin zle -U -- "${keys#$KEYS}"
  builtin zle shellhook-ask
}

# Usage: KEY, such as C-x, C-g or M-a. The chords that start with it keep working.
_shellhook_bind_ask_key() {
  builtin emulate -L zsh
  builtin local keymap key
  case $1 in
    [Cc]-?) key="^${1#??}" ;;
    [Mm]-?) key="^[${1#??}" ;;
    ?*) _shellhook_message ask-key ;;
  esac
  builtin zle -N shellhook-ask _shellhook_ask_widget
  builtin zle -N shellhook-ask-or-chord _shellhook_ask_or_chord
  for keymap in emacs viins vicmd; do
    [[ -z $_shellhook_ask_key ]] || builtin bindkey -M $keymap -r $_shellhook_ask_key
    builtin bindkey -M $keymap '^X^A' shellhook-ask
    [[ -z $key ]] || builtin bindkey -M $keymap $key shellhook-ask-or-chord
  done
  builtin typeset -g _shellhook_ask_key=$key
}

builtin typeset -g _shellhook_ask_{entered,filled,last,last_counts}
builtin typeset -gi _shellhook_ask_lines
builtin typeset -ga zshaddhistory_functions _shellhook_ask_hidden
zshaddhistory_functions=(${zshaddhistory_functions:#_shellhook_ask_note_hidden} _shellhook_ask_note_hidden)

if ! builtin whence os >/dev/null; then
  function os { _shellhook_os "$@" }
  builtin alias os='noglob os' # so that a question may end in `?`
fi
