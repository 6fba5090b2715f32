#!/bin/sh
# seal-archive.sh RUST_ARCHIVE SHARED_LIBRARY OUTPUT
# Links an ELF archive into one object in which only the exports of the shared library are global.
set -eu
work=$3.work
rm -rf "$work"
mkdir "$work"
trap 'rm -rf "$work"' EXIT

"$NM" --dynamic --defined-only --format=posix "$2" | cut -d' ' -f1 >"$work/exports"
sed 's/^/--undefined=/' "$work/exports" >"$work/roots"
# Groups are dissolved, or the final link could drop ours in favour of another Rust library's.
"$LD" --relocatable --gc-sections --force-group-allocation "@$work/roots" -o "$work/webnn.o" "$1"
"$OBJCOPY" --keep-global-symbols="$work/exports" --remove-section=.llvmbc --remove-section=.llvmcmd "$work/webnn.o"
# The linker keeps the imports of the code that it has dropped, and forgets that some of them were weak.
# Whatever the shared library can do without must not be required.
"$NM" --dynamic --undefined-only --format=posix "$2" | sed -n 's/[@ ].* U.*//p; s/ U.*//p' >"$work/needed"
"$NM" --undefined-only --format=posix "$work/webnn.o" | cut -d' ' -f1 | grep -vxFf "$work/needed" >"$work/unused"
"$OBJCOPY" --weaken-symbols="$work/unused" "$work/webnn.o"
"$AR" crsD "$work/libwebnn.a" "$work/webnn.o"
mv "$work/libwebnn.a" "$3"
