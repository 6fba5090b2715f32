# FetchContent from a git URL builds the libraries, and none of the project's programs.
. "$SOURCE/c-tests/package/common.sh"

publish
build_consumer -DWEBNN_URL="file://$work/repository"
programs=$(find build/_deps/webnn-build -type f -perm -u+x ! -name 'libwebnn.*')
[ -z "$programs" ] || fail "it also built $programs"
