#!/bin/sh
# header-compiles.sh INCLUDE_DIR CC CXX PYTHON
# Compiles webnn.h without a warning in each language, with every initializer macro in use.
set -eu
structs=$("$4" -c 'import json, sys
for struct in json.load(sys.stdin.buffer)["structs"]:
    print("{{ {name} s = {initializer}; (void)s; }}".format(**struct))' <"$1/webnn.json")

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
