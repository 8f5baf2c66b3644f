# Takes over two of the line editor's hooks, and calls whatever had them before.

typeset -gA _shellhook_chains _shellhook_depths
typeset -g _shellhook_credit # set once this prompt's line has passed

# Usage: HOOK FUNCTION. Puts the function on the hook. A later plugin may replace it, or wrap it and call us in turn.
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

# Usage: HOOK. Calls the widget that had the hook, under the person's own options. If that widget calls us back, it
# means the one before it. Such an inner call fails, so that our own part runs only once.
_shellhook_call_earlier() {
  local _sh_earlier _sh_is_outermost
  _shellhook_next_in_chain "$1"
  {
    [[ -z $_sh_earlier ]] || zle "$_sh_earlier" || :
  } always {
    _shellhook_leave_chain "$1"
  }
  [[ -n $_sh_is_outermost ]]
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

_shellhook_line_finish() {
  [[ -z ${_shellhook_chains[zle-line-finish]-} ]] || _shellhook_call_earlier zle-line-finish || return 0
  _shellhook_on_enter || :
}

# Runs at each redraw, and also reinstalls our hooks. A deferred plugin may load while the prompt waits, and an rc file
# may assign `precmd_functions`.
_shellhook_line_pre_redraw() {
  local _sh_last_widget=${LASTWIDGET-} # before the chain changes it
  { [[ -z ${_shellhook_chains[zle-line-pre-redraw]-} ]] || _shellhook_call_earlier zle-line-pre-redraw } &&
    _shellhook_on_redraw || :
  [[ ${widgets[zle-line-finish]-} == user:_shellhook_line_finish &&
    -n ${precmd_functions[(r)_shellhook_before_prompt]-} ]] || _shellhook_install_enter_hooks
}

_shellhook_install_enter_hooks() {
  emulate -L zsh -o no_xtrace
  _shellhook_take_hook zle-line-finish _shellhook_line_finish
  typeset -ga precmd_functions preexec_functions
  # First, so that other plugins neither record a refused line nor time the question.
  (( ${preexec_functions[(I)_shellhook_before_line]} )) || preexec_functions[1,0]=(_shellhook_before_line)
  (( ${precmd_functions[(I)_shellhook_before_prompt]} )) || precmd_functions+=(_shellhook_before_prompt)
}

_shellhook_install_redraw_hook() {
  _shellhook_take_hook zle-line-pre-redraw _shellhook_line_pre_redraw
}

_shellhook_before_prompt() {
  local _sh_status=$?
  emulate -L zsh -o no_xtrace
  _shellhook_credit=
  [[ $widgets[zle-line-finish] == user:_shellhook_line_finish && -n ${preexec_functions[(r)_shellhook_before_line]} ]] ||
    _shellhook_install_enter_hooks
  [[ -z $_shellhook_has_fc ]] || _shellhook_release_fc
  [[ $widgets[zle-line-pre-redraw] == user:_shellhook_line_pre_redraw ]] || _shellhook_install_redraw_hook
  [[ -z $_shellhook_typed$_shellhook_sent$_shellhook_replies$_shellhook_retrying ]] || _shellhook_forget_typing
  [[ -z $_shellhook_ask_entered ]] || _shellhook_ask_note_line $_sh_status "$_shellhook_ask_entered"
  [[ -z $_shellhook_ask_unfinished ]] || _shellhook_ask_finish $_sh_status
  [[ -z $_shellhook_watched ]] || _shellhook_end_line $_sh_status
}

_shellhook_install() {
  _shellhook_begin zsh on
  _shellhook_install_enter_hooks
  _shellhook_install_redraw_hook
  _shellhook_configure "${_shellhook_ask_key_is-${SHELLHOOK_SHELL_ASK_KEY:-C-x}}"
}
