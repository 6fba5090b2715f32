# Moves to an empty folder outside the checkout, and gives the steps that the scripts share.
set -eu
here=$SOURCE/c-tests/package
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    echo "$*" >&2
    exit 1
}

says_hello() {
    [ "$("$@")" = "0 2 0 4" ] || fail "$* gave another answer"
}

# build_consumer CMAKE_ARGUMENT...
build_consumer() {
    cp "$here/consumer/CMakeLists.txt" "$SOURCE/examples-c/hello.c" "$SOURCE/examples-c/hello.cpp" .
    cmake -S . -B build -DCMAKE_BUILD_TYPE="$CONFIG" "$@"
    cmake --build build
    for program in c-webnn cpp-webnn c-static cpp-static; do says_hello "build/$program"; done
}

# Makes ./repository, a git repository of the working tree. Cargo gets a copy of the compiled
# dependencies, which saves minutes, and builds the project's own crates anew, unoptimised.
publish() {
    mkdir repository target
    (cd "$SOURCE" && git ls-files -z --cached --others --exclude-standard | tar --null --ignore-failed-read -T - -c) |
        tar -x -C repository
    git -C repository init --quiet --initial-branch=main
    git -C repository add --all
    git -C repository -c user.name=test -c user.email=test@example.com commit --quiet --message=test
    cp -a "$CARGO_OUTPUT" target/
    rm -f target/*/libwebnn.* target/*/deps/libwebnn.*
    mkdir .cargo
    printf 'profile.release.package.%s.opt-level = 0\n' webnn webnn-core webnn-onnx wnn >.cargo/config.toml
    # pip builds below TMPDIR, where Cargo finds that file.
    export CARGO_TARGET_DIR="$work/target" TMPDIR="$work"
}

# Writes model.onnx: y = softmax(x), where x is float32 [batch, 3].
write_model() {
    "$PYTHON" -c 'import onnx.parser, onnx; onnx.save(onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 17]> g (float[batch, 3] x) => (float[batch, 3] y) { y = Softmax(x) }
    """), "model.onnx")'
}
