# shellcheck shell=bash disable=SC2006,SC2059,SC2154
# Defines Ctrl-X and `os`, which turn words into a command. Sourcing this starts no process.

# Usage: [PREFIX]. Prints records of KIND, NAME and VALUE. Each field starts with PREFIX and ends in a NUL.
# Run it in a subshell. shellhook/assistant/situation/shell_state.py reads the records.
_shellhook_ask_state() {
  builtin local _shellhook_name IFS=$'\n' HISTTIMEFORMAT=
  builtin local _sh_start="${1-}%s\\0${1-}%s\\0${1-}"
  _shellhook_read_globbing
  builtin set -f +eu
  builtin printf "$_sh_start%s\\0" variable _shellhook_globbing "$_shellhook_globbing"
  _shellhook_ask_last_record "$1"
  builtin printf "$_sh_start" history ''
  builtin history 40
  builtin printf '\0'
  for _shellhook_name in "${!BASH_ALIASES[@]}"; do
    builtin printf "$_sh_start%s\\0" alias "$_shellhook_name" "${BASH_ALIASES[$_shellhook_name]}"
  done
  for _shellhook_name in $(builtin compgen -A function -X '_*'); do
    builtin printf "$_sh_start" function "$_shellhook_name"
    builtin declare -f -- "$_shellhook_name"
    builtin printf '\0'
  done
  for _shellhook_name in $(builtin compgen -A variable -X '_*'); do
    builtin printf "$_sh_start%s\\0" variable "$_shellhook_name" "${!_shellhook_name}"
  done
} 2>/dev/null

# Usage: PREFIX. Prints the environment as records, for the checker, which does not inherit it. Run it in a subshell.
_shellhook_ask_exports() {
  builtin local _shellhook_name IFS=$'\n'
  for _shellhook_name in $(builtin compgen -A export); do
    builtin printf "$1%s\\0" export "$_shellhook_name" "${!_shellhook_name-}"
  done
} 2>/dev/null

# Usage: [PREFIX]. Prints the record of the last line that ran.
_shellhook_ask_last_record() {
  builtin printf "${1-}%s\\0" last "${_shellhook_ask_last_counts-}" "${_shellhook_ask_last-}"
}

# Usage: STATUS LINE. Notes the line that has just run. For `os` that is the command which it ran, and not its own line.
_shellhook_ask_note_line() {
  [[ $2 != os && $2 != 'os '* && $2 != 'shellhook ask '* ]] || return 0
  _shellhook_ask_last=$2 _shellhook_ask_last_counts="$1 $((_shellhook_ask_lines = ${_shellhook_ask_lines-0} + 1))"
  [[ -n ${_shellhook_ask_filled-} ]] || return 0
  _shellhook_ask_filled=
  # The prompt does not wait for the history, and the subshell keeps this out of `jobs` and `$!`.
  (_shellhook_ask_last_record | _shellhook_cli ask --shell bash --shell-state 0 --ended &) >/dev/null 2>&1
}

# Runs `shellhook ask`. The shell's state goes in on descriptor 3, so that the terminal stays the input.
_shellhook_ask() {
  {
    _shellhook_ask_state | {
      builtin trap '' TSTP # after Ctrl-Z, bash would go on as if this had finished
      _shellhook_cli ask --shell bash --shell-state 3 "$@" 3<&0 <&4 4<&-
    }
  } 4<&0
}

# Usage: FOLDER. Runs the command in the folder, which has been shown, checked and accepted.
_shellhook_ask_run() {
  builtin local _shellhook_command
  IFS= builtin read -r -d '' _shellhook_command <"$1/command" || :
  : >|"$1/command" # it was accepted for one run
  if [[ -e $1/output ]]; then
    # The first byte tells the relay that both streams are open.
    { builtin printf .; builtin eval -- "$_shellhook_command"; } >>"$1/output" 2>>"$1/errors"
  else
    builtin eval -- "$_shellhook_command"
  fi
}

# Usage: FOLDER. Adds the command to the history. `history -s` replaces the calling line, so that is put back first.
_shellhook_ask_add_to_history() {
  builtin local entry
  [[ -o history ]] || return 0
  entry=$(HISTTIMEFORMAT='' builtin history 1)
  entry=${entry#*[0-9][ *] }
  [[ $entry != os && $entry != 'os '* ]] || builtin history -s -- "$entry"
  builtin history -s -- "$(<"$1/command")"
}

# Usage: ARGUMENT… Prints the words of `os rename *.txt to *.md` as they were typed, before bash expanded the globs.
_shellhook_ask_as_typed() {
  builtin local entry IFS=' '
  entry=$(HISTTIMEFORMAT='' builtin history 1)
  entry=${entry#*[0-9][ *] }
  [[ $entry == 'os '*[*?[]* ]] || return 0
  builtin local given="$*"
  entry=${entry//\\>/>}
  entry=${entry//\\</<} # as they were before Enter escaped them
  # shellcheck disable=SC2086 # the globs are to be expanded, and nothing else is
  builtin set -- ${entry#os }
  [[ $* != "$given" ]] || builtin printf %s "${entry#os }"
} 2>/dev/null

_shellhook_os() {
  builtin local _shellhook_folder _shellhook_line _shellhook_status=0 _shellhook_words
  _shellhook_line=$(_shellhook_ask_as_typed "$@") || :
  if [[ -n $_shellhook_line ]]; then
    IFS=' ' builtin read -ra _shellhook_words <<<"$_shellhook_line"
    builtin set -- "${_shellhook_words[@]}"
  fi
  _shellhook_folder=$(command mktemp -d "${TMPDIR:-/tmp}/shellhook-ask.XXXXXX") || return
  _shellhook_ask_unfinished=$_shellhook_folder
  _shellhook_ask --hand-over "$_shellhook_folder" "$@" || _shellhook_status=$?
  _shellhook_ask_run_all
  command rm -rf -- "$_shellhook_folder"
  _shellhook_ask_unfinished=
  return "$_shellhook_status"
}

# Cleans up before a prompt, if Ctrl-C ended `os` along with its command. A trap cannot do this, since bash would then
# run the rest of the command.
_shellhook_ask_finish() {
  builtin local folder=${_shellhook_ask_unfinished-}
  [[ -n $folder ]] || return 0
  _shellhook_ask_unfinished=
  [[ ! -f $folder/command ]] || _shellhook_ask --hand-over "$folder" --exit-code 130 || :
  command rm -rf -- "$folder"
}

# Runs each command that is handed over. It recurses, since bash leaves every loop when Ctrl-Z stops a job.
_shellhook_ask_run_all() {
  [[ -s $_shellhook_folder/command ]] || return 0
  _shellhook_ask_add_to_history "$_shellhook_folder"
  _shellhook_status=0
  _shellhook_line=$(<"$_shellhook_folder/command") _shellhook_ask_filled=
  _shellhook_ask_run "$_shellhook_folder" || _shellhook_status=$?
  _shellhook_ask_note_line "$_shellhook_status" "$_shellhook_line"
  if _shellhook_ask --hand-over "$_shellhook_folder" --exit-code "$_shellhook_status"; then
    _shellhook_ask_run_all
  fi
}

# Usage: BEFORE [AFTER]. Replaces the line, and puts the cursor between the two parts.
_shellhook_set_line() {
  # Before bash 5, the cursor's place is in bytes.
  ((BASH_VERSINFO[0] >= 5)) || [[ -n ${_ble_attached-} ]] || builtin local LC_ALL=C
  READLINE_LINE=$1${2-} READLINE_POINT=${#1}
  [[ -z ${_sh_stopped+set} ]] || _sh_typed=$READLINE_LINE # what ble.sh brings back after a stop
}

# Moves the cursor to the line's next placeholder. Fails if there is none.
_shellhook_ask_next_placeholder() {
  builtin local _sh_placeholder _sh_before _sh_after
  _shellhook_open_placeholder "$READLINE_LINE" || return 1
  _shellhook_set_line "$_sh_before" "$_sh_after"
  _shellhook_message placeholder "$_sh_placeholder"
  builtin printf '\n' >&2
}

# Handles Ctrl-X. The reply's first line is the command, its second lists the placeholders, and the rest explains it.
# bash/keys.bash explains why this uses backticks.
_shellhook_ask_line() {
  builtin local _shellhook_reply _shellhook_rest
  [[ $READLINE_LINE == *[![:space:]]* || (${_shellhook_more-0} == 0 && ${_shellhook_running-0} == 0) ]] || return 0
  ! _shellhook_ask_next_placeholder || return 0
  [[ $- != *[euxT]* ]] || { local - && builtin set +euxT; }
  _shellhook_fill_quickly "$READLINE_LINE" || _shellhook_fill_in_a_process
  [[ $_shellhook_reply == *$'\n'* ]] || return 0
  _shellhook_rest=${_shellhook_reply#*$'\n'}
  builtin printf '%s\n' "${_shellhook_rest#*$'\n'}" >&2
  if [[ $_shellhook_reply != $'\n'* ]]; then
    _shellhook_set_line "${_shellhook_reply%%$'\n'*}"
    _shellhook_expect_placeholders "${_shellhook_rest%%$'\n'*}"
    _shellhook_ask_filled=yes
  fi
}

# Sets _shellhook_reply from `shellhook ask`. Ctrl-C ends that process, and the typed words stay.
# Before bash 5.1 they are lost, since setting a trap here would take readline's signal handler away for good.
_shellhook_fill_in_a_process() {
  builtin local _shellhook_trap _shellhook_keeps_words=''
  if _shellhook_is_bash_5_1_or_later || [[ -n ${_ble_attached-} ]]; then
    _shellhook_keeps_words=yes _shellhook_trap=`builtin trap -p INT`
    builtin trap '' INT
  fi
  _shellhook_reply=`_shellhook_ask --fill -- "$READLINE_LINE" </dev/tty` || _shellhook_reply=
  if [[ -n $_shellhook_keeps_words ]]; then
    builtin eval "${_shellhook_trap:-builtin trap - INT}"
  else
    _shellhook_take_interrupt
  fi
}

# Handles a bare Ctrl-X. Readline calls this when its wait for the rest of a chord ends, also if Ctrl-C ended it.
# In that case the line is given up. With the person's own trap on INT, the trap runs and the request goes ahead.
_shellhook_on_ask_key() {
  builtin local _shellhook_interrupted='' _shellhook_unused
  if builtin trap -p INT >&- 2>&-; then # with a trap to list, the write fails
    builtin trap _shellhook_interrupted=yes INT
    _shellhook_take_interrupt
    # After an interrupt, readline would not set its signal handlers at the next prompt. A short `read -e` resets that.
    builtin trap '' INT # in bash 5.1, a second Ctrl-C during the read would leave its alarm to end the shell
    [[ -z $_shellhook_interrupted ]] || builtin read -e -r -t 0.01 _shellhook_unused || :
    builtin trap - INT
    [[ -z $_shellhook_interrupted ]] || { READLINE_LINE='' && builtin kill -INT $$; }
  fi
  _shellhook_take_interrupt
  _shellhook_ask_line
}

# Usage: KEY, such as C-x, C-g or M-a. The chords that start with it keep working, which before bash 5.1 takes a macro.
_shellhook_bind_ask_key() {
  builtin local keymap key=${1-}
  ((BASH_VERSINFO[0] >= 4)) || return 0
  case $key in
    [Cc]-?) key="\\C-${key#??}" ;;
    [Mm]-?) key="\\e${key#??}" ;;
    '') ;;
    *)
      _shellhook_message ask-key
      key=
      ;;
  esac
  for keymap in emacs vi-insert vi-command; do
    [[ -z ${_shellhook_ask_key-} ]] || builtin bind -m "$keymap" -r "$_shellhook_ask_key"
    # shellcheck disable=SC2016 # `$_` is passed when the key is pressed, which keeps it
    builtin bind -m "$keymap" -x '"\e[978a": _shellhook_ask_line "$_"'
    builtin bind -m "$keymap" '"\C-x\C-a": "\e[978a"'
    [[ -n $key ]] || continue
    if [[ $keymap != vi-command ]] && _shellhook_is_bash_5_1_or_later; then
      builtin bind -m "$keymap" -x "\"$key\": _shellhook_on_ask_key \"\$_\""
    else
      builtin bind -m "$keymap" "\"$key\": \"\\e[978a\""
    fi
  done
  _shellhook_ask_key=$key
}

if ! builtin type os >/dev/null 2>&1; then
  function os { _shellhook_os "$@"; }
fi
