"""Image networks as exporters write them: small within a scratch budget, and still right."""

import subprocess

import numpy as np
import pytest
from cases import assert_same, onnx_runtime
from onnx import numpy_helper, parser

HEIGHT, WIDTH, CHANNELS = 151, 203, 32
# One intermediate has 3.7.
BUDGET_MIB = 1.5

# Each takes `a` to `b`, of the same shape.
MIDDLES = {
    "pytorch_group_norm": """
        grouped = Reshape(a, by_group)
        normalized = InstanceNormalization(grouped, group_scale, group_scale)
        b = Reshape(normalized, whole)""",
    "group_normalization": "b = GroupNormalization<num_groups = 8>(a, scale, scale)",
    "instance_normalization": "b = InstanceNormalization(a, scale, scale)",
    "odd_linear_resize": """
        half = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(a)
        b = Resize<mode = "linear">(half, "", "", whole)""",
    "odd_nearest_resize": """
        half = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(a)
        b = Resize(half, "", "", whole)""",
}


@pytest.mark.parametrize("middle", MIDDLES)
def test_bands_leave_no_seam(programs, tmp_path, middle):
    random = np.random.default_rng(0)
    model = parser.parse_model(f"""<ir_version: 10, opset_import: ["": 21]>
        main (float[1, 3, {HEIGHT}, {WIDTH}] x) => (y) {{
            a = Conv<pads = [1, 1, 1, 1]>(x, first)
            {MIDDLES[middle]}
            y = Conv<pads = [1, 1, 1, 1]>(b, last)
        }}""")
    shapes = {"first": (CHANNELS, 3, 3, 3), "last": (3, CHANNELS, 3, 3), "scale": CHANNELS, "group_scale": 8}
    constants = {name: random.standard_normal(shape, np.float32) for name, shape in shapes.items()}
    constants |= {"by_group": np.int64([0, 8, -1]), "whole": np.int64([1, CHANNELS, HEIGHT, WIDTH])}
    model.graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in constants.items())
    inputs = {"x": random.standard_normal((1, 3, HEIGHT, WIDTH), np.float32)}
    (tmp_path / "model.onnx").write_bytes(model.SerializeToString())
    np.savez(tmp_path / "in.npz", **inputs)

    arguments = f"run model.onnx -i in.npz -o out.npz --scratch-budget {BUDGET_MIB}".split()
    subprocess.run([programs / "wnn", *arguments], cwd=tmp_path, check=True)
    with np.load(tmp_path / "out.npz") as outputs:
        assert_same([outputs["y"]], onnx_runtime(model, inputs), 1e-4)
