# shellcheck shell=bash disable=SC2034,SC2154,SC2016,SC2006
# Checks a line in bash: while it is typed, when it is entered, and if it gets past our key bindings.
#
# Each bound function takes "$_" as its last argument, which preserves `$_`. Bash itself preserves `$?` and PIPESTATUS.
# keys.bash explains why they use backticks.
#
# Before bash 5.1, `local -` turns history back on for the rest of an rc file or of PROMPT_COMMAND. So in those it is used
# only when an option needs setting aside.

# Expanding these prompts is how bash tells us that it wants another line (PS2), or is about to run one (PS0).
# _shellhook_credit counts the commands that were checked and have yet to run. For any other, PS0 calls the backstop.
_shellhook_more_mark='${_shellhook_nothing[_shellhook_more=1]-}'
_shellhook_run_mark='${_shellhook_unchecked[_shellhook_more=0,_shellhook_running=1,_shellhook_credit-->0]:+$(_shellhook_backstop)}'
_shellhook_unchecked=(yes)

_shellhook_reset_lines() {
  _shellhook_more=0 _shellhook_running=0 _shellhook_credit=0 _shellhook_pasted=0 _shellhook_pending=''
  _shellhook_warned='' _shellhook_as_hooked=unhooked _shellhook_as_seen='' _shellhook_as_shielded='' _shellhook_shielded=0
}

# Puts our hooks into PROMPT_COMMAND, PS0 and PS2. Themes replace those, so each prompt and each Enter compares them
# with _shellhook_as_hooked.
_shellhook_hook_prompts() {
  if _shellhook_has_preexec; then # its entries have to come first and last
    _shellhook_remove_entry "$_shellhook_entry"
    _shellhook_join_preexec
  else
    _shellhook_add_entries
  fi
  builtin shopt -q interactive_comments && _shellhook_comments=yes || _shellhook_comments=
  _shellhook_mark_prompt PS2 "$_shellhook_more_mark"
  # While a line is being edited, bash holds a pointer into PS0.
  [[ -z ${READLINE_POINT-} ]] || return 0
  _shellhook_mark_prompt PS0 "$_shellhook_run_mark"
  _shellhook_as_hooked=${PROMPT_COMMAND-}${PS0-}${PS2-}${BASHOPTS-}
}

_shellhook_on_precmd() {
  _shellhook_exit_status=$?
  if [[ -n ${_shellhook_traces_precmd-} ]]; then
    _shellhook_shield 0
    _shellhook_stop_tracing_precmd
  fi
  _shellhook_before_prompt "$_shellhook_exit_status"
}

# Usage: NAME MARK. Puts the mark into a prompt. It is left out where it would show: with promptvars off, or in a child.
_shellhook_mark_prompt() {
  local _sh_prompt=${!1-}
  if ! builtin shopt -q promptvars; then
    [[ $_sh_prompt != *"$2"* ]] || builtin printf -v "$1" %s "${_sh_prompt/"$2"/}"
  elif [[ $_sh_prompt != *"$2"* ]]; then
    builtin printf -v "$1" %s "$2$_sh_prompt"
    builtin export -n "${1?}"
  fi
}

# Runs at each prompt. It wraps the DEBUG trap again, unless the wrapper set _shellhook_shielded for this very call and
# PROMPT_COMMAND is unchanged. A tool that chains its trap to ours also adds an entry there.
_shellhook_on_prompt() {
  _shellhook_prompt_status=$?
  # With a trap to list, the write fails.
  [[ $_shellhook_shielded${PROMPT_COMMAND[*]-} == 1"$_shellhook_as_shielded" ]] || builtin trap -p DEBUG >&- 2>&- ||
    _shellhook_shield 0
  _shellhook_before_prompt "$_shellhook_prompt_status"
}

# Usage: STATUS, which it returns. Wraps another tool's DEBUG trap, so that it does not see our commands.
_shellhook_shield() {
  local _sh_trap
  [[ $- != *T* ]] || { local - && builtin set +T; } # or the trap would print into the listing
  builtin trap -p DEBUG >&- 2>&- || _shellhook_shield_listing "$(builtin trap -p DEBUG)"
  # shellcheck disable=SC2064
  [[ -z ${_sh_trap-} ]] || builtin trap -- "$_sh_trap" DEBUG
  _shellhook_as_shielded=${PROMPT_COMMAND[*]-}
  _shellhook_pass_on "$1"
}
builtin declare -ft _shellhook_on_prompt _shellhook_on_precmd _shellhook_shield

# Tests anew whether lines reach us, if anything has changed. Fails under ble.sh, whose own hooks do the rest.
_shellhook_recheck_coverage() {
  local _sh_seen=$SHELLOPTS${BLE_VERSION-}${_ble_attached-}
  if ((_shellhook_credit < 0)); then # the backstop's subshell took the reply, which may have been `run watched`
    _shellhook_watched=1 _shellhook_as_seen=''
  fi
  [[ $_sh_seen == "$_shellhook_as_seen" ]] || _shellhook_check_coverage
  _shellhook_as_seen=$_sh_seen
  [[ -n ${_ble_attached-} ]] || return 0
  _shellhook_credit=0
  return 1
}

# Usage: [STATUS]. Finishes with the last line, and prepares for the next.
_shellhook_before_prompt() {
  local _sh_status=${1:-$?} _sh_space=$_shellhook_live
  [[ $- != *x* ]] || { local - && builtin set +x && _sh_space=quiet; } # or every space would be traced
  [[ $_shellhook_credit$SHELLOPTS == [0-9]"$_shellhook_as_seen" && -z ${BLE_VERSION-} ]] || _shellhook_recheck_coverage ||
    { _shellhook_pass_on "$_sh_status"; return; }
  ((_shellhook_running == 0)) || _shellhook_ask_note_line "$_sh_status" "$_shellhook_pending"
  # Before bash 5.1 this also runs between the commands of one paste, which keep their credit.
  _shellhook_more=0 _shellhook_running=0 _shellhook_warned='' _shellhook_stopped=''
  _shellhook_credit=$((_shellhook_pasted ? _shellhook_credit : 0))
  [[ ${PROMPT_COMMAND-}${PS0-}${PS2-}${BASHOPTS-} == "$_shellhook_as_hooked" ]] || _shellhook_hook_prompts
  [[ $_sh_space == "${_shellhook_space_is-quiet}" ]] || _shellhook_bind_space "$_sh_space"
  [[ -z ${_shellhook_ask_unfinished-} ]] || _shellhook_ask_finish
  # Bash clears the prompt's row for each of our keys, which would take output that ended without a newline. A row's
  # width of blanks wraps only if the row has text already.
  [[ -t 2 && ${TERM:-dumb} != dumb && ${COLUMNS-} == [1-9]* && $COLUMNS != *[^0-9]* ]] &&
    builtin printf '%*s\r\033[K' "$COLUMNS" '' >&2
  [[ -z $_shellhook_watched ]] || _shellhook_end_watched_line "$_sh_status"
  [[ ${PS1-} != *33\;D* ]] || _shellhook_handle_end_mark
  _shellhook_shielded=0 _shellhook_exit_status='' _shellhook_history_at=${HISTCMD-}
  [[ $- == *e* ]] || return "$_sh_status" # under `set -e`, passing the status on would end the shell
}

_shellhook_handle_end_mark() {
  [[ -n ${_shellhook_mark_hook-} ]] || _shellhook_load bash/marks.bash
  _shellhook_lift_end_mark
}

# Usage: STATUS. Ends a watched line. If this prompt may lie inside a paste, the next Enter ends it instead.
_shellhook_end_watched_line() {
  [[ $- != *[euxT]* ]] || { local - && builtin set +euxT; }
  if ((!_shellhook_pasted)) || _shellhook_is_bash_5_1_or_later; then
    _shellhook_end_line_with "$1"
  fi
}

# Succeeds inside `read -e`, which uses the same keys but reads no command.
_shellhook_is_reading() {
  ((${#FUNCNAME[@]} > 2)) || { ((_shellhook_running)) && _shellhook_is_hooked; }
}

# Usage: FUNCTION "$_". Checks the line, and lets the key's own readline function run only if it passes.
_shellhook_on_enter() {
  local _sh_last_argument=$2 _sh_kind _sh_text _sh_escaped _sh_line=$READLINE_LINE
  [[ $- != *[euxT]* ]] || { local - && builtin set +euxT; } # with T, a DEBUG trap would print into our pipes
  _shellhook_finish_with '' # first, so that an interrupted check runs nothing
  if _shellhook_is_reading; then
    _shellhook_finish_with "$1"
  elif [[ -n $_shellhook_stopped ]] && _shellhook_is_joined "$READLINE_LINE"; then
    _shellhook_give_up_lines || _shellhook_finish_with kill-whole-line
  elif _shellhook_may_accept "$1"; then
    _shellhook_finish_with "$1"
  elif [[ $_sh_kind == drop ]]; then
    _shellhook_drop_line
  elif [[ $_sh_kind == denied ]]; then
    _shellhook_give_up_lines || _shellhook_fail_line
  else
    _shellhook_stopped=$READLINE_LINE
    _shellhook_set_line "$READLINE_LINE" # the cursor goes to its end
  fi
  return 0
}

# At PS2, makes bash forget the earlier lines, which only an interrupt does. Fails at any other prompt.
_shellhook_give_up_lines() {
  ((_shellhook_more)) || return 1
  READLINE_LINE='' READLINE_POINT=0
  builtin kill -INT $$
  _shellhook_take_interrupt
}

_shellhook_fail_line() {
  _shellhook_set_line "$_shellhook_denied_line"
  _shellhook_pending=$_shellhook_denied_line _shellhook_pasted=0 _shellhook_credit=1
  _shellhook_finish_with accept-line
}

# Usage: FUNCTION. Succeeds if the line may run. At PS2 readline holds only the command's last line, and
# _shellhook_pending has those before it.
_shellhook_may_accept() {
  _shellhook_running=0 _shellhook_credit=0
  [[ ${PROMPT_COMMAND-}${PS0-}${PS2-}${BASHOPTS-} == "$_shellhook_as_hooked" ]] || _shellhook_hook_prompts
  [[ $1 != insert-comment ]] || _sh_line="#$_sh_line"
  if [[ $_shellhook_more$_sh_line == 0*[\<\>]* ]] && _shellhook_escape_comparisons "$_sh_line"; then
    _sh_line=$_sh_escaped
    _shellhook_set_line "$_sh_line"
  fi
  [[ -z ${histchars-} && $_sh_line != *[\!^]* ]] || _shellhook_expand_history || return 0
  ((_shellhook_more == 0)) || _sh_line=$_shellhook_pending$'\n'$_sh_line
  _shellhook_judge "$_sh_line" || return 1
  _shellhook_pending=$_sh_line _shellhook_pasted=0 _shellhook_credit=1 _shellhook_warned=''
  [[ $_sh_kind == run && $READLINE_LINE != *$'\n'* ]] || _shellhook_note_lines
}

# For text of several lines, counts those that run now as checked, and keeps the rest pending.
_shellhook_note_lines() {
  [[ $READLINE_LINE != *$'\n'* ]] || _shellhook_pasted=1 _shellhook_credit=${#_sh_line}
  if [[ $_sh_kind == more ]]; then
    _shellhook_credit=$_sh_text
    while ((_sh_text-- > 0)); do
      _shellhook_pending=${_shellhook_pending#*$'\n'}
    done
  fi
  return 0
}

_shellhook_drop_line() {
  READLINE_LINE='' READLINE_POINT=0
  [[ ! -o vi ]] || _shellhook_finish_with vi-insertion-mode # as a new line starts
}

# Expands `!!` and its kind in _sh_line. Fails if bash will only offer the result for editing (histverify).
_shellhook_expand_history() {
  local _sh_marks=${histchars:-'!^'} _sh_typed=$_sh_line
  [[ $- == *H* && -o history && -z $_shellhook_off ]] || return 0
  [[ $_sh_line == *"${_sh_marks:0:1}"* || $'\n'$_sh_line == *$'\n'"${_sh_marks:1:1}"* ]] || return 0
  _sh_line=`_shellhook_print_expanded "$_sh_line" 2>/dev/null` || _sh_line=$_sh_typed
  [[ $_sh_line == "$_sh_typed" || $_sh_typed == *$'\n'* ]] || ! builtin shopt -q histverify
}

# Usage: TEXT. Prints it with history expanded. Run it in a subshell.
# `history -p` drops the newest entry, taking it for its own call, so that entry is put back first.
_shellhook_print_expanded() {
  local _sh_entry _sh_before _sh_line
  _shellhook_newest_entry
  _sh_before=$(builtin history 1)
  builtin history -p '' >/dev/null
  [[ $(builtin history 1) == "$_sh_before" ]] || HISTCONTROL='' HISTIGNORE='' builtin history -s -- "$_sh_entry"
  while IFS= builtin read -r _sh_line; do
    builtin history -p -- "$_sh_line" || builtin printf '%s\n' "$_sh_line"
    HISTCONTROL='' HISTIGNORE='' builtin history -s -- "$_sh_line" # what `!!` means on the next line of a paste
  done < <(builtin printf '%s\n' "$1")
}

# Runs after a space, and prints the warning above the line if it has changed.
_shellhook_on_word() {
  local - _sh_last_argument=$1 _sh_kind _sh_text _sh_line=$READLINE_LINE
  builtin set +euxT
  [[ -z $_shellhook_stopped ]] || _shellhook_note_editing "$_sh_line" "`builtin read -r -t 0 || builtin echo alone`"
  [[ $_shellhook_live$_shellhook_off$_shellhook_stalled == live ]] || return 0
  if _shellhook_is_reading || builtin read -r -t 0 || ! _shellhook_find; then
    return 0
  fi
  ((_shellhook_more == 0)) || _sh_line=$_shellhook_pending$'\n'$_sh_line
  if _shellhook_talk type "$_sh_line" && [[ $_sh_kind == warning && ${_sh_text#* * * } != "$_shellhook_warned" ]]; then
    _shellhook_warned=${_sh_text#* * * }
    [[ -z $_shellhook_warned ]] || _shellhook_say "$_shellhook_warned"
  fi
  return 0
}

# Opens the line in an editor. Bash would run what is saved, but here it returns to the prompt, where Enter checks it.
_shellhook_on_edit() {
  local - _sh_file
  builtin set +euxT
  _sh_file=`command mktemp "${TMPDIR:-/tmp}/bash-edit.XXXXXX"` || return 0
  builtin printf '%s\n' "$READLINE_LINE" >|"$_sh_file"
  if (builtin eval "${VISUAL:-${EDITOR:-vi}}" '"$_sh_file"'); then
    READLINE_LINE=`command cat -- "$_sh_file"` READLINE_POINT=${#READLINE_LINE}
  fi
  command rm -f -- "$_sh_file"
  return 0
}

# Checks a command that did not come through our keys, in a subshell of PS0. An interrupt makes bash drop it.
_shellhook_backstop() {
  local _sh_entry _sh_kind _sh_text
  builtin set +euxT
  [[ -o history && -z $_shellhook_off${_ble_attached-} ]] || return 0
  _shellhook_newest_entry
  _shellhook_judge "$_sh_entry" || builtin kill -INT $$
}
