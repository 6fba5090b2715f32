#!/bin/sh
# test.sh FOLDER WPT [CMAKE-FLAG...]
# Builds for Windows in FOLDER, and runs the tests, inside `wine.sh serve`.
# WPT is the folder of the conformance cases, or empty.
set -eu
here=$(dirname "$(realpath "$0")") folder=$1 wpt=$2
shift 2
export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_LINKER="$WINDOWS_TOOLS/lld-link"
export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUNNER="$here/wine.sh run"
target=x86_64-pc-windows-msvc jobs=$(getconf _NPROCESSORS_ONLN)

cmake -S . -B "$folder" --toolchain "$here/toolchain.cmake" -DCMAKE_BUILD_TYPE=Debug "-DWEBNN_WPT_DIR=$wpt" "$@"
cmake --build "$folder" --parallel "$jobs"

# Wine's Direct3D adapter does not say that it is software, so the library prefers it to Vulkan's.
"$here/wine.sh" run "$folder/wnn.exe" info | grep -A 1 'in use' | grep D3d12
ctest --test-dir "$folder" --parallel "$jobs" --output-on-failure --no-tests=error
CARGO_ENCODED_RUSTFLAGS=$(printf '%s\037%s' --sysroot "$WINDOWS_TOOLS/rust")
export CARGO_ENCODED_RUSTFLAGS
cargo test --locked --workspace --test operators --target $target -- traps:: properties::random_graphs
cargo clippy --locked --workspace --target $target -- -D warnings
