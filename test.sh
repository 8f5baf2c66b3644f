#!/usr/bin/env bash
# Installs what the checks need, then runs them all. Arguments go to pytest, and skip the linters.
# It must run under the bash 3.2 of macOS.
set -euo pipefail
cd "$(dirname "$0")"

debian_packages=(
    zsh zsh-autosuggestions zsh-syntax-highlighting fzf shellcheck git make
    bsdextrautils bubblewrap e2fsprogs jq sqlite3 exfat-fuse exfatprogs file iproute2 less lsof procps ripgrep rsync unzip zip
)

# No GNU versions of the system's own programs: the tests should meet those that a Mac has.
homebrew_packages=(actionlint bash fzf jq ripgrep shellcheck zsh-autosuggestions zsh-syntax-highlighting)

install_homebrew_packages() {
    local wanted=("${homebrew_packages[@]}") missing=() package installed
    if ! command -v brew >/dev/null; then
        echo "Homebrew is not installed. Tests that need one of these are skipped without it: ${wanted[*]}"
        return
    fi
    command -v npm >/dev/null || wanted+=(node)
    if [[ -z ${PYTHON-} ]] && ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        wanted+=(python@3.13)
        PYTHON=python3.13
    fi
    installed=$(brew list --formula -1)
    for package in "${wanted[@]}"; do
        grep -qxF "$package" <<<"$installed" || missing+=("$package")
    done
    if ((${#missing[@]})); then
        echo "Installing ${missing[*]}"
        brew install --quiet "${missing[@]}"
    fi
    HOMEBREW_PREFIX=$(brew --prefix)
    export HOMEBREW_PREFIX
    [[ :$PATH: == *":$HOMEBREW_PREFIX/bin:"* ]] || PATH=$HOMEBREW_PREFIX/bin:$PATH
}

install_debian_packages() {
    local missing=() package as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "Tests that need one of these are skipped without it: ${debian_packages[*]}"
        return
    fi
    for package in "${debian_packages[@]}"; do
        dpkg -s "$package" >/dev/null 2>&1 || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >/dev/null
}

install_python_packages() {
    [[ -x .venv/bin/python ]] || "${PYTHON:-python3}" -m venv .venv
    .venv/bin/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
}

# The agent hosts that the tests run. ALL_HOSTS=1 adds those that are slow to start.
install_hosts() {
    local packages=(@anthropic-ai/claude-code @github/copilot @openai/codex @tencent-ai/codebuddy-code) missing=() package
    [[ -z ${ALL_HOSTS-} ]] || packages+=(node@22 @google/gemini-cli @qwen-code/qwen-code@0.24.4 opencode-ai)
    for package in "${packages[@]}"; do
        [[ -d .tools/node_modules/${package%@[0-9]*} ]] || missing+=("$package")
    done
    ((${#missing[@]})) && command -v npm >/dev/null || return 0
    npm install --silent --no-audit --no-fund --prefix .tools "${missing[@]}"
}

# The tests of reftable need git 2.45. Where the system's is older, micromamba can bring one.
install_recent_git() {
    [[ ! -x .tools/git/bin/git ]] && command -v micromamba >/dev/null || return 0
    micromamba create --yes --quiet --prefix "$PWD/.tools/git" --channel conda-forge 'git>=2.45' >/dev/null
}

# Ubuntu 22.04 and RHEL 9 have bash 5.1, whose `bind` has a fault of its own.
install_bash_5_1() {
    [[ ! -x .tools/bash-5.1/bin/bash ]] && command -v micromamba >/dev/null || return 0
    micromamba create --yes --quiet --prefix "$PWD/.tools/bash-5.1" --channel conda-forge 'bash=5.1' >/dev/null
}

# Debian has no actionlint. A failure to fetch it costs only that check.
install_actionlint() {
    [[ ! -x .tools/actionlint/bin/actionlint ]] && ! command -v actionlint >/dev/null || return 0
    command -v micromamba >/dev/null || return 0
    micromamba create --yes --quiet --prefix "$PWD/.tools/actionlint" --channel conda-forge actionlint >/dev/null || true
}

lint_workflows() {
    local program
    if program=$(PATH=$PATH:$PWD/.tools/actionlint/bin command -v actionlint); then
        "$program" .github/workflows/*.yml
    else
        echo "The workflow is not linted without actionlint."
    fi
}

lint() {
    .venv/bin/ruff check .
    .venv/bin/ruff format --check .
    .venv/bin/mypy
    .venv/bin/lint-imports
    shellcheck --external-sources install.sh test.sh .ci/run
    find shell config -name '*.sh' -o -name '*.bash' | sort | xargs shellcheck --external-sources
    lint_workflows
}

[[ $OSTYPE != darwin* ]] || install_homebrew_packages # first, since it may bring Python and npm
install_python_packages &
python_job=$!
install_hosts &
hosts_job=$!
[[ $OSTYPE == darwin* ]] || install_debian_packages
install_recent_git
install_bash_5_1
(($#)) || install_actionlint
wait "$python_job"
wait "$hosts_job"

(($#)) || lint
exec .venv/bin/pytest --numprocesses auto --quiet ${1+"$@"}
