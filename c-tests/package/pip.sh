# In a fresh virtual environment, the wheel and a git URL each give a package that runs an ONNX model.
. "$SOURCE/c-tests/package/common.sh"

write_model
publish
for source in "$BUILD"/python/wnn-*.whl "git+file://$work/repository#subdirectory=bindings/python"; do
    "$PYTHON" -m venv --clear environment
    environment/bin/pip install --quiet "$source"
    environment/bin/python -c 'import wnn
graph = wnn.load_onnx(wnn.create_context(), "model.onnx", dims={"batch": 2})
y = graph(x=[[0, 0, -1000], [5, -1000, -1000]])["y"]
assert abs(y - [[0.5, 0.5, 0], [1, 0, 0]]).max() < 1e-6, y'
done
