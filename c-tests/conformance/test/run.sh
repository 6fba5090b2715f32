#!/bin/sh
# run.sh RUNNER
# A runner that passes everything would prove nothing, so this checks its verdicts on cases of our own.
set -u
runner=$1
cd "$(dirname "$0")" || exit

# expect STATUS LAST_LINE ARGUMENT...
expect() {
    wanted="$1: $2"
    shift 2
    output=$("$runner" "$@")
    actual="$?: $(echo "$output" | tail -n 1)"
    [ "$actual" = "$wanted" ] || { printf '%s\n%s gave "%s", not "%s"\n' "$output" "$*" "$actual" "$wanted" && exit 1; }
}

printed() {
    echo "$output" | grep -qF "$1" || { printf '%s\nlacks: %s\n' "$output" "$1" && exit 1; }
}

expect 0 "5 passed, 0 failed, 1 skipped" --baseline right.json
printed 'takes 17179869184 bytes, and maxTensorByteLength is 134217728'
expect 1 "0 passed, 12 failed, 0 skipped" wrong.json
printed 'y[1] is 2, not 2.0000011920928955: ULP distance 5, tolerance 2 (2 of 3 elements are wrong)'
expect 1 "5 passed, 12 failed, 1 skipped" ..
expect 1 "5 passed, 2 failed, 1 skipped" right.json missing.json run.sh
expect 1 "0 passed, 0 failed, 0 skipped" ../../../include
expect 0 "5 passed, 0 failed, 1 skipped" --device-class gpu --fast-paths off right.json
printed 'fast paths in use: none'
expect 2 "" --fast-paths quick right.json
expect 2 "" --unknown right.json
