#!/bin/sh
# build.sh FOLDER WPT [CMAKE-FLAG...]
# Builds the DLL, the programs and the tests for Windows in FOLDER, and lints the Rust code for that target.
# WPT is the folder of the conformance cases, or empty.
set -eu
here=$(dirname "$(realpath "$0")") folder=$1 wpt=$2
shift 2
# shellcheck source=tools/windows/cargo.sh
. "$here/cargo.sh"

# The operator tests ask more features of naga. Built together with them, the DLL shares one naga and one wgpu with them.
cmake -S . -B "$folder" --toolchain "$here/toolchain.cmake" -DCMAKE_BUILD_TYPE=Debug "-DWEBNN_WPT_DIR=$wpt" \
    "-DWEBNN_CARGO_TARGET_DIR=$CARGO_TARGET_DIR" "-DWEBNN_CARGO_ARGUMENTS=--package;*;--test;operators" "$@"
cmake --build "$folder" --parallel "$jobs"
cargo clippy --locked --workspace --target "$target" -- -D warnings
