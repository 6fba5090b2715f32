# Packs the library that CMake built into a wheel, and unpacks that for the Python tests.
. "$SOURCE/c-tests/package/common.sh"

rm -rf "$BUILD/python"
WEBNN_LIBRARY=$BUILD/libwebnn.so "$PYTHON" -m pip wheel --quiet --no-deps --no-build-isolation \
    --wheel-dir "$BUILD/python" "$SOURCE/bindings/python"
"$PYTHON" -m pip install --quiet --no-deps --target "$BUILD/python/site" "$BUILD"/python/wnn-*.whl
[ -f "$BUILD/python/site/wnn/libwebnn.so" ] && [ -f "$BUILD/python/site/wnn/py.typed" ]
