#!/bin/sh
# Hands a hook call to the installed shellhook. Written by shellhook; an edit is lost at the next `shellhook sync`.
# A desktop app's PATH often lacks shellhook, so setup, init, adopt and sync record where it is.
# The host's warm checker answers if it can (shellhook/agents/hook/warm.py is the other end), and otherwise a fresh process.
# This runs at every event, so it uses builtins wherever it can.

# Sets `python` and `entry`.
find_installation() {
  folders=$HOME/.local/state/shellhook/folders
  record=
  if [ -n "${SHELLHOOK_HOME-}" ]; then
    record=$SHELLHOOK_HOME/data/checker
  elif [ -f "$folders" ] && { read -r format && read -r _ && IFS= read -r data; } <"$folders" && [ "$format" = 1 ]; then
    record=$data/checker
  fi
  [ -f "$record" ] && { read -r format && IFS= read -r python && IFS= read -r entry; } <"$record" &&
    [ "$format" = 1 ] && [ -x "$python" ] && [ -f "$entry" ]
}

# Sets `host` to the process that has started this hook, past the shells in between.
find_host() {
  host=$PPID
  for _ in 1 2 3; do
    if [ -r "/proc/$host/stat" ]; then
      read -r _ name _ parent _ <"/proc/$host/stat"
    else
      name=$(ps -o ppid= -o ucomm= -p "$host")
      # shellcheck disable=SC2086 # to split it
      set -- $name
      parent=${1-} name="(${2-})"
    fi
    case $name in
      "(sh)" | "(dash)" | "(bash)" | "(zsh)" | "(fish)") host=$parent ;;
      *) return ;;
    esac
  done
}

is_checker_there() {
  [ -p "$folder/request" ] && [ -O "$folder" ] && [ ! -L "$folder" ] || return 1
  set -- "$folder"/*@*
  set -- "${1##*/}"
  kill -0 "${1%%@*}"
}

# HOST. Succeeds if the checker has answered, with `status`, `output` and `reason`.
# `read` has no time limit in every shell, so this waits for a `sleep`, which the checker's signal ends.
ask_checker() {
  printf 'call\0%s\0%s\0%s\0%s' "$entry" "$1" "$0" "$payload" >"$folder/$$" || return 1
  woken='' sleeper=''
  trap 'woken=1; [ -z "$sleeper" ] || kill -KILL "$sleeper"' USR1
  printf '\0[%s call\0]\0' "$$" 1<>"$folder/request" || return 1
  while [ -z "$woken" ]; do
    sleep 2 >/dev/null &
    sleeper=$!
    [ -z "$woken" ] || kill -KILL "$sleeper"
    wait "$sleeper"
    sleeper=''
    [ -z "$woken" ] || break
    waited=$((waited + 2))
    [ -s "$folder/$$.busy" ] && [ "$waited" -lt 24 ] || return 1
    : >"$folder/$$.busy"
  done
  { read -r word status && [ "$word" = "done" ] && IFS= read -r output && IFS= read -r reason; } <"$folder/$$"
}

if find_installation; then
  find_host 2>/dev/null
  folder=${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}/shellhook-host-$host
  [ -w "${folder%/*}" ] || folder=/tmp/shellhook-host-$host
  # SHELLHOOK_LAUNCHER tells this hook from the other, when both the user and the project have one.
  export SHELLHOOK_LAUNCHER="$0" SHELLHOOK_HOST="$host" SHELLHOOK_CHECKER="$folder"
  if ! { is_checker_there && command -v cat && command -v sleep; } >/dev/null 2>&1; then
    exec "$python" -I -S "$entry" hook "$1"
  fi
  payload=$(cat) waited=0
  if ask_checker "$1" 2>/dev/null; then
    [ -z "$reason" ] || printf %b "$reason" >&2
    [ -z "$output" ] || printf %b "$output"
    exit "$status"
  fi
  trap '' USR1
  printf %s "$payload" 2>/dev/null | SHELLHOOK_WAITED=$waited "$python" -I -S "$entry" hook "$1"
  exit
fi

export SHELLHOOK_LAUNCHER="$0"
for program in shellhook "$HOME/.local/bin/shellhook"; do
  if command -v "$program" >/dev/null; then
    exec "$program" hook "$1"
  fi
done

if [ "${OS-}" = Windows_NT ]; then
  echo "shellhook guards this project and does not run on native Windows, so every call is denied; use WSL." >&2
  exit 2
fi
echo "shellhook guards this agent but cannot be found, so every call is denied." >&2
echo "Ask the person to install shellhook, and to run 'shellhook sync' in this project or 'shellhook setup'." >&2
echo "To do without it, they can type '/plugin marketplace remove shellhook' in WorkBuddy, or take $0 out of the host's hooks." >&2
exit 2
