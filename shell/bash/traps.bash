# shellcheck shell=bash disable=SC2034,SC2154,SC2016
# Bash runs the DEBUG trap for a bound command and for PROMPT_COMMAND as it does for the person's commands. So
# another tool's trap is wrapped in code that skips our commands. Only a traced function can see the trap.
#
# The wrapping is simple commands only, and keeps the tool's code quoted. keys.bash explains what PS2 does to the parser.

_shellhook_resume_code='_shellhook_resume "$_shellhook_trap_argument" && : "$_"'
_shellhook_shield_start='_shellhook_is_ours "$_" || builtin eval -- '
_shellhook_shield_end=" || :; $_shellhook_resume_code"

# Usage: LISTING, from `trap -p`. Sets _sh_trap to the trap's code, wrapped.
_shellhook_shield_listing() {
  builtin eval "builtin set -- $1"
  _sh_trap=${3-}
  [[ -n $_sh_trap && $_sh_trap != "$_shellhook_shield_start"*"$_shellhook_shield_end" ]] || return 0
  builtin printf -v _sh_trap %q "$_shellhook_resume_code"$'\n'"$_sh_trap"$'\n''_shellhook_restore_entries "$_"'
  _sh_trap=$_shellhook_shield_start$_sh_trap$_shellhook_shield_end
}

# Usage: "$_". Succeeds if the trapped command is one of ours. For any other, it takes our entries out of PROMPT_COMMAND
# while the trap runs, since traps compare their command with that.
_shellhook_is_ours() {
  _shellhook_trap_status=$? _shellhook_trap_argument=$1
  if [[ ${FUNCNAME[*]} == _shellhook_is_ours*_shellhook_* || ${BASH_COMMAND:0:13} == *_shellhook_* ]]; then
    _shellhook_shielded=1 _shellhook_trap_status=0
    return 0
  elif [[ ${PROMPT_COMMAND-} == *"$_shellhook_entry"* ]]; then
    _shellhook_with_entries=$PROMPT_COMMAND
    _shellhook_remove_entry "$_shellhook_first_entry"
    _shellhook_remove_entry "$_shellhook_entry"
    _shellhook_without_entries=$PROMPT_COMMAND
  fi
  return 1
}

# Usage: "$_". Puts our entries back into PROMPT_COMMAND after the trap has run.
_shellhook_restore_entries() {
  _shellhook_trap_status=$? _shellhook_trap_argument=$1
  if [[ -n ${_shellhook_with_entries-} && ${PROMPT_COMMAND-} == "$_shellhook_without_entries" ]]; then
    PROMPT_COMMAND=$_shellhook_with_entries
  elif [[ -n ${_shellhook_with_entries-} ]]; then
    _shellhook_add_entries
  fi
  _shellhook_with_entries=
}

# Usage: ARGUMENT. Restores `$_` and `$?`.
_shellhook_resume() {
  return "$_shellhook_trap_status"
}

# VS Code reads the rc file, and then sets its trap and moves PROMPT_COMMAND into this function. A function stays traced
# when it is defined anew, so we can see the trap from inside it at the first prompt.
_shellhook_expect_wrapper() {
  builtin declare -F __vsc_prompt_cmd_original >/dev/null && return 0
  # shellcheck disable=SC2317
  __vsc_prompt_cmd_original() { :; }
  builtin declare -ft __vsc_prompt_cmd_original
  _shellhook_expects_wrapper=1
}

_shellhook_stop_expecting_wrapper() {
  [[ -n ${_shellhook_expects_wrapper-} ]] || return 0
  _shellhook_expects_wrapper=
  if [[ -n ${VSCODE_SHELL_INTEGRATION-} || "${FUNCNAME[*]} ${PROMPT_COMMAND[*]-}" == *__vsc_* ]]; then
    builtin declare -f +t __vsc_prompt_cmd_original
  else
    builtin unset -f __vsc_prompt_cmd_original
  fi
}
