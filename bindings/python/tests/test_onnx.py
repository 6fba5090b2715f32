import numpy as np
import onnx.parser
import pytest

import wnn

MODEL = onnx.parser.parse_model("""
    <ir_version: 8, opset_import: ["": 17]>
    g (float[batch, 2] x) => (float[batch, 2] y) <float[2] w = {10, 100}> { y = Mul(x, w) }
""").SerializeToString()


def test_a_file_is_loaded_at_a_size(context, tmp_path):
    path = tmp_path / "modèle.onnx"
    path.write_bytes(MODEL)
    assert wnn.load_onnx(context, path, dims={"batch": 2})(x=np.eye(2))["y"].tolist() == [[10, 0], [0, 100]]


def test_a_model_joins_a_graph(builder):
    model = wnn.Model(MODEL)
    assert (model.inputs, model.outputs) == ({"x": ("batch", 2)}, {"y": ("batch", 2)})
    y = builder.import_model(model, inputs={"x": builder.input("raw", "float32", [1, 2]) + 1})["y"]
    assert builder.build({"y": -y})(raw=[[1, 2]])["y"].tolist() == [[-20, -300]]


def test_errors_name_their_cause(context, builder, tmp_path):
    with pytest.raises(wnn.Error, match="batch"):
        wnn.load_onnx(context, MODEL)
    with pytest.raises(wnn.Error, match="batch"):
        builder.import_model(wnn.Model(MODEL))
    with pytest.raises(wnn.Error, match=r"missing\.onnx"):
        wnn.load_onnx(context, tmp_path / "missing.onnx")
    with pytest.raises(wnn.Error, match="truncated"):
        wnn.load_onnx(context, MODEL[:40])
