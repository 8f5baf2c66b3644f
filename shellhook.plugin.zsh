# The entry file for oh-my-zsh and other plugin managers. It loads the hook of the installed program, not this checkout's,
# so that the two halves are always of one version.

[[ -o interactive && -z ${ZSH_EXECUTION_STRING-} ]] || return 0

() {
  \builtin emulate -L zsh
  \builtin local program=${commands[shellhook]:-$HOME/.local/bin/shellhook} found hook
  # In a virtual environment the files are beside the program. Anywhere else it has to be asked, which takes longer.
  found=(${program:A:h}/python(N-*) ${program:A:h:h}/lib/python*/site-packages/shellhook/launch.py(N))
  (( $#found == 2 )) || found=(${(f)"$($program _checker where 2>/dev/null)"})
  hook=(${found[2]:h}/{_assets,..}/shell/zsh.zsh(N))
  if (( $#found == 2 && $#hook )); then
    \builtin typeset -g _shellhook_python=$found[1] _shellhook_launcher=$found[2]
    \builtin source $hook[1]
  else
    \builtin typeset -g SHELLHOOK_STATUS=failed
    \builtin source $1/shell/messages.sh
    _shellhook_message no-program ${(q-)1}
  fi
} "${${(%):-%x}:A:h}"
