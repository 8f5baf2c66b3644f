#!/usr/bin/env bash
# Installs what the checks need, then runs them all. Arguments go to pytest, and skip the linters.
set -euo pipefail
cd "$(dirname "$0")"

debian_packages=(
    zsh zsh-autosuggestions zsh-syntax-highlighting fzf shellcheck git make
    bsdextrautils bubblewrap e2fsprogs jq sqlite3 exfat-fuse exfatprogs file iproute2 less lsof procps ripgrep rsync unzip zip
)

install_system_packages() {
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

lint() {
    .venv/bin/ruff check .
    .venv/bin/ruff format --check .
    .venv/bin/mypy
    .venv/bin/lint-imports
    shellcheck --external-sources install.sh test.sh .ci/run
    find shell config -name '*.sh' -o -name '*.bash' | sort | xargs shellcheck --external-sources
}

install_python_packages &
python_job=$!
install_hosts &
hosts_job=$!
install_system_packages
install_recent_git
wait "$python_job"
wait "$hosts_job"

(($#)) || lint
exec .venv/bin/pytest --numprocesses auto --quiet "$@"
