# Tab completion for shellhook. Nothing starts until Tab is pressed.

# Sets `reply` to name:description pairs for the last of the given words.
_shellhook_completions() {
    emulate -L zsh
    local kind name description
    reply=()
    COMP_WORDS="$*" COMP_CWORD=$(($# - 1)) _SHELLHOOK_COMPLETE=zsh_complete _shellhook_cli 2>/dev/null |
        while read -r kind && read -r name && read -r description; do
            [[ $description != _ ]] || description=
            [[ $kind != plain ]] || reply+=("$name${description:+:$description}")
        done
}

_shellhook_complete() {
    local -a reply
    _shellhook_completions "${(@)words[1,CURRENT]}"
    if (($#reply)); then _describe -V shellhook reply; else _files; fi
}

_shellhook_complete_without_compinit() {
    emulate -L zsh
    local -a typed
    local position
    read -cA typed
    read -cn position
    _shellhook_completions "${(@)typed[1,position]}"
    reply=("${(@)reply%%:*}")
}

# Waits for the first prompt, since compinit may come later in the rc file.
_shellhook_register_completion() {
    emulate -L zsh
    precmd_functions=(${precmd_functions:#_shellhook_register_completion})
    if (($+functions[compdef])); then
        compdef _shellhook_complete shellhook
    else
        compctl -K _shellhook_complete_without_compinit + -f shellhook
    fi
}

typeset -ga precmd_functions
precmd_functions+=(_shellhook_register_completion)
