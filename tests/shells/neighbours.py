"""Small stand-ins for tools that share a bash with us. Each notes what it takes for the person's commands in ~/seen."""

# As VS Code: it moves PROMPT_COMMAND into a function, and takes the first command after that for the person's.
WRAPPER = r"""
running=yes
note() { [[ $running ]] || { running=yes; echo "start $BASH_COMMAND" >>~/seen; }; }
NAME() { echo "end $?" >>~/seen; eval "$earlier"; running=; }
earlier=${PROMPT_COMMAND-}; PROMPT_COMMAND=NAME
trap 'note "$_"' DEBUG
"""

# As liquidprompt: it knows the prompt by comparing each command with the text of PROMPT_COMMAND.
TIMER = r"""
draw() { :; }
note() {
  if [[ $PROMPT_COMMAND == *"$BASH_COMMAND" ]]; then waiting=yes
  elif [[ $waiting ]]; then waiting=; echo "start $BASH_COMMAND" >>~/seen; fi
}
PROMPT_COMMAND=draw
trap 'note "$_"' DEBUG
"""

# As bash-preexec: it installs itself at the first prompt, and any command after its last entry uses up its hook.
PREEXEC = r"""
__bp_note() { [[ -z $armed ]] || { armed=; echo "start $BASH_COMMAND" >>~/seen; }; }
__bp_precmd_invoke_cmd() { local each; for each in "${precmd_functions[@]}"; do "$each"; done; }
__bp_interactive_mode() { armed=yes; }
__bp_install() {
  trap '__bp_note "$_"' DEBUG
  PROMPT_COMMAND=$'__bp_precmd_invoke_cmd\n'${PROMPT_COMMAND/__bp_install/:}$'\n__bp_interactive_mode'
  __bp_precmd_invoke_cmd
  __bp_interactive_mode
}
PROMPT_COMMAND=${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}__bp_install
"""

# As iTerm2: at each prompt it puts the end mark into PS1, and takes a PS1 that is not its own for a new prompt.
END_MARKS = (
    r"""
mark() { [[ $PS1 == "$marked" ]] || plain=$PS1; PS1='\[\e]133;D;$?;'$((++count))'\a\]'$plain; marked=$PS1; }
PROMPT_COMMAND=${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}mark
"""
    + PREEXEC
)

# As ble.sh: it reads the keys, and runs the lines that were registered. Loading it again drops all hooks.
EDITOR = r"""
${hook_unload-}; unset ${!hook_@}
BLE_VERSION=0.4-stand-in _ble_util_fd_tui_stderr=2
blehook() { local each; for each; do eval "hook_${each%%!=*}=${each#*=}"; done; }
ble/function#try() { :; }; ble-bind() { :; }; ble/widget/.MACRO() { :; }; ble/textarea#render() { :; }
ble/edit/enter-command-layout() { :; }; ble/edit/leave-command-layout() { :; }; ble/widget/.hide-current-line() { :; }
ble/term/leave-for-widget() { :; }; ble/term/enter-for-widget() { :; }
ble/function#advice() {
  eval "original:$(declare -f "$2")"
  eval "$2() { local ADVICE_WORDS=('$2' \"\$@\"); $3; }"
}
ble/function#advice/do() { "original:${ADVICE_WORDS[@]}"; }
ble-edit/content/reset-and-check-dirty() { _ble_edit_str=$1; }
ble-edit/exec/register() { registered=$1; }
ble/widget/default/accept-line() {
  ble-edit/exec/register "$_ble_edit_str"
  ${hook_ADDHISTORY-} && echo "history $_ble_edit_str" >>~/seen
  _ble_edit_str=
}
ble/builtin/sleep() { :; }; sleep() { [[ $1 == 0 ]] || touch DANGER; }
ble-enter() {
  _ble_edit_str=$READLINE_LINE registered=
  ble/widget/default/accept-line
  READLINE_LINE=$_ble_edit_str
  [[ -z $registered ]] || { echo "$PS1$registered"; eval "$registered"; ${hook_POSTEXEC-}; }
}
ble-attach() { _ble_attached=1; bind -x '"\C-m": ble-enter'; ${hook_ATTACH-}; }
"""
