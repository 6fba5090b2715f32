# Unpacks Debian packages with all that they depend on, and installs nothing. Other scripts source this.
# DEBIAN_MIRROR is the address of a mirror; by default it is the one that this machine's apt uses.

keyring=/usr/share/keyrings/debian-archive-keyring.gpg

fail() {
    echo "$(basename "$0"): $*" >&2
    exit 2
}

# The source of the system's own release, as opposed to its updates or a third party's packages.
system_mirror() {
    # shellcheck disable=SC1091
    . /etc/os-release
    [ "$ID" = debian ] || return 0
    # shellcheck disable=SC2016
    apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: ${VERSION_CODENAME:-}" 'Component: main' |
        head -n 1
}

# With lists of its own and no record of installed packages, apt downloads every dependency, the C library too.
private_apt() {
    apt-get -qq -o "Dir::Etc::SourceList=$apt/sources.list" -o "Dir::Etc::SourceParts=$apt/sources.list.d" \
        -o "Dir::State::Lists=$apt/lists" -o "Dir::State::status=$apt/status" -o "Dir::Cache=$apt/cache" \
        -o "APT::Sandbox::User=$(id -un)" -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture" \
        -o Acquire::Retries=3 "$@"
}

# unpack_debian FOLDER ARCHITECTURE SUITE PACKAGE...
# A suite such as trixie-backports brings the release that it belongs to. It leaves a file FOLDER/unpacked.
unpack_debian() (
    into=$1 architecture=$2 suite=$3
    shift 3
    [ "$(uname -sm)" = "Linux x86_64" ] && command -v apt-get >/dev/null || fail "this needs x86-64 Linux with apt"
    [ -e "$keyring" ] || fail "this needs the package debian-archive-keyring"
    mirror=${DEBIAN_MIRROR:-$(system_mirror)}
    [ -n "$mirror" ] || fail "apt has no Debian mirror here; set DEBIAN_MIRROR to the address of one"

    echo "Unpacking $* into $into" >&2
    apt=$(mktemp -d)
    trap 'rm -rf "$apt"' EXIT
    mkdir -p "$apt/sources.list.d" "$apt/lists/partial" "$apt/cache/archives/partial" "$into"
    touch "$apt/status"
    for name in "${suite%-backports}" "$suite"; do
        echo "deb [signed-by=$keyring] $mirror $name main"
    done | uniq >"$apt/sources.list"
    private_apt --error-on=any update >&2
    private_apt --yes --download-only --no-install-recommends --target-release "$suite" install "$@" >&2
    for package in "$apt"/cache/archives/*.deb; do
        dpkg --extract "$package" "$into"
    done
    touch "$into/unpacked"
)
