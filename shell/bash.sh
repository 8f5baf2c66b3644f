# shellcheck shell=bash
# Guards an interactive bash. Source it from ~/.bashrc; `shellhook setup` adds the lines that do.

case $- in *i*) ;; *) return 0 ;; esac
[[ -t 0 && -z ${BASH_EXECUTION_STRING-} ]] || return 0

_shellhook_parts=${BASH_SOURCE[0]%bash.sh}
[[ $_shellhook_parts == /* ]] || _shellhook_parts=$PWD/$_shellhook_parts

# NAME… Aliases are expanded when a function is defined, and the person's must not get into ours.
_shellhook_load() {
  _shellhook_had_aliases=
  \builtin shopt -q expand_aliases && _shellhook_had_aliases=1
  \builtin shopt -u expand_aliases
  for _shellhook_part; do
    # shellcheck source=/dev/null
    \builtin source "$_shellhook_parts$_shellhook_part"
  done
  [[ -z $_shellhook_had_aliases ]] || \builtin shopt -s expand_aliases
}

_shellhook_load {messages,channel,session,placeholders,agents}.sh bash/{state,entry,traps,fc}.bash {ask,completion}.bash
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)); then
  _shellhook_load bash/{keys,lines,sight}.bash
  \builtin trap -p RETURN >&- 2>&- && _shellhook_return_trap= || _shellhook_return_trap='set' # the write fails
else
  _shellhook_load bash/legacy.bash
  _shellhook_return_trap=$(\builtin trap -p RETURN)
fi

# A file that is read later may replace PROMPT_COMMAND, and then no prompt would call us.
if _shellhook_install; [[ ${_shellhook_first_hook-}$_shellhook_return_trap == _shellhook_on_first_prompt ]]; then
  \builtin trap '_shellhook_after_file "$_" || \builtin trap - RETURN' RETURN
fi
[[ -z $_shellhook_agent ]] || _shellhook_greet_agent
