"""What the importer computes on the host must be what the device computes.

Each node runs twice on the extremes of a type: on initializers, which are folded, and on inputs.
"""

import numpy as np
import pytest
from cases import node_model
from onnx import helper

FLOATS = ["float32", "float16"]
SIGNED = ["int8", "int32", "int64"]
INTEGERS = [*SIGNED, "uint8", "uint32", "uint64"]
NUMBERS = FLOATS + INTEGERS


def extremes(dtype):
    """At most 32 values, since the importer leaves longer lists of floats to the device.

    A device may flush float32 subnormals, so no product or quotient of two of these is one.
    """
    if dtype == "bool":
        return np.array([False, True])
    if dtype in FLOATS:
        sizes = [0, 0.1, 0.5, 1, 1.5, 2, 2.5, 3, 7, 129.5, 300, np.inf]
        sizes += [2.0**31, 2.0**32, 2.0**63] if dtype == "float32" else [1e-7, 2049, 65504]
        return np.array([*sizes, *(-float(size) for size in sizes), np.nan], dtype)
    least, greatest = np.iinfo(dtype).min, np.iinfo(dtype).max
    values = [least, least + 1, -7, -2, -1, 0, 1, 2, 3, 7, 33, 2**24 + 1, 2**53 + 1, greatest - 1, greatest]
    return np.array(sorted({value for value in values if least <= value <= greatest}), dtype)


@pytest.fixture
def agree(runner):
    def agree(op, *arrays, data=None, last_places=0, **attributes):
        """The first `data` arrays are the ones to move. Floats may differ by `last_places` roundings."""
        fed = range(len(arrays) if data is None else data)
        (folded,), (computed,) = (
            runner.run(*node_model(op, arrays, attributes, fed=each, opset=28)) for each in ([], fed)
        )
        assert (folded.dtype, folded.shape) == (computed.dtype, computed.shape)
        if last_places and folded.dtype.kind == "f":
            limits = np.finfo(folded.dtype)
            least = limits.tiny if folded.dtype == np.float32 else limits.smallest_subnormal
            wide = [each.astype(np.float64) for each in (folded, computed)]
            np.testing.assert_allclose(
                *wide, rtol=last_places * float(limits.eps), atol=float(least), err_msg=op
            )
        else:
            np.testing.assert_array_equal(folded, computed, err_msg=op)

    return agree


def pairs(dtype):
    return extremes(dtype)[:, None], extremes(dtype)


@pytest.mark.parametrize("dtype", NUMBERS)
def test_arithmetic(agree, dtype):
    for op in ["Add", "Sub", "Mul", "Div", "Max", "Min"]:
        agree(op, *pairs(dtype))
    for op in ["Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"]:
        agree(op, *pairs(dtype))
    for fmod in [0, 1]:
        agree("Mod", *pairs(dtype), fmod=fmod)
    # WebNN's conformance tests allow a float32 power this error.
    agree("Pow", *pairs(dtype), last_places=32 if dtype == "float32" else 2)
    agree("PRelu", extremes(dtype), extremes(dtype)[::-1])
    agree("Where", np.arange(len(extremes(dtype))) % 2 == 0, *pairs(dtype))


@pytest.mark.parametrize("dtype", NUMBERS)
def test_clip(agree, dtype):
    x = extremes(dtype)
    for least, greatest in [(x[1], x[4]), (x[4], x[1]), (x[3], None), (None, x[3]), (x[-1], x[-1])]:
        for data in [1, 3]:
            agree("Clip", x, least, greatest, data=data)


@pytest.mark.parametrize("dtype", NUMBERS)
def test_exact_functions(agree, dtype):
    signed = ["Neg", "Relu"] if dtype in FLOATS + SIGNED else []
    floats = ["Ceil", "Floor", "IsInf", "IsNaN", "Reciprocal", "Round", "Sqrt"] if dtype in FLOATS else []
    for op in ["Abs", "Sign", *signed, *floats]:
        agree(op, extremes(dtype))


@pytest.mark.parametrize("dtype", FLOATS)
def test_transcendental_functions(agree, dtype):
    for op in ["Cos", "Exp", "Log", "Sin", "Tan", "Tanh"]:
        agree(op, extremes(dtype), last_places=4)


def test_logic(agree):
    for op in ["And", "Equal", "Or", "Xor"]:
        agree(op, *pairs("bool"))
    agree("Not", extremes("bool"))


@pytest.mark.parametrize("dtype", [*NUMBERS, "bool"])
def test_casts(agree, dtype):
    for to in [*NUMBERS, "bool"]:
        agree("Cast", extremes(dtype), to=helper.np_dtype_to_tensor_dtype(np.dtype(to)))
    for to in [helper.TensorProto.INT4, helper.TensorProto.UINT4]:
        agree("Cast", extremes(dtype), to=to)


@pytest.mark.parametrize("dtype", NUMBERS)
def test_reductions(agree, dtype):
    # Two floats are added in only one order.
    x = np.stack([extremes(dtype)[::2], extremes(dtype)[::-2]])
    for op in ["ReduceMax", "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum"]:
        agree(op, x, np.int64([0]), data=1)
    if dtype in INTEGERS:
        agree("MatMul", x, x.T)
    if x.itemsize >= 4:
        agree("CumSum", x, np.int64(0), data=1)


def test_float16_is_summed_in_float32(agree):
    agree("ReduceSum", np.float16([2048, *[1] * 8]))
    agree("ReduceProd", np.float16([1024, 1024, 1 / 1024]))


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_indices_out_of_range(agree, dtype):
    x, indices = np.float32([1, 2, 3]), extremes(dtype)
    agree("Gather", x, indices)
    agree("GatherElements", x, indices)
    agree("GatherND", x, indices[:, None])
    for index in indices[[0, 2, -1]]:
        agree("ScatterElements", x, index[None], np.float32([9]))
        agree("ScatterND", x, index[None, None], np.float32([9]))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_a_division_by_zero_gives_zero(runner, dtype):
    for fed in [[], [0], [0, 1]]:
        (quotient,) = runner.run(
            *node_model("Div", [np.array([7], dtype), np.array([0], dtype)], {}, fed=fed)
        )
        assert quotient.tolist() == [0]
