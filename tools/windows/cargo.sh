# What Cargo needs to build for Windows. WINDOWS_TOOLS in the environment is the folder that `make windows` has filled.
target=x86_64-pc-windows-msvc
jobs=$(getconf _NPROCESSORS_ONLN)
# A folder of its own, since Cargo lets only one build at a time use each.
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}/windows"
export CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_LINKER="$WINDOWS_TOOLS/lld-link"
CARGO_ENCODED_RUSTFLAGS=$(printf '%s\037%s' --sysroot "$WINDOWS_TOOLS/rust")
export CARGO_ENCODED_RUSTFLAGS
