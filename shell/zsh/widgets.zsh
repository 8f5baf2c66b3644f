# Owns two of the line editor's hooks, and calls whatever had them before.

typeset -gA _shellhook_chains _shellhook_depths

# HOOK FUNCTION. A plugin that loads later may replace the hook, or wrap it and so call us in turn.
_shellhook_take_hook() {
  [[ ${widgets[$1]-} != user:$2 ]] || return 0
  if (( ${+widgets[$1]} )); then
    local name=_shellhook-$1-${widgets[$1]//[^[:alnum:]]/_}
    local -a chain=(${=_shellhook_chains[$1]-})
    zle -A $1 $name
    _shellhook_chains[$1]="$name ${chain:#$name}"
  fi
  zle -N $1 $2
}

# HOOK FUNCTION. Calls the widget that had the hook, under the person's own options, and then FUNCTION. When that widget
# calls us back, it means the one that was there before it.
_shellhook_run_hook() {
  local _sh_earlier _sh_is_outermost
  [[ -o interactive_comments ]] && _shellhook_comments=yes || _shellhook_comments=
  _shellhook_next_in_chain "$1"
  {
    [[ -z $_sh_earlier ]] || zle "$_sh_earlier" || :
  } always {
    _shellhook_leave_chain "$1"
  }
  [[ -z $_sh_is_outermost ]] || "$2" || :
}

_shellhook_next_in_chain() {
  emulate -L zsh
  local -a chain=(${=_shellhook_chains[$1]-})
  local -i depth=$(( ${_shellhook_depths[$1]:-0} + 1 ))
  _shellhook_depths[$1]=$depth _sh_earlier=${chain[depth]-} _sh_is_outermost=${${(M)depth:#1}-}
}

_shellhook_leave_chain() {
  emulate -L zsh
  _shellhook_depths[$1]=$(( ${_shellhook_depths[$1]} - 1 ))
}

_shellhook_line_finish() { _shellhook_run_hook zle-line-finish _shellhook_on_enter }

_shellhook_line_pre_redraw() {
  local _sh_last_widget=${LASTWIDGET-} # before the chain changes it
  _shellhook_run_hook zle-line-pre-redraw _shellhook_on_redraw
  _shellhook_hold_the_gate
}

# At each redraw too: a deferred plugin loads while the prompt waits, and an rc file may assign `precmd_functions`.
_shellhook_hold_the_gate() {
  emulate -L zsh -o no_xtrace
  _shellhook_take_hook zle-line-finish _shellhook_line_finish
  typeset -ga precmd_functions
  (( ${precmd_functions[(I)_shellhook_before_prompt]} )) || precmd_functions+=(_shellhook_before_prompt)
}

_shellhook_before_prompt() {
  emulate -L zsh -o no_xtrace
  _shellhook_hold_the_gate
  _shellhook_take_hook zle-line-pre-redraw _shellhook_line_pre_redraw
  _shellhook_forget_typing
}

_shellhook_install() {
  _shellhook_begin zsh on
  _shellhook_before_prompt
  _shellhook_configure "${_shellhook_ask_key_is-${SHELLHOOK_SHELL_ASK_KEY:-C-x}}"
}
