# Guards an interactive zsh. Source it from ~/.zshrc; `shellhook setup` adds the lines that do.

[[ -o interactive && -n ${TTY-} && -z ${ZSH_EXECUTION_STRING-} ]] || return 0

() {
  # Aliases are expanded when a function is defined, and the person's must not get into ours.
  \builtin emulate -L zsh -o no_aliases
  \builtin local name
  for name in {messages,channel,session,placeholders,agents}.sh zsh/{state,widgets,live,enter,fc}.zsh {ask,completion}.zsh; do
    \builtin source "$1/$name"
  done
  _shellhook_install
  (_shellhook_warm_up)
  [[ -z $_shellhook_agent ]] || _shellhook_announce_agent
} "${${(%):-%x}:A:h}" || :
