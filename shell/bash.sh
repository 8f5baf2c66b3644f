# shellcheck shell=bash
# Guards an interactive bash. Source it from ~/.bashrc; `shellhook setup` adds the lines that do.

case $- in *i*) ;; *) return 0 ;; esac
[[ -t 0 && -z ${BASH_EXECUTION_STRING-} ]] || return 0

_shellhook_parts=${BASH_SOURCE[0]%bash.sh}
[[ $_shellhook_parts == /* ]] || _shellhook_parts=$PWD/$_shellhook_parts

# Usage: NAME… Sources those files with aliases off, so that the person's aliases do not get into our functions.
_shellhook_load() {
  _shellhook_read_in_plain_locale "$@" 2>/dev/null # going back to a locale that is not installed would warn of it again
}

# Bash parses single bytes a quarter faster.
_shellhook_read_in_plain_locale() {
  \builtin local LC_ALL=C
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
  _shellhook_load bash/{keys,lines,coverage}.bash
  \builtin trap -p RETURN >&- 2>&- && _shellhook_return_trap= || _shellhook_return_trap='set' # a listing fails
else
  _shellhook_load bash/legacy.bash
  _shellhook_return_trap=$(\builtin trap -p RETURN)
fi

# A file that is read later may replace PROMPT_COMMAND. A RETURN trap puts our entries back after each such file.
if _shellhook_install; [[ ${_shellhook_first_hook-}$_shellhook_return_trap == _shellhook_on_first_prompt ]]; then
  \builtin trap '_shellhook_after_file "$_" || \builtin trap - RETURN' RETURN
fi
[[ -z $_shellhook_agent ]] || _shellhook_announce_agent
