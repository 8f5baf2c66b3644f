# shellcheck shell=bash disable=SC2034,SC2154,SC2016
# Keeps our two entries in PROMPT_COMMAND. Each calls through a variable, because an exported PROMPT_COMMAND reaches
# shells that lack our functions.
#
# The lasting entry comes last, after whatever sets the prompts. By then another tool's DEBUG trap is waiting for the
# person's command. So a temporary entry comes first, for one prompt, to hide our commands from that trap (traps.bash).

_shellhook_entry='${_shellhook_prompt_hook-}'
_shellhook_first_entry='${_shellhook_first_hook-}'
_shellhook_prompt_hook=_shellhook_on_prompt

_shellhook_has_preexec() {
  [[ ${PROMPT_COMMAND[*]-} == *__bp_install* || ${PROMPT_COMMAND[*]-} == *__bp_precmd* ]]
}

# Joins bash-preexec's list of functions. Its callers are traced for one prompt, so that we can see its DEBUG trap.
_shellhook_join_preexec() {
  [[ " ${precmd_functions[*]-} " != *_shellhook_on_precmd* ]] || return 0
  precmd_functions+=(_shellhook_on_precmd)
  _shellhook_traces_precmd=1
  builtin declare -ft __bp_precmd_invoke_cmd __bp_invoke_precmd_functions 2>/dev/null || :
}

_shellhook_stop_tracing_precmd() {
  _shellhook_traces_precmd=
  builtin declare -f +t __bp_precmd_invoke_cmd __bp_invoke_precmd_functions 2>/dev/null || :
}

_shellhook_is_hooked() {
  [[ ${PROMPT_COMMAND[*]-} == *"$_shellhook_entry"* ]] ||
    { _shellhook_has_preexec && [[ " ${precmd_functions[*]-} " == *_shellhook_on_precmd* ]]; }
}

_shellhook_add_entries() {
  [[ ${PROMPT_COMMAND[*]-} != *"$_shellhook_entry"* ]] || return 0
  _shellhook_remove_entry "$_shellhook_first_entry"
  _shellhook_first_hook=_shellhook_on_first_prompt
  PROMPT_COMMAND=$_shellhook_first_entry$'\n'${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}$_shellhook_entry
}

# Usage: "$_", which preserves it. Restores our entries after a file was sourced. Fails once the first prompt has come.
_shellhook_after_file() {
  [[ $_shellhook_first_hook == _shellhook_on_first_prompt ]] || return 1
  _shellhook_has_preexec || _shellhook_add_entries
}

# Usage: ENTRY. Removes the entry from PROMPT_COMMAND, with its separator.
_shellhook_remove_entry() {
  local _sh_separator
  for _sh_separator in $'\n' '; ' ';'; do
    case ${PROMPT_COMMAND-} in
      "$1") PROMPT_COMMAND= ;;
      *"$1$_sh_separator"*) PROMPT_COMMAND=${PROMPT_COMMAND%%"$1$_sh_separator"*}${PROMPT_COMMAND#*"$1$_sh_separator"} ;;
      *"$_sh_separator$1") PROMPT_COMMAND=${PROMPT_COMMAND%"$_sh_separator$1"} ;;
    esac
  done
}

# Usage: STATUS. Returns the status, except under `set -e`, where a failure would end the shell.
_shellhook_pass_on() {
  [[ $- == *e* ]] || return "$1"
}

# Stands in for the temporary entry, which a tool that has copied PROMPT_COMMAND goes on calling.
_shellhook_keep_status() {
  _shellhook_pass_on "$?"
}

_shellhook_on_first_prompt() {
  _shellhook_shield "$?" "$_"
  _shellhook_end_first_prompt "$?" "$_"
}

# Usage: STATUS "$_". Removes the temporary entry.
_shellhook_end_first_prompt() {
  [[ $2 != */bash.sh ]] || _shellhook_loaded_last=1
  _shellhook_first_hook=_shellhook_keep_status _shellhook_exit_status=$1
  _shellhook_remove_entry "$_shellhook_first_entry"
  _shellhook_stop_expecting_wrapper
  _shellhook_pass_on "$1"
}
builtin declare -ft _shellhook_on_first_prompt

# Usage: STATUS. Tells the checker that a watched line has ended. If another entry ran first, STATUS is not the line's.
_shellhook_end_line_with() {
  local _sh_status=$1
  [[ ${PROMPT_COMMAND-} == "$_shellhook_entry"* ]] || _sh_status=${_shellhook_exit_status-}
  _shellhook_end_line "$_sh_status"
}
