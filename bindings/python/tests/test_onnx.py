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


def test_a_model_reads_the_initializers_of_another(context: wnn.Context) -> None:
    holder = wnn.Model(MODEL)
    part = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 17]> g (float[2] x) => (float[2] y) { y = Add(x, w) }
    """)
    assert wnn.Model(part, shared_initializers=[holder]).build(context)(x=[1, 2])["y"].tolist() == [11, 102]
    with pytest.raises(wnn.Error, match='"w"'):
        wnn.Model(part).build(context)


def test_a_model_serves_a_context_with_other_compiler_settings() -> None:
    context = wnn.create_context(hlsl_compiler="fxc")
    assert wnn.Session(MODEL, context=context).run(None, {"x": [[1, 2]]})[0].tolist() == [[10, 200]]


def test_errors_name_their_cause(context, builder, tmp_path):
    with pytest.raises(wnn.Error, match="batch"):
        wnn.load_onnx(context, MODEL)
    with pytest.raises(wnn.Error, match="batch"):
        builder.import_model(wnn.Model(MODEL))
    with pytest.raises(wnn.Error, match=r"missing\.onnx"):
        wnn.load_onnx(context, tmp_path / "missing.onnx")
    with pytest.raises(wnn.Error, match="truncated"):
        wnn.load_onnx(context, MODEL[:40])


def parsed(graph):
    header = '<ir_version: 8, opset_import: ["": 17]>'
    return wnn.Model(onnx.parser.parse_model(f"{header} {graph}").SerializeToString())


def test_an_optional_input_keeps_its_default_unless_it_is_given(context, builder):
    model = parsed("g (float[2] x, float[1] gain = {1}) => (float[2] y) { y = Mul(x, gain) }")
    assert (model.inputs, model.optional_inputs) == ({"x": (2,)}, {"gain": (1,)})
    assert model.build(context)(x=[1, 2])["y"].tolist() == [1, 2]
    assert model.build(context, shapes={"gain": [1]})(x=[1, 2], gain=[5])["y"].tolist() == [5, 10]
    assert model.build(context, values={"gain": [3]})(x=[1, 2])["y"].tolist() == [3, 6]
    outputs = builder.import_model(model, inputs={"gain": builder.constant([4.0])})
    assert builder.build(outputs)(x=[1, 2])["y"].tolist() == [4, 8]
    with pytest.raises(wnn.Error, match=r'no input "gian"; it has "x", "gain"'):
        model.build(context, values={"gian": [3]})
    with pytest.raises(wnn.Error, match=r'"gain" is float32\[1\], but was given the shape \[2\]'):
        model.build(context, values={"gain": [3, 4]})


def test_a_branch_that_cannot_run_spoils_only_the_runs_that_take_it(context, capfd):
    model = parsed("""g (float[2] x, bool c) => (float y) <int64[1] four = {4}> { y = If(c) <
        then_branch = a () => (float r) { r = Reshape(x, four) },
        else_branch = b () => (float r) { r = Relu(x) }> }""")
    graph = model.build(context)
    assert 'If "y" gives NaN if it takes its then_branch' in capfd.readouterr().err
    assert graph(x=[1, -2], c=False)["y"].tolist() == [1, 0]
    assert np.isnan(graph(x=[1, -2], c=True)["y"]).all()
    assert model.build(context, values={"c": False})(x=[1, -2])["y"].tolist() == [1, 0]
    with pytest.raises(wnn.Error, match=r"cannot be reshaped to \[4\]"):
        model.build(context, values={"c": True})


def test_a_bool_output_masks(context):
    model = parsed("g (float[3] x) => (bool[3] y) <float zero = {0}> { y = Greater(x, zero) }")
    mask = model.build(context)(x=[1, -1, 1])["y"]
    assert mask.dtype == bool and np.array([10, 20, 30])[mask].tolist() == [10, 30]


def test_each_node_gets_a_verdict(context):
    model = parsed("""g (float[n] x, int64[2] s) => (float[a, b] y, float[n] z) {
        r = Relu(x)
        y = Reshape(r, s)
        z = RandomNormalLike(x)
    }""")
    relu, reshape, noise = model.check(context)
    assert relu == wnn.NodeSupport("r", "Relu", "undecided", "")
    assert reshape.verdict == "needs-value" and 'the input "s"' in reshape.reason
    assert noise == wnn.NodeSupport("z", "RandomNormalLike", "unsupported", "unsupported operator")
    given = model.check(context, dims={"n": 6}, values={"s": [2, 3]})
    assert [node.verdict for node in given] == ["supported", "supported", "unsupported"]
    with pytest.raises(wnn.ArgumentError, match="width"):
        model.check(context, dims={"width": 6})
