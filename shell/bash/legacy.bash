# shellcheck shell=bash disable=SC2034,SC2154,SC2016
# Bash before 4.4 cannot show us the line before it accepts it. A DEBUG trap checks the line's history entry before
# its first command, and then skips every command of a stopped line. It cannot stop `( … )` or a group's redirect.

_shellhook_trap_start=$'_shellhook_keep_argument "$_" && : "$_"\n'
_shellhook_trap_end=$'\n_shellhook_before_command "$_shellhook_last_argument"'

_shellhook_configure() {
  [[ -z ${_ble_attached-} ]] || _shellhook_configure_ble "$1"
}

_shellhook_find_alias() {
  _sh_alias=$(builtin alias -- "$1" 2>/dev/null)
  _sh_alias=${_sh_alias#*=\'}
  _sh_alias=${_sh_alias%\'}
  _sh_alias=${_sh_alias//\'\\\'\'/$_shellhook_quote}
}

_shellhook_on_prompt() {
  _shellhook_prompt_status=$?
  _shellhook_install_trap
  _shellhook_before_prompt "$_shellhook_prompt_status"
}

# Usage: STATUS, which it returns. Sets our DEBUG trap.
_shellhook_shield() {
  _shellhook_install_trap
  _shellhook_pass_on "$1"
}

# Sets our DEBUG trap, except from inside another tool's function. That hides the tool's trap, which ours would replace.
_shellhook_install_trap() {
  if _shellhook_detect_ble; then
    return 0
  elif [[ ${PROMPT_COMMAND[*]-} == *__bp_install* ]]; then # bash-preexec is about to set its trap in place of any other
    _shellhook_join_preexec
  elif [[ -z ${_shellhook_has_trap-} || ${FUNCNAME[${#FUNCNAME[@]} - 1]} == _shellhook_* ]]; then
    _shellhook_set_trap "$(builtin trap -p DEBUG)"
  fi
}

_shellhook_on_precmd() {
  [[ -n ${_shellhook_traces_precmd-} ]] || return 0
  _shellhook_set_trap "$(builtin trap -p DEBUG)"
  _shellhook_stop_tracing_precmd
  _shellhook_before_prompt 0
}

# Usage: STATUS. Finishes with the last line, and prepares for the next.
_shellhook_before_prompt() {
  local _sh_numbered
  _shellhook_ask_finish
  [[ -z $_shellhook_watched ]] || _shellhook_end_line_with "$1"
  _shellhook_add_entries
  _shellhook_newest_numbered_entry
  [[ $_sh_numbered == "$_shellhook_last_entry" ]] || _shellhook_last_entry=$_sh_numbered _shellhook_last_start=''
  _shellhook_line_is=new _shellhook_line='' _shellhook_exit_status=''
  _shellhook_pass_on "$1"
}

# Usage: LISTING, from `trap -p`. Adds our code after any trap that is there.
# Do not call it from an rc file, where extdebug would start the debugger.
_shellhook_set_trap() {
  [[ $1 != *"$_shellhook_trap_end' DEBUG" ]] || return 0
  local _sh_options=$- _sh_trap
  _shellhook_shield_listing "${1//_shellhook_before_command/:}"
  builtin shopt -s extdebug
  [[ $_sh_options == *T* ]] || builtin set +T
  [[ $_sh_options == *E* ]] || builtin set +E
  _shellhook_set_coverage best-effort
  _shellhook_line_is=allowed _shellhook_has_trap=1
  builtin trap -- "$_shellhook_trap_start$_sh_trap$_shellhook_trap_end" DEBUG
}
builtin declare -ft _shellhook_on_prompt _shellhook_on_precmd _shellhook_shield _shellhook_install_trap _shellhook_set_trap

# Usage: "$_". Saves that, and preserves `$?`.
_shellhook_keep_argument() {
  local _sh_status=$?
  _shellhook_last_argument=$1
  return "$_sh_status"
}

_shellhook_newest_numbered_entry() {
  _sh_numbered=$(HISTTIMEFORMAT='' builtin history 1)
}

# Usage: "$_", which preserves it. This is the DEBUG trap, and its failure skips the command.
# _shellhook_line_is is `new` until history shows the line, and then `allowed` or `stopped`. It is `repeated` if the
# commands that are not in _shellhook_line have still to be judged.
_shellhook_before_command() {
  local _sh_last_argument=$1 _sh_numbered _sh_kind _sh_text _sh_command=${BASH_COMMAND//[[:blank:]]/}
  [[ ${#FUNCNAME[@]} == 1 && -z ${COMP_LINE-}${READLINE_POINT-}${_ble_attached-} ]] || return 0
  [[ $BASH_COMMAND != '${_shellhook_'*'_hook-}' ]] || return 0
  _sh_text=${PROMPT_COMMAND[*]-}
  if [[ $_sh_text != *"$_shellhook_entry"* ]]; then # it was replaced, so a prompt may have gone by unseen
    _shellhook_add_entries
    _shellhook_line_is=new _shellhook_line=''
  fi
  [[ ${_sh_text//[[:blank:]]/} != *"$_sh_command"* ]] || _shellhook_is_in "$_shellhook_line" || return 0
  [[ $_shellhook_line_is != new ]] || _shellhook_judge_new_line
  if [[ $_shellhook_line_is == new || $_shellhook_line_is == repeated ]] && ! _shellhook_is_in "$_shellhook_line"; then
    _shellhook_judge_as "$_shellhook_line_is" "$BASH_COMMAND"
  fi
  [[ $_shellhook_line_is != stopped ]]
}

# History may leave out a line that repeats its newest entry, just as it does one that starts with a space. A line that
# begins as that entry did is taken for a repeat.
_shellhook_judge_new_line() {
  local _sh_if_passed=repeated
  _shellhook_newest_numbered_entry
  if [[ $_sh_numbered != "$_shellhook_last_entry" ]]; then
    _shellhook_last_entry=$_sh_numbered _shellhook_last_start=$BASH_COMMAND _sh_if_passed=allowed
  elif [[ -n $_shellhook_last_start ]]; then
    [[ $BASH_COMMAND == "$_shellhook_last_start" ]] || return 0
  else
    _shellhook_is_in "${_sh_numbered#*[0-9][ *] }" || return 0
  fi
  _shellhook_line=${_sh_numbered#*[0-9][ *] }
  _shellhook_judge_as "$_sh_if_passed" "$_shellhook_line"
}

# Usage: STATE TEXT. Sets the state if the text may run. It is `stopped` meanwhile, so an interrupted check runs
# nothing.
_shellhook_judge_as() {
  _shellhook_line_is=stopped
  ! _shellhook_judge "$2" || _shellhook_line_is=$1
}

# Usage: TEXT. Succeeds if the trapped command is one of the text's whole commands, ignoring blanks.
_shellhook_is_in() {
  local _sh_edge=$'[\n;&|{]'
  [[ ";${1//[[:blank:]]/};" == *$_sh_edge"$_sh_command"$_sh_edge* ]]
}

_shellhook_install() {
  _shellhook_begin bash best-effort
  _shellhook_line_is=allowed _shellhook_last_entry='' _shellhook_last_start='' _shellhook_line='' _shellhook_quote=\'
  _shellhook_add_entries
  _shellhook_expect_wrapper
  _shellhook_detect_ble || _shellhook_message best-effort "${BASH_VERSION%%(*}"
  # Nothing is checked until a prompt has set the trap.
  [[ -n ${BLE_VERSION-} || -n ${_shellhook_has_trap-} ]] || export _shellhook_obstacle=prompt
  [[ ${_shellhook_obstacle-} != prompt || $SHELLHOOK_STATUS != best-effort ]] || SHELLHOOK_STATUS=unguarded
  (_shellhook_warm_up)
}
