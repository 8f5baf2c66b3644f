# shellcheck shell=bash disable=SC2034,SC2154,SC2016
# ble.sh takes readline's place. Every line that it runs is first registered, whole and expanded, and is judged there.

# Hooks into ble.sh. Fails if this version lacks the functions that we need.
_shellhook_join_ble() {
  [[ -z ${_shellhook_ble_joined-} ]] || return 0
  builtin declare -F blehook ble/function#advice ble-edit/exec/register ble/widget/default/accept-line \
    ble/edit/enter-command-layout ble/term/leave-for-widget >/dev/null || return 1
  _shellhook_ble_joined=yes _shellhook_ble_typed='' _shellhook_ble_warning=''
  ble/function#advice around ble-edit/exec/register _shellhook_on_ble_line
  ble/function#advice around ble/widget/default/accept-line _shellhook_on_ble_enter
  ble/function#advice around ble/widget/.MACRO _shellhook_on_ble_macro
  blehook ADDHISTORY!=_shellhook_on_ble_history POSTEXEC!=_shellhook_on_ble_end ATTACH!=_shellhook_on_ble_attach \
    unload!=_shellhook_on_ble_unload
  ble/function#try ble/util/idle.push-background _shellhook_on_ble_idle
  [[ -z ${_ble_attached-} ]] || _shellhook_on_ble_attach
}

# Loading ble.sh again defines its functions, hooks and keys anew, without ours. The next prompt then joins it again.
_shellhook_on_ble_unload() {
  _shellhook_ble_joined='' _shellhook_as_seen=''
  builtin unset _shellhook_ble_ask_key
}

_shellhook_on_ble_attach() {
  local _sh_keymap
  # Our Ctrl-X leaves readline an empty table of chords, in which it would hold back the next key. This discards it.
  ! _shellhook_is_bash_5_1_or_later || for _sh_keymap in emacs vi-insert vi-command; do
    builtin bind -m "$_sh_keymap" '"\C-x\C-a": ""'
    builtin bind -m "$_sh_keymap" -r '\C-x\C-a'
  done
  _shellhook_configure_ble "${_shellhook_ask_key_is-${SHELLHOOK_SHELL_ASK_KEY:-C-x}}"
}

# A stopped line comes back for editing, unless Ctrl-C dropped it.
_shellhook_on_ble_enter() {
  local _sh_stopped='' _sh_typed=$_ble_edit_str
  ble/function#advice/do
  [[ -n $_sh_stopped ]] || return 0
  ble/edit/leave-command-layout # as the end of the command would have
  [[ $_sh_stopped == drop ]] && return 0
  _shellhook_stopped=$_sh_typed
  ble-edit/content/reset-and-check-dirty "$_sh_typed"
  _ble_edit_ind=${#_sh_typed}
}

_shellhook_on_ble_history() {
  [[ -z ${_sh_stopped-} ]]
}

_shellhook_on_ble_line() {
  local _sh_kind _sh_text _sh_escaped _sh_last_argument=$_ble_edit_exec_lastarg _sh_room=wanted
  ! _shellhook_escape_comparisons "${ADVICE_WORDS[1]}" || ADVICE_WORDS[1]=$_sh_escaped
  _shellhook_ble_typed='' _shellhook_ble_warning=''
  builtin shopt -q interactive_comments && _shellhook_comments=yes || _shellhook_comments=
  if _shellhook_is_joined "${ADVICE_WORDS[1]}"; then
    _sh_kind=drop _ble_edit_kill_ring[0]=${ADVICE_WORDS[1]}
  else
    _shellhook_judge "${ADVICE_WORDS[1]}"
  fi 2>&"$_ble_util_fd_tui_stderr"
  if [[ $_sh_room == made ]]; then
    ble/term/enter-for-widget
    ble/edit/leave-command-layout
  fi
  [[ $_sh_kind != denied ]] || _sh_kind=run ADVICE_WORDS[1]=$_shellhook_denied_line
  if [[ $_sh_kind == run || $_sh_kind == more ]]; then
    _shellhook_credit=1
    [[ $_sh_room != made || -z ${_sh_stopped+set} ]] || ble/textarea#render leave
    ble/function#advice/do
  elif [[ -n ${_sh_stopped+set} ]]; then
    _sh_stopped=$_sh_kind
  else # from an editor, or a key that runs a command
    ble/edit/leave-command-layout
  fi
}

# Takes the line off the screen, as readline does for a bound command. It is drawn again below what we say.
_shellhook_make_ble_room() {
  _sh_room=made
  ble/edit/enter-command-layout
  ble/widget/.hide-current-line keep-header
  ble/term/leave-for-widget
}

_shellhook_on_ble_end() {
  local _sh_status=$?
  _shellhook_ask_note_line "$_sh_status" "${1-}"
  [[ -z ${_shellhook_ask_unfinished-} ]] || _shellhook_ask_finish
  [[ -z $_shellhook_watched ]] || _shellhook_end_line "$_sh_status"
}

# Runs when the keys pause. The warning goes under the line, where a completion menu has precedence.
_shellhook_on_ble_idle() {
  local _sh_kind _sh_text _sh_last_argument=$_ble_edit_exec_lastarg
  ble/util/idle.wait-user-input
  [[ $_shellhook_live$_shellhook_off$_shellhook_stalled == live && -z $_ble_history_prefix ]] || return 0
  [[ $_ble_edit_str != "$_shellhook_ble_typed" && -z ${_ble_complete_menu_active-} ]] || return 0
  _shellhook_ble_typed=$_ble_edit_str
  [[ $_ble_decode_keymap != auto_complete ]] || _shellhook_ble_typed=${_ble_edit_str:0:_ble_edit_ind}${_ble_edit_str:_ble_edit_mark}
  [[ -z $_shellhook_stopped ]] || _shellhook_note_editing "$_shellhook_ble_typed" alone
  _shellhook_find && _shellhook_talk type "$_shellhook_ble_typed" && [[ $_sh_kind == warning ]] || return 0
  _sh_text=${_sh_text#* * * }
  if [[ -n $_sh_text ]]; then
    ble/edit/info/immediate-show ansi "$_sh_text"
  elif [[ -n $_shellhook_ble_warning ]]; then
    ble/edit/info/immediate-default
  fi
  _shellhook_ble_warning=$_sh_text
}

# ble.sh copies readline's bindings, and with them our macros, whose sequences mean nothing to it. At its first press,
# such a key is given what it has in ble.sh without us.
_shellhook_on_ble_macro() {
  local ret _sh_widget _sh_words
  builtin printf -v _sh_words '%s ' "${ADVICE_WORDS[@]:1}"
  [[ $_sh_words == '27 91 57 55 56 '* ]] || { ble/function#advice/do; return; }
  case ${ADVICE_WORDS[6]} in
    49) _sh_widget=accept-and-next ;;
    50) _sh_widget=insert-comment ;;
    97) _sh_widget=nop ;;
    101) _sh_widget=edit-and-execute-command ;;
    *) _sh_widget=accept-line ;;
  esac
  ble-decode-unkbd "${KEYS[@]}"
  ble-bind -m "$KEYMAP" -f "$ret" "$(_shellhook_print_ble_default "$ret")"
  ble/decode/widget/redispatch-by-keys "${KEYS[@]}"
}

# Usage: KEY. Prints the key's default widget. Run it in a subshell, where defining the keymap again only notes that.
_shellhook_print_ble_default() {
  local _sh_key=$1
  # shellcheck disable=SC2317
  function ble-bind { [[ $1 != -f || $2 != "$_sh_key" ]] || _sh_widget=$3; }
  "ble-decode/keymap:$KEYMAP/define" >/dev/null 2>&1
  builtin printf %s "$_sh_widget"
}

# Usage: ASK_KEY. Binds the key that turns words into a command.
_shellhook_configure_ble() {
  local _sh_keymap
  [[ -n ${_shellhook_ble_joined-} && $1 != "${_shellhook_ble_ask_key-unbound}" ]] || return 0
  for _sh_keymap in emacs vi_imap; do
    [[ ${_shellhook_ble_ask_key-} != [CM]-? ]] || ble-bind -m "$_sh_keymap" -f "$_shellhook_ble_ask_key" -
    ble-bind -m "$_sh_keymap" -x 'C-x C-a' _shellhook_on_ble_ask
    [[ $1 == [CM]-? ]] || continue
    [[ $1 != C-x ]] || _shellhook_is_bash_5_1_or_later || continue
    ble-bind -m "$_sh_keymap" -x "$1" _shellhook_on_ble_ask
    [[ $1 == C-x ]] || continue
    ble-bind -m "$_sh_keymap" -T C-x 500
    # While a suggestion shows, this one chord would hold Ctrl-X back. Any other key dismisses the suggestion too.
    ble-bind -m auto_complete -f 'C-x C-g' -
  done
  _shellhook_ble_ask_key=$1
}

_shellhook_on_ble_ask() {
  _shellhook_ask_line 2>&"$_ble_util_fd_tui_stderr"
}
