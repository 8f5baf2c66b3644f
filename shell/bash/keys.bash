# shellcheck shell=bash disable=SC2034,SC2154,SC2016
# Readline's side. A key that accepts a line becomes a macro of two private sequences: the first runs the check, and
# the check binds the second to what the key did before, or to nothing.
#
# At PS2, bound commands run in the middle of the parser's work, and anything that resets the parser inside an open quote
# corrupts bash's memory. So bind only simple commands, since a reserved word may be a syntax error there; and in all
# that they call, short of a subshell, use backticks: expanding `$(…)` runs the parser.

_shellhook_keymaps=(emacs vi-insert vi-command)
_shellhook_accepting=(accept-line operate-and-get-next insert-comment vi-eof-maybe)
_shellhook_editing=(edit-and-execute-command vi-edit-and-execute-command)
# The private sequences differ only in their last character: each `bind` walks every keymap that they add.
_shellhook_finish_key='\e[978f'
_shellhook_word_key='\e[978w'
_shellhook_space_key='\e[978 ' # ends in the character that it inserts

_shellhook_bind_keys() {
  local keymap index line lines
  lines=$(_shellhook_list_bindings)
  for keymap in "${_shellhook_keymaps[@]}"; do
    for index in "${!_shellhook_accepting[@]}"; do
      builtin bind -m "$keymap" -x "\"\\e[978$index\": _shellhook_on_enter ${_shellhook_accepting[index]} \"\$_\""
    done
    builtin bind -m "$keymap" -x '"\e[978e": _shellhook_on_edit "$_"'
    builtin bind -m "$keymap" -x "\"$_shellhook_word_key\": _shellhook_on_word \"\$_\""
  done
  local IFS=$'\n'
  for line in $lines; do
    case $line in
      '" "'*) [[ $line == *'\e[978'* ]] || _shellhook_foreign_spaces+=" $keymap" ;;
      '"'*) ;;
      'magic-space '*) [[ $line != *'" "'* ]] || _shellhook_space=magic-space ;;
      *'"'*) _shellhook_take_keys "$keymap" "${line%% *}" "${line#*\"}" ;;
      emacs | vi-insert | vi-command) keymap=$line ;;
    esac
  done
  # Before bash 5.2 this function has no name to look for.
  [[ $lines == *vi-edit-and-execute-command* ]] || builtin bind -m vi-command '"v": "\e[978e"'
}

_shellhook_list_bindings() {
  local LC_ALL=C keymap name
  for keymap in "${_shellhook_keymaps[@]}"; do
    builtin printf '%s\n' "$keymap"
    for name in "${_shellhook_accepting[@]}" "${_shellhook_editing[@]}" magic-space; do
      builtin bind -m "$keymap" -q "$name"
    done
    builtin bind -m "$keymap" -s -X
  done
}

# KEYMAP FUNCTION KEYS, the keys as `bind -q` lists them. Only those that have the function now are taken.
_shellhook_take_keys() {
  local keys=${3//'\M-'/'\e'} index macro='\e[978e'
  for index in "${!_shellhook_accepting[@]}"; do
    [[ $2 != "${_shellhook_accepting[index]}" ]] || macro="\\e[978$index$_shellhook_finish_key"
  done
  while [[ $keys == *\"* ]]; do
    [[ $keys == '\e[978'* ]] || builtin bind -m "$1" "\"${keys%%\"*}\": \"$macro\""
    keys=${keys#*\"}
    keys=${keys#*\"}
  done
}

# What the second half of the macro does: a readline function, or nothing.
_shellhook_finish_with() {
  builtin bind "\"$_shellhook_finish_key\": ${1:-\"\"}"
}

# live | quiet
_shellhook_bind_space() {
  [[ $1 != "${_shellhook_space_is-quiet}" && (-o emacs || -o vi) ]] || return 0
  _shellhook_space_is=$1
  local keymap action=$_shellhook_space
  [[ $1 != live ]] || action="\"$_shellhook_space_key$_shellhook_word_key\""
  for keymap in emacs vi-insert; do
    [[ ${_shellhook_foreign_spaces-} != *"$keymap"* ]] || continue # the person's own macro or command stays
    builtin bind -m "$keymap" "\"$_shellhook_space_key\": $_shellhook_space"
    builtin bind -m "$keymap" "\" \": $action"
  done
}

# ASK_KEY. Called when the settings change.
_shellhook_configure() {
  [[ -o emacs || -o vi ]] || return 0
  _shellhook_bind_space "$_shellhook_live"
  [[ $1 == "${_shellhook_ask_key_is-unbound}" ]] || _shellhook_bind_ask_key "$1"
  _shellhook_ask_key_is=$1
}

_shellhook_install() {
  local -
  builtin set -f +u
  _shellhook_begin bash on
  _shellhook_space=${_shellhook_space:-self-insert}
  _shellhook_reset_lines
  _shellhook_hook_prompts
  # With editing off, `bind` only complains; its bindings serve once editing is on.
  _shellhook_bind_keys 2>/dev/null
  _shellhook_configure "${_shellhook_ask_key_is-${SHELLHOOK_SHELL_ASK_KEY:-C-x}}"
}
