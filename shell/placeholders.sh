# shellcheck shell=bash disable=SC2034,SC2154
# What bash and zsh share about a line on its way from words to a command: its placeholders, and `os files > 10M`.
#
# _shellhook_blanks has the placeholders that Ctrl-X put on the line, with a space after each. Only those count, since
# `{{name}}` is also plain text for many programs. Going to one takes it off the line, so until something is typed
# there, _shellhook_blank_opened has the line without it, and _shellhook_blank_closed the line with it.

# PLACEHOLDERS, with spaces between them.
_shellhook_expect_blanks() {
  _shellhook_blanks=${1:+$1 } _shellhook_blank_opened='' _shellhook_blank_closed='' _shellhook_blank_passed=''
}

# TEXT. Sets _sh_blank to its first placeholder, and _sh_before to what comes before that.
_shellhook_find_blank() {
  local _sh_rest=${_shellhook_blanks-} _sh_each _sh_start
  _sh_blank='' _sh_before=$1
  while [[ -n $_sh_rest ]]; do
    _sh_each=${_sh_rest%% *} _sh_rest=${_sh_rest#* }
    _sh_start=${1%%"$_sh_each"*}
    if ((${#_sh_start} < ${#_sh_before})); then
      _sh_blank=$_sh_each _sh_before=$_sh_start
    fi
  done
  [[ -n $_sh_blank ]]
}

# LINE. Takes the next placeholder off it: sets _sh_blank, and the text around it in _sh_before and _sh_after.
# If nothing was typed for the last one, that comes back, and the one after it is next.
_shellhook_open_blank() {
  local _sh_whole=$1 _sh_passed=''
  if [[ -n ${_shellhook_blank_closed-} && $1 == "$_shellhook_blank_opened" ]]; then
    _sh_whole=$_shellhook_blank_closed _sh_passed=$_shellhook_blank_passed
  fi
  if _shellhook_find_blank "${_sh_whole#"$_sh_passed"}"; then
    _sh_before=$_sh_passed$_sh_before
  else
    _shellhook_find_blank "$_sh_whole" || return 1
  fi
  _shellhook_blank_passed=$_sh_before$_sh_blank
  _sh_after=${_sh_whole#"$_shellhook_blank_passed"}
  _shellhook_blank_closed=$_sh_whole _shellhook_blank_opened=$_sh_before$_sh_after
}

# LINE. Fails, and says why, if it still has a placeholder, or a gap where one was. That one is put back.
_shellhook_is_filled() {
  local _sh_blank _sh_before _sh_whole=$1
  [[ -z $_shellhook_blank_closed || $1 != "$_shellhook_blank_opened" ]] || _sh_whole=$_shellhook_blank_closed
  if ! _shellhook_find_blank "$_sh_whole"; then
    [[ $1 != *[![:space:]]* ]] || _shellhook_expect_blanks ''
    return 0
  fi
  [[ $_sh_whole == "$1" ]] || _shellhook_set_line "$_sh_whole"
  _shellhook_make_room
  _shellhook_message unfilled "$_sh_blank"
  return 1
}

# LINE. In a request, `>` or `<` before an amount compares. Succeeds if it has one, and leaves it escaped in _sh_escaped.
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

# LINE. Fails, and says why, if it is not fit to run. A comparison is still bare only where no editor could escape it.
_shellhook_is_ready() {
  local _sh_escaped
  [[ -z ${_shellhook_blanks-} ]] || _shellhook_is_filled "$1" || return 1
  _shellhook_escape_comparisons "$1" || return 0
  _shellhook_make_room
  _shellhook_message comparison
  return 1
}
