import numpy as np
import onnx.numpy_helper
import onnx.parser
import pytest

import wnn

# 2049 is the first integer that float16 lacks.
WEIGHTS = 2049 * np.eye(64, dtype=np.float32)


def product_model():
    model = onnx.parser.parse_model("""
        <ir_version: 8, opset_import: ["": 17]>
        g (float[1, 64] x) => (float[1, 64] y) { y = MatMul(x, w) }
    """)
    model.graph.initializer.append(onnx.numpy_helper.from_array(WEIGHTS, "w"))
    return model.SerializeToString()


def states(context):
    return {path: info.state for path, info in context.fast_paths.items()}


def test_the_mode_decides_the_state_of_each_path_that_the_device_has():
    checked, trusted, off = (
        wnn.create_context(device_class="gpu", fast_paths=mode) for mode in ("checked", "trusted", "off")
    )
    assert list(checked.fast_paths) == ["native-float16", "matrix-units", "packed-dot"]
    available = {path for path, state in states(checked).items() if state != "unavailable"}
    assert available
    for context, state in ((checked, "unchecked"), (trusted, "in-use"), (off, "off")):
        assert {path for path, found in states(context).items() if found == state} == available
        sizes = {path: info.matrix_size for path, info in context.fast_paths.items() if info.matrix_size}
        assert sizes.keys() == available & {"matrix-units"}
        assert set(sizes.values()) <= {8, 16}
    assert set(states(wnn.create_context(device_class="gpu", baseline=True)).values()) == {"unavailable"}


def test_the_cache_carries_the_verdicts():
    first = wnn.create_context(device_class="gpu")
    first.check_fast_paths()
    assert set(states(first).values()) <= {"unavailable", "in-use", "slower"}
    assert wnn.create_context(device_class="gpu", cache=first.cache_data()).fast_paths == first.fast_paths


@pytest.mark.parametrize(("precision", "weight"), [("declared", 2049), ("float16", 2048)])
def test_every_way_to_build_takes_a_precision(context, builder, precision, weight):
    x = builder.input("x", "float32", [1, 64])
    for graph in (
        builder.build({"y": x @ WEIGHTS}, precision=precision),
        wnn.Model(product_model()).build(context, precision=precision),
        wnn.load_onnx(context, product_model(), precision=precision),
    ):
        assert graph(x=np.ones((1, 64)))["y"].tolist() == [[weight] * 64]


def test_a_wrong_choice_is_refused_with_the_right_ones(context):
    with pytest.raises(wnn.ArgumentError, match="checked, trusted, off, not 'on'"):
        wnn.create_context(fast_paths="on")
    with pytest.raises(wnn.ArgumentError, match="declared, float16, not 'half'"):
        wnn.load_onnx(context, product_model(), precision="half")
