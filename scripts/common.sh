# shellcheck shell=bash
# Sourced by the scripts beside it: where things live, and how to install what is missing.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export root
export cache=${TRACELIFT_CACHE:-$HOME/.cache/tracelift}
# The system's own Python, because that is the one that sees apt's pytest.
export python=/usr/bin/python3
PATH=$cache/node/bin:$PATH

tracelift_version=$(sed -n 's/^project(tracelift VERSION \([0-9.]*\) .*/\1/p' "$root/CMakeLists.txt")
export tracelift_version
# Platforms have .NET's names.
export platforms="linux-x64 linux-arm64 win-x64 osx-arm64"
host_platform=linux-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')

build_folder() {
    [[ " $platforms " = *" $1 "* ]] || fail "$1 is not one of $platforms"
    if [ "$1" = "$host_platform" ]; then echo build; else echo "build-$1"; fi
}

program_ending() {
    [[ $1 != win-* ]] || echo .exe
}

heading() {
    if [ -t 1 ] && [ -z "${NO_COLOR:-}" ]; then
        printf '\n\033[1m== %s\033[0m\n' "$*"
    else
        printf '\n== %s\n' "$*"
    fi
}

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output status=0
    output=$("$@" 2>&1) || status=$?
    [ "$status" = 0 ] || printf '%s\n' "$output" >&2
    return "$status"
}

# Installs those of the given Debian packages that are missing.
apt_install() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. Going on as if it had the equivalents of: $*" >&2
        return
    fi
    local package missing=() sudo=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ ^installed ]] ||
            missing+=("$package")
    done
    [ "${#missing[@]}" -gt 0 ] || return 0
    if [ "$(id -u)" != 0 ]; then
        command -v sudo >/dev/null || fail "there is no sudo; as root, run: apt-get install ${missing[*]}"
        sudo=(sudo)
    fi
    echo "Installing ${missing[*]}"
    quietly "${sudo[@]}" apt-get update || echo "Going on with the package lists at hand." >&2
    quietly "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}"
}

# fill_once FOLDER COMMAND...: runs the command unless that very command has filled the folder,
# so that a new pinned version or an interrupted download installs again.
fill_once() {
    local folder=$1 stamp=$1/.installed
    shift
    [ "$(cat "$stamp" 2>/dev/null)" != "$*" ] || return 0
    echo "Installing into $folder"
    rm -rf "$folder"
    mkdir -p "$(dirname "$folder")"
    quietly "$@"
    echo "$*" >"$stamp"
}

# conda_install FOLDER PACKAGE...
conda_install() {
    fill_once "$1" micromamba_create "$@"
}

micromamba_create() {
    apt_install ca-certificates
    command -v micromamba >/dev/null ||
        fail "micromamba is needed to install ${*:2} from conda-forge; put it on PATH and run this again"
    micromamba create -y --override-channels -c conda-forge -p "$@"
}

# npm_install FOLDER PACKAGE...
npm_install() {
    # Playwright needs Node.js 20, and Debian 12 has 18.
    { command -v npm && node --eval 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'; } &>/dev/null ||
        conda_install "$cache/node" nodejs=22
    fill_once "$1" npm install --no-audit --no-fund --ignore-scripts --save-exact --prefix "$@"
}

# configure FOLDER CMAKE_OPTION...: an existing folder keeps its generator.
configure() {
    local folder=$root/$1
    shift
    CMAKE_GENERATOR=Ninja quietly cmake -S "$root" -B "$folder" "$@"
}

# build FOLDER CMAKE_OPTION...
build() {
    configure "$@" && quietly cmake --build "$root/$1" --parallel "$(nproc)"
}
