#!/bin/sh
# Hands a hook call to the installed shellhook. Written by shellhook; an edit is lost at the next `shellhook sync`.
#
# Usage: shellhook.sh HOST, with the host's JSON on standard input.
# The host's warm checker answers if it can, and otherwise a fresh process does. shellhook/agents/hook/warm.py describes
# the exchange with the checker. This runs at every event, so it uses builtins wherever it can.

host_name=$1

# Sets `python` and `entry_point`. A desktop app's PATH often lacks shellhook, so setup, init, adopt and sync record them.
find_installation() {
  folders=$HOME/.local/state/shellhook/folders
  if [ -n "${SHELLHOOK_HOME-}" ]; then
    data=$SHELLHOOK_HOME/data
  else
    [ -f "$folders" ] || return 1
    { read -r format && read -r _ && IFS= read -r data; } <"$folders" || return 1
    [ "$format" = 1 ] || return 1
  fi
  [ -f "$data/checker" ] || return 1
  { read -r format && IFS= read -r python && IFS= read -r entry_point; } <"$data/checker" || return 1
  [ "$format" = 1 ] && [ -x "$python" ] && [ -f "$entry_point" ]
}

# Sets `host_pid` to the process that has started this hook, past the shells in between.
find_host() {
  host_pid=$PPID
  for _ in 1 2 3; do
    if [ -r "/proc/$host_pid/stat" ]; then
      read -r _ name _ parent _ <"/proc/$host_pid/stat"
    else
      # shellcheck disable=SC2046 # the output is meant to be split
      set -- $(ps -o ppid= -o ucomm= -p "$host_pid")
      parent=${1-}
      name="(${2-})"
    fi
    case $name in
      "(sh)" | "(dash)" | "(bash)" | "(zsh)" | "(fish)") host_pid=$parent ;;
      *) return ;;
    esac
  done
}

# The checker's folder must be this user's own. A file in it, named PID@MACHINE, gives the checker's process.
can_ask_checker() {
  [ -p "$folder/request" ] && [ -O "$folder" ] && [ ! -L "$folder" ] || return 1
  set -- "$folder"/*@*
  owner=${1##*/}
  kill -0 "${owner%%@*}" && command -v cat && command -v sleep
}

# Succeeds if the checker has answered, and then sets `status`, `output` and `reason`. Adds the seconds to `waited`.
# Not every shell's `read` has a time limit. So this waits for a `sleep`, which the checker's signal cuts short.
ask_checker() {
  printf 'call\0%s\0%s\0%s\0%s' "$entry_point" "$host_name" "$0" "$payload" >"$folder/$$" || return 1
  woken=''
  sleeper=''
  trap 'woken=1; [ -z "$sleeper" ] || kill -KILL "$sleeper"' USR1
  printf '\0[%s call\0]\0' "$$" 1<>"$folder/request" || return 1
  while [ -z "$woken" ]; do
    sleep 2 >/dev/null &
    sleeper=$!
    [ -z "$woken" ] || kill -KILL "$sleeper" # the signal came before `sleeper` was set
    wait "$sleeper"
    sleeper=''
    [ -z "$woken" ] || break
    # Go on waiting only if the checker has written a heartbeat, and the host's 30 seconds are not nearly up.
    waited=$((waited + 2))
    [ -s "$folder/$$.busy" ] && [ "$waited" -lt 24 ] || return 1
    : >"$folder/$$.busy"
  done
  { read -r word status && [ "$word" = "done" ] && IFS= read -r output && IFS= read -r reason; } <"$folder/$$"
}

# Has the recorded installation answer, and exits with its status.
answer_and_exit() {
  find_host 2>/dev/null
  folder=${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}/shellhook-host-$host_pid
  [ -w "${folder%/*}" ] || folder=/tmp/shellhook-host-$host_pid
  export SHELLHOOK_HOST="$host_pid" SHELLHOOK_CHECKER="$folder"
  if ! can_ask_checker >/dev/null 2>&1; then
    exec "$python" -I -S "$entry_point" hook "$host_name"
  fi
  payload=$(cat)
  waited=0
  if ask_checker 2>/dev/null; then
    [ -z "$reason" ] || printf %b "$reason" >&2
    [ -z "$output" ] || printf %b "$output"
    exit "$status"
  fi
  trap '' USR1 # a late signal from the checker must not end this script
  printf %s "$payload" 2>/dev/null | SHELLHOOK_WAITED=$waited "$python" -I -S "$entry_point" hook "$host_name"
  exit "$?"
}

# This tells two hooks apart, when both the user and the project have one.
export SHELLHOOK_LAUNCHER="$0"

if find_installation; then
  answer_and_exit
fi

for program in shellhook "$HOME/.local/bin/shellhook"; do
  if command -v "$program" >/dev/null; then
    exec "$program" hook "$host_name"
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
