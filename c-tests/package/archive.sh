# The archive, unpacked anywhere, serves find_package and pkg-config.
. "$SOURCE/c-tests/package/common.sh"

cpack --config "$BUILD/CPackConfig.cmake" -B . -D CPACK_ARCHIVE_THREADS=0
mkdir prefix
tar -xf webnn-*.tar.gz --strip-components=1 -C prefix
library=$(dirname "$work"/prefix/lib*/libwebnn.so)
! grep -rIl -e "$SOURCE/" -e "$BUILD/" prefix || fail "these files name the checkout"
readelf -d "$library/libwebnn.so" | grep 'soname: \[libwebnn.so.[0-9]*\]'
prefix/bin/wnn --version
cmp prefix/include/webnn.json "$SOURCE/include/webnn.json"

build_consumer -DCMAKE_PREFIX_PATH="$work/prefix"

export PKG_CONFIG_PATH="$library/pkgconfig"
for compile in "$CC hello.c" "$CXX -std=c++17 hello.cpp"; do
    $compile -o shared $(pkg-config --cflags --libs webnn)
    says_hello env LD_LIBRARY_PATH="$library" ./shared
    $compile -o static $(pkg-config --cflags --libs webnn-static)
    says_hello ./static
done

if [ "$CONFIG" != Debug ]; then
    strip -o stripped "$library/libwebnn.so"
    echo "The stripped library has $(wc -c <stripped) bytes"
    [ "$(wc -c <stripped)" -lt 10000000 ] || fail "That is 10 MB or more"
fi

# Where only the archive is installed, --static is enough.
rm "$library"/libwebnn.so*
$CC hello.c -o static $(pkg-config --static --cflags --libs webnn)
says_hello ./static
