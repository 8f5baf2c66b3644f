# shellcheck shell=bash disable=SC2034,SC2154
# Talks to this shell's checker, in the syntax that bash and zsh share. shellhook/terminal/channel.py is the other end.
#
# The checker may ask for any variable while these functions run, so their own all start with `_sh_`.
# What differs between the shells is in bash/state.bash and zsh/state.zsh.

_shellhook_protocol=1
_shellhook_patience=2       # seconds; a busy checker sends two heartbeats a second
_shellhook_safe_length=1000 # characters that fit in a FIFO which nobody is reading

# start | replace. Only for a subshell. Prints why, if the checker cannot start.
_shellhook_launch() {
  builtin exec "$_shellhook_python" -I -S "$_shellhook_launcher" _checker "$1" "$_shellhook_protocol" \
    "shellhook-$UID-$_shellhook_session" "${_shellhook_places[@]}" </dev/null 2>&1
}

# Sets _shellhook_folder. Fails unless the checker seems to be there.
_shellhook_find() {
  [[ -p $_shellhook_folder/request && -p $_shellhook_folder/reply && -O $_shellhook_folder ]] &&
    builtin kill -0 "$_shellhook_pid" 2>/dev/null && return 0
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

# KIND TEXT, to standard output. One `printf`, since every write wakes the checker.
_shellhook_send() {
  local _sh_word=${2:0:64} _sh_own
  _sh_word=${_sh_word%% *} _sh_own=()
  _shellhook_list_own_variables
  # Saying that the first word is no alias or function spares most lines a query.
  if [[ -z $_sh_word || $_sh_word == *[^[:alnum:]_.-]* ]] || _shellhook_is_defined "$_sh_word"; then
    _sh_word=
  fi
  _shellhook_id=$((_shellhook_id + 1))
  builtin printf '%s\0' '' "[$_shellhook_id $1" "+$2" "+$_shellhook_shell" "+${PWD-}" "+$_shellhook_told" \
    "+$_shellhook_settings" "+$_sh_word" "+$_shellhook_comments" \
    "+HOME=${HOME-}" "+PATH=${PATH-}" "+TERM=${TERM-}" "+NO_COLOR=${NO_COLOR-}" \
    "+LANG=${LANG-}" "+LC_ALL=${LC_ALL-}" "+LC_CTYPE=${LC_CTYPE-}" "+LC_MESSAGES=${LC_MESSAGES-}" \
    "+XDG_CONFIG_HOME=${XDG_CONFIG_HOME-}" "+XDG_DATA_HOME=${XDG_DATA_HOME-}" "+XDG_CACHE_HOME=${XDG_CACHE_HOME-}" \
    "${_sh_own[@]}" ']'
}

# VALUE…, in answer to a query.
_shellhook_tell() {
  builtin printf '%s\0' "[$_shellhook_id is" "${@/#/+}" ']'
}

# Reads and acts on one reply. Returns 0 for the last of a conversation (in _sh_kind and _sh_text), 1 for any other,
# and 2 if none came in time.
_shellhook_receive() {
  local _sh_reply
  IFS= builtin read -r -t "$_shellhook_patience" _sh_reply || return 2
  [[ $_sh_reply == "$_shellhook_id "* ]] || return 1
  _sh_reply=${_sh_reply#* }
  _sh_kind=${_sh_reply%% *}
  _sh_text=${_sh_reply#* }
  [[ $_sh_text != *\\* ]] || builtin printf -v _sh_text %b "$_sh_text"
  case $_sh_kind in
    variable | name | command) _shellhook_describe "$_sh_kind" "$_sh_text" ;;
    settings) _shellhook_take_settings "$_sh_text" >&2 ;;
    say) _shellhook_end_progress && _shellhook_say "$_sh_text" ;;
    told) _shellhook_told="$_shellhook_told $_sh_text" ;;
    progress) _shellhook_show_progress "$_sh_text" ;;
    wait) ;;
    *) _shellhook_end_progress && return 0 ;;
  esac
  return 1
}

_shellhook_exchange() {
  _shellhook_send "$1" "$2"
  while :; do
    _shellhook_receive
    case $? in
      0) [[ $_sh_kind != gone ]]; return ;;
      2) return 1 ;;
    esac
  done
}

# KIND TEXT. One whole conversation, after _shellhook_find. The FIFOs are open only meanwhile.
_shellhook_talk() {
  {
    # A long write to a checker that has stalled would never return.
    { ((${#2} < _shellhook_safe_length)) || _shellhook_exchange ping ''; } && _shellhook_exchange "$1" "$2"
  } <>"$_shellhook_folder/reply" 1<>"$_shellhook_folder/request"
}

# STATUS MODE LIVE KEY, sent when they are not what this shell last heard.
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
