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
# shellcheck source=tools/debian.sh
. "$(dirname "$0")/debian.sh"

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

DEBIAN_MIRROR=${STUB_GPU_MIRROR:-${DEBIAN_MIRROR:-}}
[ -e "$folder/unpacked" ] || unpack_debian "$folder" amd64 trixie-backports mesa-vulkan-drivers mesa-drm-shim
[ "$stub" != fetch ] || exit 0

export VK_DRIVER_FILES="$folder/usr/share/vulkan/icd.d/${driver}_icd.json"
# The machine's own layers belong to another Mesa, and a cached shader would skip the compiler.
export VK_LOADER_LAYERS_DISABLE='~implicit~' MESA_SHADER_CACHE_DISABLE=true
export XDG_RUNTIME_DIR="${XDG_RUNTIME_DIR:-$folder}"
# The drivers may need a newer C library than the machine's, so the program starts through their own loader.
exec "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" \
    --preload "$libraries/lib${shim}_noop_drm_shim.so" "$program" "$@"
