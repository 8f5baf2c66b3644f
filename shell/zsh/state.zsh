# What channel.sh and session.sh need from zsh. Callers have run `emulate -L zsh`.

zmodload zsh/parameter zsh/zleparameter zsh/system

# Adds our variables to the request. Keeps _sh_word only if it is no alias or function, which spares most lines a query.
_shellhook_look_around() {
  local _sh_name
  for _sh_name in ${parameters[(I)SHELLHOOK_*]}; do
    _sh_format+="+$_sh_name=%s\\0" _sh_own+=("${${(P)_sh_name}//$'\0'}")
  done
  (( ${#${:-·}} == 1 )) || _sh_format+='+_shellhook_single_byte=1\0' # a locale that is named but not installed
  [[ $_sh_word != *[^[:alnum:]_.-]* && ${+aliases[$_sh_word]}${+functions[$_sh_word]} == 00 ]] || _sh_word=
}

# variable | name | command, then the name. The checker sends only plain names.
_shellhook_describe() {
  case $1:$2 in
    variable:_) _shellhook_tell '' ;; # by now it is our own
    variable:_shellhook_moved_folder) _shellhook_tell_moved_folder ;;
    variable:*) _shellhook_tell "${(P)2+set}" "${(@)${(@P)2}//$'\0'}" ;;
    name:_shellhook_(fc|r)) _shellhook_tell '' ;; # what they run is judged then
    command:*) _shellhook_tell "$(builtin whence -- $2)" ;;
    *)
      local _sh_function=${functions[$2]-}
      [[ -z $_sh_function ]] || _sh_function="$2 () {"$'\n'${_sh_function//$'\0'}$'\n}'
      _shellhook_tell "${aliases[$2]-}" "$_sh_function"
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

# Under the line. zsh takes a row that is exactly full for two, and would then redraw the line over the one above.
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

# ASK_KEY. Called when the settings change.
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
