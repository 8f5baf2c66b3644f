# shellcheck shell=bash disable=SC2034,SC2154,SC2016
# Binds readline's keys. A key that accepts a line becomes a macro of two private sequences: the first runs the check, and
# the check binds the second to what the key did before, or to nothing.
#
# At PS2, bound commands run in the middle of the parser's work, and anything that resets the parser inside an open quote
# corrupts bash's memory. So bind only simple commands, since a reserved word may be a syntax error there; and in all
# that they call, short of a subshell, use backticks: expanding `$(…)` runs the parser.

# The private sequences differ only in their last character: each `bind` walks every keymap that they add.
_shellhook_finish_key='\e[978f'
_shellhook_word_key='\e[978w'
_shellhook_space_key='\e[978 ' # ends in the character that it inserts

# Usage: LISTING, from _shellhook_list_bindings. Puts the check on every key that accepts a line.
_shellhook_bind_keys() {
  local keymap line IFS=$'\n' options=$-
  builtin set -f
  for line in $1; do
    case $line in
      *' any keys.') ;;
      emacs | vi-insert | vi-command) keymap=$line && _shellhook_bind_decoy ;;
      '" "'*) [[ $line == *'\e[978'* ]] || _shellhook_foreign_spaces+=" $keymap" ;;
      '"\C-m"'*) [[ $line == *'\e[978'* ]] || _shellhook_foreign_enter=yes ;;
      '"'*) ;;
      'set keyseq-timeout '*) _shellhook_chord_time=${line##* } ;;
      accept-line*) _shellhook_take_keys 0 _shellhook_on_enter ;;
      operate-and-get-next*) _shellhook_take_keys 1 _shellhook_on_enter ;;
      insert-comment*) _shellhook_take_keys 2 _shellhook_on_enter ;;
      vi-eof-maybe*) _shellhook_take_keys 3 _shellhook_on_enter ;;
      *edit-and-execute-command*) _shellhook_take_keys e _shellhook_on_edit ;;
      magic-space*'" "'*) _shellhook_space=magic-space ;;
    esac
  done
  [[ $options == *f* ]] || builtin set +f
  # Before bash 5.2 this function has no name to look for.
  [[ $1 == *vi-edit-and-execute-command* ]] || keymap=vi-command line='"v"' _shellhook_take_keys e _shellhook_on_edit
}

# When anyone binds over a key that ran a command, bash 5.1 forgets the command of the first such key that is left in
# $keymap. That would be the one behind Enter, so this binds a sequence that sorts before it and is never pressed.
_shellhook_bind_decoy() {
  [[ $BASH_VERSION != 5.1.* ]] || builtin bind -m "$keymap" -x '"\e[978!": :'
}

_shellhook_list_bindings() {
  local LC_ALL=C keymap name
  for keymap in emacs vi-insert vi-command; do
    builtin printf '%s\n' "$keymap"
    for name in accept-line operate-and-get-next insert-comment vi-eof-maybe magic-space \
      edit-and-execute-command vi-edit-and-execute-command; do
      builtin bind -m "$keymap" -q "$name"
    done
    builtin bind -m "$keymap" -s -X
  done
  builtin bind -v
}

# Usage: CHARACTER HANDLER. Rebinds the keys that `bind -q` listed in $line, in $keymap. CHARACTER ends their sequence.
_shellhook_take_keys() {
  local keys=${line//'\M-'/'\e'} macro="\\e[978$1" handler=$2
  [[ $1 == e ]] || macro+=$_shellhook_finish_key handler+=" ${line%% *}"
  builtin bind -m "$keymap" -x "\"\\e[978$1\": $handler \"\$_\""
  while [[ $keys == *\"*\"* ]]; do
    keys=${keys#*\"}
    [[ $keys == '\e[978'* ]] || builtin bind -m "$keymap" "\"${keys%%\"*}\": \"$macro\""
    keys=${keys#*\"}
  done
}

# Usage: FUNCTION. Sets what the second half of the macro does: a readline function, or nothing if that is empty.
_shellhook_finish_with() {
  builtin bind "\"$_shellhook_finish_key\": ${1:-\"\"}"
}

# Usage: live|quiet. Makes Space show live warnings, or gives it back its plain job.
_shellhook_bind_space() {
  [[ $1 != "${_shellhook_space_is-quiet}" && (-o emacs || -o vi) ]] || return 0
  _shellhook_space_is=$1
  local keymap action=$_shellhook_space
  [[ $1 != live ]] || action="\"$_shellhook_space_key$_shellhook_word_key\""
  for keymap in emacs vi-insert; do
    [[ ${_shellhook_foreign_spaces-} != *"$keymap"* ]] || continue # the person's own macro or command stays
    builtin bind -m "$keymap" -x "\"$_shellhook_word_key\": _shellhook_on_word \"\$_\""
    builtin bind -m "$keymap" "\"$_shellhook_space_key\": $_shellhook_space" "\" \": $action"
  done
}

# Usage: ASK_KEY. Binds the keys anew when the settings change.
_shellhook_configure() {
  [[ -z ${_ble_attached-} ]] || { _shellhook_configure_ble "$1" && return; }
  [[ -o emacs || -o vi ]] || return 0
  _shellhook_bind_space "$_shellhook_live"
  [[ $1 != "${_shellhook_ask_key_is-unbound}" ]] || return 0
  _shellhook_bind_ask_key "$1"
  _shellhook_ask_key_is=$1
  [[ $1 == [Cc]-[Xx] ]] && ((0 < ${_shellhook_chord_time:-0} && _shellhook_chord_time < 400)) || return 0
  builtin bind -m emacs -r '\C-x' # see _shellhook_bind_decoy
  builtin bind -m emacs -x '"\e[978k": _shellhook_on_chord "$_"'
  builtin bind -m emacs "\"\\C-x\": \"\\e[978k$_shellhook_finish_key\""
}

# Waits for the rest of a chord. Readline itself waits only for keyseq-timeout, which some people make tiny.
_shellhook_on_chord() {
  local _sh_key
  _shellhook_finish_with ''
  if IFS= builtin read -r -s -n 1 -t 0.4 _sh_key; then
    builtin printf -v _sh_key '"\\C-x\\%03o"' "'${_sh_key:-$'\n'}"
    _shellhook_finish_with "$_sh_key"
  else
    _shellhook_finish_with '"\e[978a"'
  fi
}

# One background process lists the bindings and then becomes the checker, to save a fork. Call this in a subshell.
_shellhook_list_and_warm_up() {
  {
    _shellhook_list_bindings
    exec >/dev/null
    _shellhook_launch start
  } &
}

_shellhook_install() {
  [[ $- != *u* ]] || { local - && builtin set +u; }
  _shellhook_begin bash on
  _shellhook_space=${_shellhook_space:-self-insert}
  _shellhook_reset_lines
  _shellhook_hook_prompts
  _shellhook_has_preexec || _shellhook_expect_wrapper
  ! _shellhook_detect_ble || { (_shellhook_warm_up) && return; } # readline's keys are all its own
  # With editing off, `bind` only complains; its bindings serve once editing is on.
  _shellhook_finish_with '' 2>/dev/null # the first `bind` sets readline up, which the subshell then need not repeat
  { _shellhook_bind_keys "$(_shellhook_list_and_warm_up)"; } 2>/dev/null
  _shellhook_configure "${_shellhook_ask_key_is-${SHELLHOOK_SHELL_ASK_KEY:-C-x}}"
}
