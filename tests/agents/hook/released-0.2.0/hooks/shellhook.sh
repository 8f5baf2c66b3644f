#!/bin/sh
# Hands a hook call to the installed shellhook. Written by shellhook; an edit is lost at the next `shellhook sync`.
# A desktop app's PATH often lacks shellhook, so setup, init, adopt and sync record where it is.
# This runs before every tool call: it uses builtins only.

folders=$HOME/.local/state/shellhook/folders
record=
if [ -n "${SHELLHOOK_HOME-}" ]; then
  record=$SHELLHOOK_HOME/data/checker
elif [ -f "$folders" ] && { read -r format && read -r _ && IFS= read -r data; } <"$folders" && [ "$format" = 1 ]; then
  record=$data/checker
fi

# Tells this hook from the other, when both the user and the project have one.
export SHELLHOOK_LAUNCHER="$0"

if [ -f "$record" ] && { read -r format && IFS= read -r python && IFS= read -r entry; } <"$record" &&
  [ "$format" = 1 ] && [ -x "$python" ] && [ -f "$entry" ]; then
  exec "$python" -I -S "$entry" hook "$1"
fi

for program in shellhook "$HOME/.local/bin/shellhook"; do
  if command -v "$program" >/dev/null; then
    exec "$program" hook "$1"
  fi
done

echo "shellhook guards this agent but cannot be found, so every call is denied." >&2
echo "Ask the person to install shellhook, and to run 'shellhook sync' in this project or 'shellhook setup'." >&2
exit 2
