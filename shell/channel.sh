# shellcheck shell=bash disable=SC2034,SC2154
# Talks to this shell's checker, in the syntax that bash and zsh share. shellhook/checker/channel.py is the other end.
#
# The checker may ask for any variable while these functions run, so all their local names start with `_sh_`.
# What differs between the shells is in bash/state.bash and zsh/state.zsh.
#
# A call costs as much as several commands: zsh maps memory for it, and bash copies the function's body. So the functions
# that every line meets are few and short, and they test before they call what is seldom needed.

_shellhook_protocol=1
_shellhook_timeout=2       # seconds; a busy checker sends two heartbeats a second
_shellhook_safe_length=1000 # characters that fit in a FIFO which nobody is reading

# Usage: start|replace. Replaces this subshell with a new checker. Prints the reason if that cannot start.
_shellhook_launch() {
  builtin exec "$_shellhook_python" -I -S "$_shellhook_launcher" _checker "$1" "$_shellhook_protocol" \
    "shellhook-$UID-$_shellhook_session" "${_shellhook_places[@]}" </dev/null 2>&1
}

# Sets _shellhook_folder to the checker's folder. Fails unless the checker seems to be running.
_shellhook_find() {
  [[ -p $_shellhook_folder/request && -p $_shellhook_folder/reply && -O $_shellhook_folder ]] &&
    builtin kill -0 "$_shellhook_pid" 2>/dev/null && return 0
  _shellhook_search
}

_shellhook_search() {
  local _sh_place
  for _sh_place in "${_shellhook_places[@]}"; do
    _shellhook_folder=$_sh_place/shellhook-$UID-$_shellhook_session
    if [[ -p $_shellhook_folder/request && -p $_shellhook_folder/reply &&
      -O $_shellhook_folder && ! -L $_shellhook_folder ]]; then
      _shellhook_read_pid && builtin kill -0 "$_shellhook_pid" 2>/dev/null && return 0
    fi
  done
  _shellhook_folder=
  return 1
}

_shellhook_request='\0[%s %s\0+%s\0+%s\0+%s\0+%s\0+%s\0+%s\0+%s\0+_shellhook_language=%s\0'
_shellhook_request+='+HOME=%s\0+PATH=%s\0+TERM=%s\0+NO_COLOR=%s\0+LANG=%s\0+LC_ALL=%s\0+LC_CTYPE=%s\0+LC_MESSAGES=%s\0'
_shellhook_request+='+XDG_CONFIG_HOME=%s\0+XDG_DATA_HOME=%s\0+XDG_CACHE_HOME=%s\0+_shellhook_agent=%s\0'

# Usage: KIND TEXT. Prints a request. It uses one `printf`, since every write wakes the checker.
_shellhook_send() {
  local _sh_word=${2:0:64} _sh_format=$_shellhook_request _sh_own
  _sh_word=${_sh_word%% *} _sh_own=() _shellhook_id=$((_shellhook_id + 1))
  _shellhook_add_own_variables
  # shellcheck disable=SC2059
  builtin printf "${_sh_format}]\\0" "$_shellhook_id" "$1" "$2" "$_shellhook_shell" "${PWD-}" "$_shellhook_told" \
    "$_shellhook_settings" "$_sh_word" "$_shellhook_comments" "$_shellhook_language" \
    "${HOME-}" "${PATH-}" "${TERM-}" "${NO_COLOR-}" "${LANG-}" "${LC_ALL-}" "${LC_CTYPE-}" "${LC_MESSAGES-}" \
    "${XDG_CONFIG_HOME-}" "${XDG_DATA_HOME-}" "${XDG_CACHE_HOME-}" "$_shellhook_agent" "${_sh_own[@]}"
}

# Usage: VALUE… Prints the answer to a query from the checker.
_shellhook_send_values() {
  builtin printf '%s\0' "[$_shellhook_id is" "${@/#/+}" ']'
}

# Answers with the shell's real folder if $PWD no longer leads there. The builtin `pwd` would trust $PWD.
_shellhook_send_moved_folder() {
  if [[ . -ef ${PWD-} ]]; then
    _shellhook_send_values ''
  else
    # shellcheck disable=SC2006 # bash/keys.bash explains why
    _shellhook_send_values set "`command env pwd -P 2>/dev/null`"
  fi
}

# Answers the query for all that the assistant needs. The subshell is a command substitution, which makes no job.
_shellhook_send_state() {
  local _sh_nothing
  builtin printf '%s\0' "[$_shellhook_id is"
  # shellcheck disable=SC2006 # bash/keys.bash explains why
  { _sh_nothing=`_shellhook_ask_state + >&3; _shellhook_ask_exports + >&3`; } 3>&1
  builtin printf ']\0'
}

# Usage: WORDS. Asks the checker for a local answer to Ctrl-X, and leaves it in _shellhook_reply. Fails if it has none.
_shellhook_fill_quickly() {
  local _sh_kind _sh_text
  [[ -z $_shellhook_stalled && . -ef ${PWD-} ]] && _shellhook_find && _shellhook_talk fill "$1" || return 1
  [[ $_sh_kind == filled ]] && _shellhook_reply=$_sh_text
}

# Acts on the reply in _sh_reply. Succeeds if it is the request's last, and leaves it in _sh_kind and _sh_text.
_shellhook_take_reply() {
  [[ $_sh_reply == "$_shellhook_id "* ]] || return 1
  _sh_text=${_sh_reply#* }
  _sh_kind=${_sh_text%% *} _sh_text=${_sh_text#* }
  [[ $_sh_text != *\\* ]] || builtin printf -v _sh_text %b "$_sh_text"
  case $_sh_kind in
    variable | name | command) _shellhook_answer_query "$_sh_kind" "$_sh_text" ;;
    state) _shellhook_send_state ;;
    settings) _shellhook_take_settings "$_sh_text" >&2 ;;
    language) _shellhook_language=$_sh_text ;;
    say) _shellhook_end_progress && _shellhook_say "$_sh_text" ;;
    told) _shellhook_told="$_shellhook_told $_sh_text" ;;
    progress) _shellhook_show_progress "$_sh_text" ;;
    person) _shellhook_agent= ;;
    wait) ;;
    *)
      [[ $_sh_kind != more && "$_sh_kind $_sh_text" != 'run watched' ]] || _shellhook_watched=1
      [[ -z $_shellhook_progress ]] || _shellhook_end_progress
      return 0
      ;;
  esac
  return 1
}

# Usage: KIND TEXT. Sends a request and handles all its replies. Call _shellhook_find first.
# Fails if the checker is outdated or does not answer. The FIFOs are open only during this call.
_shellhook_talk() {
  local _sh_reply
  # A long write to a checker that has stalled would never return.
  ((${#2} < _shellhook_safe_length)) || _shellhook_talk ping '' || return 1
  {
    _shellhook_send "$1" "$2"
    while IFS= builtin read -r -t "$_shellhook_timeout" _sh_reply; do
      [[ $_shellhook_progress$_sh_reply == "$_shellhook_id run " ]] && _sh_kind=run _sh_text='' && return 0
      _shellhook_take_reply || continue
      [[ $_sh_kind != gone ]] && return 0
      break
    done
  } <>"$_shellhook_folder/reply" 1<>"$_shellhook_folder/request"
  _shellhook_stalled=1
  return 1
}

# Usage: "STATUS MODE LIVE KEY". Applies the settings, which the checker sends whenever they have changed.
_shellhook_take_settings() {
  local _sh_rest=${1#* * }
  _shellhook_settings=$1 _shellhook_live=${_sh_rest%% *} SHELLHOOK_STATUS=${1%% *}
  [[ $SHELLHOOK_STATUS != on ]] || SHELLHOOK_STATUS=$_shellhook_best_status
  _shellhook_configure "${_sh_rest#* }"
}

_shellhook_show_progress() {
  [[ -n $_shellhook_progress ]] || _shellhook_make_room
  _shellhook_progress=1
  builtin printf '\r%s\033[K' "$1" >&2
}

_shellhook_end_progress() {
  [[ -z $_shellhook_progress ]] || builtin printf '\r\033[K' >&2
  _shellhook_progress=
}
