# shellcheck shell=bash disable=SC2034,SC2154,SC2006
# Starts a session, judges an entered line and defines the `shellhook` function, for both bash and zsh.
# bash/keys.bash explains why this file uses backticks.

_shellhook_cli() {
  "$_shellhook_python" -I -S "$_shellhook_launcher" "$@"
}

shellhook() {
  case "$#:${1-}" in
    1:off)
      _shellhook_off=1 SHELLHOOK_STATUS=off
      _shellhook_message off
      ;;
    1:on)
      _shellhook_off='' _shellhook_failure='' _shellhook_settings="off ${_shellhook_settings#* }"
      _shellhook_with_plain_options _shellhook_refresh_status && _shellhook_message on "$SHELLHOOK_STATUS"
      ;;
    *) SHELLHOOK_STATUS=$SHELLHOOK_STATUS _shellhook_cli "$@" ;;
  esac
}

# Finds our Python and launcher through the `shellhook` on PATH, if they are not known or have moved.
_shellhook_locate() {
  [[ -x $_shellhook_python && -f $_shellhook_launcher ]] && return 0
  local _sh_found
  _sh_found=`command shellhook _checker where 2>/dev/null` || return 1
  _shellhook_python=${_sh_found%%$'\n'*} _shellhook_launcher=${_sh_found#*$'\n'}
}

# Usage: SHELL STATUS. Sets up the session's variables. STATUS is the best that this shell can have.
_shellhook_begin() {
  _shellhook_shell=$1 _shellhook_best_status=$2
  if [[ ${_shellhook_session-} != "$$-"* ]]; then
    _shellhook_session=$$-$RANDOM$RANDOM$RANDOM
    _shellhook_places=("${XDG_RUNTIME_DIR:-/tmp}" "${TMPDIR:-/tmp}" /tmp /dev/shm /var/tmp "${HOME:-/tmp}")
    _shellhook_id=0 _shellhook_folder='' _shellhook_pid='' _shellhook_told='' _shellhook_progress=''
    _shellhook_off='' _shellhook_failure='' _shellhook_stalled='' _shellhook_live=live SHELLHOOK_STATUS=$2
  fi
  _shellhook_watched=${_shellhook_watched-}
  _shellhook_recognise_agent
  builtin unset _shellhook_obstacle
  _shellhook_settings='' _shellhook_comments=yes _shellhook_globbing='' _shellhook_language=''
  _shellhook_python=${_shellhook_python-} _shellhook_launcher=${_shellhook_launcher-}
  export SHELLHOOK_SESSION="$_shellhook_session"
  _shellhook_locate || _shellhook_fail missing
}

# Starts the checker in the background. Call it in a subshell, which keeps it out of `jobs`, `wait` and `$!`.
_shellhook_warm_up() {
  _shellhook_launch start >/dev/null 2>&1 &
}

# Usage: REASON. Notes that lines are not checked, and says so once. REASON is `missing`, `silent` or the checker's
# text.
_shellhook_fail() {
  SHELLHOOK_STATUS=failed _shellhook_settings="failed ${_shellhook_settings#* }"
  [[ $1 != "$_shellhook_failure" ]] || return 0
  _shellhook_failure=$1
  local _sh_text=$1
  [[ $1 != silent ]] || _shellhook_translate silent
  if [[ $1 == missing ]]; then
    _shellhook_message missing # with no advice to run `shellhook doctor`, which is gone too
  else
    _shellhook_message failed "$_sh_text"
  fi
}

# Usage: STATUS [OBSTACLE [NAME]]. Notes how fully this shell can check lines, and why. `doctor` reads the obstacle.
_shellhook_set_coverage() {
  _shellhook_best_status=$1
  [[ $SHELLHOOK_STATUS == off || $SHELLHOOK_STATUS == failed || $SHELLHOOK_STATUS$1 == log-onlyon ]] || SHELLHOOK_STATUS=$1
  [[ $# -gt 1 ]] || { builtin unset _shellhook_obstacle && return 0; }
  export _shellhook_obstacle="$2 ${3-}"
  _shellhook_tell_once "$2" "${3-}"
}

# Usage: MESSAGE [DETAIL]. Shows a message, unless this shell has shown it before.
_shellhook_tell_once() {
  [[ -z $_shellhook_off && "$_shellhook_told " != *" $1 "* ]] || return 0
  _shellhook_told="$_shellhook_told $1"
  _shellhook_message "$@"
}

# Usage: TEXT. Has a new checker judge the text, since the old one is dead, hung or outdated.
# If that fails too, _sh_text says why.
_shellhook_restart() {
  local _sh_how=start _sh_why=missing
  [[ -z $_shellhook_stalled ]] || _sh_how=replace
  _shellhook_stalled=''
  _shellhook_locate && _sh_why=`_shellhook_launch "$_sh_how"` &&
    _shellhook_find && _shellhook_talk enter "$1" && return 0
  _sh_why=${_sh_why##*$'\n'}
  _sh_kind=failed _sh_text=${_sh_why:-silent}
  return 1
}

# Has an empty line judged, so that SHELLHOOK_STATUS is up to date. Fails if the checker does not work.
_shellhook_refresh_status() {
  local _sh_kind _sh_text
  _shellhook_judge ''
  [[ -z $_shellhook_failure ]]
}

# Usage: TEXT. Succeeds if the text may run. Sets _sh_kind to `run`, `more` (with the number of lines that run in
# _sh_text), `stop`, `drop` if the person pressed Ctrl-C, or `denied` in an agent's terminal.
_shellhook_judge() {
  _sh_kind=stop _sh_text=
  [[ -z ${_shellhook_placeholders-} && $1 != *[\<\>]* ]] || _shellhook_is_ready "$1" || { _shellhook_stop; return; }
  _sh_kind=run
  [[ -z $_shellhook_off ]] || return 0
  { [[ -z $_shellhook_stalled ]] && _shellhook_find && _shellhook_talk enter "$1"; } ||
    _shellhook_restart "$1" || _shellhook_restart "$1" || :
  [[ $_sh_kind$_shellhook_failure == run ]] || _shellhook_finish_judging "$1"
}

# Usage: TEXT. Finishes judging after any reply but a plain `run`.
_shellhook_finish_judging() {
  if [[ $_sh_kind == failed ]]; then
    _shellhook_judge_without_checker "$1"
  else
    _shellhook_failure=''
    [[ $_sh_kind != ask ]] || _shellhook_put_question
  fi
  [[ $_sh_kind == run || $_sh_kind == more ]] || _shellhook_stop
}

_shellhook_stop() {
  [[ -z $_shellhook_agent ]] || _sh_kind=denied
  return 1
}

# Usage: [EXIT_STATUS]. Tells the checker that a line with a checkpoint has ended, so that it records the changes.
_shellhook_end_line() {
  local _sh_kind _sh_text
  _shellhook_watched=''
  [[ -z $_shellhook_stalled ]] && _shellhook_find && _shellhook_talk prompt "${1-}"
  return 0
}

_shellhook_put_question() {
  local _sh_answer
  _shellhook_make_room
  _sh_answer=`builtin printf %s "${_sh_text#* }" | _shellhook_cli _checker ask "${_sh_text%% *}" 2<>/dev/tty`
  if ! _shellhook_find || ! _shellhook_talk answer "$_sh_answer" || [[ $_sh_kind == "done" || $_sh_kind == failed ]]; then
    _sh_kind=stop
    _shellhook_message gone
  fi
  [[ $_sh_answer != $'\003' ]] || _sh_kind=drop
}

# Usage: TEXT. Lets the line run, so that the person keeps a working shell. `safe` mode asks first, and an agent is
# denied.
_shellhook_judge_without_checker() {
  [[ $_sh_text == "$_shellhook_failure" ]] || _shellhook_make_room
  _shellhook_fail "$_sh_text"
  _sh_kind=run
  [[ -n $_shellhook_agent || $_shellhook_settings == *' safe '* || ${SHELLHOOK_MODE-} == safe ]] || return 0
  [[ $1 == *[![:space:]]* ]] || return 0
  _shellhook_make_room
  if [[ -n $_shellhook_agent ]]; then
    _sh_kind=stop
    _shellhook_message agent-unchecked
    return 0
  fi
  _shellhook_message unchecked
  _shellhook_read_yes </dev/tty || _sh_kind=stop
  builtin printf '\n' >&2
}
