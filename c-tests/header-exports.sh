#!/bin/sh
# header-exports.sh INCLUDE_DIR LIBRARY_DIR CC
# The functions that webnn.h declares, that each library exports and that wnnGetProcAddress finds are one set.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$3" -E -P "$1/webnn.h" | grep -o '\bwnn[A-Za-z0-9]*' | sort >"$work/declared"
nm --dynamic --defined-only --format=just-symbols "$2/libwebnn.so" | sort | diff "$work/declared" -
nm --extern-only --defined-only --format=just-symbols "$2/libwebnn.a" | sort | diff "$work/declared" -

"$3" -xc -std=c99 -Wall -Werror -I "$1" -o "$work/procedures" - -xnone "$2/libwebnn.a" -ldl -lm -lpthread <<END
#include <webnn.h>
#include <stdio.h>
int main(void) {
$(sed 's/^wnn\(.*\)/if ((WNNProc\1)wnnGetProcAddress(WNN_STRING("&")) == &) puts("&");/' "$work/declared")
    return wnnGetProcAddress(WNN_STRING("wnnNothing")) != NULL || wnnGetVersion() != WNN_VERSION;
}
END
"$work/procedures" >"$work/found"
diff "$work/declared" "$work/found"

# A plug-in that holds the archive imports nothing that the system lacks.
echo 'unsigned wnnGetVersion(void); unsigned plug(void) { return wnnGetVersion(); }' |
    "$3" -xc -shared -fPIC -o "$work/libplug.so" - -xnone "$2/libwebnn.a" -ldl -lm -lpthread
echo 'unsigned plug(void); int main(void) { return !plug(); }' | "$3" -xc -o "$work/host" - -xnone "$work/libplug.so"
"$work/host"
echo "$(wc -l <"$work/declared") functions"
