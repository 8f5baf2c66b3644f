# shellcheck shell=bash disable=SC2034,SC2154
# Defines for bash the functions that channel.sh and session.sh call.

# Adds the SHELLHOOK_* variables to the request. Empties _sh_word if it is an alias or a function. Otherwise the checker
# need not ask about that word.
_shellhook_add_own_variables() {
  local _sh_name _sh_alias
  for _sh_name in "${!SHELLHOOK_@}"; do
    _sh_format+="+$_sh_name=%s\\0" _sh_own+=("${!_sh_name-}")
  done
  # A function's name is printed ahead of the message, where the checker passes over it.
  [[ $_sh_word && $_sh_word != *[^[:alnum:]_.-]* ]] && _shellhook_find_alias "$_sh_word" && [[ -z $_sh_alias ]] &&
    ! builtin declare -F -- "$_sh_word" || _sh_word=
}

# Usage: variable|name|command NAME. Answers a query from the checker, which sends only plain names.
_shellhook_answer_query() {
  local _sh_elements="$2[@]" _sh_alias
  case $1:$2 in
    variable:_) _shellhook_send_values set "${_sh_last_argument-}" ;;
    variable:_shellhook_moved_folder) _shellhook_send_moved_folder ;;
    variable:_shellhook_globbing) _shellhook_read_globbing && _shellhook_send_values set "$_shellhook_globbing" ;;
    variable:*) _shellhook_send_values "${!_sh_elements+set}" ${!_sh_elements+"${!_sh_elements}"} ;;
    name:_shellhook_fc) _shellhook_send_values '' ;; # what it runs is judged then
    name:_shellhook_os) _shellhook_send_values '' "$2() { command shellhook ask; }" ;; # and so is what this runs
    command:*) _shellhook_send_is_runnable "$2" ;;
    *)
      _shellhook_find_alias "$2"
      if builtin declare -F -- "$2" >/dev/null && ! { [[ -n ${BLE_VERSION-} ]] && _shellhook_is_of_ble "$2"; }; then
        builtin printf '%s\0%s\0+' "[$_shellhook_id is" "+$_sh_alias"
        builtin declare -f -- "$2"
        builtin printf '\0]\0'
      else
        _shellhook_send_values "$_sh_alias"
      fi
      ;;
  esac
}

# Sets _shellhook_globbing to the options in force that change what globs match.
_shellhook_read_globbing() {
  local _sh_name
  _shellhook_globbing=
  for _sh_name in dotglob nocaseglob globstar; do
    ! builtin shopt -q "$_sh_name" 2>/dev/null || _shellhook_globbing+=" $_sh_name"
  done
  [[ $- != *f* ]] || _shellhook_globbing+=' noglob'
}

_shellhook_send_is_runnable() {
  local _sh_found=
  ! builtin type -t -- "$1" >/dev/null || _sh_found=yes
  _shellhook_send_values "$_sh_found"
}

_shellhook_find_alias() {
  _sh_alias=${BASH_ALIASES["$1"]-}
}

_shellhook_read_pid() {
  local _sh_owner _sh_options=$-
  builtin set +f
  for _sh_owner in "$_shellhook_folder"/*@*; do
    _sh_owner=${_sh_owner##*/}
    _shellhook_pid=${_sh_owner%%@*}
  done
  [[ $_sh_options != *f* ]] || builtin set -f
}

_shellhook_with_plain_options() {
  "$@" || return # `set -e` does not reach into a condition
}

_shellhook_say() {
  _shellhook_make_room
  builtin printf '%s\n' "$1" >&2
}

# Clears the line before a message. Only ble.sh needs this, since readline has done so already.
_shellhook_make_room() {
  [[ ${_sh_room-} != wanted ]] || _shellhook_make_ble_room
}

# Usage: FUNCTION. Succeeds for ble.sh's commands and its stand-ins for builtins, which are too big for the gate to
# follow.
_shellhook_is_of_ble() {
  case $1 in ble | ble[-/]* | bleopt | blehook) ;; *) builtin declare -F -- "ble/builtin/$1" >/dev/null ;; esac
}

# Hooks into ble.sh if it is loaded, and succeeds if it is reading the keys. Either may change at any time.
_shellhook_detect_ble() {
  [[ -n ${BLE_VERSION-} ]] || return 1
  builtin declare -F _shellhook_join_ble >/dev/null || _shellhook_load bash/ble.bash
  if _shellhook_join_ble; then
    [[ -z ${_ble_attached-} ]] || _shellhook_set_coverage on
  else
    _shellhook_set_coverage unguarded ble "$BLE_VERSION" 2>/dev/tty
  fi
  [[ -n ${_ble_attached-} ]]
}

_shellhook_is_bash_5_1_or_later() {
  ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501))
}

# Has bash act on a pending interrupt now. Otherwise it would at our next space, and drop the word typed by then.
# Bash looks for one while it reads a folder, so this has it read one.
_shellhook_take_interrupt() {
  builtin compgen -f /dev/nul >/dev/null || :
}

_shellhook_read_yes() {
  local _sh_key
  builtin read -r -s -n 1 _sh_key && [[ $_sh_key == [yY] ]]
}

# Sets _sh_entry to the newest history entry.
_shellhook_newest_entry() {
  _sh_entry=$(HISTTIMEFORMAT='' builtin history 1)
  _sh_entry=${_sh_entry#*[0-9][ *] }
}

# Binds Ctrl-X Ctrl-P. It avoids `builtin`, since ble.sh has its own `bind`. Before bash 4, a key cannot run a command.
_shellhook_bind_claim_key() {
  local _sh_keymap
  ((BASH_VERSINFO[0] >= 4)) || return 0
  for _sh_keymap in emacs vi-insert vi-command; do
    bind -m "$_sh_keymap" -x '"\e[978p": _shellhook_claim'
    bind -m "$_sh_keymap" '"\C-x\C-p": "\e[978p"'
  done 2>/dev/null
}
