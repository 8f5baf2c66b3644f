# shellcheck shell=bash disable=SC2034,SC2154
# Bash before 4.4 cannot show us the line before it accepts it. A DEBUG trap checks the line's history entry before
# its first command, and then skips every command of a stopped line. It cannot stop `( … )` or a bare redirect.

_shellhook_configure() { :; }

_shellhook_find_alias() {
  _sh_alias=$(builtin alias -- "$1" 2>/dev/null)
  _sh_alias=${_sh_alias#*=\'}
  _sh_alias=${_sh_alias%\'}
  _sh_alias=${_sh_alias//\'\\\'\'/$_shellhook_quote}
}

_shellhook_before_prompt() {
  local _sh_status=$?
  _shellhook_ask_finish
  [[ -z $_shellhook_watched ]] || _shellhook_end_line
  _shellhook_line_is=new
  [[ $(builtin trap -p DEBUG) == *_shellhook_before_command* ]] || _shellhook_set_trap
  return "$_sh_status"
}

# After any trap that is there. Not from an rc file, where extdebug would start the debugger.
_shellhook_set_trap() {
  local _sh_options=$- _sh_trap
  builtin eval "_sh_trap=($(builtin trap -p DEBUG))"
  builtin shopt -s extdebug
  [[ $_sh_options == *T* ]] || builtin set +T
  [[ $_sh_options == *E* ]] || builtin set +E
  # shellcheck disable=SC2064
  builtin trap '_shellhook_last_argument=$_'$'\n'"${_sh_trap[2]-}"$'\n''_shellhook_before_command "$_shellhook_last_argument"' DEBUG
}
builtin declare -ft _shellhook_before_prompt _shellhook_set_trap # or they could not see the trap

# "$_", which keeps it. A failure skips the command.
_shellhook_before_command() {
  local _sh_last_argument=$1 _sh_entry _sh_kind _sh_text
  [[ ${#FUNCNAME[@]} == 1 && -z ${COMP_LINE-} && $BASH_COMMAND != *_shellhook_prompt_hook* ]] || return 0
  [[ ${PROMPT_COMMAND-} != *"$BASH_COMMAND"* || $_shellhook_line_is != new ]] || return 0
  if [[ $_shellhook_line_is == new ]]; then
    _shellhook_newest_entry
    # A line that history left out shows only its first command.
    [[ $HISTCMD$_sh_entry != "$_shellhook_last_entry" ]] || _sh_entry=$BASH_COMMAND
    _shellhook_last_entry=$HISTCMD$_sh_entry
    _shellhook_line_is=stopped
    _shellhook_judge "$_sh_entry" && _shellhook_line_is=allowed
  fi
  [[ $_shellhook_line_is == allowed ]]
}

_shellhook_install() {
  _shellhook_begin bash best-effort
  _shellhook_line_is=allowed _shellhook_last_entry='' _shellhook_quote=\'
  _shellhook_hook_prompt _shellhook_before_prompt
  _shellhook_message best-effort "${BASH_VERSION%%(*}"
  (_shellhook_warm_up)
}
