#!/bin/sh
# header-compiles.sh INCLUDE_DIR CC CXX
# Compiles webnn.h without a warning in each language, with every initializer macro in use.
set -eu
structs=$(sed -n 's/^#define \(WNN_[A-Z0-9_]*_INIT\) WNN_MAKE_STRUCT_(\([A-Za-z0-9]*\),.*/{ \2 s = \1; (void)s; }/p' "$1/webnn.h")
[ "$(echo "$structs" | wc -l)" = "$(grep -c '^typedef struct WNN[A-Za-z0-9]* {' "$1/webnn.h")" ]

for compiler in "$2 -xc -std=c99" "$2 -xc -std=c11" "$2 -xc -std=c17" "$3 -xc++ -std=c++11" "$3 -xc++ -std=c++17"; do
    echo "$compiler"
    $compiler -Wall -Wextra -pedantic -Werror -fsyntax-only -I "$1" - <<END
#include <webnn.h>
#include <webnn.h>
int main(void) {
$structs
    return (int)WNN_STRING("").length;
}
END
done
