#!/bin/sh
# test-portable.sh BUILD GLIBC MESA COMPILER-FLAG...
# Runs the first example and wnn from the archive in BUILD on the glibc in the folder GLIBC, and has auditwheel confirm the wheel's tag.
set -eu
build=$1 glibc=$2 mesa=$3 sysroot=$2/x86_64-conda-linux-gnu/sysroot
shift 3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

tar -xzf "$build"/webnn-*-linux-x86_64.tar.gz -C "$work" --strip-components 1
# The driver and the loader come with all else that they need, built for an old glibc too.
libraries=$work/lib:$sysroot/lib64:$mesa/lib:$glibc/lib
cc "$@" "-I$work/include" examples-c/hello.c "-L$work/lib" -lwebnn -o "$work/hello"
old() {
    VK_DRIVER_FILES=$mesa/icd.json VK_LOADER_LAYERS_DISABLE='~implicit~' \
        "$sysroot/lib64/ld-linux-x86-64.so.2" --inhibit-cache --library-path "$libraries" "$@"
}
old "$sysroot/lib64/libc.so.6" | grep 'version 2.28'
old "$work/hello" | grep -x '0 2 0 4'
old "$work/bin/wnn" info | grep 'in use'

"$PYTHON" -m auditwheel show "$build"/wnn-*-manylinux_2_28_x86_64.whl | tr '\n' ' ' |
    grep -Eo 'consistent with the following platform tag: "manylinux_2_(1[0-9]|2[0-8])_x86_64"'
