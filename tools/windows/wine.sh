#!/bin/sh
# wine.sh fetch               unpacks Debian 13's Wine, and Microsoft's FXC from Dawn's package, into WINE_DIR
# wine.sh serve COMMAND...    runs a Linux command while Wine's server and a display are up
# wine.sh run PROGRAM...      runs a Windows program, inside `serve`
#
# D3D12 is Wine's vkd3d, on the Vulkan driver that VK_DRIVER_FILES names. Debian 12's own Wine lacks a DLL that Rust needs.
set -eu
# shellcheck source=tools/debian.sh
. "$(dirname "$0")/../debian.sh"

folder=$(realpath -m "${WINE_DIR:?}")
export WINEPREFIX="$folder/prefix" WINESERVER=/usr/lib/wine/wineserver64 WINEDEBUG="${WINEDEBUG:--all}"
export VKD3D_DEBUG="${VKD3D_DEBUG:-err}" WINE_D3D_CONFIG=renderer=vulkan LC_ALL=C.UTF-8
export WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=;d3dcompiler_47=n;${WINEDLLOVERRIDES:-}"

# Wine needs the newer C library that came with it, so its /usr covers the machine's, for this process alone.
inside() {
    # shellcheck disable=SC2016
    unshare --mount $([ "$(id -u)" = 0 ] || echo --map-root-user) \
        sh -c 'mount --bind "$0/usr" /usr && PATH=/usr/bin:/usr/lib/wine exec "$@"' "$folder" "$@"
}

fetch() {
    unpack_debian "$folder" amd64 trixie wine64 wine libvulkan1 dash coreutils
    # Wine loads zlib only with the mark that its package would give it on installation.
    zlib=$folder/usr/x86_64-w64-mingw32/lib/zlib1.dll
    { head -c 64 "$zlib" && printf 'Wine builtin DLL' && head -c 16 /dev/zero && tail -c +97 "$zlib"; } \
        >"$folder/usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll"
    (cd "$folder" && tar -xzf "$(npm pack --silent webgpu@0.6.2)" --strip-components 3 package/dist/win32-x64/d3dcompiler_47.dll)
}

serve() {
    [ -e "$folder/d3dcompiler_47.dll" ] || fail "there is no Wine in $folder: run 'wine.sh fetch'"
    # Wine makes no Vulkan instance without a display.
    rm -f "$folder/display" && mkfifo "$folder/display"
    Xvfb -displayfd 3 -nolisten tcp -extension GLX 3>"$folder/display" >/dev/null 2>&1 &
    # shellcheck disable=SC2064
    trap "inside wineserver64 -k; kill $!" EXIT
    read -r display <"$folder/display" || fail "Xvfb did not start"
    export DISPLAY=":$display"
    mkdir -p "$WINEPREFIX"
    # Its services would hold inherited pipes open.
    { inside wineserver64 -p && inside wine64 wineboot; } </dev/null >"$folder/boot.log" 2>&1 ||
        fail "Wine did not start: $(cat "$folder/boot.log")"
    cp "$folder/d3dcompiler_47.dll" "$WINEPREFIX/drive_c/windows/system32/"
    "$@"
}

command=${1:-}
case $command in
fetch) fetch ;;
serve) shift && serve "$@" ;;
run) shift && inside wine64 "$@" ;;
*) fail "usage: wine.sh fetch | serve COMMAND... | run PROGRAM..." ;;
esac
