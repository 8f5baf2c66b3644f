# shellcheck shell=bash disable=SC2034,SC2154
# Handles programs that type into a terminal: agents that mark it as theirs, and any that send text without looking.

# This runs in place of an agent's denied line, so that the terminal sees a command fail. `set -e` ignores it.
_shellhook_denied_line='! : denied by shellhook'

# Reads the variables by which agents mark a terminal. That is done once, so unsetting one later changes nothing.
# AI_AGENT does not count, since people export it too.
_shellhook_recognise_agent() {
  [[ -z ${_shellhook_agent+set} ]] || return 0
  _shellhook_agent='' _shellhook_stopped=''
  [[ ${CLINE_ACTIVE-} != true ]] || _shellhook_agent=cline
  [[ ${CURSOR_AGENT-} != 1 ]] || _shellhook_agent=cursor
  [[ ${COPILOT_AGENT-} != 1 ]] || _shellhook_agent=copilot
}

# Lets the checker announce whose terminal this is, or report that the person has turned recognition off.
_shellhook_announce_agent() {
  _shellhook_with_plain_options _shellhook_refresh_status || :
  [[ -z $_shellhook_agent ]] || _shellhook_bind_claim_key
}

# Gives an agent's terminal to the person. It is bound to Ctrl-X Ctrl-P.
_shellhook_claim() {
  [[ -n $_shellhook_agent ]] || return 0
  _shellhook_agent=''
  _shellhook_make_room
  _shellhook_message claimed
}

# Usage: LINE IS_ALONE. A stopped line comes back for editing, and _shellhook_stopped holds it until a person is seen to
# edit it. IS_ALONE is set if no further key is waiting, whereas a program sends its whole command at once.
_shellhook_note_editing() {
  [[ $1 == "$_shellhook_stopped"* && (-z $2 || $1 != "$_shellhook_stopped"?) ]] || _shellhook_stopped=''
}

# Usage: LINE. Succeeds, with a message, if this is a stopped line plus text that nobody was seen to type.
_shellhook_is_joined() {
  local _sh_stopped_line=$_shellhook_stopped
  _shellhook_stopped=''
  [[ -n $_sh_stopped_line && $1 == "$_sh_stopped_line"?* ]] || return 1
  _shellhook_make_room
  _shellhook_message joined
}
