"""The files that ONNX Runtime's optimisers and quantisers write from a model."""

import onnx
import onnxruntime
from onnxruntime import GraphOptimizationLevel, quantization
from onnxruntime.quantization import QuantFormat, QuantType
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.optimizer import optimize_model


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, inputs):
        self.batches = iter([inputs])

    def get_next(self):
        return next(self.batches, None)


def optimized(level):
    def convert(source, target, inputs):
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level, options.optimized_model_filepath = level, str(target)
        onnxruntime.InferenceSession(source, options, ["CPUExecutionProvider"])

    return convert


def transformers(multi_head=False, float16=False):
    def convert(source, target, inputs):
        options = FusionOptions("bert")
        options.use_multi_head_attention = multi_head
        model = optimize_model(str(source), "bert", 12, 384, options, opt_level=0)
        if float16:
            model.convert_float_to_float16(keep_io_types=True)
        model.save_model_to_file(str(target))

    return convert


# ONNX's shape inference does not see through ONNX Runtime's own operators.
DEFAULT_TYPE = {"DefaultTensorType": onnx.TensorProto.FLOAT}


def dynamic(**options):
    def convert(source, target, inputs):
        quantization.quantize_dynamic(source, target, extra_options=DEFAULT_TYPE, **options)

    return convert


def static(form, **options):
    def convert(source, target, inputs):
        calibration = Calibration(inputs)
        quantization.quantize_static(source, target, calibration, form, extra_options=DEFAULT_TYPE, **options)

    return convert


def four_bits(source, target, inputs):
    # The quantiser raises the opset to that of int4, but leaves the nodes as they are.
    model = onnx.version_converter.convert_version(onnx.load(source), 21)
    quantizer = MatMulNBitsQuantizer(model, block_size=32, op_types_to_quantize=("MatMul", "Gather"))
    quantizer.process()
    onnx.save(quantizer.model.model, target)


UNSIGNED = {"activation_type": QuantType.QUInt8}
# Signed weights have 7 bits, or else ONNX Runtime's own sums saturate on x86 processors that lack VNNI.
SIGNED_WEIGHTS = {"weight_type": QuantType.QInt8, "reduce_range": True}
CONVERSIONS = {
    "basic": optimized(GraphOptimizationLevel.ORT_ENABLE_BASIC),
    "extended": optimized(GraphOptimizationLevel.ORT_ENABLE_EXTENDED),
    "all": optimized(GraphOptimizationLevel.ORT_ENABLE_ALL),
    "transformers": transformers(),
    "multi_head": transformers(multi_head=True),
    "float16": transformers(float16=True),
    "dynamic": dynamic(**SIGNED_WEIGHTS),
    "qoperator": static(QuantFormat.QOperator, **UNSIGNED, weight_type=QuantType.QUInt8),
    "qoperator_per_channel": static(QuantFormat.QOperator, **UNSIGNED, **SIGNED_WEIGHTS, per_channel=True),
    "qdq": static(QuantFormat.QDQ, **SIGNED_WEIGHTS),
    "qdq_16": static(QuantFormat.QDQ, activation_type=QuantType.QUInt16, **SIGNED_WEIGHTS),
    "four_bits": four_bits,
}


def converted(source, steps, folder, inputs):
    """The file that the `CONVERSIONS` named by `steps` make in turn. Files in `folder` are reused."""
    for step in steps:
        target = folder / f"{source.stem}+{step}.onnx"
        if not target.exists():
            CONVERSIONS[step](source, target, inputs)
        source = target
    return source
