# Checks an entered line. Every way of accepting a line ends in `zle-line-finish`.

_shellhook_on_enter() {
  local _sh_expands=${options[bang_hist]} _sh_verifies=${options[hist_verify]}
  _shellhook_read_options
  emulate -L zsh
  [[ $CONTEXT == (start|cont) ]] || return 0 # `vared` and `select` read no commands
  [[ -z $_shellhook_mark ]] || _shellhook_set_mark '' # zsh clears the message by itself
  _shellhook_forget_typing
  if [[ -n $_shellhook_stopped ]] && _shellhook_is_joined "$BUFFER"; then
    zle .copy-region-as-kill "$BUFFER"
    BUFFER=
    return 0
  fi
  local _sh_escaped
  [[ $CONTEXT$BUFFER != start*[\<\>]* ]] || ! _shellhook_escape_comparisons "$BUFFER" || BUFFER=$_sh_escaped
  local _sh_line=$BUFFER _sh_kind=stop _sh_text= _sh_passed=
  [[ $_sh_expands == on && ($BUFFER == *${histchars[1]}* || $'\n'$BUFFER == *$'\n'${histchars[2]}*) ]] &&
    _shellhook_expand_history
  # With hist_verify, zsh only offers the expansion for editing.
  [[ $_sh_verifies == off || $_sh_line == "$BUFFER" || $BUFFER == *$'\n'* ]] || return 0
  _sh_line=${${:-$PREBUFFER$_sh_line}//$'\0'}
  (( ! $#galiases )) || _shellhook_expand_global_aliases
  {
    _shellhook_judge "$_sh_line" && _sh_passed=1
  } always {
    _shellhook_credit=$_sh_passed
    [[ -n $_sh_passed ]] || _shellhook_stop_line
  }
  # Or an empty line would complete the earlier ones. Not in the `always` block, which would swallow the break.
  [[ -n $_sh_passed || $CONTEXT != cont ]] || zle .send-break
}

# Notes the person's options that matter to the gate. Call it before `emulate` hides them.
_shellhook_read_options() {
  _shellhook_comments=${${options[interactive_comments]}%off}
  _shellhook_globbing="globdots=${options[glob_dots]} caseglob=${options[case_glob]} glob=${options[glob]} \
    extendedglob=${options[extended_glob]} globstarshort=${options[glob_star_short]}"
}

# Usage: TYPED SHORTENED WHOLE, as a `preexec` function. Checks a line that did not come through the editor's hook,
# because the editor is off or a plugin took the hook. An interrupt makes zsh drop the line.
_shellhook_before_line() {
  [[ ${3-} != *fc* ]] || _shellhook_watch_fc "$3"
  [[ -n $_shellhook_credit ]] || _shellhook_judge_unentered "${3-}" || builtin kill -INT $$
}

_shellhook_judge_unentered() {
  _shellhook_read_options
  emulate -L zsh
  local _sh_kind _sh_text
  _shellhook_judge "${1//$'\0'}"
}

_shellhook_expand_history() {
  local _sh_typed=$BUFFER _sh_cursor=$CURSOR
  zle .expand-history 2>/dev/null
  _sh_line=$BUFFER
  BUFFER=$_sh_typed CURSOR=$_sh_cursor
}

# Keeps the line from running. Its text comes back at the next prompt, unless Ctrl-C dropped it or an agent typed it.
_shellhook_stop_line() {
  if [[ $_sh_kind == denied && $CONTEXT == start ]]; then
    BUFFER=$_shellhook_denied_line _shellhook_credit=1
    return
  elif [[ $_sh_kind != (drop|denied) ]]; then
    _shellhook_stopped=$PREBUFFER$BUFFER
    builtin print -r -z -- "$_shellhook_stopped"
  fi
  BUFFER=
}
