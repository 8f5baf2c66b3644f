# shellcheck shell=bash disable=SC2034,SC2154
# Handles placeholders on the line, and requests such as `os files > 10M`, for both bash and zsh.
#
# _shellhook_placeholders lists the placeholders that Ctrl-X put on the line, with a space after each. Only those count,
# since `{{name}}` is plain text for many programs. Going to a placeholder takes it off the line. Until something is
# typed there, _shellhook_line_with_gap holds the line without it, and _shellhook_line_without_gap the line with it.

# Usage: PLACEHOLDERS. Notes the placeholders of a new command. They are separated by spaces.
_shellhook_expect_placeholders() {
  _shellhook_placeholders=${1:+$1 } _shellhook_line_with_gap='' _shellhook_line_without_gap='' _shellhook_line_passed=''
}

# Usage: TEXT. Sets _sh_placeholder to the text's first placeholder, and _sh_before to what precedes it.
_shellhook_find_placeholder() {
  local _sh_rest=${_shellhook_placeholders-} _sh_each _sh_start
  _sh_placeholder='' _sh_before=$1
  while [[ -n $_sh_rest ]]; do
    _sh_each=${_sh_rest%% *} _sh_rest=${_sh_rest#* }
    _sh_start=${1%%"$_sh_each"*}
    if ((${#_sh_start} < ${#_sh_before})); then
      _sh_placeholder=$_sh_each _sh_before=$_sh_start
    fi
  done
  [[ -n $_sh_placeholder ]]
}

# Usage: LINE. Takes the next placeholder off the line. Sets _sh_placeholder, and the text around it in _sh_before and
# _sh_after. If nothing was typed for the previous placeholder, that one is put back.
_shellhook_open_placeholder() {
  local _sh_whole=$1 _sh_passed=''
  if [[ -n ${_shellhook_line_without_gap-} && $1 == "$_shellhook_line_with_gap" ]]; then
    _sh_whole=$_shellhook_line_without_gap _sh_passed=$_shellhook_line_passed
  fi
  if _shellhook_find_placeholder "${_sh_whole#"$_sh_passed"}"; then
    _sh_before=$_sh_passed$_sh_before
  else
    _shellhook_find_placeholder "$_sh_whole" || return 1
  fi
  _shellhook_line_passed=$_sh_before$_sh_placeholder
  _sh_after=${_sh_whole#"$_shellhook_line_passed"}
  _shellhook_line_without_gap=$_sh_whole _shellhook_line_with_gap=$_sh_before$_sh_after
}

# Usage: LINE. Fails with a message if the line still has a placeholder, or a gap where one was. A gap gets it back.
_shellhook_is_filled() {
  local _sh_placeholder _sh_before _sh_whole=$1
  [[ -z $_shellhook_line_without_gap || $1 != "$_shellhook_line_with_gap" ]] || _sh_whole=$_shellhook_line_without_gap
  if ! _shellhook_find_placeholder "$_sh_whole"; then
    [[ $1 != *[![:space:]]* ]] || _shellhook_expect_placeholders ''
    return 0
  fi
  [[ $_sh_whole == "$1" ]] || _shellhook_set_line "$_sh_whole"
  _shellhook_make_room
  _shellhook_message unfilled "$_sh_placeholder"
  return 1
}

# Usage: LINE. In a request, `>` or `<` before an amount is a comparison and no redirect. Succeeds if the line has one,
# and sets _sh_escaped to the line with those escaped.
_shellhook_escape_comparisons() {
  [[ $1 == *[\<\>]* && ${#1} -le 4100 ]] || return 1 # a request has at most 4,000 characters
  local _sh_rest=${1#"${1%%[! ]*}"} _sh_quote='' _sh_char _sh_word _sh_redirect=''
  [[ $_sh_rest == 'os '* || $_sh_rest == 'shellhook ask '* ]] || return 1
  _sh_rest=$1 _sh_escaped=''
  while [[ -n $_sh_rest ]]; do
    _sh_char=${_sh_rest%"${_sh_rest#?}"} _sh_rest=${_sh_rest#?}
    case $_sh_quote$_sh_char in
      \\ | \"\\) _sh_char+=${_sh_rest%"${_sh_rest#?}"} _sh_rest=${_sh_rest#?} ;;
      \' | \") _sh_quote=$_sh_char ;;
      \'\' | \"\") _sh_quote='' ;;
      [\|\;\&]) _sh_char+=$_sh_rest _sh_rest='' ;; # another command begins
      [\<\>])
        _sh_word=${_sh_rest#=}
        _sh_word=${_sh_word#"${_sh_word%%[! ]*}"}
        _sh_word=${_sh_word%% *}
        # 10M and 1.5GB are amounts. 2024.txt, 1/log and what follows `>>` are files.
        [[ -n $_sh_redirect || $_sh_word != [0-9]* || $_sh_word == */* || $_sh_word == *.[A-Za-z]* ]] || _sh_char=\\$_sh_char
        ;;
    esac
    _sh_escaped+=$_sh_char _sh_redirect=''
    [[ $_sh_char != [\<\>] ]] || _sh_redirect=yes
  done
  [[ $_sh_escaped != "$1" ]]
}

# Usage: LINE. Fails with a message if the line has a placeholder, or a comparison that no line editor could escape.
_shellhook_is_ready() {
  local _sh_escaped
  [[ -z ${_shellhook_placeholders-} ]] || _shellhook_is_filled "$1" || return 1
  _shellhook_escape_comparisons "$1" || return 0
  _shellhook_make_room
  _shellhook_message comparison
  return 1
}
