# shellcheck shell=bash disable=SC2034,SC2154
# `fc` runs history entries without entering them. Each form of it that runs something is given our editor, which
# judges the text at the last moment, and whose failure makes bash run nothing.

_shellhook_fc() {
  local OPTIND=1 OPTARG _sh_option _sh_editor=${FCEDIT:-${EDITOR:-vi}} _sh_flags=-n _sh_changes=()
  while [[ ${!OPTIND-} != -[0-9]* ]] && builtin getopts :e:lnrs _sh_option; do
    case $_sh_option in
      e) [[ $_sh_editor == - ]] || _sh_editor=$OPTARG ;;
      s) _sh_editor=- ;;
      n | r) _sh_flags+=$_sh_option ;;
      *) builtin fc "$@"; return ;; # a listing, or a mistake
    esac
  done
  builtin shift $((OPTIND - 1))
  if [[ $_sh_editor == - ]]; then
    while [[ ${1-} == *=* ]]; do
      _sh_changes[${#_sh_changes[@]}]=$1
      builtin shift
    done
    builtin set -- "${@:1:1}"
  fi
  builtin fc "$_sh_flags" -e _shellhook_fc_editor -- "$@"
}

# Usage: FILE. Lets the person's editor or the substitutions change the file, and fails unless the result may run.
_shellhook_fc_editor() {
  local _sh_kind _sh_text _sh_line _sh_change _sh_new
  [[ $_sh_editor == - ]] || builtin eval "$_sh_editor" '"$1"' || return
  _sh_line=$(<"$1")
  for _sh_change in ${_sh_changes[@]+"${_sh_changes[@]}"}; do
    _sh_new=
    while [[ $_sh_change != =* && $_sh_line == *"${_sh_change%%=*}"* ]]; do
      _sh_new+=${_sh_line%%"${_sh_change%%=*}"*}${_sh_change#*=} _sh_line=${_sh_line#*"${_sh_change%%=*}"}
    done
    _sh_line=$_sh_new$_sh_line
  done
  builtin printf '%s\n' "$_sh_line" >|"$1" && _shellhook_with_plain_options _shellhook_judge "$_sh_line"
}

builtin declare -F fc >/dev/null || function fc { _shellhook_fc "$@"; }
