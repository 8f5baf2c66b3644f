# shellcheck shell=bash
# Tab completion for shellhook. Nothing starts until Tab is pressed.

_shellhook_complete() {
    local kind value
    COMPREPLY=()
    while IFS=, read -r kind value; do
        if [[ $kind == plain ]]; then COMPREPLY+=("$value"); fi
    done < <(COMP_WORDS="${COMP_WORDS[*]}" COMP_CWORD=$COMP_CWORD _SHELLHOOK_COMPLETE=bash_complete _shellhook_cli 2>/dev/null)
}

# `-o default` completes file names when there is nothing else to offer.
complete -o default -F _shellhook_complete shellhook
