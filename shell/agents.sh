# shellcheck shell=bash disable=SC2034,SC2154
# Programs that type into a terminal: agents that mark it as theirs, and any text that is sent without looking.

# It runs in place of a line that an agent was denied, so that the terminal sees a command fail. `set -e` ignores it.
_shellhook_denied_line='! : denied by shellhook'

# The marks are read once, so that unsetting one later changes nothing. AI_AGENT is none, since people export it.
_shellhook_recognise_agent() {
  [[ -z ${_shellhook_agent+set} ]] || return 0
  _shellhook_agent='' _shellhook_stopped=''
  [[ ${CLINE_ACTIVE-} != true ]] || _shellhook_agent=cline
  [[ ${CURSOR_AGENT-} != 1 ]] || _shellhook_agent=cursor
  [[ ${COPILOT_AGENT-} != 1 ]] || _shellhook_agent=copilot
}

# The checker says whose terminal this is, or that the person has turned that off.
_shellhook_greet_agent() {
  _shellhook_with_plain_options _shellhook_prove || :
  [[ -z $_shellhook_agent ]] || _shellhook_bind_claim_key
}

_shellhook_claim() {
  [[ -n $_shellhook_agent ]] || return 0
  _shellhook_agent=''
  _shellhook_make_room
  _shellhook_message claimed
}

# A stopped line comes back for editing, and _shellhook_stopped holds it until a person is seen to edit it.
# LINE IS_ALONE, the second if no further key is waiting. A program sends its whole command at once.
_shellhook_note_editing() {
  [[ $1 == "$_shellhook_stopped"* && (-z $2 || $1 != "$_shellhook_stopped"?) ]] || _shellhook_stopped=''
}

# LINE. Succeeds, and says so, if it is a stopped line with more text at its end that nobody was seen to type.
_shellhook_is_joined() {
  local _sh_stopped_line=$_shellhook_stopped
  _shellhook_stopped=''
  [[ -n $_sh_stopped_line && $1 == "$_sh_stopped_line"?* ]] || return 1
  _shellhook_make_room
  _shellhook_message joined
}
