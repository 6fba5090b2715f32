#!/bin/sh
# test.sh FOLDER
# Runs the tests that build.sh has built in FOLDER, inside `wine.sh serve`.
set -eu
here=$(dirname "$(realpath "$0")") folder=$1
# shellcheck source=tools/windows/cargo.sh
. "$here/cargo.sh"
export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUNNER="$here/wine.sh run"

# Wine's Direct3D adapter does not say that it is software, so the library prefers it to Vulkan's.
"$here/wine.sh" run "$folder/wnn.exe" info | grep -A 1 'in use' | grep D3d12
ctest --test-dir "$folder" --parallel "$jobs" --output-on-failure --no-tests=error
cargo test --locked --workspace --test operators --target "$target" -- traps:: properties::random_graphs
