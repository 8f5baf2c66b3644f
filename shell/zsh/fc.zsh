# `fc` and `r` run history entries without entering them. Each form that runs something is given our editor, which
# judges the text at the last moment, and whose failure makes zsh run nothing.

# The entries run under the person's own options, so those are set aside only while the arguments are read.
_shellhook_fc() {
  builtin local _sh_editor _sh_arguments
  _shellhook_read_fc_arguments "$@"
  builtin fc "${_sh_arguments[@]}"
}

_shellhook_read_fc_arguments() {
  emulate -L zsh
  local -a typed=("$@") flags
  local word
  _sh_editor=${FCEDIT:-${EDITOR:-vi}}
  while [[ $1 == -[^0-9]* && $1 != -- ]]; do
    word=$1
    shift
    if [[ ${word%%e*} == *[lARWpP]* ]]; then # it runs nothing
      _sh_arguments=("${typed[@]}")
      return
    fi
    case $word in
      (*e?*) _sh_editor=${word#*e} word=${word%%e*} ;;
      (*e) _sh_editor=$1 word=${word%e}; shift $(( $# > 0 )) ;;
    esac
    [[ $word != *s* ]] || _sh_editor=- word=${word//s}
    [[ $word == - ]] || flags+=($word)
  done
  _sh_arguments=(-e _shellhook_fc_editor $flags "$@")
}

# Usage: FILE. Lets the person's editor change the file, and fails unless the result may run.
_shellhook_fc_editor() {
  [[ $_sh_editor == - ]] || builtin eval "$_sh_editor" '"$1"' || return
  _shellhook_judge_unentered "$(<"$1")"
}

# Usage: LINE. Defines a function `fc` only for a line that uses the word. If it were always there, `fc -pa` would end
# with our function, and plugins rely on it ending with theirs.
_shellhook_watch_fc() {
  emulate -L zsh
  local -a words=(${(Q)${(z)1}})
  (( ${words[(Ie)fc]} && ${+builtins[fc]} && ! ${+functions[fc]} )) || return 0
  functions[fc]='_shellhook_fc "$@"' _shellhook_has_fc=1
}

_shellhook_release_fc() {
  [[ ${functions[fc]-} != *_shellhook_fc* ]] || unfunction fc
  _shellhook_has_fc=
}

# `disable r` is how people make way for a program of that name.
_shellhook_r() {
  if (( ${+builtins[r]} )); then _shellhook_fc -e - "$@"; else command r "$@"; fi
}

typeset -g _shellhook_has_fc=
(( ${+functions[r]} || ! ${+builtins[r]} )) || functions[r]='_shellhook_r "$@"'
