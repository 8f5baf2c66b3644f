#!/bin/sh
# Installs shellhook for this user from this checkout, in a virtual environment of its own. Run it again to upgrade.
set -eu

usage() {
    cat <<'TEXT'
Usage: ./install.sh [--yes] [--shell bash|zsh] [--try | --uninstall]

  -y, --yes      Ask nothing.
  --shell NAME   Only this shell, not every one that is installed.
  --try          Open a guarded shell, and change no rc file.
  --uninstall    Remove shellhook and restore the rc files. Settings, the log and undo copies stay.

Set PYTHON to choose the interpreter (3.11 or later). uv does the installing, if it is on PATH.
TEXT
}

# MESSAGE [STATUS]
fail() {
    printf 'install.sh: %s\n' "$1" >&2
    exit "${2:-1}"
}

# Sets `action`, and `yes` and `shell` to the options that `shellhook setup` gets.
read_arguments() {
    action=install
    yes=''
    shell=''
    while [ $# -gt 0 ]; do
        case $1 in
            -y | --yes) yes=--yes ;;
            --try | --uninstall)
                [ "$action" = install ] || fail "choose one of --try and --uninstall" 2
                action=${1#--}
                ;;
            --shell=bash | --shell=zsh) shell=$1 ;;
            --shell)
                case ${2-} in bash | zsh) shell=--shell=$2 ;; *) fail "--shell takes bash or zsh" 2 ;; esac
                shift
                ;;
            -h | --help) usage && exit ;;
            *) fail "unknown option '$1'; see ./install.sh --help" 2 ;;
        esac
        shift
    done
    if [ "$action" = uninstall ] && [ -n "$shell" ]; then
        fail "--uninstall removes everything; for one shell, run: shellhook setup --uninstall $shell" 2
    fi
}

# On a Mac without developer tools, /usr/bin/python3 only opens a dialog to install them.
is_mac_placeholder() {
    [ "$(uname)" = Darwin ] && [ "$(command -v "$1")" = /usr/bin/python3 ] && ! xcode-select -p >/dev/null 2>&1
}

is_recent_python() {
    ! is_mac_placeholder "$1" || return 1
    "$1" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' >/dev/null 2>&1
}

has_uv() {
    command -v uv >/dev/null
}

how_to_get_python() {
    if [ "$(uname)" = Darwin ]; then
        echo "brew install python"
    elif command -v apt-get >/dev/null; then
        echo "sudo apt-get install python3 python3-venv (on Ubuntu 22.04: python3.11 python3.11-venv)"
    elif command -v dnf >/dev/null; then
        echo "sudo dnf install python3.12"
    else
        echo "your package manager"
    fi
}

# Sets `python` to the first interpreter that is recent enough and has the modules that are needed.
find_python() {
    if [ -n "${PYTHON-}" ]; then
        set -- "$PYTHON"
    else
        set -- python3 python3.15 python3.14 python3.13 python3.12 python3.11 python \
            /opt/homebrew/bin/python3 /usr/local/bin/python3 /usr/bin/python3 \
            "${PYENV_ROOT:-$HOME/.pyenv}"/versions/*/bin/python3 "$data_home"/uv/python/*/bin/python3
    fi
    needed='ensurepip, sqlite3, venv'
    if has_uv; then
        needed='sqlite3, venv'
    fi
    problem="found no Python 3.11 or later${PYTHON:+ at $PYTHON}"
    for python; do
        is_recent_python "$python" || continue
        if "$python" -I -c "import $needed" >/dev/null 2>&1; then
            return
        fi
        problem="$python lacks one of these modules: $needed"
    done
    fail "$problem.
Get one with: $(how_to_get_python)
or with: uv python install 3.13
Then run this again, or name it: PYTHON=/path/to/python3 ./install.sh"
}

# Prints a checksum of the checkout, by which a second run sees that there is nothing to upgrade.
fingerprint() {
    (cd "$checkout" && find pyproject.toml shellhook shell config -name __pycache__ -prune -o -type f -exec cksum {} +) |
        LC_ALL=C sort | cksum
}

# VENV. Installs the checkout there. uv does not read pip's settings, so pip is tried too: only it may know the index.
install_package() {
    venv_python=$1/bin/python
    if has_uv; then
        if uv pip install --quiet --compile-bytecode --python "$venv_python" --reinstall-package shellhook "$checkout"; then
            return
        fi
        echo "uv failed; trying pip"
    fi
    if ! "$venv_python" -I -m pip --version >/dev/null 2>&1; then
        "$venv_python" -I -m ensurepip >/dev/null || return
    fi
    PIP_USER=0 "$venv_python" -I -m pip install --quiet --disable-pip-version-check "$checkout"
}

# VENV. Makes it anew. The folder above it also holds the log and undo's copies, so that is made private.
create_environment() {
    find_python
    parent=${1%/*}
    mkdir -p "${parent%/*}"
    [ -d "$parent" ] || mkdir -m 700 "$parent"
    echo "Making a virtual environment with $("$python" -V) in $1"
    "$python" -I -m venv --clear --without-pip "$1" || fail "could not make a virtual environment in $1"
}

# VENV. Brings it up to date with the checkout.
build() {
    venv=$1
    [ -f "$checkout/shellhook/launch.py" ] || fail "run this from a checkout of shellhook; $checkout is not one"
    wanted=$(fingerprint)
    is_new=''
    if ! "$venv/bin/python" -I -c 'import click' >/dev/null 2>&1; then
        is_new=yes
        create_environment "$venv"
    elif [ -x "$venv/bin/shellhook" ] && [ "$(cat "$venv/lib/fingerprint" 2>/dev/null)" = "$wanted" ]; then
        return
    fi
    echo "Installing shellhook and its dependencies"
    rm -f "$venv/lib/fingerprint"
    if ! install_package "$venv" </dev/null; then
        if [ -n "$is_new" ]; then
            rm -rf "$venv"
        fi
        fail "pip failed, and no rc file was changed. It needs to reach a package index."
    fi
    echo "$wanted" >"$venv/lib/fingerprint"
}

link_is_ours() {
    [ "$(readlink "$link")" = "$environment/bin/shellhook" ]
}

install() {
    if [ -e "$link" ] && ! link_is_ours; then
        fail "$link belongs to another installation. Remove that one, or keep it and run: shellhook setup"
    fi
    build "$environment"
    if ! link_is_ours; then
        mkdir -p "${link%/*}"
        ln -sf "$environment/bin/shellhook" "$link"
        echo "Linked $link"
    fi
    "$environment/bin/python" -I -m shellhook setup ${yes:+"$yes"} ${shell:+"$shell"}
    case ":$PATH:" in
        *":${link%/*}:"*) ;;
        *) echo "${link%/*} is not on PATH here; the block puts it there in new terminals." ;;
    esac
}

try() {
    { [ -t 0 ] && [ -t 1 ]; } || fail "--try opens a shell, so it needs a terminal"
    build "$trial_environment"
    _shellhook_trial=$checkout/install.sh "$trial_environment/bin/python" -I -m shellhook setup --try ${shell:+"$shell"}
    echo "To keep it, run ./install.sh"
}

uninstall() {
    # The rc files must be restored even if the environment was deleted or its Python has gone.
    remover=$environment
    if ! "$remover/bin/python" -I -m shellhook --version >/dev/null 2>&1; then
        remover=$trial_environment
        build "$remover"
    fi
    "$remover/bin/python" -I -m shellhook setup --uninstall
    if link_is_ours; then rm "$link"; fi
    rm -rf "$environment" "$trial_environment"
    rmdir "${environment%/*}" "${trial_environment%/*}" 2>/dev/null || true
    echo "shellhook is removed, and the shells that are open no longer check anything: open new ones."
    echo "Its settings and log were kept, with any undo copies that you did not drop; docs/install.md says where."
}

read_arguments "$@"
[ "${OS-}" != Windows_NT ] || fail "shellhook does not run on native Windows; use WSL"
case ${HOME-} in /*) ;; *) fail "HOME must be set to your home folder" ;; esac
checkout=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
data_home=${XDG_DATA_HOME:-$HOME/.local/share}
cache_home=${XDG_CACHE_HOME:-$HOME/.cache}
# The XDG specification says to ignore a relative path.
case $data_home in /*) ;; *) data_home=$HOME/.local/share ;; esac
case $cache_home in /*) ;; *) cache_home=$HOME/.cache ;; esac
environment=$data_home/shellhook/venv
trial_environment=$cache_home/shellhook/trial
link=$HOME/.local/bin/shellhook
case $action in
    install) install ;;
    try) try ;;
    uninstall) uninstall ;;
esac
