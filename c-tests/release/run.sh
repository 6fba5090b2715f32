#!/bin/sh
# run.sh BUILD MESA WEBGPU MODELS WPT [CTEST-FLAG...]
# Builds the last release's tests and examples with its own headers, and runs them on the library in BUILD.
# `make test-release` gives the folders, and PYTHON and JOBS in the environment. WPT may be empty.
set -eu
release=ce01e01d741df161fcf11092b08c34d39b8ba512

here=$(dirname "$(realpath "$0")")
root=$(realpath "$here/../..")
build=$1 mesa=$2 webgpu=$3 models=$4 wpt=$5
shift 5
work=$build/last-release

# The release's own packaging would compile the release's library, and its check of the ABI checker calls no library.
# `make test` runs the same conformance cases in the other configurations, and the same downloaded ONNX models.
left_out='package-.*|abi-check-fails|wpt-(baseline.*|default-.*|gpu-schedules|wgpu..|dawn)|onnx-models'

has_release() {
    git -C "$root" cat-file -e "$release^{commit}" 2>/dev/null
}

if ! has_release; then
    git -C "$root" fetch --quiet --no-tags origin $release || true
    has_release || {
        echo "This needs the last release, commit $release, which is not in this clone and could not be fetched." >&2
        echo "Get the whole history with 'git fetch --unshallow', or clone the repository anew." >&2
        exit 1
    }
fi

rm -rf "$work"
mkdir -p "$work/source" "$work/today/release"
git -C "$root" archive $release | tar -x -C "$work/source"
patch --quiet --fuzz=0 --strip=1 --directory="$work/source" <"$here/corrected.patch"

# The release's CMake copies what Cargo has built. Here its Cargo does nothing, and today's files lie in that place.
for file in libwebnn.so libwebnn.a wnn run-cases; do
    ln -s "$build/$file" "$work/today/release/"
done
cmake -S "$work/source" -B "$work/build" --log-level=WARNING -DCMAKE_BUILD_TYPE=None -DCMAKE_RULE_MESSAGES=OFF \
    -DWEBNN_CARGO=true "-DWEBNN_CARGO_TARGET_DIR=$work/today" "-DCMAKE_PROJECT_webnn_INCLUDE=$here/tests.cmake" \
    -DWEBNN_REQUIRE_HOSTS=ON "-DWEBNN_MESA_ICD=$mesa/icd.json" "-DWEBNN_WEBGPU_DIR=$webgpu" "-DWEBNN_WPT_DIR=$wpt" \
    -DWEBNN_DOWNLOAD_TESTS=ON "-DWEBNN_MODEL_DIR=$models" "-DWEBNN_PYTHON=$PYTHON"
cmake --build "$work/build" --parallel "$JOBS"
cmp "$build/libwebnn.so" "$work/build/libwebnn.so"

ctest --test-dir "$work/build" --parallel "$JOBS" --output-on-failure --no-tests=error -E "^($left_out)\$" "$@"
