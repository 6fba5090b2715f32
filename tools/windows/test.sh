#!/bin/sh
# test.sh FOLDER WPT [CMAKE-FLAG...]
# Builds for Windows in FOLDER, and runs the tests under Wine. WPT is the folder of the conformance cases, or empty.
set -eu
here=$(dirname "$(realpath "$0")") folder=$1 wpt=$2
shift 2
export WINE_DIR="$WINDOWS_TOOLS/wine"
export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_LINKER="$WINDOWS_TOOLS/lld-link"
export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUNNER="$here/wine.sh run"
jobs=$(getconf _NPROCESSORS_ONLN)

cmake -S . -B "$folder" --toolchain "$here/toolchain.cmake" -DCMAKE_BUILD_TYPE=Debug "-DWEBNN_WPT_DIR=$wpt" "$@"
cmake --build "$folder" --parallel "$jobs"

# With no loader of Vulkan, as on many Windows machines, Direct3D 12 is all that the library finds.
export WINEDLLOVERRIDES=vulkan-1=d
"$here/wine.sh" serve ctest --test-dir "$folder" --parallel "$jobs" --output-on-failure --no-tests=error
"$here/wine.sh" serve cargo test --locked --workspace --test operators --target x86_64-pc-windows-msvc \
    --config "target.x86_64-pc-windows-msvc.rustflags=['--sysroot', '$WINDOWS_TOOLS/rust']" -- \
    traps:: random_graphs
