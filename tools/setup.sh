#!/bin/sh
# setup.sh GROUP...
# Installs the system packages that the groups need and the machine lacks, and says so.
set -eu

packages=
for group in "$@"; do
    case $group in
    build) packages="$packages build-essential cmake pkg-config nlohmann-json3-dev" ;;
    run) packages="$packages libvulkan1 mesa-vulkan-drivers" ;;
    demo)
        packages="$packages ca-certificates libstb-dev"
        python3 -c 'import pip' 2>/dev/null || packages="$packages python3-pip"
        ;;
    hosts) packages="$packages glslang-tools libvulkan-dev python3 vulkan-validationlayers" ;;
    stubs) packages="$packages debian-archive-keyring libvulkan-dev" ;;
    windows)
        packages="$packages debian-archive-keyring g++-mingw-w64-x86-64-posix xvfb"
        command -v npm >/dev/null || packages="$packages npm"
        ;;
    aarch64) packages="$packages debian-archive-keyring gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user" ;;
    speech) packages="$packages espeak-ng" ;;
    reference) packages="$packages doxygen" ;;
    python) python3 -c 'import ensurepip' 2>/dev/null || packages="$packages python3-venv" ;;
    *) echo "setup.sh: there is no group '$group'" >&2 && exit 2 ;;
    esac
done

if ! command -v cargo >/dev/null; then
    echo "libwebnn is written in Rust, and cargo is not on the PATH. Install it from https://rustup.rs" >&2
    exit 1
fi

if ! command -v apt-get >/dev/null; then
    echo "Nothing is installed for you on this system. You need its equivalents of these Debian packages:"
    echo " $packages"
    echo "(macOS and Windows need no Vulkan.)"
    exit 0
fi

missing=
for package in $packages; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing with apt-get:$missing"
sudo=
if [ "$(id -u)" != 0 ]; then
    command -v sudo >/dev/null || { echo "Run this as root, then try again: apt-get install$missing" >&2 && exit 1; }
    sudo=sudo
fi
$sudo apt-get update -qq
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
