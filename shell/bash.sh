# shellcheck shell=bash
# Guards an interactive bash. Source it from ~/.bashrc; `shellhook setup` adds the lines that do.

case $- in *i*) ;; *) return 0 ;; esac
[[ -t 0 && -t 2 && -z ${BASH_EXECUTION_STRING-} ]] || return 0

# Aliases are expanded when a function is defined, and the person's must not get into ours.
_shellhook_had_aliases=
builtin shopt -q expand_aliases && _shellhook_had_aliases=1
builtin shopt -u expand_aliases

_shellhook_load() {
  local folder=${BASH_SOURCE[0]%bash.sh} name parts=(messages.sh channel.sh session.sh bash/state.bash)
  if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)); then
    parts+=(bash/keys.bash bash/lines.bash)
  else
    parts+=(bash/legacy.bash)
  fi
  for name in "${parts[@]}" ask.bash completion.bash; do
    # shellcheck source=/dev/null
    builtin source "${folder:-./}$name"
  done
  _shellhook_install
}

_shellhook_load || :
[[ -z $_shellhook_had_aliases ]] || builtin shopt -s expand_aliases
builtin unset -f _shellhook_load
builtin unset _shellhook_had_aliases
