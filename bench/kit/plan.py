"""What the kit times. The most telling come first, since time may run out."""

from dataclasses import dataclass

#: The largest difference from ONNX Runtime's CPU provider, as a share of the largest expected magnitude.
FLOAT32, FLOAT16 = 1e-4, 2e-2
#: Dynamic quantisation makes a whole step of a difference in the last bit. On the seeded weights, ONNX
#: Runtime's own results with and without its optimiser differ by 0.09.
QUANTIZED = 0.3


@dataclass(frozen=True)
class Run:
    #: A case of `bench.gpu.cases`.
    model: str
    title: str
    tolerance: float
    #: Whether a float32 model runs in float16.
    narrowed: bool = False
    #: A software driver would take too long.
    needs_gpu: bool = False


_NETWORKS = {"resnet18": "ResNet-18", "mobilenetv2": "MobileNetV2", "minilm": "MiniLM-L6, 128 tokens"}

BENCHMARKS = [
    *(Run(model, title, FLOAT32) for model, title in _NETWORKS.items()),
    Run("product-float16", "matmul 4096x4096x4096, float16", FLOAT16, needs_gpu=True),
    Run("convolution-float16", "conv 3x3, 64x540x960, float16", FLOAT16, needs_gpu=True),
    Run("attention-float16", "attention 8x4096x64, float16", FLOAT16, needs_gpu=True),
    Run("unet-float16", "U-Net 1920x1088, float16", FLOAT16, needs_gpu=True),
    *(Run(model, f"{title}, in float16", FLOAT16, True, True) for model, title in _NETWORKS.items()),
    Run("minilm_quantized", "MiniLM-L6 in int8", QUANTIZED),
    Run("int4_decode-float16", "matmul 1x576x1536, int4 and float16", FLOAT16),
    Run("product-float32", "matmul 4096x4096x4096", FLOAT32, needs_gpu=True),
    Run("matmul1024", "matmul 1024x1024x1024", FLOAT32),
    Run("matvec", "matmul 1x4096x4096", FLOAT32),
    Run("conv3x3", "conv 3x3, 64x56x56", FLOAT32),
    Run("depthwise", "depthwise 3x3, 144x56x56", FLOAT32),
    Run("softmax", "softmax 12x128x128", FLOAT32),
    Run("layernorm", "layer norm 128x384", FLOAT32),
    Run("elementwise", "8 operators on 1M floats", FLOAT32),
]

#: A run that uses each fast path, by the name that `wnn info` gives it.
FAST_PATHS = {
    "native float16": Run("int4_decode-float16", "matmul 1x576x1536, int4 and float16", FLOAT16),
    "matrix units": Run("matmul1024", "matmul 1024x1024x1024, in float16", FLOAT16, narrowed=True),
    "packed dot products": Run("minilm_quantized", "MiniLM-L6 in int8", QUANTIZED),
}
