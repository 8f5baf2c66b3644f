# Warns under the line. Typing never waits: one request is out at a time, and its replies come through `zle -F`.
#
# The handler of replies is no widget. A widget would come between two keys, and so end a run of kills, a yank-pop or
# a history search, which all look at what came last.

typeset -g _shellhook_replies= _shellhook_requests= # descriptors, while a request is out
typeset -g _shellhook_typed= _shellhook_offset=0 _shellhook_was_typing= _shellhook_is_suggested= # as of the last redraw
typeset -g _shellhook_sent= _shellhook_warning= _shellhook_wanted_mark= _shellhook_mark= _shellhook_retrying=
typeset -g _shellhook_typing_widgets='*(self-insert|-char|magic-space|end-of-line|bracketed-paste|autosuggest-)*'
typeset -gA _shellhook_styles=(medium fg=yellow,underline high fg=red,underline critical fg=red,bold,underline)

_shellhook_on_redraw() {
  _shellhook_comments=${${options[interactive_comments]}%off}
  emulate -L zsh
  [[ -z $_shellhook_stopped ]] || _shellhook_note_editing "$BUFFER" "${${(M)$(( PENDING + KEYS_QUEUED_COUNT )):#0}}"
  [[ $CONTEXT == (start|cont) && $_shellhook_live$_shellhook_off$_shellhook_stalled == live ]] || return 0
  _shellhook_typed=$PREBUFFER$BUFFER _shellhook_offset=$#PREBUFFER _shellhook_is_suggested=
  _shellhook_was_typing=${(M)_sh_last_widget:#${~_shellhook_typing_widgets}}
  if [[ $BUFFER == "${_shellhook_ask_line-$'\0'}" ]]; then
    _shellhook_is_suggested=1 _shellhook_warning= _shellhook_wanted_mark= # the message now is the assistant's
  elif [[ $_shellhook_typed != "$_shellhook_sent" ]]; then
    [[ -n $_shellhook_was_typing ]] || _shellhook_wanted_mark= # it may be another line altogether
    (( PENDING || KEYS_QUEUED_COUNT )) || _shellhook_send_typed
  fi
  [[ -z $_shellhook_wanted_mark$_shellhook_mark ]] || _shellhook_draw_mark
}

_shellhook_send_typed() {
  [[ -z $_shellhook_replies ]] || return 0
  local _sh_line=$_shellhook_typed
  if [[ -z $_sh_line ]] || (( $#_sh_line >= _shellhook_safe_length )); then
    _shellhook_sent=$_sh_line
    _shellhook_show_warning '' ''
  elif _shellhook_find; then
    _shellhook_sent=$_sh_line
    _shellhook_open _shellhook_replies -rw $_shellhook_folder/reply || return 0
    _shellhook_open _shellhook_requests -rw $_shellhook_folder/request || return 0
    zle -F $_shellhook_replies _shellhook_on_reply
    _shellhook_send type "${_sh_line//$'\0'}" >&$_shellhook_requests
  elif [[ -z $_shellhook_failure$_shellhook_retrying ]]; then
    _shellhook_retrying=1
    # The checker is gone or still starting. This output ends when one is ready.
    _shellhook_open _shellhook_replies -r <(_sh_why=$(_shellhook_launch start)) || return 0
    zle -F $_shellhook_replies _shellhook_on_reply
  fi
}

# Usage: VARIABLE MODE FILE. Opens the file, and puts its descriptor into the variable.
_shellhook_open() {
  sysopen $2 -o cloexec -u $1 $3 2>/dev/null || return
  # zsh-autosuggestions 0.7.0 remembers a number that it has closed, and would close it again at the next key.
  [[ ${_ZSH_AUTOSUGGEST_ASYNC_FD-} != ${(P)1} ]] || _ZSH_AUTOSUGGEST_ASYNC_FD=
}

_shellhook_on_reply() {
  emulate -L zsh
  local _sh_reply _sh_kind= _sh_text=
  if [[ -n $_shellhook_requests ]] && IFS= builtin read -r -t $_shellhook_timeout -u $_shellhook_replies _sh_reply; then
    _shellhook_take_reply >&$_shellhook_requests || return 0
  fi
  _shellhook_hang_up
  if [[ -n $_shellhook_is_suggested ]]; then
    return 0
  elif [[ $_shellhook_typed != "$_shellhook_sent" ]]; then
    _shellhook_send_typed # that reply was about older text
  elif [[ $_sh_kind == warning && -n $_sh_text ]]; then
    _shellhook_show_reply ${${(s: :)_sh_text}[1,3]} "${_sh_text#* * * }"
  else
    _shellhook_show_warning '' ''
  fi
  # Only a widget can draw the mark. After any key but plain typing, it waits for the next redraw.
  if [[ -n $_shellhook_was_typing && $_shellhook_wanted_mark != "$_shellhook_mark" ]]; then
    zle -N _shellhook_draw_mark # anew, since a highlighter's wrapper would wipe the mark
    zle _shellhook_draw_mark
    zle -R
  fi
}

# Usage: RISK START END TEXT. Shows the warning, and marks the part of the line that it is about.
_shellhook_show_reply() {
  local -i start=$(( $2 - _shellhook_offset )) end=$(( $3 - _shellhook_offset ))
  local style=${_shellhook_styles[$1]:-underline}
  [[ -z ${NO_COLOR-} ]] || style=underline
  _shellhook_show_warning "$4" "$(( start > 0 ? start : 0 )) $(( end > 0 ? end : 0 )) $style"
}

# Usage: TEXT MARK. Completion lists use the same place, so the text is written only when it changes.
_shellhook_show_warning() {
  [[ $1 == "$_shellhook_warning" ]] || _shellhook_show_message "$1"
  _shellhook_warning=$1 _shellhook_wanted_mark=$2
}

_shellhook_draw_mark() {
  _shellhook_set_mark "$_shellhook_wanted_mark"
}

# Usage: MARK. Replaces our highlight. zsh moves it as the text changes, so it is found by its memo, or before 5.9 by
# its style.
_shellhook_set_mark() {
  [[ -n $1$_shellhook_mark ]] || return 0
  if [[ $ZSH_VERSION == 5.[0-8](|.*) ]]; then
    region_highlight=(${region_highlight:#* ${_shellhook_mark##* }} $1)
  else
    region_highlight=(${region_highlight:#*memo=shellhook} ${1:+"$1 memo=shellhook"})
  fi
  _shellhook_mark=$1
}

_shellhook_hang_up() {
  if [[ -n $_shellhook_replies ]]; then
    zle -F $_shellhook_replies 2>/dev/null
    exec {_shellhook_replies}<&-
  fi
  [[ -z $_shellhook_requests ]] || exec {_shellhook_requests}<&-
  _shellhook_replies= _shellhook_requests=
}

_shellhook_forget_typing() {
  [[ -z $_shellhook_replies$_shellhook_requests ]] || _shellhook_hang_up
  _shellhook_typed= _shellhook_sent= _shellhook_warning= _shellhook_wanted_mark= _shellhook_mark= _shellhook_retrying=
}
