#!/bin/sh
# stub-gpu.sh navi31|nv172|apple|a750 PROGRAM [ARGUMENT...]
# Runs a program on a stub GPU: one of Mesa's Vulkan drivers, over a kernel interface that does nothing.
# The limits, the features and the machine code are real. No shader runs, so results and times mean nothing.
#
# stub-gpu.sh fetch
# Unpacks Debian 13's Mesa with all that it links to, and installs nothing. The first run does this too.
#
# STUB_GPU_DIR     where to unpack it; by default build/stub-gpu
# STUB_GPU_MIRROR  the address of a Debian mirror; by default the one that this machine's apt uses
set -eu

folder=$(realpath -m "${STUB_GPU_DIR:-$(dirname "$0")/../build/stub-gpu}")
libraries=$folder/usr/lib/x86_64-linux-gnu
keyring=/usr/share/keyrings/debian-archive-keyring.gpg

fail() {
    echo "stub-gpu.sh: $*" >&2
    exit 2
}

# The source of the system's own release, as opposed to its updates or a third party's packages.
system_mirror() {
    # shellcheck disable=SC1091
    . /etc/os-release
    [ "$ID" = debian ] || return 0
    # shellcheck disable=SC2016
    apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: ${VERSION_CODENAME:-}" 'Component: main' |
        head -n 1
}

# With lists of its own and no record of installed packages, apt downloads every dependency, the C library too.
private_apt() {
    apt-get -qq -o "Dir::Etc::SourceList=$apt/sources.list" -o "Dir::Etc::SourceParts=$apt/sources.list.d" \
        -o "Dir::State::Lists=$apt/lists" -o "Dir::State::status=$apt/status" -o "Dir::Cache=$apt/cache" \
        -o "APT::Sandbox::User=$(id -un)" -o APT::Architectures=amd64 -o Acquire::Retries=3 "$@"
}

fetch() {
    [ "$(uname -sm)" = "Linux x86_64" ] && command -v apt-get >/dev/null || fail "this needs x86-64 Linux with apt"
    [ -e "$keyring" ] || fail "this needs the package debian-archive-keyring"
    mirror=${STUB_GPU_MIRROR:-$(system_mirror)}
    [ -n "$mirror" ] || fail "apt has no Debian mirror here; set STUB_GPU_MIRROR to the address of one"

    echo "Unpacking Mesa's drivers into $folder"
    apt=$(mktemp -d)
    trap 'rm -rf "$apt"' EXIT
    mkdir -p "$apt/sources.list.d" "$apt/lists/partial" "$apt/cache/archives/partial" "$folder"
    touch "$apt/status"
    for suite in trixie trixie-backports; do
        echo "deb [signed-by=$keyring] $mirror $suite main"
    done >"$apt/sources.list"
    private_apt --error-on=any update
    private_apt --yes --download-only --no-install-recommends --target-release trixie-backports \
        install mesa-vulkan-drivers mesa-drm-shim
    for package in "$apt"/cache/archives/*.deb; do
        dpkg --extract "$package" "$folder"
    done
    touch "$folder/unpacked"
}

usage="usage: stub-gpu.sh navi31|nv172|apple|a750 PROGRAM [ARGUMENT...]"
stub=${1:-}
case $stub in
fetch) ;;
navi31) shim=amdgpu driver=radeon && export AMDGPU_GPU_ID=navi31 ;;
nv172) shim=nouveau driver=nouveau && export NOUVEAU_CHIPSET=172 NVK_I_WANT_A_BROKEN_VULKAN_DRIVER=1 ;;
apple) shim=asahi driver=asahi ;;
a750) shim=freedreno driver=freedreno && export FD_GPU_ID=750 ;;
*) fail "$usage" ;;
esac
if [ "$stub" != fetch ]; then
    [ $# -ge 2 ] || fail "$usage"
    program=$(command -v "$2") || fail "there is no program '$2'"
    shift 2
fi

[ -e "$folder/unpacked" ] || (fetch >&2)
[ "$stub" != fetch ] || exit 0

export VK_DRIVER_FILES="$folder/usr/share/vulkan/icd.d/${driver}_icd.json"
# The machine's own layers belong to another Mesa, and a cached shader would skip the compiler.
export VK_LOADER_LAYERS_DISABLE='~implicit~' MESA_SHADER_CACHE_DISABLE=true
export XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-$folder}"
# The drivers may need a newer C library than the machine's, so the program starts through their own loader.
exec "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" \
    --preload "$libraries/lib${shim}_noop_drm_shim.so" "$program" "$@"
