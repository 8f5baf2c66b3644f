# shellcheck shell=bash disable=SC2034,SC2154
# Finds out whether entered lines still reach us, and sets SHELLHOOK_STATUS to match. This runs at the first prompt,
# when an option changes, and after a line got past our key bindings.

_shellhook_check_coverage() {
  local _sh_keys
  [[ $- != *[euxT]* ]] || { local - && builtin set +euxT; }
  ! _shellhook_detect_ble || return 0
  if [[ ! -o emacs && ! -o vi ]]; then
    _shellhook_loaded_last=
    _shellhook_rely_on_backstop
    return
  fi
  if [[ ${_shellhook_loaded_last-}${_shellhook_foreign_enter-} == 1 ]]; then # which spares start-up a subshell
    _shellhook_loaded_last=
    return
  fi
  _shellhook_finish_with ''
  _sh_keys=$'\n'$(builtin bind -s -X)
  if builtin bind -q accept-line >/dev/null; then
    { _shellhook_bind_keys "$(_shellhook_list_bindings)"; } 2>/dev/null
    _shellhook_configure "${_shellhook_ask_key_is-${SHELLHOOK_SHELL_ASK_KEY:-C-x}}"
  elif [[ $_sh_keys != *'"\C-m": "\e[978'* && $_sh_keys == *$'\n"\\C-m"'* ]] && _sh_keys=$'\n'$(builtin bind -X) &&
    [[ $_sh_keys == *$'\n"\\C-m"'* ]]; then
    # A command that is bound to Enter cannot accept the line, so it runs the line by itself.
    _sh_keys=${_sh_keys#*$'\n"\\C-m"'} _sh_keys=${_sh_keys#*\"}
    _shellhook_set_coverage unguarded enter "${_sh_keys%%[\" ]*}"
    return
  fi
  if ((_shellhook_credit < 0)) && [[ $_shellhook_best_status$HISTCMD == "on${_shellhook_history_at-}" ]]; then
    _shellhook_is_history_whole || _shellhook_tell_once missed
  fi
  _shellhook_set_coverage on
}

_shellhook_rely_on_backstop() {
  if [[ ! -o history || ${HISTSIZE-} == 0 ]] || ! builtin shopt -q promptvars; then
    _shellhook_set_coverage unguarded editing
  elif _shellhook_is_history_whole; then
    _shellhook_set_coverage on
  else
    _shellhook_set_coverage best-effort history
  fi
}

_shellhook_is_history_whole() {
  [[ -o history && ${HISTSIZE-} != 0 && -z ${HISTIGNORE-} && ${HISTCONTROL-} != *ignore[sb]* ]]
}
