#!/bin/sh
# test-aarch64.sh FOLDER
# Cross-compiles the first example with the Rust in FOLDER/rust, and runs it under qemu on Debian's lavapipe.
set -eu
folder=$1
# shellcheck source=tools/debian.sh
. "$(dirname "$0")/debian.sh"
[ -e "$folder/root/unpacked" ] || unpack_debian "$folder/root" arm64 bookworm libvulkan1 mesa-vulkan-drivers
# The package's link is absolute.
ln -sf aarch64-linux-gnu/ld-linux-aarch64.so.1 "$folder/root/lib/"

export RUSTC="$folder/rust/bin/rustc"
cmake -S . -B "$folder/build" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DWEBNN_BUILD_PROGRAMS=OFF \
    "-DWEBNN_CARGO=$folder/rust/bin/cargo" "-DWEBNN_CARGO_TARGET_DIR=$folder/target"
cmake --build "$folder/build"
cmake --install "$folder/build" --prefix "$folder/installed"
aarch64-linux-gnu-gcc "-I$folder/installed/include" examples-c/hello.c "-L$folder/installed/lib" -lwebnn -o "$folder/hello"

export VK_DRIVER_FILES="$folder/root/usr/share/vulkan/icd.d/lvp_icd.aarch64.json" VK_LOADER_LAYERS_DISABLE='~implicit~'
qemu-aarch64 -L "$folder/root" -E "LD_LIBRARY_PATH=$folder/installed/lib" "$folder/hello" | grep -x '0 2 0 4'
