#!/bin/sh
# linker.sh FOLDER
# Makes FOLDER/lld-link, which links for Rust's MSVC target with no Microsoft SDK: it is Rust's own lld, with MinGW's
# import libraries. For tests only.
set -eu
folder=$(realpath -m "$1") mingw=x86_64-w64-mingw32
mkdir -p "$folder/lib"

$mingw-gcc -O1 -c "$(dirname "$0")/startup.c" -o "$folder/startup.o"
for name in advapi32 bcrypt dbghelp kernel32 ntdll ole32 oleaut32 user32 userenv ws2_32; do
    ln -sf "/usr/$mingw/lib/lib$name.a" "$folder/lib/$name.lib"
done
printf '!<arch>\n' >"$folder/lib/legacy_stdio_definitions.lib"

# What Rust takes from the C runtime.
{
    printf '%s\n' 'LIBRARY ucrtbase.dll' EXPORTS __CxxFrameHandler3 _CxxThrowException __C_specific_handler \
        memcmp memcpy memmove memset strlen wcslen ldexp
    for name in _hypot acos acosh asin asinh atan atan2 atanh cbrt ceil cos cosh exp exp2 expm1 fdim floor fma fmax fmin \
        fmod log log10 log1p log2 pow rint round sin sinh sqrt tan tanh trunc; do
        printf '%s\n' $name ${name}f
    done
} >"$folder/ucrt.def"
$mingw-dlltool -d "$folder/ucrt.def" -l "$folder/lib/msvcrt.lib"

cat >"$folder/lld-link" <<END
#!/bin/sh
exec "$(rustc --print target-libdir)/../bin/rust-lld" "\$@" "/libpath:$folder/lib" "$folder/startup.o" /debug:none /opt:ref \\
    '/alternatename:??_7type_info@@6B@=type_info_vtable' /alternatename:main=no_main
END
chmod +x "$folder/lld-link"
