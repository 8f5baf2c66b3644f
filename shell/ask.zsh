# Asking in words: Ctrl-X and `os`. Sourcing this starts no process.

# Records of KIND, NAME and VALUE, each ended by a NUL. Runs in a subshell.
_shellhook_ask_state() {
  builtin emulate -L zsh
  builtin local _shellhook_name
  for (( _shellhook_name = HISTCMD - 40; _shellhook_name <= HISTCMD; _shellhook_name++ )); do
    builtin printf 'command\0\0%s\0' "${history[$_shellhook_name]}"
  done
  for _shellhook_name in ${(k)aliases}; do
    builtin printf 'alias\0%s\0%s\0' "$_shellhook_name" "${aliases[$_shellhook_name]}"
  done
  for _shellhook_name in ${${(k)functions}:#_*}; do
    builtin printf 'function\0%s\0%s() {\n%s\n}\0' "$_shellhook_name" "$_shellhook_name" \
      "${functions[$_shellhook_name]//$'\0'}"
  done
  for _shellhook_name in ${(M)${(k)parameters[(R)scalar]}:#[[:alpha:]]*}; do
    builtin printf 'variable\0%s\0%s\0' "$_shellhook_name" "${${(P)_shellhook_name}//$'\0'}"
  done
} 2>/dev/null

# The state goes in on descriptor 3, so that the terminal stays the input.
_shellhook_ask() {
  builtin emulate -L zsh -o no_multios
  { _shellhook_ask_state | _shellhook_cli ask --shell zsh --shell-state 3 "$@" 3<&0 <&4 4<&- } 4<&0
}

# Runs the command in FOLDER, which has been shown, gated and accepted, under the person's own options.
_shellhook_ask_run() {
  builtin local _shellhook_command="$(<"$1/command")"
  if [[ -e $1/output ]]; then
    # The first byte tells the relay that both streams are open.
    { builtin printf .; builtin eval " $_shellhook_command" } >>"$1/output" 2>>"$1/errors"
  else
    builtin eval " $_shellhook_command"
  fi
}

_shellhook_os() {
  builtin local _shellhook_folder _shellhook_status=0
  _shellhook_folder="$(command mktemp -d "${TMPDIR:-/tmp}/shellhook-ask.XXXXXX")" || return
  {
    _shellhook_ask --hand-over "$_shellhook_folder" "$@" || _shellhook_status=$?
    _shellhook_ask_carry_out
  } always {
    command rm -rf -- "$_shellhook_folder"
  }
  return $_shellhook_status
}

# Recursion, since zsh leaves every loop on Ctrl-C.
_shellhook_ask_carry_out() {
  [[ -f $_shellhook_folder/command ]] || return 0
  builtin print -rs -- "$(<"$_shellhook_folder/command")"
  _shellhook_status=130
  {
    _shellhook_ask_run "$_shellhook_folder" && _shellhook_status=0 || _shellhook_status=$?
  } always {
    TRY_BLOCK_INTERRUPT=0 # Ctrl-C ends the command, and `os` goes on to keep its result
  }
  if _shellhook_ask --hand-over "$_shellhook_folder" --exit-code "$_shellhook_status"; then
    _shellhook_ask_carry_out
  fi
}

# The reply's first line is for the buffer, and the rest goes beneath it.
_shellhook_ask_widget() {
  builtin emulate -L zsh
  builtin local _shellhook_reply
  [[ $BUFFER == *[^[:space:]]* && $CONTEXT == start ]] || return 0
  builtin trap '' INT # Ctrl-C would throw the typed words away
  builtin zle -I
  _shellhook_reply="$(_shellhook_ask --fill -- "$BUFFER" </dev/tty 2>/dev/tty)" || return 0
  if [[ $_shellhook_reply != $'\n'* ]]; then
    builtin zle split-undo
    BUFFER=${_shellhook_reply%%$'\n'*}
    CURSOR=$#BUFFER
  fi
  builtin typeset -g _shellhook_ask_line=$BUFFER
  builtin zle -R # a message is placed by where the line is, so the line comes first
  builtin zle -M -- "${_shellhook_reply#*$'\n'}"
}

# KEY is such as C-x, C-g or M-a. The chords that start with it go on working.
_shellhook_bind_ask_key() {
  builtin emulate -L zsh
  builtin local keymap key
  case $1 in
    [Cc]-?) key="^${1#??}" ;;
    [Mm]-?) key="^[${1#??}" ;;
    ?*) builtin print -u2 'shellhook: shell.ask_key must look like C-g or M-a; Ctrl-X Ctrl-A still works' ;;
  esac
  builtin zle -N shellhook-ask _shellhook_ask_widget
  for keymap in emacs viins vicmd; do
    [[ -z $_shellhook_ask_key ]] || builtin bindkey -M $keymap -r $_shellhook_ask_key
    builtin bindkey -M $keymap '^X^A' shellhook-ask
    [[ -z $key ]] || builtin bindkey -M $keymap $key shellhook-ask
  done
  builtin typeset -g _shellhook_ask_key=$key
}

if ! builtin whence os >/dev/null; then
  function os { _shellhook_os "$@" }
  builtin alias os='noglob os' # so that a question may end in `?`
fi
