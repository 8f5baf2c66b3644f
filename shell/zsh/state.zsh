# Defines for zsh the functions that channel.sh and session.sh call. Callers have run `emulate -L zsh`.

zmodload zsh/parameter zsh/zleparameter zsh/system

# Adds the SHELLHOOK_* variables to the request. Empties _sh_word if it is an alias or a function. Otherwise the checker
# need not ask about that word.
_shellhook_add_own_variables() {
  local _sh_name
  for _sh_name in ${parameters[(I)SHELLHOOK_*]}; do
    _sh_format+="+$_sh_name=%s\\0" _sh_own+=("${${(P)_sh_name}//$'\0'}")
  done
  (( ${#${:-·}} == 1 )) || _sh_format+='+_shellhook_single_byte=1\0' # a locale that is named but not installed
  [[ $_sh_word != *[^[:alnum:]_.-]* && ${+aliases[$_sh_word]}${+functions[$_sh_word]} == 00 ]] || _sh_word=
}

# Usage: variable|name|command NAME. Answers a query from the checker, which sends only plain names.
_shellhook_answer_query() {
  case $1:$2 in
    variable:_) _shellhook_send_values '' ;; # by now it is our own
    variable:_shellhook_moved_folder) _shellhook_send_moved_folder ;;
    variable:*) _shellhook_send_values "${(P)2+set}" "${(@)${(@P)2}//$'\0'}" ;;
    name:_shellhook_(fc|r)) _shellhook_send_values '' ;; # what they run is judged then
    command:*) _shellhook_send_values "$(builtin whence -- $2)" ;;
    *)
      local _sh_function=${functions[$2]-}
      [[ -z $_sh_function ]] || _sh_function="$2 () {"$'\n'${_sh_function//$'\0'}$'\n}'
      _shellhook_send_values "${aliases[$2]-}" "$_sh_function"
      ;;
  esac
}

_shellhook_read_pid() {
  local -a _sh_owners=($_shellhook_folder/*@*(N:t))
  _shellhook_pid=${_sh_owners[1]%%@*}
}

_shellhook_with_plain_options() {
  emulate -L zsh
  "$@"
}

# Leaves the line as it stands on the screen, and moves below it.
_shellhook_make_room() {
  ! zle || zle -I
}

_shellhook_say() {
  _shellhook_make_room
  builtin print -r -u 2 -- $1
}

# Usage: TEXT. Shows it under the line. A row that is exactly full gets a space, since zsh would count it as two rows
# and then redraw the line over the one above.
_shellhook_show_message() {
  emulate -L zsh
  local row rows=()
  for row in "${(@f)1}"; do
    (( $#row && COLUMNS && ${(m)#row} % COLUMNS == 0 )) && row+=' '
    rows+=("$row")
  done
  builtin zle -M -- "${(F)rows}"
}

_shellhook_read_yes() {
  (builtin read -s -q)
}

# Usage: ASK_KEY. Binds the key anew when the settings change.
_shellhook_configure() {
  [[ $1 == "${_shellhook_ask_key_is-unbound}" ]] || _shellhook_bind_ask_key "$1"
  typeset -g _shellhook_ask_key_is=$1
}

# Global aliases expand anywhere in a line, and so are spelled out in _sh_line before it is sent.
_shellhook_expand_global_aliases() {
  setopt local_options extended_glob
  local _sh_word
  for _sh_word in ${(u)${(z)_sh_line}}; do
    (( ${+galiases[$_sh_word]} )) || continue
    _sh_line=${_sh_line//(#b)((#s)|[[:space:];|&(])${_sh_word}((#e)|[[:space:];|&)])/$match[1]${galiases[$_sh_word]}$match[2]}
  done
}

_shellhook_bind_claim_key() {
  emulate -L zsh
  local keymap
  zle -N shellhook-claim _shellhook_claim
  for keymap in emacs viins vicmd; do
    bindkey -M $keymap '^X^P' shellhook-claim
  done
}
