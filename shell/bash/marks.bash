# shellcheck shell=bash disable=SC1083,SC2034,SC2154,SC2016,SC2006
# Bash draws the prompt again after each bound command. That is harmless but for one of the marks that terminals put in
# PS1: "the command has ended". Such a mark is replaced by code that prints it once, when the prompt is expanded.

_shellhook_end_mark_code='${_shellhook_end_mark:+$(_shellhook_print_end_mark)}'
_shellhook_mark_entry='${_shellhook_mark_hook-}'
_shellhook_mark_hook=_shellhook_on_end_mark

_shellhook_print_end_mark() {
  builtin printf %s "${_shellhook_end_mark@P}" >&2
}

_shellhook_on_end_mark() {
  local _sh_status=$?
  [[ ${PS1-} != *33\;D* ]] || _shellhook_lift_end_mark
  _shellhook_pass_on "$_sh_status"
}

_shellhook_lift_end_mark() {
  local _sh_before=$PS1 _sh_name
  [[ $- != *[euxT]* ]] || { local - && builtin set +euxT; }
  builtin shopt -q promptvars || return 0
  _shellhook_find_end_mark || return 0
  PS1=${_sh_before/"$_shellhook_end_mark"/"$_shellhook_end_mark_code"}
  # The mark's owner keeps a copy of PS1, and would take a difference for a new prompt to put more marks on.
  [[ -v _shellhook_prompt_copies ]] || _shellhook_find_copies
  for _sh_name in "${_shellhook_prompt_copies[@]}"; do
    [[ ${!_sh_name} != "$_sh_before" ]] || builtin printf -v "$_sh_name" %s "$PS1"
  done
  _shellhook_follow_end_mark
}

# Sets _shellhook_end_mark. No `=~`, which would change BASH_REMATCH.
_shellhook_find_end_mark() {
  local _sh_start _sh_end _sh_mark _sh_rest
  for _sh_start in {$'\e','\e','\033'}']'{133,633}';D'; do
    [[ $PS1 == *"$_sh_start"* ]] || continue
    _sh_rest=${PS1#*"$_sh_start"} _sh_mark=
    for _sh_end in $'\a' '\a' '\007' {$'\e','\e','\033'}\\{\\,}; do
      [[ ${_sh_mark:-$_sh_rest} != *"$_sh_end"* || $_sh_mark == *"$_sh_end"\\ ]] || _sh_mark=${_sh_rest%%"$_sh_end"*}$_sh_end
    done
    _shellhook_end_mark=$_sh_start$_sh_mark
    [[ -z $_sh_mark ]] || return 0
  done
  return 1
}

_shellhook_find_copies() {
  local _sh_name IFS=$'\n'
  _shellhook_prompt_copies=(PS1)
  for _sh_name in `builtin compgen -v -X '_sh_*'`; do
    [[ ${!_sh_name} != "$_sh_before" ]] || _shellhook_prompt_copies+=("$_sh_name")
  done
}

# The owner may put the mark back at each prompt, after our usual entry has run. bash-preexec's own has to come last.
_shellhook_follow_end_mark() {
  [[ ${PROMPT_COMMAND[*]-} != *"$_shellhook_mark_entry"* ]] || return 0
  if [[ ${PROMPT_COMMAND-} == *$'\n__bp_interactive_mode' ]]; then
    PROMPT_COMMAND=${PROMPT_COMMAND%__bp_interactive_mode}$_shellhook_mark_entry$'\n__bp_interactive_mode'
  elif _shellhook_has_preexec; then
    PROMPT_COMMAND+=$'\n'$_shellhook_mark_entry
  fi
}
