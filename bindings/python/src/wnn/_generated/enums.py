"""Generated from the sources in ffi/ by `make header`."""

from typing import Literal

SType = Literal[
    "context-restrictions",
    "submit-vulkan-semaphores",
    "context-cache",
    "context-fast-paths",
    "build-precision",
    "webgpu-fast-paths",
    "build-scratch-budget",
    "build-algorithms",
    "graph-builder-large-values",
    "build-monitoring",
    "import-bounds",
    "conversion-window",
    "conversion-ycbcr",
    "instance-threads",
    "vulkan-allocator",
    "vulkan-queue-access",
    "vulkan-chroma-image",
    "instance-hlsl",
    "context-backend",
    "submit-d3d12-fences",
    "model-shared-initializers",
]
Status = Literal[
    "success",
    "type-error",
    "invalid-state-error",
    "not-supported-error",
    "operation-error",
    "unknown-error",
    "out-of-memory",
    "cancelled",
    "busy",
    "timed-out",
]
CallbackMode = Literal[
    "wait-any-only",
    "allow-process-events",
    "allow-spontaneous",
]
LogLevel = Literal[
    "error",
    "warning",
    "info",
]
AdapterType = Literal[
    "discrete",
    "integrated",
    "software",
    "unknown",
]
BackendType = Literal[
    "vulkan",
    "metal",
    "d3d12",
    "webgpu",
    "unknown",
]
PowerPreference = Literal[
    "default",
    "high-performance",
    "low-power",
]
LostReason = Literal[
    "destroyed",
    "failed",
]
FastPath = Literal[
    "native-float16",
    "matrix-units",
    "packed-dot",
]
FastPathMode = Literal[
    "checked",
    "trusted",
    "off",
]
FastPathState = Literal[
    "unavailable",
    "off",
    "unchecked",
    "in-use",
    "wrong",
    "slower",
]
DeviceClass = Literal[
    "gpu",
    "software",
]
Precision = Literal[
    "declared",
    "float16",
]
OperandDataType = Literal[
    "float32",
    "float16",
    "int32",
    "uint32",
    "int64",
    "uint64",
    "int8",
    "uint8",
    "int4",
    "uint4",
]
NumberType = Literal[
    "double",
    "int64",
    "uint64",
]
InputOperandLayout = Literal[
    "nchw",
    "nhwc",
]
Conv2dFilterOperandLayout = Literal[
    "oihw",
    "hwio",
    "ohwi",
    "ihwo",
]
ConvTranspose2dFilterOperandLayout = Literal[
    "iohw",
    "hwoi",
    "ohwi",
]
RoundingType = Literal[
    "floor",
    "ceil",
]
PaddingMode = Literal[
    "constant",
    "edge",
    "reflection",
]
InterpolationMode = Literal[
    "nearest-neighbor",
    "linear",
]
GruWeightLayout = Literal[
    "zrn",
    "rzn",
]
LstmWeightLayout = Literal[
    "iofg",
    "ifgo",
]
RecurrentNetworkActivation = Literal[
    "relu",
    "sigmoid",
    "tanh",
]
RecurrentNetworkDirection = Literal[
    "forward",
    "backward",
    "both",
]
NodeVerdict = Literal[
    "supported",
    "undecided",
    "needs-value",
    "unsupported",
]
WhenFull = Literal[
    "block",
    "refuse",
]
ConversionDirection = Literal[
    "texture-to-tensor",
    "tensor-to-texture",
]
FilterMode = Literal[
    "nearest",
    "linear",
]
ChannelOrder = Literal[
    "rgba",
    "bgra",
]
SrgbMode = Literal[
    "keep",
    "encode",
    "decode",
]
TicketOutcome = Literal[
    "submitted",
    "abandoned",
    "completed",
]
ColorModel = Literal[
    "bt709",
    "bt601",
    "bt2020",
    "raw",
]
ColorRange = Literal[
    "limited",
    "full",
]
ChromaSiting = Literal[
    "left",
    "center",
    "top-left",
]
HlslCompiler = Literal[
    "fxc",
    "dxc",
]
MemoryPurpose = Literal[
    "buffer",
    "weights",
    "scratch",
]
MatrixDialect = Literal[
    "wgpu",
    "dawn",
]
WebGPUObjectType = Literal[
    "instance",
    "device",
    "buffer",
    "texture",
    "texture-view",
    "compute-pipeline",
    "bind-group",
    "query-set",
    "command-encoder",
    "compute-pass",
    "command-buffer",
]
WebGPUBindingType = Literal[
    "read",
    "read-write",
    "uniform",
    "texture",
]
WebGPUErrorFilter = Literal[
    "validation",
    "out-of-memory",
    "internal",
]
TextureFormat = Literal[
    "rgba8-unorm",
    "rgba8-unorm-srgb",
    "bgra8-unorm",
    "bgra8-unorm-srgb",
    "rgba16-float",
    "rgba32-float",
    "r8-unorm",
    "r32-float",
    "rgb10a2-unorm",
    "rg11b10-ufloat",
    "rg16-float",
    "r16-float",
    "rg8-unorm",
]
LoanAccess = Literal[
    "read-only",
    "writable",
]
