/* SPDX-License-Identifier: MIT OR Apache-2.0 */
/* Generated from the sources in ffi/ by `make header`. */

/**
 * @file
 * libwebnn: W3C WebNN (https://www.w3.org/TR/webnn/) for C, in the manner of webgpu.h.
 *
 * **Ownership.** Handles are counted references. A function that returns one gives the caller a
 * reference to release, in any order: the library holds its own references to what it needs.
 * Pointers are read only during the call, unless the function says otherwise.
 *
 * **Errors.** A refused call changes nothing. Its error is *reported*: wnnGetLastError() returns it
 * on that thread, and it goes to the thread's innermost error scope of the context or else to the
 * log. A `NULL` handle, an unknown enum value or flag, a boolean other than 0 or 1 and a string
 * that is not UTF-8 are each a @ref WNNStatus_TypeError.
 *
 * **Operators.** A builder call that fails returns an invalid operand, never `NULL`. An operator
 * with an invalid operand returns another without a report, and wnnGraphBuilderBuild() fails with
 * the first cause, so one check at the end is enough.
 *
 * **Structs.** Start each from its `_INIT` macro, which holds the defaults. `NULL` options mean the
 * same, and so does `Undefined` for an enum that has a default. A zero is a zero. An optional array
 * is absent if its pointer is `NULL`, and empty if only its count is 0. `nextInChain` links
 * extension structs; one that the function does not know, or that comes twice, is an error. A struct
 * that a function fills needs its `_INIT` too, since the function reads its chain.
 *
 * **Timelines.** The *content* timeline is the calling thread: the effect is there on return. The
 * *context* timeline runs work that has no queue, such as compiling. Each *queue* is a timeline on
 * which writes, dispatches, copies and reads take effect in the order of their submission.
 *
 * **Threads.** A graph builder or a command encoder is for one thread at a time. All other objects
 * may be used by many at once. Callbacks run with no lock held and may call the library.
 *
 * **Versions.** A program runs on any library of the same major version that is not older than its
 * header. Functions, enum values, flags and extension structs are added, and nothing else changes: a
 * struct grows only through its chain. So expect enum values and flags that this header lacks.
 */

#ifndef WEBNN_H_
#define WEBNN_H_

#include <stddef.h>
#include <stdint.h>

/** Define `WNN_SHARED_LIBRARY` to import the functions from a DLL. */
#if defined(_WIN32) && defined(WNN_SHARED_LIBRARY)
#define WNN_EXPORT __declspec(dllimport)
#else
#define WNN_EXPORT
#endif

/** Marks a handle or a pointer that may be `NULL`. */
#ifndef WNN_NULLABLE
#define WNN_NULLABLE
#endif

#define WNN_COMMA_ ,
#ifdef __cplusplus
#define WNN_MAKE_STRUCT_(type, value) (type value)
#else
#define WNN_MAKE_STRUCT_(type, value) ((type)value)
#endif

/** Packs a version into a number that compares as versions do. */
#define WNN_MAKE_VERSION(major, minor, patch) ((major) * 1000000u + (minor) * 1000u + (patch))

/** The version of this header. wnnGetVersion() gives that of the library. */
#define WNN_VERSION WNN_MAKE_VERSION(0, 1, 0)

/** The @ref WNNStringView of a null-terminated string. */
#define WNN_STRING(text) WNN_MAKE_STRUCT_(WNNStringView, {(text) WNN_COMMA_ WNN_STRLEN})

/** The @ref WNNNumber of a double. */
#define WNN_DOUBLE(value) \
    WNN_MAKE_STRUCT_(WNNNumber, {WNNNumberType_Double WNN_COMMA_ (value) WNN_COMMA_ 0 WNN_COMMA_ 0})

/** The @ref WNNNumber of a signed integer. */
#define WNN_INT64(value) \
    WNN_MAKE_STRUCT_(WNNNumber, {WNNNumberType_Int64 WNN_COMMA_ 0 WNN_COMMA_ (value) WNN_COMMA_ 0})

/** The @ref WNNNumber of an unsigned integer. */
#define WNN_UINT64(value) \
    WNN_MAKE_STRUCT_(WNNNumber, {WNNNumberType_Uint64 WNN_COMMA_ 0 WNN_COMMA_ 0 WNN_COMMA_ (value)})

/** A set of bits. */
typedef uint64_t WNNFlags;

/** @ref WNN_TRUE or @ref WNN_FALSE, and no other value. */
typedef uint32_t WNNBool;

/** The true @ref WNNBool. */
#define WNN_TRUE (UINT32_C(1))

/** The false @ref WNNBool. */
#define WNN_FALSE (UINT32_C(0))

/** The length of a @ref WNNStringView that ends at a null character. */
#define WNN_STRLEN (SIZE_MAX)

/** A timeout that never ends. */
#define WNN_TIMEOUT_INFINITE (UINT64_MAX)

/** The value of a 32-bit limit that means "no limit". */
#define WNN_LIMIT_U32_UNDEFINED (UINT32_MAX)

/** The value of a 64-bit limit that means "no limit". */
#define WNN_LIMIT_U64_UNDEFINED (UINT64_MAX)

/** What a transport's callback returns once the stream is closed. */
#define WNN_WIRE_CLOSED (SIZE_MAX)

/** The size of a loan that reaches to the end of its buffer. */
#define WNN_WHOLE_SIZE (UINT64_MAX)

/**
 * The root object, which has the log, the adapters and the futures.
 *
 * Its last release cancels the futures that are pending and joins the library's threads. Contexts
 * outlive it, and their blocking calls go on working.
 */
typedef struct WNNInstanceImpl *WNNInstance;

/** A GPU or a software driver on which a context can be created. */
typedef struct WNNAdapterImpl *WNNAdapter;

/**
 * One device with its queues. It lives until it is destroyed, or until it and all that was made from
 * it are released.
 */
typedef struct WNNContextImpl *WNNContext;

/** Builds one graph. It is for one thread at a time, and stays usable after a call that it refuses. */
typedef struct WNNGraphBuilderImpl *WNNGraphBuilder;

/**
 * Reports the progress of builds, and cancels them, from any thread. Its counts are totals over all builds
 * that use it.
 */
typedef struct WNNBuildMonitorImpl *WNNBuildMonitor;

/** A value in a graph that is being built. It keeps neither its builder nor any data alive. */
typedef struct WNNOperandImpl *WNNOperand;

/** The results of an operator that has several. */
typedef struct WNNOperandListImpl *WNNOperandList;

/** A compiled graph with its weights on the device. It never changes, and every queue may run it. */
typedef struct WNNGraphImpl *WNNGraph;

/**
 * A loaded ONNX model. It belongs to no context and never changes, so any thread may import it, at any
 * size. The graphs that one context builds from it share its weights on the device.
 */
typedef struct WNNModelImpl *WNNModel;

/**
 * Runs a model on inputs of any size, and builds graphs as they are needed. The first shapes get a graph of
 * fixed sizes. Once sizes vary, one graph with upper bounds serves them all, and is rebuilt with larger
 * bounds when a size exceeds them. If the model does not allow bounds, a warning is logged and each set of
 * shapes gets its own graph. The session keeps up to eight graphs. Any thread may use it.
 */
typedef struct WNNSessionImpl *WNNSession;

/** The graph that a session has chosen for a run, and the shapes of the outputs in that run. */
typedef struct WNNRunPlanImpl *WNNRunPlan;

/**
 * Says for each node of a model's main graph whether it can be imported, so that the caller can run the
 * other nodes elsewhere. A function or a subgraph counts as part of the node that uses it.
 */
typedef struct WNNModelSupportImpl *WNNModelSupport;

/** Untyped bytes on the device. A buffer belongs to one queue at a time. */
typedef struct WNNBufferImpl *WNNBuffer;

/** A data type and a shape over a range of a buffer. Elements are row-major and tightly packed. */
typedef struct WNNTensorImpl *WNNTensor;

/**
 * Records a pass. It is for one thread at a time, and different encoders record in parallel.
 *
 * Recording does not call the driver. The pass keeps alive every object that it uses, so the caller may
 * release one right after the call that recorded it. A call that is refused makes the whole pass invalid.
 */
typedef struct WNNCommandEncoderImpl *WNNCommandEncoder;

/** A finished pass. It never changes, and can be submitted any number of times, from any thread. */
typedef struct WNNCommandBufferImpl *WNNCommandBuffer;

/**
 * One timeline on the device, and its fence: a value that starts at 0 and rises with each signal.
 *
 * Nothing orders two queues but the caller's signals and waits.
 */
typedef struct WNNQueueImpl *WNNQueue;

/**
 * One inference that is spread over several passes: a graph, its tensors, its scratch memory and its
 * next step. The result has the same bits as that of one dispatch, whatever runs in between.
 *
 * Each pass records the next steps, and the passes must be submitted in that order. After the last step the
 * execution starts over. Inputs must keep their contents until then, and only then are the outputs complete.
 */
typedef struct WNNExecutionImpl *WNNExecution;

/**
 * Holds the device time of each step of a graph, from the latest dispatch or execution that used this
 * profile. wnnGraphGetStep() gives the operators of each step.
 */
typedef struct WNNProfileImpl *WNNProfile;

/** One mip level of one layer of the caller's texture. It belongs to one queue at a time. */
typedef struct WNNTextureImpl *WNNTexture;

/** A conversion between a region of a texture and an image in a tensor, ready to be recorded. */
typedef struct WNNConversionImpl *WNNConversion;

/**
 * Keeps alive the resources that were recorded into the caller's encoder or command buffer, until
 * wnnTicketRetire(). Releasing a ticket without retiring it counts as @ref WNNTicketOutcome_Submitted.
 */
typedef struct WNNTicketImpl *WNNTicket;

/**
 * Runs the commands of one client on a context, which can have any number of servers. Releasing the last reference
 * destroys it.
 */
typedef struct WNNWireServerImpl *WNNWireServer;

/** Optional features of a device. They make graphs faster, and no graph needs one. */
typedef WNNFlags WNNFeatures;
static const WNNFeatures WNNFeatures_None = 0x0000000000000000;
static const WNNFeatures WNNFeatures_ShaderF16 = 0x0000000000000001;
static const WNNFeatures WNNFeatures_ShaderInt64 = 0x0000000000000002;
static const WNNFeatures WNNFeatures_Subgroups = 0x0000000000000004;

/** A set of data types. The bit of a @ref WNNOperandDataType is 1 shifted left by its value. */
typedef WNNFlags WNNOperandDataTypes;
static const WNNOperandDataTypes WNNOperandDataTypes_None = 0x0000000000000000;
static const WNNOperandDataTypes WNNOperandDataTypes_Float32 = 0x0000000000000002;
static const WNNOperandDataTypes WNNOperandDataTypes_Float16 = 0x0000000000000004;
static const WNNOperandDataTypes WNNOperandDataTypes_Int32 = 0x0000000000000008;
static const WNNOperandDataTypes WNNOperandDataTypes_Uint32 = 0x0000000000000010;
static const WNNOperandDataTypes WNNOperandDataTypes_Int64 = 0x0000000000000020;
static const WNNOperandDataTypes WNNOperandDataTypes_Uint64 = 0x0000000000000040;
static const WNNOperandDataTypes WNNOperandDataTypes_Int8 = 0x0000000000000080;
static const WNNOperandDataTypes WNNOperandDataTypes_Uint8 = 0x0000000000000100;
static const WNNOperandDataTypes WNNOperandDataTypes_Int4 = 0x0000000000000200;
static const WNNOperandDataTypes WNNOperandDataTypes_Uint4 = 0x0000000000000400;

/** The parts of Vulkan that the library can use. */
typedef WNNFlags WNNVulkanFeatures;
static const WNNVulkanFeatures WNNVulkanFeatures_None = 0x0000000000000000;
/**
 * `timelineSemaphore`, which before Vulkan 1.2 needs `VK_KHR_timeline_semaphore`. Several `VkQueue`s and
 * @ref WNNSubmitVulkanSemaphores need it.
 */
static const WNNVulkanFeatures WNNVulkanFeatures_TimelineSemaphore = 0x0000000000000001;
/** `subgroupSizeControl`, which before Vulkan 1.3 needs `VK_EXT_subgroup_size_control`. */
static const WNNVulkanFeatures WNNVulkanFeatures_SubgroupSizeControl = 0x0000000000000002;
/** `shaderInt64`. */
static const WNNVulkanFeatures WNNVulkanFeatures_ShaderInt64 = 0x0000000000000004;
/**
 * `shaderFloat16`, `storageBuffer16BitAccess` and `uniformAndStorageBuffer16BitAccess`. Before Vulkan 1.2
 * the first needs `VK_KHR_shader_float16_int8`.
 */
static const WNNVulkanFeatures WNNVulkanFeatures_ShaderFloat16 = 0x0000000000000008;
/** The instance extension `VK_EXT_debug_utils`, for the context option `debugLabels`. */
static const WNNVulkanFeatures WNNVulkanFeatures_DebugUtils = 0x0000000000000010;
/** `shaderIntegerDotProduct`, which before Vulkan 1.3 needs `VK_KHR_shader_integer_dot_product`. */
static const WNNVulkanFeatures WNNVulkanFeatures_ShaderIntegerDotProduct = 0x0000000000000020;
/**
 * `VK_KHR_cooperative_matrix` with `cooperativeMatrix`, and `vulkanMemoryModel`,
 * `vulkanMemoryModelDeviceScope` and `computeFullSubgroups`. It is used only together with
 * `SubgroupSizeControl` and `ShaderFloat16`.
 */
static const WNNVulkanFeatures WNNVulkanFeatures_CooperativeMatrix = 0x0000000000000040;
/** `shaderStorageImageWriteWithoutFormat`, with which BGRA8 storage images are written directly. */
static const WNNVulkanFeatures WNNVulkanFeatures_ShaderStorageImageWriteWithoutFormat = 0x0000000000000080;

/** How a call or a future ended. Errors have the names of the specification's exceptions. */
typedef enum WNNStatus {
    WNNStatus_Undefined = 0,
    WNNStatus_Success = 1,
    /** An argument is wrong. */
    WNNStatus_TypeError = 2,
    /** An object is destroyed, lost or already built. */
    WNNStatus_InvalidStateError = 3,
    /** No adapter or device can do what was asked. */
    WNNStatus_NotSupportedError = 4,
    /** A valid graph could not be built. */
    WNNStatus_OperationError = 5,
    /** The device or the library failed. */
    WNNStatus_UnknownError = 6,
    /** The device or the host has no room. */
    WNNStatus_OutOfMemory = 7,
    /** The future was cancelled, or its instance released. */
    WNNStatus_Cancelled = 8,
    /** The queue is full, and the submit was told not to wait. It is not logged. */
    WNNStatus_Busy = 9,
    /** A wait ran out of time, which is no error. */
    WNNStatus_TimedOut = 10,
    WNNStatus_Force32 = 0x7FFFFFFF
} WNNStatus;

/** The type of an extension struct. The struct's `_INIT` macro sets it. */
typedef enum WNNSType {
    WNNSType_Undefined = 0,
    WNNSType_ContextRestrictions = 1,
    WNNSType_SubmitVulkanSemaphores = 2,
    WNNSType_ContextCache = 3,
    WNNSType_ContextFastPaths = 4,
    WNNSType_BuildPrecision = 5,
    WNNSType_WebGPUFastPaths = 6,
    WNNSType_BuildScratchBudget = 7,
    WNNSType_BuildAlgorithms = 8,
    WNNSType_GraphBuilderLargeValues = 9,
    WNNSType_BuildMonitoring = 10,
    WNNSType_ImportBounds = 11,
    WNNSType_ConversionWindow = 12,
    WNNSType_ConversionYcbcr = 13,
    WNNSType_InstanceThreads = 14,
    WNNSType_VulkanAllocator = 15,
    WNNSType_VulkanQueueAccess = 16,
    WNNSType_VulkanChromaImage = 17,
    WNNSType_InstanceHlsl = 18,
    WNNSType_ContextBackend = 19,
    WNNSType_SubmitD3D12Fences = 20,
    WNNSType_ModelSharedInitializers = 21,
    WNNSType_Force32 = 0x7FFFFFFF
} WNNSType;

/** How much a line of the log matters. */
typedef enum WNNLogLevel {
    WNNLogLevel_Undefined = 0,
    WNNLogLevel_Error = 1,
    WNNLogLevel_Warning = 2,
    WNNLogLevel_Info = 3,
    WNNLogLevel_Force32 = 0x7FFFFFFF
} WNNLogLevel;

/** Which adapter to prefer. */
typedef enum WNNPowerPreference {
    WNNPowerPreference_Undefined = 0,
    WNNPowerPreference_Default = 1,
    WNNPowerPreference_HighPerformance = 2,
    WNNPowerPreference_LowPower = 3,
    WNNPowerPreference_Force32 = 0x7FFFFFFF
} WNNPowerPreference;

/** The type of an object of a WebGPU host. */
typedef enum WNNWebGPUObjectType {
    WNNWebGPUObjectType_Undefined = 0,
    WNNWebGPUObjectType_Instance = 1,
    WNNWebGPUObjectType_Device = 2,
    WNNWebGPUObjectType_Buffer = 3,
    WNNWebGPUObjectType_Texture = 4,
    WNNWebGPUObjectType_TextureView = 5,
    WNNWebGPUObjectType_ComputePipeline = 6,
    WNNWebGPUObjectType_BindGroup = 7,
    WNNWebGPUObjectType_QuerySet = 8,
    WNNWebGPUObjectType_CommandEncoder = 9,
    WNNWebGPUObjectType_ComputePass = 10,
    WNNWebGPUObjectType_CommandBuffer = 11,
    WNNWebGPUObjectType_Force32 = 0x7FFFFFFF
} WNNWebGPUObjectType;

/** How a shader declares a binding. */
typedef enum WNNWebGPUBindingType {
    WNNWebGPUBindingType_Undefined = 0,
    /** A read-only storage buffer. */
    WNNWebGPUBindingType_Read = 1,
    /** A storage buffer. */
    WNNWebGPUBindingType_ReadWrite = 2,
    WNNWebGPUBindingType_Uniform = 3,
    /** A 2D texture of unfilterable floats. */
    WNNWebGPUBindingType_Texture = 4,
    WNNWebGPUBindingType_Force32 = 0x7FFFFFFF
} WNNWebGPUBindingType;

/** `WGPUErrorFilter`. */
typedef enum WNNWebGPUErrorFilter {
    WNNWebGPUErrorFilter_Undefined = 0,
    WNNWebGPUErrorFilter_Validation = 1,
    WNNWebGPUErrorFilter_OutOfMemory = 2,
    WNNWebGPUErrorFilter_Internal = 3,
    WNNWebGPUErrorFilter_Force32 = 0x7FFFFFFF
} WNNWebGPUErrorFilter;

/** What an adapter runs on. */
typedef enum WNNAdapterType {
    WNNAdapterType_Undefined = 0,
    WNNAdapterType_Discrete = 1,
    WNNAdapterType_Integrated = 2,
    /** A driver that runs shaders on the CPU. */
    WNNAdapterType_Software = 3,
    WNNAdapterType_Unknown = 4,
    WNNAdapterType_Force32 = 0x7FFFFFFF
} WNNAdapterType;

/** The API through which an adapter is driven. */
typedef enum WNNBackendType {
    WNNBackendType_Undefined = 0,
    WNNBackendType_Vulkan = 1,
    WNNBackendType_Metal = 2,
    WNNBackendType_D3D12 = 3,
    WNNBackendType_WebGPU = 4,
    WNNBackendType_Unknown = 5,
    WNNBackendType_Force32 = 0x7FFFFFFF
} WNNBackendType;

/** Why a context was lost. */
typedef enum WNNLostReason {
    WNNLostReason_Undefined = 0,
    /** The caller destroyed it. */
    WNNLostReason_Destroyed = 1,
    /** Its device failed. */
    WNNLostReason_Failed = 2,
    WNNLostReason_Force32 = 0x7FFFFFFF
} WNNLostReason;

/** When the callback of a future may run. It runs exactly once. */
typedef enum WNNCallbackMode {
    WNNCallbackMode_Undefined = 0,
    /** In wnnInstanceWaitAny() on that future. */
    WNNCallbackMode_WaitAnyOnly = 1,
    /** In wnnInstanceWaitAny() on that future, or in wnnInstanceProcessEvents(). */
    WNNCallbackMode_AllowProcessEvents = 2,
    /** As soon as it can, on any thread, possibly before the call that starts the work returns. */
    WNNCallbackMode_AllowSpontaneous = 3,
    WNNCallbackMode_Force32 = 0x7FFFFFFF
} WNNCallbackMode;

/**
 * An optional feature of a device that makes kernels faster. @ref WNNFastPathMode decides whether it is
 * used.
 */
typedef enum WNNFastPath {
    WNNFastPath_Undefined = 0,
    /** Loads, stores and rounding of float16 by the device. */
    WNNFastPath_NativeFloat16 = 1,
    /** Cooperative matrices, for products, convolutions and attention in float16. */
    WNNFastPath_MatrixUnits = 2,
    /** Dot products of four bytes, for products in 8-bit integers. */
    WNNFastPath_PackedDot = 3,
    WNNFastPath_Force32 = 0x7FFFFFFF
} WNNFastPath;

/** Whether a context uses a fast path, and if not, why. */
typedef enum WNNFastPathState {
    WNNFastPathState_Undefined = 0,
    /**
     * The device lacks it, the caller did not enable it on the device, or the kernels for the context's
     * @ref WNNDeviceClass do not use it.
     */
    WNNFastPathState_Unavailable = 1,
    /** The mode is @ref WNNFastPathMode_Off. */
    WNNFastPathState_Off = 2,
    /**
     * It is not used until it is checked. Either no build has needed it yet, or the context cannot run
     * the check.
     */
    WNNFastPathState_Unchecked = 3,
    WNNFastPathState_InUse = 4,
    /** It is switched off, because its results differed from the plain kernel's or it did not compile. */
    WNNFastPathState_Wrong = 5,
    /** It is switched off, because it was clearly slower than the plain kernel. */
    WNNFastPathState_Slower = 6,
    WNNFastPathState_Force32 = 0x7FFFFFFF
} WNNFastPathState;

/** The kind of device that kernels are scheduled for. */
typedef enum WNNDeviceClass {
    WNNDeviceClass_Undefined = 0,
    WNNDeviceClass_GPU = 1,
    WNNDeviceClass_Software = 2,
    WNNDeviceClass_Force32 = 0x7FFFFFFF
} WNNDeviceClass;

/** The order of the batch, channels, height and width of an image. */
typedef enum WNNInputOperandLayout {
    WNNInputOperandLayout_Undefined = 0,
    WNNInputOperandLayout_Nchw = 1,
    WNNInputOperandLayout_Nhwc = 2,
    WNNInputOperandLayout_Force32 = 0x7FFFFFFF
} WNNInputOperandLayout;

/** The type of the elements of an operand or a tensor. */
typedef enum WNNOperandDataType {
    WNNOperandDataType_Undefined = 0,
    WNNOperandDataType_Float32 = 1,
    WNNOperandDataType_Float16 = 2,
    WNNOperandDataType_Int32 = 3,
    WNNOperandDataType_Uint32 = 4,
    WNNOperandDataType_Int64 = 5,
    WNNOperandDataType_Uint64 = 6,
    WNNOperandDataType_Int8 = 7,
    WNNOperandDataType_Uint8 = 8,
    /** An extension. Two share a byte, the first in the low bits. */
    WNNOperandDataType_Int4 = 9,
    /** An extension. Two share a byte, the first in the low bits. */
    WNNOperandDataType_Uint4 = 10,
    WNNOperandDataType_Force32 = 0x7FFFFFFF
} WNNOperandDataType;

/** Whether a conversion writes the tensor or the texture. */
typedef enum WNNConversionDirection {
    WNNConversionDirection_Undefined = 0,
    /**
     * It resizes, applies `srgb`, orders the channels, then applies the colour matrix. The texture must
     * allow sampling, and may have any format that is read as floats.
     */
    WNNConversionDirection_TextureToTensor = 1,
    /**
     * It resizes, applies the colour matrix, orders the channels, then applies `srgb`. Channels that the
     * tensor lacks are taken from (0, 0, 0, 1). The texture must be a copy destination or a native
     * storage image. Its format must be RGBA8 or BGRA8 (unorm or sRGB), RGB10A2, R11G11B10F, RGBA16F,
     * RGBA32F, RG8, RG16F, R8, R16F or R32F. Vulkan and Direct3D also allow R16 and RG16, and Vulkan
     * allows NV12 and P010.
     */
    WNNConversionDirection_TensorToTexture = 2,
    WNNConversionDirection_Force32 = 0x7FFFFFFF
} WNNConversionDirection;

/** How a conversion resizes. Pixel centres lie at half-integer coordinates. */
typedef enum WNNFilterMode {
    WNNFilterMode_Undefined = 0,
    WNNFilterMode_Nearest = 1,
    WNNFilterMode_Linear = 2,
    WNNFilterMode_Force32 = 0x7FFFFFFF
} WNNFilterMode;

/** The order of the colours in a tensor. */
typedef enum WNNChannelOrder {
    WNNChannelOrder_Undefined = 0,
    WNNChannelOrder_RGBA = 1,
    WNNChannelOrder_BGRA = 2,
    WNNChannelOrder_Force32 = 0x7FFFFFFF
} WNNChannelOrder;

/**
 * The sRGB transfer that a conversion applies to red, green and blue. It comes on top of the one that an
 * sRGB texture format applies when a shader samples or writes it.
 */
typedef enum WNNSrgbMode {
    WNNSrgbMode_Undefined = 0,
    WNNSrgbMode_Keep = 1,
    /** From linear to sRGB. */
    WNNSrgbMode_Encode = 2,
    /** From sRGB to linear. */
    WNNSrgbMode_Decode = 3,
    WNNSrgbMode_Force32 = 0x7FFFFFFF
} WNNSrgbMode;

/** A shader compiler for Direct3D 12. */
typedef enum WNNHlslCompiler {
    WNNHlslCompiler_Undefined = 0,
    /** `d3dcompiler_47.dll`, which is part of Windows. It has no subgroups, float16 or 64-bit integers. */
    WNNHlslCompiler_Fxc = 1,
    /** `dxcompiler.dll`, for devices of Shader Model 6. */
    WNNHlslCompiler_Dxc = 2,
    WNNHlslCompiler_Force32 = 0x7FFFFFFF
} WNNHlslCompiler;

/** The formats that a conversion can write. */
typedef enum WNNTextureFormat {
    WNNTextureFormat_Undefined = 0,
    WNNTextureFormat_RGBA8Unorm = 1,
    WNNTextureFormat_RGBA8UnormSrgb = 2,
    WNNTextureFormat_BGRA8Unorm = 3,
    WNNTextureFormat_BGRA8UnormSrgb = 4,
    WNNTextureFormat_RGBA16Float = 5,
    WNNTextureFormat_RGBA32Float = 6,
    WNNTextureFormat_R8Unorm = 7,
    WNNTextureFormat_R32Float = 8,
    WNNTextureFormat_RGB10A2Unorm = 9,
    WNNTextureFormat_RG11B10Ufloat = 10,
    WNNTextureFormat_RG16Float = 11,
    WNNTextureFormat_R16Float = 12,
    WNNTextureFormat_RG8Unorm = 13,
    WNNTextureFormat_Force32 = 0x7FFFFFFF
} WNNTextureFormat;

/** Which member of a @ref WNNNumber holds its value. */
typedef enum WNNNumberType {
    WNNNumberType_Undefined = 0,
    WNNNumberType_Double = 1,
    WNNNumberType_Int64 = 2,
    WNNNumberType_Uint64 = 3,
    WNNNumberType_Force32 = 0x7FFFFFFF
} WNNNumberType;

/** How a resampling computes its elements. */
typedef enum WNNInterpolationMode {
    WNNInterpolationMode_Undefined = 0,
    WNNInterpolationMode_NearestNeighbor = 1,
    WNNInterpolationMode_Linear = 2,
    WNNInterpolationMode_Force32 = 0x7FFFFFFF
} WNNInterpolationMode;

/** The order of the output channels, input channels, height and width of a convolution's filter. */
typedef enum WNNConv2dFilterOperandLayout {
    WNNConv2dFilterOperandLayout_Undefined = 0,
    WNNConv2dFilterOperandLayout_Oihw = 1,
    WNNConv2dFilterOperandLayout_Hwio = 2,
    WNNConv2dFilterOperandLayout_Ohwi = 3,
    WNNConv2dFilterOperandLayout_Ihwo = 4,
    WNNConv2dFilterOperandLayout_Force32 = 0x7FFFFFFF
} WNNConv2dFilterOperandLayout;

/** The order of the dimensions of a transposed convolution's filter. */
typedef enum WNNConvTranspose2dFilterOperandLayout {
    WNNConvTranspose2dFilterOperandLayout_Undefined = 0,
    WNNConvTranspose2dFilterOperandLayout_Iohw = 1,
    WNNConvTranspose2dFilterOperandLayout_Hwoi = 2,
    WNNConvTranspose2dFilterOperandLayout_Ohwi = 3,
    WNNConvTranspose2dFilterOperandLayout_Force32 = 0x7FFFFFFF
} WNNConvTranspose2dFilterOperandLayout;

/** How the output size of a pooling is rounded. */
typedef enum WNNRoundingType {
    WNNRoundingType_Undefined = 0,
    WNNRoundingType_Floor = 1,
    WNNRoundingType_Ceil = 2,
    WNNRoundingType_Force32 = 0x7FFFFFFF
} WNNRoundingType;

/** What fills the padding. */
typedef enum WNNPaddingMode {
    WNNPaddingMode_Undefined = 0,
    /** One value. */
    WNNPaddingMode_Constant = 1,
    /** The nearest element. */
    WNNPaddingMode_Edge = 2,
    /** The elements mirrored at the edge, which is not repeated. */
    WNNPaddingMode_Reflection = 3,
    WNNPaddingMode_Force32 = 0x7FFFFFFF
} WNNPaddingMode;

/** Which way a recurrent operator goes through its steps. */
typedef enum WNNRecurrentNetworkDirection {
    WNNRecurrentNetworkDirection_Undefined = 0,
    WNNRecurrentNetworkDirection_Forward = 1,
    WNNRecurrentNetworkDirection_Backward = 2,
    WNNRecurrentNetworkDirection_Both = 3,
    WNNRecurrentNetworkDirection_Force32 = 0x7FFFFFFF
} WNNRecurrentNetworkDirection;

/** The order of the update (z), reset (r) and new (n) gates in the weights of a GRU. */
typedef enum WNNGruWeightLayout {
    WNNGruWeightLayout_Undefined = 0,
    WNNGruWeightLayout_Zrn = 1,
    WNNGruWeightLayout_Rzn = 2,
    WNNGruWeightLayout_Force32 = 0x7FFFFFFF
} WNNGruWeightLayout;

/** The function of a gate. */
typedef enum WNNRecurrentNetworkActivation {
    WNNRecurrentNetworkActivation_Undefined = 0,
    WNNRecurrentNetworkActivation_Relu = 1,
    WNNRecurrentNetworkActivation_Sigmoid = 2,
    WNNRecurrentNetworkActivation_Tanh = 3,
    WNNRecurrentNetworkActivation_Force32 = 0x7FFFFFFF
} WNNRecurrentNetworkActivation;

/** The order of the input, output, forget and cell (g) gates in the weights of an LSTM. */
typedef enum WNNLstmWeightLayout {
    WNNLstmWeightLayout_Undefined = 0,
    WNNLstmWeightLayout_Iofg = 1,
    WNNLstmWeightLayout_Ifgo = 2,
    WNNLstmWeightLayout_Force32 = 0x7FFFFFFF
} WNNLstmWeightLayout;

/** Whether a node can be imported. */
typedef enum WNNNodeVerdict {
    WNNNodeVerdict_Undefined = 0,
    WNNNodeVerdict_Supported = 1,
    /** No obstacle was found, but the shape of an input is not known, so the import may still refuse it. */
    WNNNodeVerdict_Undecided = 2,
    /**
     * The import needs the values of one of its inputs, usually for a shape, but they are known only at
     * run time.
     */
    WNNNodeVerdict_NeedsValue = 3,
    /** Its operator, an attribute, a data type or its shapes are not supported. */
    WNNNodeVerdict_Unsupported = 4,
    WNNNodeVerdict_Force32 = 0x7FFFFFFF
} WNNNodeVerdict;

/** What a submit does if its queue has `maxSubmitsInFlight` unfinished ones. */
typedef enum WNNWhenFull {
    WNNWhenFull_Undefined = 0,
    /** It waits for room. */
    WNNWhenFull_Block = 1,
    /** It returns @ref WNNStatus_Busy. */
    WNNWhenFull_Refuse = 2,
    WNNWhenFull_Force32 = 0x7FFFFFFF
} WNNWhenFull;

/** What became of the caller's encoder or command buffer. */
typedef enum WNNTicketOutcome {
    WNNTicketOutcome_Undefined = 0,
    /**
     * It has been submitted, and will not be submitted again. The library submits a marker after it, and
     * releases the resources once the device reaches that marker.
     */
    WNNTicketOutcome_Submitted = 1,
    /** It will never be submitted. Executions that had steps recorded into it start over. */
    WNNTicketOutcome_Abandoned = 2,
    /**
     * The caller has seen the device finish it, as by a fence, and will not submit it again. The
     * resources are released at once, and no queue is used.
     */
    WNNTicketOutcome_Completed = 3,
    WNNTicketOutcome_Force32 = 0x7FFFFFFF
} WNNTicketOutcome;

/** What a client may do with a loan. It can always read it. */
typedef enum WNNLoanAccess {
    WNNLoanAccess_Undefined = 0,
    WNNLoanAccess_ReadOnly = 1,
    WNNLoanAccess_Writable = 2,
    WNNLoanAccess_Force32 = 0x7FFFFFFF
} WNNLoanAccess;

/** How far a context trusts the fast paths that its device offers. */
typedef enum WNNFastPathMode {
    WNNFastPathMode_Undefined = 0,
    /**
     * The first build that would use a fast path runs a small test with and without it. The path is
     * switched off if its results are wrong or it is clearly slower.
     */
    WNNFastPathMode_Checked = 1,
    /**
     * Every available fast path is used without a check, even one that a cache has marked as wrong or
     * slower.
     */
    WNNFastPathMode_Trusted = 2,
    /** No fast path is used. */
    WNNFastPathMode_Off = 3,
    WNNFastPathMode_Force32 = 0x7FFFFFFF
} WNNFastPathMode;

/** The data types in which a graph is computed. */
typedef enum WNNPrecision {
    WNNPrecision_Undefined = 0,
    /** The data types that its operands declare. */
    WNNPrecision_Declared = 1,
    /**
     * float16 for the weights and the activations of a float32 graph. Its inputs, outputs, statistics,
     * softmax and sums stay float32.
     */
    WNNPrecision_Float16 = 2,
    WNNPrecision_Force32 = 0x7FFFFFFF
} WNNPrecision;

/** The matrix between RGB and YCbCr. It leaves the transfer function and the primaries as they are. */
typedef enum WNNColorModel {
    WNNColorModel_Undefined = 0,
    WNNColorModel_Bt709 = 1,
    WNNColorModel_Bt601 = 2,
    /** With non-constant luminance. */
    WNNColorModel_Bt2020 = 3,
    /** No matrix: the channels are Y, Cb and Cr themselves, each from 0 to 1. */
    WNNColorModel_Raw = 4,
    WNNColorModel_Force32 = 0x7FFFFFFF
} WNNColorModel;

/** The range of values that the samples of a video frame use. */
typedef enum WNNColorRange {
    WNNColorRange_Undefined = 0,
    /** Luma from 16 to 235 and chroma from 16 to 240, or four times those in 10 bits. */
    WNNColorRange_Limited = 1,
    WNNColorRange_Full = 2,
    WNNColorRange_Force32 = 0x7FFFFFFF
} WNNColorRange;

/** Where a chroma sample lies among its four luma samples. */
typedef enum WNNChromaSiting {
    WNNChromaSiting_Undefined = 0,
    WNNChromaSiting_Left = 1,
    WNNChromaSiting_Center = 2,
    WNNChromaSiting_TopLeft = 3,
    WNNChromaSiting_Force32 = 0x7FFFFFFF
} WNNChromaSiting;

/** What the library keeps in a buffer. */
typedef enum WNNMemoryPurpose {
    WNNMemoryPurpose_Undefined = 0,
    /** A buffer or a tensor that the caller has asked for. */
    WNNMemoryPurpose_Buffer = 1,
    WNNMemoryPurpose_Weights = 2,
    /** Intermediate values, or the parameters of kernels. */
    WNNMemoryPurpose_Scratch = 3,
    WNNMemoryPurpose_Force32 = 0x7FFFFFFF
} WNNMemoryPurpose;

/** The WGSL extension through which a WebGPU host offers matrix units. There is no standard one yet. */
typedef enum WNNMatrixDialect {
    WNNMatrixDialect_Undefined = 0,
    /** `enable wgpu_cooperative_matrix`, with wgpu's feature `CooperativeMatrix`. */
    WNNMatrixDialect_Wgpu = 1,
    /**
     * `enable chromium_experimental_subgroup_matrix`, with Dawn's feature
     * `ChromiumExperimentalSubgroupMatrix`.
     */
    WNNMatrixDialect_Dawn = 2,
    WNNMatrixDialect_Force32 = 0x7FFFFFFF
} WNNMatrixDialect;

/**
 * UTF-8 text. `{NULL, WNN_STRLEN}` and any view of length 0 are the empty string.
 *
 * A view from the library has an explicit length and may have no terminator: print it with `%.*s`.
 */
typedef struct WNNStringView {
    const char *data;
    /** In bytes. Default: `WNN_STRLEN`. */
    size_t length;
} WNNStringView;

/** The defaults of @ref WNNStringView. */
#define WNN_STRING_VIEW_INIT WNN_MAKE_STRUCT_(WNNStringView, { \
    /*.data=*/NULL WNN_COMMA_ \
    /*.length=*/WNN_STRLEN WNN_COMMA_ \
})

/** An error, or @ref WNNStatus_Success with an empty message where there is none. */
typedef struct WNNError {
    WNNStatus status;
    /**
     * Text for people to read. Its wording may change between versions. It may have several lines. Other
     * control characters, as in a label or a name, are replaced by escapes.
     */
    WNNStringView message;
} WNNError;

/** The defaults of @ref WNNError. */
#define WNN_ERROR_INIT WNN_MAKE_STRUCT_(WNNError, { \
    /*.status=*/WNNStatus_Undefined WNN_COMMA_ \
    /*.message=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
})

/** Any function of the library. Cast it to the function's own `WNNProc...` type to call it. */
typedef void (*WNNProc)(void);

/** The first member of every extension struct, and the link to the next one. */
typedef struct WNNChainedStruct {
    struct WNNChainedStruct *next;
    WNNSType sType;
} WNNChainedStruct;

/** The defaults of @ref WNNChainedStruct. */
#define WNN_CHAINED_STRUCT_INIT WNN_MAKE_STRUCT_(WNNChainedStruct, { \
    /*.next=*/NULL WNN_COMMA_ \
    /*.sType=*/WNNSType_Undefined WNN_COMMA_ \
})

/** Receives a line of the log, on any thread. The message is valid during the call. */
typedef void (*WNNLogCallback)(WNNLogLevel level, WNNStringView message, void *userdata1, void *userdata2);

/** A log callback, which may run until the instance and all that came from it are released. */
typedef struct WNNLogCallbackInfo {
    WNNChainedStruct *nextInChain;
    WNNLogCallback callback;
    void *userdata1;
    void *userdata2;
} WNNLogCallbackInfo;

/** The defaults of @ref WNNLogCallbackInfo. */
#define WNN_LOG_CALLBACK_INFO_INIT WNN_MAKE_STRUCT_(WNNLogCallbackInfo, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.callback=*/NULL WNN_COMMA_ \
    /*.userdata1=*/NULL WNN_COMMA_ \
    /*.userdata2=*/NULL WNN_COMMA_ \
})

/**
 * The argument of wnnCreateInstance().
 *
 * Extensions: WNNInstanceThreads, WNNInstanceHlsl.
 */
typedef struct WNNInstanceDescriptor {
    WNNChainedStruct *nextInChain;
    /** Without a callback, errors and warnings go to stderr. */
    WNNLogCallbackInfo logCallbackInfo;
    /** Whether to keep errors out of the log, for a caller that checks every call. */
    WNNBool quietErrors;
} WNNInstanceDescriptor;

/** The defaults of @ref WNNInstanceDescriptor. */
#define WNN_INSTANCE_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNInstanceDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.logCallbackInfo=*/WNN_LOG_CALLBACK_INFO_INIT WNN_COMMA_ \
    /*.quietErrors=*/WNN_FALSE WNN_COMMA_ \
})

/** `PFN_vkGetInstanceProcAddr`, cast to this type. */
typedef WNNProc (*WNNVulkanGetInstanceProcAddr)(void *instance, const char *name);

/** A physical device of the caller's instance. */
typedef struct WNNVulkanAdapter {
    WNNChainedStruct *nextInChain;
    /** The library loads every function through it. */
    WNNVulkanGetInstanceProcAddr getInstanceProcAddr;
    /** A `VkInstance`. */
    void *instance;
    /** The `apiVersion` with which the instance was created. */
    uint32_t apiVersion;
    /** A `VkPhysicalDevice`. */
    void *physicalDevice;
} WNNVulkanAdapter;

/** The defaults of @ref WNNVulkanAdapter. */
#define WNN_VULKAN_ADAPTER_INIT WNN_MAKE_STRUCT_(WNNVulkanAdapter, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.getInstanceProcAddr=*/NULL WNN_COMMA_ \
    /*.instance=*/NULL WNN_COMMA_ \
    /*.apiVersion=*/0 WNN_COMMA_ \
    /*.physicalDevice=*/NULL WNN_COMMA_ \
})

/** What to enable on a device that the library is to run on. */
typedef struct WNNVulkanRequirements {
    WNNChainedStruct *nextInChain;
    uint32_t minApiVersion;
    WNNVulkanFeatures requiredFeatures;
    /** The optional features that make graphs faster and that the physical device supports. */
    WNNVulkanFeatures preferredFeatures;
    size_t preferredExtensionCount;
    /**
     * The names of the device extensions that the preferred features need, as static strings. The required
     * features need none.
     */
    const char *const *preferredExtensions;
} WNNVulkanRequirements;

/** The defaults of @ref WNNVulkanRequirements. */
#define WNN_VULKAN_REQUIREMENTS_INIT WNN_MAKE_STRUCT_(WNNVulkanRequirements, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.minApiVersion=*/0 WNN_COMMA_ \
    /*.requiredFeatures=*/WNNVulkanFeatures_None WNN_COMMA_ \
    /*.preferredFeatures=*/WNNVulkanFeatures_None WNN_COMMA_ \
    /*.preferredExtensionCount=*/0 WNN_COMMA_ \
    /*.preferredExtensions=*/NULL WNN_COMMA_ \
})

/**
 * Identifies an asynchronous operation. It is a plain value, and is not released.
 *
 * A function that is given a `NULL` object or an invalid callback info reports the error and returns the id
 * 0, and its callback never runs. Every other error goes to the callback.
 */
typedef struct WNNFuture {
    uint64_t id;
} WNNFuture;

/** The defaults of @ref WNNFuture. */
#define WNN_FUTURE_INIT WNN_MAKE_STRUCT_(WNNFuture, { \
    /*.id=*/0 WNN_COMMA_ \
})

/** One future of wnnInstanceWaitAny(). */
typedef struct WNNFutureWaitInfo {
    WNNChainedStruct *nextInChain;
    WNNFuture future;
    /** Set by the call. */
    WNNBool completed;
} WNNFutureWaitInfo;

/** The defaults of @ref WNNFutureWaitInfo. */
#define WNN_FUTURE_WAIT_INFO_INIT WNN_MAKE_STRUCT_(WNNFutureWaitInfo, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.future=*/WNN_FUTURE_INIT WNN_COMMA_ \
    /*.completed=*/WNN_FALSE WNN_COMMA_ \
})

/** Receives an error that no scope captured, on any thread. The message is valid during the call. */
typedef void (*WNNUncapturedErrorCallback)(WNNStatus status, WNNStringView message, void *userdata1, void *userdata2);

/** A callback for errors, which may run until the context and all that came from it are released. */
typedef struct WNNUncapturedErrorCallbackInfo {
    WNNChainedStruct *nextInChain;
    WNNUncapturedErrorCallback callback;
    void *userdata1;
    void *userdata2;
} WNNUncapturedErrorCallbackInfo;

/** The defaults of @ref WNNUncapturedErrorCallbackInfo. */
#define WNN_UNCAPTURED_ERROR_CALLBACK_INFO_INIT WNN_MAKE_STRUCT_(WNNUncapturedErrorCallbackInfo, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.callback=*/NULL WNN_COMMA_ \
    /*.userdata1=*/NULL WNN_COMMA_ \
    /*.userdata2=*/NULL WNN_COMMA_ \
})

/**
 * The specification's `MLContextOptions`, with the library's own options.
 *
 * Extensions: WNNContextRestrictions, WNNContextCache, WNNContextFastPaths, WNNContextBackend.
 */
typedef struct WNNContextOptions {
    WNNChainedStruct *nextInChain;
    WNNStringView label;
    /** Default: `WNNPowerPreference_Default`. */
    WNNPowerPreference powerPreference;
    /** Whether to prefer a GPU to a software driver. Default: `WNN_TRUE`. */
    WNNBool accelerated;
    /** Overrides `powerPreference` and `accelerated`. */
    WNNAdapter WNN_NULLABLE adapter;
    /** The number of queues, which cannot change later. Default: `1`. */
    uint32_t queueCount;
    /** How many submits each queue may have unfinished. Default: `64`. */
    uint32_t maxSubmitsInFlight;
    /** Whether steps and debug groups are named for GPU debuggers, which makes submits slower. */
    WNNBool debugLabels;
    /** Without a callback, errors that no scope captures go to the log. */
    WNNUncapturedErrorCallbackInfo uncapturedErrorCallbackInfo;
} WNNContextOptions;

/** The defaults of @ref WNNContextOptions. */
#define WNN_CONTEXT_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNContextOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.powerPreference=*/WNNPowerPreference_Default WNN_COMMA_ \
    /*.accelerated=*/WNN_TRUE WNN_COMMA_ \
    /*.adapter=*/NULL WNN_COMMA_ \
    /*.queueCount=*/1 WNN_COMMA_ \
    /*.maxSubmitsInFlight=*/64 WNN_COMMA_ \
    /*.debugLabels=*/WNN_FALSE WNN_COMMA_ \
    /*.uncapturedErrorCallbackInfo=*/WNN_UNCAPTURED_ERROR_CALLBACK_INFO_INIT WNN_COMMA_ \
})

/**
 * The options of loading a model.
 *
 * Extensions: WNNModelSharedInitializers.
 */
typedef struct WNNModelOptions {
    WNNChainedStruct *nextInChain;
    /**
     * For a model that is loaded from memory, the folder of its external data. If this is empty, external
     * data is refused. For a model that is loaded from a file this must be empty, since the data lies beside
     * that file.
     */
    WNNStringView externalDataFolder;
} WNNModelOptions;

/** The defaults of @ref WNNModelOptions. */
#define WNN_MODEL_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNModelOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.externalDataFolder=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
})

/** Says that the library no longer uses something that it borrowed. It may run on any thread. */
typedef void (*WNNReleaseCallback)(void *userdata1, void *userdata2);

/** A callback that runs exactly once, even if the call that received it fails. */
typedef struct WNNReleaseCallbackInfo {
    WNNChainedStruct *nextInChain;
    WNNReleaseCallback callback;
    void *userdata1;
    void *userdata2;
} WNNReleaseCallbackInfo;

/** The defaults of @ref WNNReleaseCallbackInfo. */
#define WNN_RELEASE_CALLBACK_INFO_INIT WNN_MAKE_STRUCT_(WNNReleaseCallbackInfo, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.callback=*/NULL WNN_COMMA_ \
    /*.userdata1=*/NULL WNN_COMMA_ \
    /*.userdata2=*/NULL WNN_COMMA_ \
})

/** The argument of wnnInstanceCreateD3D12Context(). */
typedef struct WNND3D12DeviceDescriptor {
    WNNChainedStruct *nextInChain;
    /** An `ID3D12Device`. */
    void *device;
    /** An `ID3D12CommandQueue` of the type `DIRECT`. All of the context's queues run on it. */
    void *queue;
} WNND3D12DeviceDescriptor;

/** The defaults of @ref WNND3D12DeviceDescriptor. */
#define WNN_D3D12_DEVICE_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNND3D12DeviceDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.device=*/NULL WNN_COMMA_ \
    /*.queue=*/NULL WNN_COMMA_ \
})

/** A `VkQueue` that supports compute, as `vkGetDeviceQueue` names it. */
typedef struct WNNVulkanQueue {
    WNNChainedStruct *nextInChain;
    uint32_t familyIndex;
    uint32_t queueIndex;
} WNNVulkanQueue;

/** The defaults of @ref WNNVulkanQueue. */
#define WNN_VULKAN_QUEUE_INIT WNN_MAKE_STRUCT_(WNNVulkanQueue, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.familyIndex=*/0 WNN_COMMA_ \
    /*.queueIndex=*/0 WNN_COMMA_ \
})

/** Locks or unlocks a `VkQueue`, on any thread. It must not call the library. */
typedef void (*WNNVulkanQueueCallback)(void *queue, void *userdata1, void *userdata2);

/**
 * The argument of wnnInstanceCreateVulkanContext().
 *
 * Extensions: WNNVulkanAllocator, WNNVulkanQueueAccess.
 */
typedef struct WNNVulkanDeviceDescriptor {
    WNNChainedStruct *nextInChain;
    WNNVulkanAdapter adapter;
    /** A `VkDevice`. */
    void *device;
    /** The features that are enabled on the device and its instance. The library uses no others. */
    WNNVulkanFeatures enabledFeatures;
    size_t queueCount;
    /** At least one. The context's queue `i` runs on `queues[i % queueCount]`. */
    const WNNVulkanQueue *queues;
    size_t sharedFamilyCount;
    /** The indices of other queue families that will use the library's buffers. */
    const uint32_t *sharedFamilies;
    /**
     * Set both callbacks or neither. The library calls them before and after every use of a `VkQueue`.
     * Without them or `onlyInFlush` of @ref WNNVulkanQueueAccess, the caller must not use those queues while
     * any thread is inside the library or a build is running.
     */
    WNNVulkanQueueCallback lockQueue;
    WNNVulkanQueueCallback unlockQueue;
    void *userdata1;
    void *userdata2;
} WNNVulkanDeviceDescriptor;

/** The defaults of @ref WNNVulkanDeviceDescriptor. */
#define WNN_VULKAN_DEVICE_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNVulkanDeviceDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.adapter=*/WNN_VULKAN_ADAPTER_INIT WNN_COMMA_ \
    /*.device=*/NULL WNN_COMMA_ \
    /*.enabledFeatures=*/WNNVulkanFeatures_None WNN_COMMA_ \
    /*.queueCount=*/0 WNN_COMMA_ \
    /*.queues=*/NULL WNN_COMMA_ \
    /*.sharedFamilyCount=*/0 WNN_COMMA_ \
    /*.sharedFamilies=*/NULL WNN_COMMA_ \
    /*.lockQueue=*/NULL WNN_COMMA_ \
    /*.unlockQueue=*/NULL WNN_COMMA_ \
    /*.userdata1=*/NULL WNN_COMMA_ \
    /*.userdata2=*/NULL WNN_COMMA_ \
})

/** Adds a reference to a device, an instance, a buffer or a texture. */
typedef void (*WNNWebGPUAddRef)(WNNWebGPUObjectType objectType, void *object);

/** Releases an object of any type. */
typedef void (*WNNWebGPURelease)(WNNWebGPUObjectType objectType, void *object);

/** `usage` is a `WGPUBufferUsage`. */
typedef void *(*WNNWebGPUCreateBuffer)(void *device, WNNStringView label, uint64_t size, uint64_t usage);

/** Creates a 2D view of one level of one layer, and of the depth if there is stencil too. */
typedef void *(*WNNWebGPUCreateTextureView)(void *texture, uint32_t mipLevel, uint32_t arrayLayer);

/**
 * Creates a compute pipeline, with its shader module and the layout of its one bind group. The entry point
 * is `main`.
 */
typedef void *(*WNNWebGPUCreateComputePipeline)(void *device, WNNStringView label, WNNStringView wgsl, size_t bindingCount, const WNNWebGPUBindingType *bindings);

/** An entry of a bind group: a range of a `WGPUBuffer`, or a `WGPUTextureView`. */
typedef struct WNNWebGPUBinding {
    WNNChainedStruct *nextInChain;
    void *buffer;
    uint64_t offset;
    uint64_t size;
    void *textureView;
} WNNWebGPUBinding;

/** The defaults of @ref WNNWebGPUBinding. */
#define WNN_WEBGPU_BINDING_INIT WNN_MAKE_STRUCT_(WNNWebGPUBinding, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.buffer=*/NULL WNN_COMMA_ \
    /*.offset=*/0 WNN_COMMA_ \
    /*.size=*/0 WNN_COMMA_ \
    /*.textureView=*/NULL WNN_COMMA_ \
})

/** Creates a bind group for a pipeline. */
typedef void *(*WNNWebGPUCreateBindGroup)(void *device, void *pipeline, size_t bindingCount, const WNNWebGPUBinding *bindings);

/** Creates a set of timestamp queries. */
typedef void *(*WNNWebGPUCreateQuerySet)(void *device, uint32_t count);

/** Creates an encoder. */
typedef void *(*WNNWebGPUCreateCommandEncoder)(void *device);

/** Unless `querySet` is `NULL`, the pass writes the timestamps `firstQuery` and `firstQuery + 1`. */
typedef void *(*WNNWebGPUBeginComputePass)(void *encoder, void *querySet, uint32_t firstQuery);

/** Sets the pipeline and bind group 0, and dispatches workgroups. */
typedef void (*WNNWebGPUDispatch)(void *pass, void *pipeline, void *bindGroup, uint32_t x, uint32_t y, uint32_t z);

/** Ends a pass. */
typedef void (*WNNWebGPUEndComputePass)(void *pass);

/** Opens a group in an encoder or a pass. */
typedef void (*WNNWebGPUPushDebugGroup)(WNNWebGPUObjectType objectType, void *object, WNNStringView label);

/** Closes a group in an encoder or a pass. */
typedef void (*WNNWebGPUPopDebugGroup)(WNNWebGPUObjectType objectType, void *object);

/** Copies bytes. */
typedef void (*WNNWebGPUCopyBufferToBuffer)(void *encoder, void *source, uint64_t sourceOffset, void *destination, uint64_t destinationOffset, uint64_t size);

/** A rectangle of texels. */
typedef struct WNNRegion {
    uint32_t x;
    uint32_t y;
    uint32_t width;
    uint32_t height;
} WNNRegion;

/** The defaults of @ref WNNRegion. */
#define WNN_REGION_INIT WNN_MAKE_STRUCT_(WNNRegion, { \
    /*.x=*/0 WNN_COMMA_ \
    /*.y=*/0 WNN_COMMA_ \
    /*.width=*/0 WNN_COMMA_ \
    /*.height=*/0 WNN_COMMA_ \
})

/** Copies rows of texels from the start of a buffer. */
typedef void (*WNNWebGPUCopyBufferToTexture)(void *encoder, void *source, uint32_t bytesPerRow, void *texture, uint32_t mipLevel, uint32_t arrayLayer, WNNRegion region);

/** Zeroes bytes. */
typedef void (*WNNWebGPUClearBuffer)(void *encoder, void *buffer, uint64_t offset, uint64_t size);

/** Stores queries at the start of a buffer. */
typedef void (*WNNWebGPUResolveQuerySet)(void *encoder, void *querySet, uint32_t firstQuery, uint32_t queryCount, void *destination);

/** Finishes an encoder into a command buffer. */
typedef void *(*WNNWebGPUFinish)(void *encoder);

/** Writes on the device's queue. */
typedef void (*WNNWebGPUWriteBuffer)(void *device, void *buffer, uint64_t offset, const void *data, size_t size);

/** Submits to the device's queue. */
typedef void (*WNNWebGPUSubmit)(void *device, void *commandBuffer);

/** Reports the outcome of an asynchronous call on the host. It frees the reply, which is its first argument. */
typedef void (*WNNWebGPUReplyCallback)(void *reply, WNNBool failed, WNNStringView message);

/** Receives the outcome of an asynchronous call on the host. Call it exactly once, on any thread. */
typedef struct WNNWebGPUReply {
    WNNWebGPUReplyCallback complete;
} WNNWebGPUReply;

/** The defaults of @ref WNNWebGPUReply. */
#define WNN_WEBGPU_REPLY_INIT WNN_MAKE_STRUCT_(WNNWebGPUReply, { \
    /*.complete=*/NULL WNN_COMMA_ \
})

/** Replies when the work of the device's queue is done. */
typedef void (*WNNWebGPUOnSubmittedWorkDone)(void *device, WNNWebGPUReply *reply);

/** Maps the first `size` bytes for reading. */
typedef void (*WNNWebGPUMapAsync)(void *buffer, size_t size, WNNWebGPUReply *reply);

/** The first `size` bytes of a mapped buffer, or `NULL`. */
typedef const void *(*WNNWebGPUGetMappedRange)(void *buffer, size_t size);

/** Unmaps a buffer. */
typedef void (*WNNWebGPUUnmap)(void *buffer);

/** Opens an error scope. */
typedef void (*WNNWebGPUPushErrorScope)(void *device, WNNWebGPUErrorFilter filter);

/** Closes an error scope. The reply fails if the scope has captured an error. */
typedef void (*WNNWebGPUPopErrorScope)(void *device, WNNWebGPUReply *reply);

/** Makes the instance process its events. */
typedef void (*WNNWebGPUProcessEvents)(void *instance);

/**
 * The functions through which the library calls a WebGPU host. None may be `NULL`. The library owns a
 * reference to each object that they return. `webnn_webgpu.h` provides this table, so most programs need not
 * look at it.
 */
typedef struct WNNWebGPUFunctions {
    WNNChainedStruct *nextInChain;
    WNNWebGPUAddRef addRef;
    WNNWebGPURelease release;
    WNNWebGPUCreateBuffer createBuffer;
    WNNWebGPUCreateTextureView createTextureView;
    WNNWebGPUCreateComputePipeline createComputePipeline;
    WNNWebGPUCreateBindGroup createBindGroup;
    WNNWebGPUCreateQuerySet createQuerySet;
    WNNWebGPUCreateCommandEncoder createCommandEncoder;
    WNNWebGPUBeginComputePass beginComputePass;
    WNNWebGPUDispatch dispatch;
    WNNWebGPUEndComputePass endComputePass;
    WNNWebGPUPushDebugGroup pushDebugGroup;
    WNNWebGPUPopDebugGroup popDebugGroup;
    WNNWebGPUCopyBufferToBuffer copyBufferToBuffer;
    WNNWebGPUCopyBufferToTexture copyBufferToTexture;
    WNNWebGPUClearBuffer clearBuffer;
    WNNWebGPUResolveQuerySet resolveQuerySet;
    WNNWebGPUFinish finish;
    WNNWebGPUWriteBuffer writeBuffer;
    WNNWebGPUSubmit submit;
    WNNWebGPUOnSubmittedWorkDone onSubmittedWorkDone;
    WNNWebGPUMapAsync mapAsync;
    WNNWebGPUGetMappedRange getMappedRange;
    WNNWebGPUUnmap unmap;
    WNNWebGPUPushErrorScope pushErrorScope;
    WNNWebGPUPopErrorScope popErrorScope;
    WNNWebGPUProcessEvents processEvents;
} WNNWebGPUFunctions;

/** The defaults of @ref WNNWebGPUFunctions. */
#define WNN_WEBGPU_FUNCTIONS_INIT WNN_MAKE_STRUCT_(WNNWebGPUFunctions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.addRef=*/NULL WNN_COMMA_ \
    /*.release=*/NULL WNN_COMMA_ \
    /*.createBuffer=*/NULL WNN_COMMA_ \
    /*.createTextureView=*/NULL WNN_COMMA_ \
    /*.createComputePipeline=*/NULL WNN_COMMA_ \
    /*.createBindGroup=*/NULL WNN_COMMA_ \
    /*.createQuerySet=*/NULL WNN_COMMA_ \
    /*.createCommandEncoder=*/NULL WNN_COMMA_ \
    /*.beginComputePass=*/NULL WNN_COMMA_ \
    /*.dispatch=*/NULL WNN_COMMA_ \
    /*.endComputePass=*/NULL WNN_COMMA_ \
    /*.pushDebugGroup=*/NULL WNN_COMMA_ \
    /*.popDebugGroup=*/NULL WNN_COMMA_ \
    /*.copyBufferToBuffer=*/NULL WNN_COMMA_ \
    /*.copyBufferToTexture=*/NULL WNN_COMMA_ \
    /*.clearBuffer=*/NULL WNN_COMMA_ \
    /*.resolveQuerySet=*/NULL WNN_COMMA_ \
    /*.finish=*/NULL WNN_COMMA_ \
    /*.writeBuffer=*/NULL WNN_COMMA_ \
    /*.submit=*/NULL WNN_COMMA_ \
    /*.onSubmittedWorkDone=*/NULL WNN_COMMA_ \
    /*.mapAsync=*/NULL WNN_COMMA_ \
    /*.getMappedRange=*/NULL WNN_COMMA_ \
    /*.unmap=*/NULL WNN_COMMA_ \
    /*.pushErrorScope=*/NULL WNN_COMMA_ \
    /*.popErrorScope=*/NULL WNN_COMMA_ \
    /*.processEvents=*/NULL WNN_COMMA_ \
})

/**
 * The argument of wnnInstanceCreateWebGPUContext(). wnnWebGPUDescribeDevice() makes one.
 *
 * Extensions: WNNWebGPUFastPaths.
 */
typedef struct WNNWebGPUDeviceDescriptor {
    WNNChainedStruct *nextInChain;
    /** The table is copied. */
    const WNNWebGPUFunctions *functions;
    /** A `WGPUDevice`. */
    void *device;
    /**
     * The device's `WGPUInstance`. It lets the library call `wgpuInstanceProcessEvents`, which also runs the
     * caller's callbacks. With `NULL`, no call can wait for the device: use the `Async` functions, and
     * process the host's events and then the library's.
     */
    void *instance;
    /**
     * Whether the library's own threads may call the host. If false, the host is called only while the
     * caller is inside a function of the context, its objects or its instance. Functions that record a pass
     * never call it.
     */
    WNNBool threadSafe;
    WNNStringView adapterName;
    /** Decides whether the kernels are those for a GPU or for a software driver. Default: `WNNAdapterType_Unknown`. */
    WNNAdapterType adapterType;
    uint32_t vendorID;
    uint32_t deviceID;
    /** This and the next five are the device's `WGPULimits`. */
    uint64_t maxStorageBufferBindingSize;
    uint64_t maxBufferSize;
    /** The greater of the alignments of storage and of uniform buffers. */
    uint32_t minBufferOffsetAlignment;
    uint32_t maxStorageBuffersPerShaderStage;
    uint32_t maxComputeWorkgroupStorageSize;
    uint32_t maxComputeInvocationsPerWorkgroup;
    /** The optional features that are enabled on the device. */
    WNNFeatures features;
    /** This and the next two are read only with @ref WNNFeatures_Subgroups. */
    uint32_t subgroupMinSize;
    uint32_t subgroupMaxSize;
    /** Whether shaders must say `enable subgroups`. The standard demands it, and wgpu-native does not. */
    WNNBool subgroupsDirective;
    /** Nanoseconds per tick of timestamp queries, or 0 if the device has none. */
    float timestampPeriod;
} WNNWebGPUDeviceDescriptor;

/** The defaults of @ref WNNWebGPUDeviceDescriptor. */
#define WNN_WEBGPU_DEVICE_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNWebGPUDeviceDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.functions=*/NULL WNN_COMMA_ \
    /*.device=*/NULL WNN_COMMA_ \
    /*.instance=*/NULL WNN_COMMA_ \
    /*.threadSafe=*/WNN_FALSE WNN_COMMA_ \
    /*.adapterName=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.adapterType=*/WNNAdapterType_Unknown WNN_COMMA_ \
    /*.vendorID=*/0 WNN_COMMA_ \
    /*.deviceID=*/0 WNN_COMMA_ \
    /*.maxStorageBufferBindingSize=*/0 WNN_COMMA_ \
    /*.maxBufferSize=*/0 WNN_COMMA_ \
    /*.minBufferOffsetAlignment=*/0 WNN_COMMA_ \
    /*.maxStorageBuffersPerShaderStage=*/0 WNN_COMMA_ \
    /*.maxComputeWorkgroupStorageSize=*/0 WNN_COMMA_ \
    /*.maxComputeInvocationsPerWorkgroup=*/0 WNN_COMMA_ \
    /*.features=*/WNNFeatures_None WNN_COMMA_ \
    /*.subgroupMinSize=*/0 WNN_COMMA_ \
    /*.subgroupMaxSize=*/0 WNN_COMMA_ \
    /*.subgroupsDirective=*/WNN_FALSE WNN_COMMA_ \
    /*.timestampPeriod=*/0 WNN_COMMA_ \
})

/**
 * Sends up to `size` bytes, and waits at most `timeoutNS` for room. Returns how many it has sent, which is 0 if the time
 * ran out, or @ref WNN_WIRE_CLOSED.
 */
typedef size_t (*WNNWireSendCallback)(const void *data, size_t size, uint64_t timeoutNS, void *userdata1, void *userdata2);

/**
 * Receives up to `size` bytes, and waits at most `timeoutNS` for the first. Returns how many it has received, which is 0
 * if the time ran out, or @ref WNN_WIRE_CLOSED if none are left and the other end is gone.
 */
typedef size_t (*WNNWireReceiveCallback)(void *data, size_t size, uint64_t timeoutNS, void *userdata1, void *userdata2);

/**
 * One end of a reliable, ordered stream of bytes in both directions, such as a socket or a pair of pipes.
 *
 * The callbacks run on any thread, and must not call the library. A `send` may overlap a `receive`, but never another
 * `send`. Their timeouts are at most 20 ms, and often 0.
 */
typedef struct WNNWireTransport {
    WNNChainedStruct *nextInChain;
    WNNWireSendCallback send;
    WNNWireReceiveCallback receive;
    void *userdata1;
    void *userdata2;
    /**
     * Runs after the last call of `send` or `receive`, even if the creation of the context or server fails.
     * Close the stream in it, so that the other end notices.
     */
    WNNReleaseCallbackInfo releaseCallbackInfo;
} WNNWireTransport;

/** The defaults of @ref WNNWireTransport. */
#define WNN_WIRE_TRANSPORT_INIT WNN_MAKE_STRUCT_(WNNWireTransport, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.send=*/NULL WNN_COMMA_ \
    /*.receive=*/NULL WNN_COMMA_ \
    /*.userdata1=*/NULL WNN_COMMA_ \
    /*.userdata2=*/NULL WNN_COMMA_ \
    /*.releaseCallbackInfo=*/WNN_RELEASE_CALLBACK_INFO_INIT WNN_COMMA_ \
})

/** Describes an adapter. Its strings are valid as long as the adapter or context that gave them. */
typedef struct WNNAdapterInfo {
    WNNChainedStruct *nextInChain;
    WNNStringView name;
    WNNStringView driver;
    uint32_t vendorID;
    uint32_t deviceID;
    WNNAdapterType adapterType;
    WNNBackendType backendType;
} WNNAdapterInfo;

/** The defaults of @ref WNNAdapterInfo. */
#define WNN_ADAPTER_INFO_INIT WNN_MAKE_STRUCT_(WNNAdapterInfo, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.name=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.driver=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.vendorID=*/0 WNN_COMMA_ \
    /*.deviceID=*/0 WNN_COMMA_ \
    /*.adapterType=*/WNNAdapterType_Undefined WNN_COMMA_ \
    /*.backendType=*/WNNBackendType_Undefined WNN_COMMA_ \
})

/**
 * Reports that a context is lost, and why. The message is valid during the call. If the status is not
 * @ref WNNStatus_Success, the future ended before any loss, and the reason is `Undefined`.
 */
typedef void (*WNNLostCallback)(WNNStatus status, WNNLostReason reason, WNNStringView message, void *userdata1, void *userdata2);

/** The callback of wnnContextOnLost(). */
typedef struct WNNLostCallbackInfo {
    WNNChainedStruct *nextInChain;
    WNNCallbackMode mode;
    WNNLostCallback callback;
    void *userdata1;
    void *userdata2;
} WNNLostCallbackInfo;

/** The defaults of @ref WNNLostCallbackInfo. */
#define WNN_LOST_CALLBACK_INFO_INIT WNN_MAKE_STRUCT_(WNNLostCallbackInfo, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.mode=*/WNNCallbackMode_Undefined WNN_COMMA_ \
    /*.callback=*/NULL WNN_COMMA_ \
    /*.userdata1=*/NULL WNN_COMMA_ \
    /*.userdata2=*/NULL WNN_COMMA_ \
})

/** What wnnContextGetFastPathInfo() says of one fast path. */
typedef struct WNNFastPathInfo {
    WNNChainedStruct *nextInChain;
    WNNFastPathState state;
    /**
     * For @ref WNNFastPath_MatrixUnits, if the device has them, the number of rows and of columns of a
     * matrix. Otherwise 0.
     */
    uint32_t matrixSize;
} WNNFastPathInfo;

/** The defaults of @ref WNNFastPathInfo. */
#define WNN_FAST_PATH_INFO_INIT WNN_MAKE_STRUCT_(WNNFastPathInfo, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.state=*/WNNFastPathState_Undefined WNN_COMMA_ \
    /*.matrixSize=*/0 WNN_COMMA_ \
})

/** The features and limits that a context works with. */
typedef struct WNNLimits {
    WNNChainedStruct *nextInChain;
    WNNFeatures features;
    /** The most bytes in one operand or tensor. */
    uint64_t maxTensorByteLength;
    uint64_t maxBufferSize;
    /** How many buffers one kernel may bind. */
    uint32_t maxStorageBuffersPerShaderStage;
    uint32_t maxComputeWorkgroupStorageSize;
    uint32_t maxComputeInvocationsPerWorkgroup;
    /**
     * A view whose offset is a multiple of this is bound in place. Any other view costs a copy on the
     * device.
     */
    uint32_t viewOffsetAlignment;
    WNNDeviceClass deviceClass;
    WNNInputOperandLayout preferredInputLayout;
} WNNLimits;

/** The defaults of @ref WNNLimits. */
#define WNN_LIMITS_INIT WNN_MAKE_STRUCT_(WNNLimits, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.features=*/WNNFeatures_None WNN_COMMA_ \
    /*.maxTensorByteLength=*/0 WNN_COMMA_ \
    /*.maxBufferSize=*/0 WNN_COMMA_ \
    /*.maxStorageBuffersPerShaderStage=*/0 WNN_COMMA_ \
    /*.maxComputeWorkgroupStorageSize=*/0 WNN_COMMA_ \
    /*.maxComputeInvocationsPerWorkgroup=*/0 WNN_COMMA_ \
    /*.viewOffsetAlignment=*/0 WNN_COMMA_ \
    /*.deviceClass=*/WNNDeviceClass_Undefined WNN_COMMA_ \
    /*.preferredInputLayout=*/WNNInputOperandLayout_Undefined WNN_COMMA_ \
})

/**
 * `MLTensorLimits`: the data types and ranks that one operand of one operator may have. The names are static
 * strings.
 */
typedef struct WNNTensorLimits {
    WNNChainedStruct *nextInChain;
    /** The specification's name, or empty for the graph's own `input`, `constant` and `output`. */
    WNNStringView operatorName;
    /** The specification's name. */
    WNNStringView operandName;
    WNNOperandDataTypes dataTypes;
    uint32_t minRank;
    uint32_t maxRank;
} WNNTensorLimits;

/** The defaults of @ref WNNTensorLimits. */
#define WNN_TENSOR_LIMITS_INIT WNN_MAKE_STRUCT_(WNNTensorLimits, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.operatorName=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.operandName=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.dataTypes=*/WNNOperandDataTypes_None WNN_COMMA_ \
    /*.minRank=*/0 WNN_COMMA_ \
    /*.maxRank=*/0 WNN_COMMA_ \
})

/** The bytes of device memory that a context holds. */
typedef struct WNNMemoryUsage {
    WNNChainedStruct *nextInChain;
    /** The buffers and tensors that the library allocated for the caller. */
    uint64_t bufferSize;
    uint64_t weightSize;
    uint64_t scratchSize;
} WNNMemoryUsage;

/** The defaults of @ref WNNMemoryUsage. */
#define WNN_MEMORY_USAGE_INIT WNN_MAKE_STRUCT_(WNNMemoryUsage, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.bufferSize=*/0 WNN_COMMA_ \
    /*.weightSize=*/0 WNN_COMMA_ \
    /*.scratchSize=*/0 WNN_COMMA_ \
})

/**
 * The argument of wnnContextCreateGraphBuilder(). The graph's label is in @ref WNNBuildOptions.
 *
 * Extensions: WNNGraphBuilderLargeValues.
 */
typedef struct WNNGraphBuilderDescriptor {
    WNNChainedStruct *nextInChain;
} WNNGraphBuilderDescriptor;

/** The defaults of @ref WNNGraphBuilderDescriptor. */
#define WNN_GRAPH_BUILDER_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNGraphBuilderDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
})

/** The tensor for an input or an output of a graph. */
typedef struct WNNNamedTensor {
    WNNChainedStruct *nextInChain;
    WNNStringView name;
    WNNTensor tensor;
} WNNNamedTensor;

/** The defaults of @ref WNNNamedTensor. */
#define WNN_NAMED_TENSOR_INIT WNN_MAKE_STRUCT_(WNNNamedTensor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.name=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.tensor=*/NULL WNN_COMMA_ \
})

/**
 * The caller's memory for one block of a graph's scratch memory. It needs no initial contents, so graphs
 * that do not run at the same time can share it.
 */
typedef struct WNNScratchBlock {
    WNNChainedStruct *nextInChain;
    WNNBuffer buffer;
    /**
     * A multiple of the context's `viewOffsetAlignment`. The buffer must have wnnGraphGetScratchBlockSize()
     * bytes from here on.
     */
    uint64_t offset;
} WNNScratchBlock;

/** The defaults of @ref WNNScratchBlock. */
#define WNN_SCRATCH_BLOCK_INIT WNN_MAKE_STRUCT_(WNNScratchBlock, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.buffer=*/NULL WNN_COMMA_ \
    /*.offset=*/0 WNN_COMMA_ \
})

/** The options of a dispatch. */
typedef struct WNNDispatchOptions {
    WNNChainedStruct *nextInChain;
    size_t scratchBlockCount;
    /** One for each of the graph's scratch blocks. With none, the graph runs in the queue's scratch memory. */
    const WNNScratchBlock *scratchBlocks;
    /** Receives the time of each step, at some cost in speed. */
    WNNProfile WNN_NULLABLE profile;
} WNNDispatchOptions;

/** The defaults of @ref WNNDispatchOptions. */
#define WNN_DISPATCH_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNDispatchOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.scratchBlockCount=*/0 WNN_COMMA_ \
    /*.scratchBlocks=*/NULL WNN_COMMA_ \
    /*.profile=*/NULL WNN_COMMA_ \
})

/** The size of a free dimension of a model, or of a dimension of a graph. */
typedef struct WNNNamedDimension {
    WNNChainedStruct *nextInChain;
    WNNStringView name;
    /** It may be 0. An input that then has no elements, such as an empty cache, is left out of the graph. */
    uint32_t size;
} WNNNamedDimension;

/** The defaults of @ref WNNNamedDimension. */
#define WNN_NAMED_DIMENSION_INIT WNN_MAKE_STRUCT_(WNNNamedDimension, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.name=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.size=*/0 WNN_COMMA_ \
})

/**
 * What to use for one input of a model: an operand, a constant value, or else an input of the graph with a
 * given shape. The shape also sets the sizes of the input's free dimensions.
 */
typedef struct WNNModelInput {
    WNNChainedStruct *nextInChain;
    WNNStringView name;
    /** The caller's own operand, such as the result of preprocessing. The members below must then be empty. */
    WNNOperand WNN_NULLABLE operand;
    size_t rank;
    const uint32_t *shape;
    /** If not `NULL`, the input's elements, which are copied. Shapes in the model may depend on them. */
    const void *data;
    /** The size of `data` in bytes. */
    size_t size;
} WNNModelInput;

/** The defaults of @ref WNNModelInput. */
#define WNN_MODEL_INPUT_INIT WNN_MAKE_STRUCT_(WNNModelInput, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.name=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.operand=*/NULL WNN_COMMA_ \
    /*.rank=*/0 WNN_COMMA_ \
    /*.shape=*/NULL WNN_COMMA_ \
    /*.data=*/NULL WNN_COMMA_ \
    /*.size=*/0 WNN_COMMA_ \
})

/**
 * The options of an import: the sizes of the model's free dimensions, and what its inputs are connected to.
 *
 * Extensions: WNNImportBounds.
 */
typedef struct WNNImportOptions {
    WNNChainedStruct *nextInChain;
    size_t dimensionCount;
    /** The sizes of free dimensions. A dimension whose size follows from `inputs` may be left out. */
    const WNNNamedDimension *dimensions;
    size_t inputCount;
    /**
     * An input that is not here becomes an input of the graph, under the model's name for it. An optional
     * input that is not here keeps its default.
     */
    const WNNModelInput *inputs;
} WNNImportOptions;

/** The defaults of @ref WNNImportOptions. */
#define WNN_IMPORT_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNImportOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.dimensionCount=*/0 WNN_COMMA_ \
    /*.dimensions=*/NULL WNN_COMMA_ \
    /*.inputCount=*/0 WNN_COMMA_ \
    /*.inputs=*/NULL WNN_COMMA_ \
})

/**
 * An input and an output with the same data type and shape, which share one tensor at a dispatch. The graph
 * reads the value that the tensor had before the dispatch.
 */
typedef struct WNNGraphState {
    WNNChainedStruct *nextInChain;
    WNNStringView inputName;
    WNNStringView outputName;
} WNNGraphState;

/** The defaults of @ref WNNGraphState. */
#define WNN_GRAPH_STATE_INIT WNN_MAKE_STRUCT_(WNNGraphState, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.inputName=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.outputName=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
})

/**
 * The options of wnnGraphBuilderBuild().
 *
 * Extensions: WNNBuildPrecision, WNNBuildScratchBudget, WNNBuildAlgorithms, WNNBuildMonitoring.
 */
typedef struct WNNBuildOptions {
    WNNChainedStruct *nextInChain;
    WNNStringView label;
    size_t stateCount;
    /** The pairs of an input and an output that the graph updates in place. */
    const WNNGraphState *states;
    /**
     * Into how many slices a @ref WNNExecution will divide the graph. Costly kernels become several steps
     * so that the slices can be even. 0 counts as 1.
     */
    uint32_t sliceCount;
    /**
     * Whether the graph will run only in executions or in the caller's scratch memory. The build then
     * reserves no scratch memory on the default queue.
     */
    WNNBool externalScratch;
    /**
     * How long the build may spend on tuning, which times several variants of each kernel on the default
     * queue. The context keeps the fastest for all later builds, and wnnContextGetCacheData() saves them.
     * Tuning does not change results.
     */
    uint64_t tuningBudgetNS;
} WNNBuildOptions;

/** The defaults of @ref WNNBuildOptions. */
#define WNN_BUILD_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNBuildOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.stateCount=*/0 WNN_COMMA_ \
    /*.states=*/NULL WNN_COMMA_ \
    /*.sliceCount=*/0 WNN_COMMA_ \
    /*.externalScratch=*/WNN_FALSE WNN_COMMA_ \
    /*.tuningBudgetNS=*/0 WNN_COMMA_ \
})

/** The argument of wnnContextCreateBuffer(). */
typedef struct WNNBufferDescriptor {
    WNNChainedStruct *nextInChain;
    WNNStringView label;
    uint64_t size;
    /** Whether the host may read it. */
    WNNBool readable;
    /** Whether the host may write it. */
    WNNBool writable;
    /** The queue that owns it at first. */
    uint32_t queueIndex;
} WNNBufferDescriptor;

/** The defaults of @ref WNNBufferDescriptor. */
#define WNN_BUFFER_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNBufferDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.size=*/0 WNN_COMMA_ \
    /*.readable=*/WNN_FALSE WNN_COMMA_ \
    /*.writable=*/WNN_FALSE WNN_COMMA_ \
    /*.queueIndex=*/0 WNN_COMMA_ \
})

/**
 * Receives the bytes that were read, or `NULL` after an error. They and the message are valid during
 * the call.
 */
typedef void (*WNNReadCallback)(WNNStatus status, const void *data, size_t size, WNNStringView message, void *userdata1, void *userdata2);

/** The callback of a read. */
typedef struct WNNReadCallbackInfo {
    WNNChainedStruct *nextInChain;
    WNNCallbackMode mode;
    WNNReadCallback callback;
    void *userdata1;
    void *userdata2;
} WNNReadCallbackInfo;

/** The defaults of @ref WNNReadCallbackInfo. */
#define WNN_READ_CALLBACK_INFO_INIT WNN_MAKE_STRUCT_(WNNReadCallbackInfo, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.mode=*/WNNCallbackMode_Undefined WNN_COMMA_ \
    /*.callback=*/NULL WNN_COMMA_ \
    /*.userdata1=*/NULL WNN_COMMA_ \
    /*.userdata2=*/NULL WNN_COMMA_ \
})

/** `MLTensorDescriptor`, with a label and a queue. */
typedef struct WNNTensorDescriptor {
    WNNChainedStruct *nextInChain;
    WNNStringView label;
    WNNOperandDataType dataType;
    size_t rank;
    const uint32_t *shape;
    /** Whether the host may read it. */
    WNNBool readable;
    /** Whether the host may write it. */
    WNNBool writable;
    /** The queue that owns it at first. */
    uint32_t queueIndex;
} WNNTensorDescriptor;

/** The defaults of @ref WNNTensorDescriptor. */
#define WNN_TENSOR_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNTensorDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.dataType=*/WNNOperandDataType_Undefined WNN_COMMA_ \
    /*.rank=*/0 WNN_COMMA_ \
    /*.shape=*/NULL WNN_COMMA_ \
    /*.readable=*/WNN_FALSE WNN_COMMA_ \
    /*.writable=*/WNN_FALSE WNN_COMMA_ \
    /*.queueIndex=*/0 WNN_COMMA_ \
})

/** The argument of wnnContextCreateConstantTensor(). */
typedef struct WNNConstantTensorDescriptor {
    WNNChainedStruct *nextInChain;
    WNNStringView label;
    WNNOperandDataType dataType;
    size_t rank;
    const uint32_t *shape;
} WNNConstantTensorDescriptor;

/** The defaults of @ref WNNConstantTensorDescriptor. */
#define WNN_CONSTANT_TENSOR_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNConstantTensorDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.dataType=*/WNNOperandDataType_Undefined WNN_COMMA_ \
    /*.rank=*/0 WNN_COMMA_ \
    /*.shape=*/NULL WNN_COMMA_ \
})

/** The argument of wnnContextCreateCommandEncoder(). */
typedef struct WNNCommandEncoderDescriptor {
    WNNChainedStruct *nextInChain;
    WNNStringView label;
} WNNCommandEncoderDescriptor;

/** The defaults of @ref WNNCommandEncoderDescriptor. */
#define WNN_COMMAND_ENCODER_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNCommandEncoderDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
})

/** The argument of wnnContextCreateExecution(). */
typedef struct WNNExecutionDescriptor {
    WNNChainedStruct *nextInChain;
    WNNStringView label;
    WNNGraph graph;
    size_t inputCount;
    const WNNNamedTensor *inputs;
    size_t outputCount;
    const WNNNamedTensor *outputs;
    size_t scratchBlockCount;
    /** One for each of the graph's scratch blocks. With none, the execution allocates its own scratch memory. */
    const WNNScratchBlock *scratchBlocks;
    /** Receives the time of each step. */
    WNNProfile WNN_NULLABLE profile;
    /** The queue that will run it. */
    uint32_t queueIndex;
} WNNExecutionDescriptor;

/** The defaults of @ref WNNExecutionDescriptor. */
#define WNN_EXECUTION_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNExecutionDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.graph=*/NULL WNN_COMMA_ \
    /*.inputCount=*/0 WNN_COMMA_ \
    /*.inputs=*/NULL WNN_COMMA_ \
    /*.outputCount=*/0 WNN_COMMA_ \
    /*.outputs=*/NULL WNN_COMMA_ \
    /*.scratchBlockCount=*/0 WNN_COMMA_ \
    /*.scratchBlocks=*/NULL WNN_COMMA_ \
    /*.profile=*/NULL WNN_COMMA_ \
    /*.queueIndex=*/0 WNN_COMMA_ \
})

/** The argument of wnnContextCreateProfile(). */
typedef struct WNNProfileDescriptor {
    WNNChainedStruct *nextInChain;
    WNNStringView label;
    WNNGraph graph;
    /** The queue that will run the graph. */
    uint32_t queueIndex;
} WNNProfileDescriptor;

/** The defaults of @ref WNNProfileDescriptor. */
#define WNN_PROFILE_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNProfileDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.graph=*/NULL WNN_COMMA_ \
    /*.queueIndex=*/0 WNN_COMMA_ \
})

/** When a step started and ended, in nanoseconds on the device's clock. Both are 0 until it has run. */
typedef struct WNNStepTime {
    uint64_t startNS;
    uint64_t endNS;
} WNNStepTime;

/** The defaults of @ref WNNStepTime. */
#define WNN_STEP_TIME_INIT WNN_MAKE_STRUCT_(WNNStepTime, { \
    /*.startNS=*/0 WNN_COMMA_ \
    /*.endNS=*/0 WNN_COMMA_ \
})

/** Receives a time for each step, or none after an error. They and the message are valid during the call. */
typedef void (*WNNProfileCallback)(WNNStatus status, size_t timeCount, const WNNStepTime *times, WNNStringView message, void *userdata1, void *userdata2);

/** The callback of wnnContextReadProfileAsync(). */
typedef struct WNNProfileCallbackInfo {
    WNNChainedStruct *nextInChain;
    WNNCallbackMode mode;
    WNNProfileCallback callback;
    void *userdata1;
    void *userdata2;
} WNNProfileCallbackInfo;

/** The defaults of @ref WNNProfileCallbackInfo. */
#define WNN_PROFILE_CALLBACK_INFO_INIT WNN_MAKE_STRUCT_(WNNProfileCallbackInfo, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.mode=*/WNNCallbackMode_Undefined WNN_COMMA_ \
    /*.callback=*/NULL WNN_COMMA_ \
    /*.userdata1=*/NULL WNN_COMMA_ \
    /*.userdata2=*/NULL WNN_COMMA_ \
})

/**
 * The argument of wnnContextCreateConversion().
 *
 * Extensions: WNNConversionWindow, WNNConversionYcbcr.
 */
typedef struct WNNConversionDescriptor {
    WNNChainedStruct *nextInChain;
    WNNStringView label;
    WNNTexture texture;
    /**
     * Its data type is float32, float16 or uint8, where 255 stands for 1. It has rank 4, or rank 3 without
     * the batch.
     */
    WNNTensor tensor;
    /** Default: `WNNConversionDirection_TextureToTensor`. */
    WNNConversionDirection direction;
    /**
     * The region of the texture that is resized to or from the tensor's height and width. `NULL` means the
     * whole texture.
     */
    const WNNRegion *WNN_NULLABLE region;
    /** Default: `WNNFilterMode_Linear`. */
    WNNFilterMode filter;
    /** Default: `WNNInputOperandLayout_Nchw`. */
    WNNInputOperandLayout layout;
    uint32_t batchIndex;
    /** The first of the tensor's channels to convert. Channels that are not converted keep their contents. */
    uint32_t channelOffset;
    /** How many channels to convert, up to 4. With 0, all from the offset on. */
    uint32_t channelCount;
    /** Default: `WNNChannelOrder_RGBA`. */
    WNNChannelOrder channelOrder;
    /** Default: `WNNSrgbMode_Keep`. */
    WNNSrgbMode srgb;
    size_t colorMatrixCount;
    /** `NULL`, or 20 numbers: for each channel of the result, four weights and a bias. */
    const float *colorMatrix;
} WNNConversionDescriptor;

/** The defaults of @ref WNNConversionDescriptor. */
#define WNN_CONVERSION_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNConversionDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.texture=*/NULL WNN_COMMA_ \
    /*.tensor=*/NULL WNN_COMMA_ \
    /*.direction=*/WNNConversionDirection_TextureToTensor WNN_COMMA_ \
    /*.region=*/NULL WNN_COMMA_ \
    /*.filter=*/WNNFilterMode_Linear WNN_COMMA_ \
    /*.layout=*/WNNInputOperandLayout_Nchw WNN_COMMA_ \
    /*.batchIndex=*/0 WNN_COMMA_ \
    /*.channelOffset=*/0 WNN_COMMA_ \
    /*.channelCount=*/0 WNN_COMMA_ \
    /*.channelOrder=*/WNNChannelOrder_RGBA WNN_COMMA_ \
    /*.srgb=*/WNNSrgbMode_Keep WNN_COMMA_ \
    /*.colorMatrixCount=*/0 WNN_COMMA_ \
    /*.colorMatrix=*/NULL WNN_COMMA_ \
})

/** The argument of wnnContextImportD3D12Buffer(). */
typedef struct WNND3D12BufferDescriptor {
    WNNChainedStruct *nextInChain;
    WNNStringView label;
    /** An `ID3D12Resource` that is a buffer with the flag `ALLOW_UNORDERED_ACCESS`. */
    void *resource;
    /** The queue that owns it at first. */
    uint32_t queueIndex;
    /** Runs once the imported buffer is destroyed or its last reference is gone, and no work uses it. */
    WNNReleaseCallbackInfo releaseCallbackInfo;
} WNND3D12BufferDescriptor;

/** The defaults of @ref WNND3D12BufferDescriptor. */
#define WNN_D3D12_BUFFER_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNND3D12BufferDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.resource=*/NULL WNN_COMMA_ \
    /*.queueIndex=*/0 WNN_COMMA_ \
    /*.releaseCallbackInfo=*/WNN_RELEASE_CALLBACK_INFO_INIT WNN_COMMA_ \
})

/** The argument of wnnContextImportD3D12Texture(). */
typedef struct WNND3D12TextureDescriptor {
    WNNChainedStruct *nextInChain;
    WNNStringView label;
    /**
     * An `ID3D12Resource` that is a 2D texture with one sample. It is written directly if it has the flag
     * `ALLOW_UNORDERED_ACCESS` and the device can store its format. Otherwise it is written by a copy from a
     * buffer.
     */
    void *resource;
    /** The `DXGI_FORMAT` in which to view a typeless texture. With 0, the texture's own format is used. */
    uint32_t format;
    uint32_t mipLevel;
    uint32_t arrayLayer;
    /** Its `D3D12_RESOURCE_STATES` at the start of every submit that uses it. */
    uint32_t stateBefore;
    /** Its `D3D12_RESOURCE_STATES` at the end of every such submit. */
    uint32_t stateAfter;
    /** The queue that owns it at first. */
    uint32_t queueIndex;
    /** Runs once the imported texture is destroyed or its last reference is gone, and no work uses it. */
    WNNReleaseCallbackInfo releaseCallbackInfo;
} WNND3D12TextureDescriptor;

/** The defaults of @ref WNND3D12TextureDescriptor. */
#define WNN_D3D12_TEXTURE_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNND3D12TextureDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.resource=*/NULL WNN_COMMA_ \
    /*.format=*/0 WNN_COMMA_ \
    /*.mipLevel=*/0 WNN_COMMA_ \
    /*.arrayLayer=*/0 WNN_COMMA_ \
    /*.stateBefore=*/0 WNN_COMMA_ \
    /*.stateAfter=*/0 WNN_COMMA_ \
    /*.queueIndex=*/0 WNN_COMMA_ \
    /*.releaseCallbackInfo=*/WNN_RELEASE_CALLBACK_INFO_INIT WNN_COMMA_ \
})

/** The argument of wnnContextImportVulkanBuffer(). */
typedef struct WNNVulkanBufferDescriptor {
    WNNChainedStruct *nextInChain;
    WNNStringView label;
    /** A `VkBuffer` that is bound to memory. It must be shared by the families of all queues that use it. */
    uint64_t buffer;
    /** The size that it was created with. */
    uint64_t size;
    /**
     * Its `VkBufferUsageFlags`, with `STORAGE_BUFFER`. `TRANSFER_SRC` makes it readable and `TRANSFER_DST`
     * writable. Copies, clears and views at unaligned offsets need them too.
     */
    uint32_t usage;
    /** The queue that owns it at first. */
    uint32_t queueIndex;
    /** Runs once the imported buffer is destroyed or its last reference is gone, and no work uses it. */
    WNNReleaseCallbackInfo releaseCallbackInfo;
} WNNVulkanBufferDescriptor;

/** The defaults of @ref WNNVulkanBufferDescriptor. */
#define WNN_VULKAN_BUFFER_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNVulkanBufferDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.buffer=*/0 WNN_COMMA_ \
    /*.size=*/0 WNN_COMMA_ \
    /*.usage=*/0 WNN_COMMA_ \
    /*.queueIndex=*/0 WNN_COMMA_ \
    /*.releaseCallbackInfo=*/WNN_RELEASE_CALLBACK_INFO_INIT WNN_COMMA_ \
})

/**
 * The argument of wnnContextImportVulkanImage().
 *
 * Extensions: WNNVulkanChromaImage.
 */
typedef struct WNNVulkanImageDescriptor {
    WNNChainedStruct *nextInChain;
    WNNStringView label;
    /**
     * A 2D `VkImage` with one sample that is bound to memory. It must be shared by the families of all
     * queues that use it.
     */
    uint64_t image;
    /** Its `VkFormat`. An image of two planes needs `VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT`, unless it is only copied to. */
    uint32_t format;
    /** The width of mip level 0. */
    uint32_t width;
    uint32_t height;
    /**
     * Its `VkImageUsageFlags`. Reading needs `SAMPLED`, and writing needs `STORAGE` or `TRANSFER_DST`. A
     * storage image is written directly, and any other by a copy from a buffer.
     */
    uint32_t usage;
    uint32_t mipLevel;
    uint32_t arrayLayer;
    /** Its `VkImageLayout` at the start of every submit or recording that uses it. `UNDEFINED` discards the contents. */
    uint32_t layoutBefore;
    /** Its `VkImageLayout` at the end of every such submit or recording. */
    uint32_t layoutAfter;
    /** The queue that owns it at first. */
    uint32_t queueIndex;
    /** Runs once the imported image is destroyed or its last reference is gone, and no work uses it. */
    WNNReleaseCallbackInfo releaseCallbackInfo;
} WNNVulkanImageDescriptor;

/** The defaults of @ref WNNVulkanImageDescriptor. */
#define WNN_VULKAN_IMAGE_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNVulkanImageDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.image=*/0 WNN_COMMA_ \
    /*.format=*/0 WNN_COMMA_ \
    /*.width=*/0 WNN_COMMA_ \
    /*.height=*/0 WNN_COMMA_ \
    /*.usage=*/0 WNN_COMMA_ \
    /*.mipLevel=*/0 WNN_COMMA_ \
    /*.arrayLayer=*/0 WNN_COMMA_ \
    /*.layoutBefore=*/0 WNN_COMMA_ \
    /*.layoutAfter=*/0 WNN_COMMA_ \
    /*.queueIndex=*/0 WNN_COMMA_ \
    /*.releaseCallbackInfo=*/WNN_RELEASE_CALLBACK_INFO_INIT WNN_COMMA_ \
})

/** The argument of wnnContextImportWebGPUBuffer(). wnnWebGPUDescribeBuffer() makes one. */
typedef struct WNNWebGPUBufferDescriptor {
    WNNChainedStruct *nextInChain;
    WNNStringView label;
    /** A `WGPUBuffer`. */
    void *buffer;
    uint64_t size;
    /**
     * Its `WGPUBufferUsage`, with `Storage`. `CopySrc` makes it readable and `CopyDst` writable. Copies,
     * clears and views at unaligned offsets need them too.
     */
    uint64_t usage;
    /** The queue that owns it at first. */
    uint32_t queueIndex;
    /** Runs once the imported buffer is destroyed or its last reference is gone, and no work uses it. */
    WNNReleaseCallbackInfo releaseCallbackInfo;
} WNNWebGPUBufferDescriptor;

/** The defaults of @ref WNNWebGPUBufferDescriptor. */
#define WNN_WEBGPU_BUFFER_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNWebGPUBufferDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.buffer=*/NULL WNN_COMMA_ \
    /*.size=*/0 WNN_COMMA_ \
    /*.usage=*/0 WNN_COMMA_ \
    /*.queueIndex=*/0 WNN_COMMA_ \
    /*.releaseCallbackInfo=*/WNN_RELEASE_CALLBACK_INFO_INIT WNN_COMMA_ \
})

/** The argument of wnnContextImportWebGPUTexture(). wnnWebGPUDescribeTexture() makes one. */
typedef struct WNNWebGPUTextureDescriptor {
    WNNChainedStruct *nextInChain;
    WNNStringView label;
    /** A 2D `WGPUTexture` with one sample. */
    void *texture;
    /** `Undefined` for a format that the enum lacks. Such a texture can only be read. */
    WNNTextureFormat format;
    /** The width of mip level 0. */
    uint32_t width;
    uint32_t height;
    /** Its `WGPUTextureUsage`, with `TextureBinding` to be read and `CopyDst` to be written. */
    uint64_t usage;
    uint32_t mipLevel;
    uint32_t arrayLayer;
    /** The queue that owns it at first. */
    uint32_t queueIndex;
    /** Runs once the imported texture is destroyed or its last reference is gone, and no work uses it. */
    WNNReleaseCallbackInfo releaseCallbackInfo;
} WNNWebGPUTextureDescriptor;

/** The defaults of @ref WNNWebGPUTextureDescriptor. */
#define WNN_WEBGPU_TEXTURE_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNWebGPUTextureDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.texture=*/NULL WNN_COMMA_ \
    /*.format=*/WNNTextureFormat_Undefined WNN_COMMA_ \
    /*.width=*/0 WNN_COMMA_ \
    /*.height=*/0 WNN_COMMA_ \
    /*.usage=*/0 WNN_COMMA_ \
    /*.mipLevel=*/0 WNN_COMMA_ \
    /*.arrayLayer=*/0 WNN_COMMA_ \
    /*.queueIndex=*/0 WNN_COMMA_ \
    /*.releaseCallbackInfo=*/WNN_RELEASE_CALLBACK_INFO_INIT WNN_COMMA_ \
})

/** The argument of wnnContextBorrowBuffer() and wnnContextBorrowTexture(). */
typedef struct WNNBorrowDescriptor {
    WNNChainedStruct *nextInChain;
    /** If it is empty, the name is the label. */
    WNNStringView label;
    /** The name under which the host has lent it. */
    WNNStringView name;
    /** The client's queue that owns it at first. */
    uint32_t queueIndex;
} WNNBorrowDescriptor;

/** The defaults of @ref WNNBorrowDescriptor. */
#define WNN_BORROW_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNBorrowDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.name=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.queueIndex=*/0 WNN_COMMA_ \
})

/**
 * Where a client's work runs, and how much it may hold. A call of the client that would exceed the limit on
 * memory or objects fails with @ref WNNStatus_OutOfMemory.
 */
typedef struct WNNWireServerOptions {
    WNNChainedStruct *nextInChain;
    /** Names the client in errors. */
    WNNStringView label;
    /**
     * The queue that runs all of the client's queues. It must own a lent buffer or texture whenever the
     * client uses it.
     */
    uint32_t queueIndex;
    /** With this many of the client's submits unfinished, the server reads no further request. Default: `16`. */
    uint32_t maxSubmitsInFlight;
    /** The bytes of the client's buffers, weights and scratch memory. Loans do not count. Default: `2147483648`. */
    uint64_t maxMemorySize;
    /** Buffers, bind groups, query sets and loans count as one each, and a pipeline as one for each KiB of its shader. Default: `32768`. */
    uint64_t maxObjectCount;
} WNNWireServerOptions;

/** The defaults of @ref WNNWireServerOptions. */
#define WNN_WIRE_SERVER_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNWireServerOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.queueIndex=*/0 WNN_COMMA_ \
    /*.maxSubmitsInFlight=*/16 WNN_COMMA_ \
    /*.maxMemorySize=*/2147483648 WNN_COMMA_ \
    /*.maxObjectCount=*/32768 WNN_COMMA_ \
})

/** A data type and a shape. Elements are row-major and tightly packed. */
typedef struct WNNOperandDescriptor {
    WNNChainedStruct *nextInChain;
    WNNOperandDataType dataType;
    size_t rank;
    /** From 0 to 8 sizes, none of which is 0. */
    const uint32_t *shape;
} WNNOperandDescriptor;

/** The defaults of @ref WNNOperandDescriptor. */
#define WNN_OPERAND_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNOperandDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.dataType=*/WNNOperandDataType_Undefined WNN_COMMA_ \
    /*.rank=*/0 WNN_COMMA_ \
    /*.shape=*/NULL WNN_COMMA_ \
})

/**
 * `MLNumber`, made by @ref WNN_DOUBLE, @ref WNN_INT64 or @ref WNN_UINT64. It is cast to the data type of the
 * operand that it is used with, and may be infinite. With the type `Undefined` it is absent.
 */
typedef struct WNNNumber {
    WNNNumberType type;
    double asDouble;
    int64_t asInt64;
    uint64_t asUint64;
} WNNNumber;

/** The defaults of @ref WNNNumber. */
#define WNN_NUMBER_INIT WNN_MAKE_STRUCT_(WNNNumber, { \
    /*.type=*/WNNNumberType_Undefined WNN_COMMA_ \
    /*.asDouble=*/0 WNN_COMMA_ \
    /*.asInt64=*/0 WNN_COMMA_ \
    /*.asUint64=*/0 WNN_COMMA_ \
})

/** An output of a graph. */
typedef struct WNNNamedOperand {
    WNNChainedStruct *nextInChain;
    WNNStringView name;
    WNNOperand operand;
} WNNNamedOperand;

/** The defaults of @ref WNNNamedOperand. */
#define WNN_NAMED_OPERAND_INIT WNN_MAKE_STRUCT_(WNNNamedOperand, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.name=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.operand=*/NULL WNN_COMMA_ \
})

/** Receives a graph to release, or `NULL` after an error. The message is valid during the call. */
typedef void (*WNNBuildCallback)(WNNStatus status, WNNGraph WNN_NULLABLE graph, WNNStringView message, void *userdata1, void *userdata2);

/** The callback of wnnGraphBuilderBuildAsync(). */
typedef struct WNNBuildCallbackInfo {
    WNNChainedStruct *nextInChain;
    WNNCallbackMode mode;
    WNNBuildCallback callback;
    void *userdata1;
    void *userdata2;
} WNNBuildCallbackInfo;

/** The defaults of @ref WNNBuildCallbackInfo. */
#define WNN_BUILD_CALLBACK_INFO_INIT WNN_MAKE_STRUCT_(WNNBuildCallbackInfo, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.mode=*/WNNCallbackMode_Undefined WNN_COMMA_ \
    /*.callback=*/NULL WNN_COMMA_ \
    /*.userdata1=*/NULL WNN_COMMA_ \
    /*.userdata2=*/NULL WNN_COMMA_ \
})

/** The options of an operator that has only a label. */
typedef struct WNNOperatorOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
} WNNOperatorOptions;

/** The defaults of @ref WNNOperatorOptions. */
#define WNN_OPERATOR_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNOperatorOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
})

/** The options of wnnGraphBuilderSlice(). */
typedef struct WNNSliceOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    size_t strideCount;
    /** One for each axis. 1 if absent. */
    const uint32_t *strides;
} WNNSliceOptions;

/** The defaults of @ref WNNSliceOptions. */
#define WNN_SLICE_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNSliceOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.strideCount=*/0 WNN_COMMA_ \
    /*.strides=*/NULL WNN_COMMA_ \
})

/** The options of wnnGraphBuilderResample2d(). */
typedef struct WNNResample2dOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    /** Default: `WNNInterpolationMode_NearestNeighbor`. */
    WNNInterpolationMode mode;
    size_t scaleCount;
    /** The factor for each of the two axes. 1 if absent. */
    const float *scales;
    size_t sizeCount;
    /** The new size of each of the two axes. Overrides `scales`. */
    const uint32_t *sizes;
    size_t axisCount;
    /** 2 and 3 if absent. */
    const uint32_t *axes;
} WNNResample2dOptions;

/** The defaults of @ref WNNResample2dOptions. */
#define WNN_RESAMPLE2D_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNResample2dOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.mode=*/WNNInterpolationMode_NearestNeighbor WNN_COMMA_ \
    /*.scaleCount=*/0 WNN_COMMA_ \
    /*.scales=*/NULL WNN_COMMA_ \
    /*.sizeCount=*/0 WNN_COMMA_ \
    /*.sizes=*/NULL WNN_COMMA_ \
    /*.axisCount=*/0 WNN_COMMA_ \
    /*.axes=*/NULL WNN_COMMA_ \
})

/** The options of wnnGraphBuilderClamp(). */
typedef struct WNNClampOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    /** No lower bound if absent. */
    WNNNumber minValue;
    /** No upper bound if absent. */
    WNNNumber maxValue;
} WNNClampOptions;

/** The defaults of @ref WNNClampOptions. */
#define WNN_CLAMP_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNClampOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.minValue=*/WNN_NUMBER_INIT WNN_COMMA_ \
    /*.maxValue=*/WNN_NUMBER_INIT WNN_COMMA_ \
})

/** The options of wnnGraphBuilderElu(). */
typedef struct WNNEluOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    /** Default: `1`. */
    double alpha;
} WNNEluOptions;

/** The defaults of @ref WNNEluOptions. */
#define WNN_ELU_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNEluOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.alpha=*/1 WNN_COMMA_ \
})

/** The options of wnnGraphBuilderHardSigmoid(). */
typedef struct WNNHardSigmoidOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    /** Default: `0.2`. */
    double alpha;
    /** Default: `0.5`. */
    double beta;
} WNNHardSigmoidOptions;

/** The defaults of @ref WNNHardSigmoidOptions. */
#define WNN_HARD_SIGMOID_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNHardSigmoidOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.alpha=*/0.2 WNN_COMMA_ \
    /*.beta=*/0.5 WNN_COMMA_ \
})

/** The options of wnnGraphBuilderLeakyRelu(). */
typedef struct WNNLeakyReluOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    /** Default: `0.01`. */
    double alpha;
} WNNLeakyReluOptions;

/** The defaults of @ref WNNLeakyReluOptions. */
#define WNN_LEAKY_RELU_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNLeakyReluOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.alpha=*/0.01 WNN_COMMA_ \
})

/** The options of wnnGraphBuilderLinear(). */
typedef struct WNNLinearOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    /** Default: `1`. */
    double alpha;
    /** Default: `0`. */
    double beta;
} WNNLinearOptions;

/** The defaults of @ref WNNLinearOptions. */
#define WNN_LINEAR_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNLinearOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.alpha=*/1 WNN_COMMA_ \
    /*.beta=*/0 WNN_COMMA_ \
})

/** The options of wnnGraphBuilderGemm(). */
typedef struct WNNGemmOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    /** Broadcasts to the result. */
    WNNOperand WNN_NULLABLE c;
    /** Default: `1`. */
    double alpha;
    /** Default: `1`. */
    double beta;
    WNNBool aTranspose;
    WNNBool bTranspose;
} WNNGemmOptions;

/** The defaults of @ref WNNGemmOptions. */
#define WNN_GEMM_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNGemmOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.c=*/NULL WNN_COMMA_ \
    /*.alpha=*/1 WNN_COMMA_ \
    /*.beta=*/1 WNN_COMMA_ \
    /*.aTranspose=*/WNN_FALSE WNN_COMMA_ \
    /*.bTranspose=*/WNN_FALSE WNN_COMMA_ \
})

/** The options of wnnGraphBuilderConv2d(). */
typedef struct WNNConv2dOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    size_t paddingCount;
    /** Top, bottom, left and right. None if absent. */
    const uint32_t *padding;
    size_t strideCount;
    /** Height and width. 1 if absent. */
    const uint32_t *strides;
    size_t dilationCount;
    /** Height and width. 1 if absent. */
    const uint32_t *dilations;
    /** Default: `1`. */
    uint32_t groups;
    /** Default: `WNNInputOperandLayout_Nchw`. */
    WNNInputOperandLayout inputLayout;
    /** Default: `WNNConv2dFilterOperandLayout_Oihw`. */
    WNNConv2dFilterOperandLayout filterLayout;
    /** One for each output channel. */
    WNNOperand WNN_NULLABLE bias;
} WNNConv2dOptions;

/** The defaults of @ref WNNConv2dOptions. */
#define WNN_CONV2D_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNConv2dOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.paddingCount=*/0 WNN_COMMA_ \
    /*.padding=*/NULL WNN_COMMA_ \
    /*.strideCount=*/0 WNN_COMMA_ \
    /*.strides=*/NULL WNN_COMMA_ \
    /*.dilationCount=*/0 WNN_COMMA_ \
    /*.dilations=*/NULL WNN_COMMA_ \
    /*.groups=*/1 WNN_COMMA_ \
    /*.inputLayout=*/WNNInputOperandLayout_Nchw WNN_COMMA_ \
    /*.filterLayout=*/WNNConv2dFilterOperandLayout_Oihw WNN_COMMA_ \
    /*.bias=*/NULL WNN_COMMA_ \
})

/** The options of wnnGraphBuilderConvTranspose2d(). */
typedef struct WNNConvTranspose2dOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    size_t paddingCount;
    /** Top, bottom, left and right. None if absent. */
    const uint32_t *padding;
    size_t strideCount;
    /** Height and width. 1 if absent. */
    const uint32_t *strides;
    size_t dilationCount;
    /** Height and width. 1 if absent. */
    const uint32_t *dilations;
    size_t outputPaddingCount;
    /** Added to the height and the width of the result. */
    const uint32_t *outputPadding;
    size_t outputSizeCount;
    /** The height and the width of the result. Overrides `outputPadding`. */
    const uint32_t *outputSizes;
    /** Default: `1`. */
    uint32_t groups;
    /** Default: `WNNInputOperandLayout_Nchw`. */
    WNNInputOperandLayout inputLayout;
    /** Default: `WNNConvTranspose2dFilterOperandLayout_Iohw`. */
    WNNConvTranspose2dFilterOperandLayout filterLayout;
    /** One for each output channel. */
    WNNOperand WNN_NULLABLE bias;
} WNNConvTranspose2dOptions;

/** The defaults of @ref WNNConvTranspose2dOptions. */
#define WNN_CONV_TRANSPOSE2D_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNConvTranspose2dOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.paddingCount=*/0 WNN_COMMA_ \
    /*.padding=*/NULL WNN_COMMA_ \
    /*.strideCount=*/0 WNN_COMMA_ \
    /*.strides=*/NULL WNN_COMMA_ \
    /*.dilationCount=*/0 WNN_COMMA_ \
    /*.dilations=*/NULL WNN_COMMA_ \
    /*.outputPaddingCount=*/0 WNN_COMMA_ \
    /*.outputPadding=*/NULL WNN_COMMA_ \
    /*.outputSizeCount=*/0 WNN_COMMA_ \
    /*.outputSizes=*/NULL WNN_COMMA_ \
    /*.groups=*/1 WNN_COMMA_ \
    /*.inputLayout=*/WNNInputOperandLayout_Nchw WNN_COMMA_ \
    /*.filterLayout=*/WNNConvTranspose2dFilterOperandLayout_Iohw WNN_COMMA_ \
    /*.bias=*/NULL WNN_COMMA_ \
})

/** The options of the poolings. */
typedef struct WNNPool2dOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    size_t windowDimensionCount;
    /** Height and width. The whole image if absent. */
    const uint32_t *windowDimensions;
    size_t paddingCount;
    /** Top, bottom, left and right. None if absent. */
    const uint32_t *padding;
    size_t strideCount;
    /** Height and width. 1 if absent. */
    const uint32_t *strides;
    size_t dilationCount;
    /** Height and width. 1 if absent. */
    const uint32_t *dilations;
    /** Default: `WNNInputOperandLayout_Nchw`. */
    WNNInputOperandLayout layout;
    /** Default: `WNNRoundingType_Floor`. */
    WNNRoundingType outputShapeRounding;
    size_t outputSizeCount;
    /** The height and the width of the result. Overrides `outputShapeRounding`. */
    const uint32_t *outputSizes;
} WNNPool2dOptions;

/** The defaults of @ref WNNPool2dOptions. */
#define WNN_POOL2D_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNPool2dOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.windowDimensionCount=*/0 WNN_COMMA_ \
    /*.windowDimensions=*/NULL WNN_COMMA_ \
    /*.paddingCount=*/0 WNN_COMMA_ \
    /*.padding=*/NULL WNN_COMMA_ \
    /*.strideCount=*/0 WNN_COMMA_ \
    /*.strides=*/NULL WNN_COMMA_ \
    /*.dilationCount=*/0 WNN_COMMA_ \
    /*.dilations=*/NULL WNN_COMMA_ \
    /*.layout=*/WNNInputOperandLayout_Nchw WNN_COMMA_ \
    /*.outputShapeRounding=*/WNNRoundingType_Floor WNN_COMMA_ \
    /*.outputSizeCount=*/0 WNN_COMMA_ \
    /*.outputSizes=*/NULL WNN_COMMA_ \
})

/** The options of wnnGraphBuilderBatchNormalization(). */
typedef struct WNNBatchNormalizationOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    WNNOperand WNN_NULLABLE scale;
    WNNOperand WNN_NULLABLE bias;
    /** The axis of the features. Default: `1`. */
    uint32_t axis;
    /** Added to the variance. Default: `0.00001`. */
    double epsilon;
} WNNBatchNormalizationOptions;

/** The defaults of @ref WNNBatchNormalizationOptions. */
#define WNN_BATCH_NORMALIZATION_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNBatchNormalizationOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.scale=*/NULL WNN_COMMA_ \
    /*.bias=*/NULL WNN_COMMA_ \
    /*.axis=*/1 WNN_COMMA_ \
    /*.epsilon=*/0.00001 WNN_COMMA_ \
})

/** The options of wnnGraphBuilderInstanceNormalization(). */
typedef struct WNNInstanceNormalizationOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    WNNOperand WNN_NULLABLE scale;
    WNNOperand WNN_NULLABLE bias;
    /** Added to the variance. Default: `0.00001`. */
    double epsilon;
    /** Default: `WNNInputOperandLayout_Nchw`. */
    WNNInputOperandLayout layout;
} WNNInstanceNormalizationOptions;

/** The defaults of @ref WNNInstanceNormalizationOptions. */
#define WNN_INSTANCE_NORMALIZATION_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNInstanceNormalizationOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.scale=*/NULL WNN_COMMA_ \
    /*.bias=*/NULL WNN_COMMA_ \
    /*.epsilon=*/0.00001 WNN_COMMA_ \
    /*.layout=*/WNNInputOperandLayout_Nchw WNN_COMMA_ \
})

/** The options of wnnGraphBuilderLayerNormalization(). */
typedef struct WNNLayerNormalizationOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    WNNOperand WNN_NULLABLE scale;
    WNNOperand WNN_NULLABLE bias;
    size_t axisCount;
    /** All but the first if absent. `scale` and `bias` have these dimensions, in this order. */
    const uint32_t *axes;
    /** Added to the variance. Default: `0.00001`. */
    double epsilon;
} WNNLayerNormalizationOptions;

/** The defaults of @ref WNNLayerNormalizationOptions. */
#define WNN_LAYER_NORMALIZATION_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNLayerNormalizationOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.scale=*/NULL WNN_COMMA_ \
    /*.bias=*/NULL WNN_COMMA_ \
    /*.axisCount=*/0 WNN_COMMA_ \
    /*.axes=*/NULL WNN_COMMA_ \
    /*.epsilon=*/0.00001 WNN_COMMA_ \
})

/** The options of wnnGraphBuilderGather() and wnnGraphBuilderGatherElements(). */
typedef struct WNNGatherOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    uint32_t axis;
} WNNGatherOptions;

/** The defaults of @ref WNNGatherOptions. */
#define WNN_GATHER_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNGatherOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.axis=*/0 WNN_COMMA_ \
})

/** The options of wnnGraphBuilderScatterElements(). */
typedef struct WNNScatterOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    uint32_t axis;
} WNNScatterOptions;

/** The defaults of @ref WNNScatterOptions. */
#define WNN_SCATTER_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNScatterOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.axis=*/0 WNN_COMMA_ \
})

/** The options of wnnGraphBuilderReverse(). */
typedef struct WNNReverseOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    size_t axisCount;
    /** All if absent, and none if empty. */
    const uint32_t *axes;
} WNNReverseOptions;

/** The defaults of @ref WNNReverseOptions. */
#define WNN_REVERSE_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNReverseOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.axisCount=*/0 WNN_COMMA_ \
    /*.axes=*/NULL WNN_COMMA_ \
})

/** The options of wnnGraphBuilderTranspose(). */
typedef struct WNNTransposeOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    size_t permutationCount;
    /** The input's axis for each axis of the result. If absent, the order is reversed. */
    const uint32_t *permutation;
} WNNTransposeOptions;

/** The defaults of @ref WNNTransposeOptions. */
#define WNN_TRANSPOSE_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNTransposeOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.permutationCount=*/0 WNN_COMMA_ \
    /*.permutation=*/NULL WNN_COMMA_ \
})

/** The options of wnnGraphBuilderTriangular(). */
typedef struct WNNTriangularOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    /** Whether to keep the upper or the lower part. Default: `WNN_TRUE`. */
    WNNBool upper;
    /** How far above the main diagonal the boundary is. */
    int32_t diagonal;
} WNNTriangularOptions;

/** The defaults of @ref WNNTriangularOptions. */
#define WNN_TRIANGULAR_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNTriangularOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.upper=*/WNN_TRUE WNN_COMMA_ \
    /*.diagonal=*/0 WNN_COMMA_ \
})

/** The options of wnnGraphBuilderPad(). */
typedef struct WNNPadOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    /** Default: `WNNPaddingMode_Constant`. */
    WNNPaddingMode mode;
    /** For the constant mode. 0 if absent. */
    WNNNumber value;
} WNNPadOptions;

/** The defaults of @ref WNNPadOptions. */
#define WNN_PAD_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNPadOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.mode=*/WNNPaddingMode_Constant WNN_COMMA_ \
    /*.value=*/WNN_NUMBER_INIT WNN_COMMA_ \
})

/** The options of wnnGraphBuilderSplit(). */
typedef struct WNNSplitOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    uint32_t axis;
} WNNSplitOptions;

/** The defaults of @ref WNNSplitOptions. */
#define WNN_SPLIT_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNSplitOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.axis=*/0 WNN_COMMA_ \
})

/** The options of wnnGraphBuilderGru(). */
typedef struct WNNGruOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    WNNOperand WNN_NULLABLE bias;
    WNNOperand WNN_NULLABLE recurrentBias;
    /** Zeros if absent. */
    WNNOperand WNN_NULLABLE initialHiddenState;
    /** Whether the reset gate applies after the matrix product. Default: `WNN_TRUE`. */
    WNNBool resetAfter;
    /** Whether to add a result with the hidden state of every step. */
    WNNBool returnSequence;
    /** Default: `WNNRecurrentNetworkDirection_Forward`. */
    WNNRecurrentNetworkDirection direction;
    /** Default: `WNNGruWeightLayout_Zrn`. */
    WNNGruWeightLayout layout;
    size_t activationCount;
    /** Sigmoid and tanh if absent. */
    const WNNRecurrentNetworkActivation *activations;
} WNNGruOptions;

/** The defaults of @ref WNNGruOptions. */
#define WNN_GRU_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNGruOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.bias=*/NULL WNN_COMMA_ \
    /*.recurrentBias=*/NULL WNN_COMMA_ \
    /*.initialHiddenState=*/NULL WNN_COMMA_ \
    /*.resetAfter=*/WNN_TRUE WNN_COMMA_ \
    /*.returnSequence=*/WNN_FALSE WNN_COMMA_ \
    /*.direction=*/WNNRecurrentNetworkDirection_Forward WNN_COMMA_ \
    /*.layout=*/WNNGruWeightLayout_Zrn WNN_COMMA_ \
    /*.activationCount=*/0 WNN_COMMA_ \
    /*.activations=*/NULL WNN_COMMA_ \
})

/** The options of wnnGraphBuilderGruCell(). */
typedef struct WNNGruCellOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    WNNOperand WNN_NULLABLE bias;
    WNNOperand WNN_NULLABLE recurrentBias;
    /** Whether the reset gate applies after the matrix product. Default: `WNN_TRUE`. */
    WNNBool resetAfter;
    /** Default: `WNNGruWeightLayout_Zrn`. */
    WNNGruWeightLayout layout;
    size_t activationCount;
    /** Sigmoid and tanh if absent. */
    const WNNRecurrentNetworkActivation *activations;
} WNNGruCellOptions;

/** The defaults of @ref WNNGruCellOptions. */
#define WNN_GRU_CELL_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNGruCellOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.bias=*/NULL WNN_COMMA_ \
    /*.recurrentBias=*/NULL WNN_COMMA_ \
    /*.resetAfter=*/WNN_TRUE WNN_COMMA_ \
    /*.layout=*/WNNGruWeightLayout_Zrn WNN_COMMA_ \
    /*.activationCount=*/0 WNN_COMMA_ \
    /*.activations=*/NULL WNN_COMMA_ \
})

/** The options of wnnGraphBuilderLstm(). */
typedef struct WNNLstmOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    WNNOperand WNN_NULLABLE bias;
    WNNOperand WNN_NULLABLE recurrentBias;
    WNNOperand WNN_NULLABLE peepholeWeight;
    /** Zeros if absent. */
    WNNOperand WNN_NULLABLE initialHiddenState;
    /** Zeros if absent. */
    WNNOperand WNN_NULLABLE initialCellState;
    /** Whether to add a result with the hidden state of every step. */
    WNNBool returnSequence;
    /** Default: `WNNRecurrentNetworkDirection_Forward`. */
    WNNRecurrentNetworkDirection direction;
    /** Default: `WNNLstmWeightLayout_Iofg`. */
    WNNLstmWeightLayout layout;
    size_t activationCount;
    /** Sigmoid, tanh and tanh if absent. */
    const WNNRecurrentNetworkActivation *activations;
} WNNLstmOptions;

/** The defaults of @ref WNNLstmOptions. */
#define WNN_LSTM_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNLstmOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.bias=*/NULL WNN_COMMA_ \
    /*.recurrentBias=*/NULL WNN_COMMA_ \
    /*.peepholeWeight=*/NULL WNN_COMMA_ \
    /*.initialHiddenState=*/NULL WNN_COMMA_ \
    /*.initialCellState=*/NULL WNN_COMMA_ \
    /*.returnSequence=*/WNN_FALSE WNN_COMMA_ \
    /*.direction=*/WNNRecurrentNetworkDirection_Forward WNN_COMMA_ \
    /*.layout=*/WNNLstmWeightLayout_Iofg WNN_COMMA_ \
    /*.activationCount=*/0 WNN_COMMA_ \
    /*.activations=*/NULL WNN_COMMA_ \
})

/** The options of wnnGraphBuilderLstmCell(). */
typedef struct WNNLstmCellOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    WNNOperand WNN_NULLABLE bias;
    WNNOperand WNN_NULLABLE recurrentBias;
    WNNOperand WNN_NULLABLE peepholeWeight;
    /** Default: `WNNLstmWeightLayout_Iofg`. */
    WNNLstmWeightLayout layout;
    size_t activationCount;
    /** Sigmoid, tanh and tanh if absent. */
    const WNNRecurrentNetworkActivation *activations;
} WNNLstmCellOptions;

/** The defaults of @ref WNNLstmCellOptions. */
#define WNN_LSTM_CELL_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNLstmCellOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.bias=*/NULL WNN_COMMA_ \
    /*.recurrentBias=*/NULL WNN_COMMA_ \
    /*.peepholeWeight=*/NULL WNN_COMMA_ \
    /*.layout=*/WNNLstmWeightLayout_Iofg WNN_COMMA_ \
    /*.activationCount=*/0 WNN_COMMA_ \
    /*.activations=*/NULL WNN_COMMA_ \
})

/** The options of the reductions. */
typedef struct WNNReduceOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    size_t axisCount;
    /** All if absent, and none if empty. */
    const uint32_t *axes;
    /** Whether the reduced axes stay, with the size 1. */
    WNNBool keepDimensions;
} WNNReduceOptions;

/** The defaults of @ref WNNReduceOptions. */
#define WNN_REDUCE_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNReduceOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.axisCount=*/0 WNN_COMMA_ \
    /*.axes=*/NULL WNN_COMMA_ \
    /*.keepDimensions=*/WNN_FALSE WNN_COMMA_ \
})

/** The options of wnnGraphBuilderArgMin() and wnnGraphBuilderArgMax(). */
typedef struct WNNArgMinMaxOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    /** Whether the reduced axes stay, with the size 1. */
    WNNBool keepDimensions;
    /** int32 or int64. Default: `WNNOperandDataType_Int32`. */
    WNNOperandDataType outputDataType;
} WNNArgMinMaxOptions;

/** The defaults of @ref WNNArgMinMaxOptions. */
#define WNN_ARG_MIN_MAX_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNArgMinMaxOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.keepDimensions=*/WNN_FALSE WNN_COMMA_ \
    /*.outputDataType=*/WNNOperandDataType_Int32 WNN_COMMA_ \
})

/** The options of wnnGraphBuilderCumulativeSum(). */
typedef struct WNNCumulativeSumOptions {
    WNNChainedStruct *nextInChain;
    /** Names the operator in errors and in the steps of a graph. */
    WNNStringView label;
    /** Whether each sum leaves out its own element. */
    WNNBool exclusive;
    /** Whether the sums start from the end. */
    WNNBool reversed;
} WNNCumulativeSumOptions;

/** The defaults of @ref WNNCumulativeSumOptions. */
#define WNN_CUMULATIVE_SUM_OPTIONS_INIT WNN_MAKE_STRUCT_(WNNCumulativeSumOptions, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.exclusive=*/WNN_FALSE WNN_COMMA_ \
    /*.reversed=*/WNN_FALSE WNN_COMMA_ \
})

/**
 * One dimension of a shape. If it has a name, its size may vary, and each dispatch takes it from the input
 * tensors.
 */
typedef struct WNNDimension {
    WNNChainedStruct *nextInChain;
    /**
     * Empty for a fixed dimension. Dimensions with the same name must have the same `maxSize`, and the same
     * size at a dispatch.
     */
    WNNStringView name;
    /** The size of a fixed dimension. The size of a named one may be from 1 to this bound. */
    uint32_t maxSize;
} WNNDimension;

/** The defaults of @ref WNNDimension. */
#define WNN_DIMENSION_INIT WNN_MAKE_STRUCT_(WNNDimension, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.name=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.maxSize=*/0 WNN_COMMA_ \
})

/**
 * A data type and a shape whose sizes may vary. At a dispatch, the tensor has the actual shape and is
 * tightly packed.
 */
typedef struct WNNDynamicOperandDescriptor {
    WNNChainedStruct *nextInChain;
    WNNOperandDataType dataType;
    size_t rank;
    const WNNDimension *shape;
} WNNDynamicOperandDescriptor;

/** The defaults of @ref WNNDynamicOperandDescriptor. */
#define WNN_DYNAMIC_OPERAND_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNDynamicOperandDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.dataType=*/WNNOperandDataType_Undefined WNN_COMMA_ \
    /*.rank=*/0 WNN_COMMA_ \
    /*.shape=*/NULL WNN_COMMA_ \
})

/** The shape of an object, which owns the sizes. */
typedef struct WNNShape {
    size_t rank;
    const uint32_t *sizes;
} WNNShape;

/** The defaults of @ref WNNShape. */
#define WNN_SHAPE_INIT WNN_MAKE_STRUCT_(WNNShape, { \
    /*.rank=*/0 WNN_COMMA_ \
    /*.sizes=*/NULL WNN_COMMA_ \
})

/** An input or an output of a graph. Its name and its shape are valid as long as the graph. */
typedef struct WNNPortInfo {
    WNNChainedStruct *nextInChain;
    WNNStringView name;
    WNNOperandDataType dataType;
    /**
     * If sizes vary between dispatches, the largest shape. wnnGraphGetInputSizeExpression() and
     * wnnGraphGetOutputSizeExpression() give the size of each axis as an expression.
     */
    WNNShape shape;
    uint64_t byteLength;
    /** For the input of a state, the name of its output, and the reverse. Otherwise it is empty. */
    WNNStringView stateName;
} WNNPortInfo;

/** The defaults of @ref WNNPortInfo. */
#define WNN_PORT_INFO_INIT WNN_MAKE_STRUCT_(WNNPortInfo, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.name=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.dataType=*/WNNOperandDataType_Undefined WNN_COMMA_ \
    /*.shape=*/WNN_SHAPE_INIT WNN_COMMA_ \
    /*.byteLength=*/0 WNN_COMMA_ \
    /*.stateName=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
})

/** One kernel of a graph. Its label is valid as long as the graph. */
typedef struct WNNStepInfo {
    WNNChainedStruct *nextInChain;
    /** The operators that were fused into the step, with their labels. */
    WNNStringView label;
    /** An estimate of its running time, comparable among the steps of one graph. */
    uint64_t cost;
} WNNStepInfo;

/** The defaults of @ref WNNStepInfo. */
#define WNN_STEP_INFO_INIT WNN_MAKE_STRUCT_(WNNStepInfo, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.cost=*/0 WNN_COMMA_ \
})

/** An input or an output as a model declares it. Its strings and its shape are valid as long as the model. */
typedef struct WNNModelPortInfo {
    WNNChainedStruct *nextInChain;
    WNNStringView name;
    /** `Undefined` if WebNN has no such type. A bool is a `Uint8` that is 0 or 1. */
    WNNOperandDataType dataType;
    /** The type in the model, such as "float32", "bool", "bfloat16" or "sequence". */
    WNNStringView typeName;
    /** False if the model does not even give the rank. */
    WNNBool hasShape;
    /** A free dimension is 0 here, and has a name. */
    WNNShape shape;
} WNNModelPortInfo;

/** The defaults of @ref WNNModelPortInfo. */
#define WNN_MODEL_PORT_INFO_INIT WNN_MAKE_STRUCT_(WNNModelPortInfo, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.name=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.dataType=*/WNNOperandDataType_Undefined WNN_COMMA_ \
    /*.typeName=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.hasShape=*/WNN_FALSE WNN_COMMA_ \
    /*.shape=*/WNN_SHAPE_INIT WNN_COMMA_ \
})

/**
 * What a model's file says about the model. The strings are valid as long as the model, and empty if it
 * omits them.
 */
typedef struct WNNModelMetadata {
    WNNChainedStruct *nextInChain;
    WNNStringView producerName;
    WNNStringView producerVersion;
    WNNStringView domain;
    int64_t version;
    WNNStringView description;
    WNNStringView graphName;
    WNNStringView graphDescription;
} WNNModelMetadata;

/** The defaults of @ref WNNModelMetadata. */
#define WNN_MODEL_METADATA_INIT WNN_MAKE_STRUCT_(WNNModelMetadata, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.producerName=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.producerVersion=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.domain=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.version=*/0 WNN_COMMA_ \
    /*.description=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.graphName=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.graphDescription=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
})

/** A key and a value that the author has stored in a model. They are valid as long as the model. */
typedef struct WNNModelProperty {
    WNNChainedStruct *nextInChain;
    WNNStringView key;
    WNNStringView value;
} WNNModelProperty;

/** The defaults of @ref WNNModelProperty. */
#define WNN_MODEL_PROPERTY_INIT WNN_MAKE_STRUCT_(WNNModelProperty, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.key=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.value=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
})

/**
 * One input of a run: a tensor, or else a shape and data in host memory. The session reads the contents only
 * if a shape or a branch of the model depends on them.
 */
typedef struct WNNFeed {
    WNNChainedStruct *nextInChain;
    WNNStringView name;
    /** With a tensor, the members below must be empty. */
    WNNTensor WNN_NULLABLE tensor;
    size_t rank;
    /** A size may be 0, as in an empty cache. */
    const uint32_t *shape;
    const void *data;
    /** The size of `data` in bytes. */
    size_t size;
} WNNFeed;

/** The defaults of @ref WNNFeed. */
#define WNN_FEED_INIT WNN_MAKE_STRUCT_(WNNFeed, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.name=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.tensor=*/NULL WNN_COMMA_ \
    /*.rank=*/0 WNN_COMMA_ \
    /*.shape=*/NULL WNN_COMMA_ \
    /*.data=*/NULL WNN_COMMA_ \
    /*.size=*/0 WNN_COMMA_ \
})

/** The inputs of one run of a session, and the outputs to compute. */
typedef struct WNNRunDescriptor {
    WNNChainedStruct *nextInChain;
    size_t feedCount;
    /** One for each required input of the model. Optional inputs may be added. */
    const WNNFeed *feeds;
    size_t outputNameCount;
    /** The outputs to compute, or an empty list for all of them. A new graph leaves out the others. */
    const WNNStringView *outputNames;
    /** Monitors the build, if this run needs one. It replaces a monitor in the session's build options. */
    WNNBuildMonitor WNN_NULLABLE monitor;
} WNNRunDescriptor;

/** The defaults of @ref WNNRunDescriptor. */
#define WNN_RUN_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNRunDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.feedCount=*/0 WNN_COMMA_ \
    /*.feeds=*/NULL WNN_COMMA_ \
    /*.outputNameCount=*/0 WNN_COMMA_ \
    /*.outputNames=*/NULL WNN_COMMA_ \
    /*.monitor=*/NULL WNN_COMMA_ \
})

/** The verdict on one node. Its strings are valid as long as the @ref WNNModelSupport. */
typedef struct WNNNodeSupport {
    WNNChainedStruct *nextInChain;
    /** The node's name, or else its first output's. */
    WNNStringView name;
    /** The operator, with its domain unless that is ONNX's own: "Conv", "com.microsoft.Attention". */
    WNNStringView operatorName;
    WNNNodeVerdict verdict;
    /** Empty for a node that is supported or undecided. */
    WNNStringView reason;
} WNNNodeSupport;

/** The defaults of @ref WNNNodeSupport. */
#define WNN_NODE_SUPPORT_INIT WNN_MAKE_STRUCT_(WNNNodeSupport, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.name=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.operatorName=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.verdict=*/WNNNodeVerdict_Undefined WNN_COMMA_ \
    /*.reason=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
})

/** The argument of wnnBufferCreateView(). */
typedef struct WNNBufferViewDescriptor {
    WNNChainedStruct *nextInChain;
    WNNStringView label;
    WNNOperandDataType dataType;
    size_t rank;
    const uint32_t *shape;
    /** In bytes, and a multiple of 4. See `viewOffsetAlignment` in @ref WNNLimits. */
    uint64_t offset;
} WNNBufferViewDescriptor;

/** The defaults of @ref WNNBufferViewDescriptor. */
#define WNN_BUFFER_VIEW_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNBufferViewDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.dataType=*/WNNOperandDataType_Undefined WNN_COMMA_ \
    /*.rank=*/0 WNN_COMMA_ \
    /*.shape=*/NULL WNN_COMMA_ \
    /*.offset=*/0 WNN_COMMA_ \
})

/** The argument of wnnCommandEncoderFinish(). */
typedef struct WNNCommandBufferDescriptor {
    WNNChainedStruct *nextInChain;
    /** If it is empty, the command buffer takes the encoder's label. */
    WNNStringView label;
} WNNCommandBufferDescriptor;

/** The defaults of @ref WNNCommandBufferDescriptor. */
#define WNN_COMMAND_BUFFER_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNCommandBufferDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
})

/**
 * A value that another queue must reach before the submit starts. Its signal must have been submitted
 * already.
 */
typedef struct WNNSubmitWait {
    WNNChainedStruct *nextInChain;
    WNNQueue queue;
    uint64_t value;
} WNNSubmitWait;

/** The defaults of @ref WNNSubmitWait. */
#define WNN_SUBMIT_WAIT_INIT WNN_MAKE_STRUCT_(WNNSubmitWait, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.queue=*/NULL WNN_COMMA_ \
    /*.value=*/0 WNN_COMMA_ \
})

/**
 * Transfers a buffer or a texture from the submitting queue to another queue. That queue may use it once it
 * has waited for a signal that follows this submit, directly or through other queues. Until then no queue
 * may use it.
 */
typedef struct WNNSubmitTransfer {
    WNNChainedStruct *nextInChain;
    WNNBuffer WNN_NULLABLE buffer;
    /** Set either this or `buffer`, not both. */
    WNNTexture WNN_NULLABLE texture;
    WNNQueue destination;
} WNNSubmitTransfer;

/** The defaults of @ref WNNSubmitTransfer. */
#define WNN_SUBMIT_TRANSFER_INIT WNN_MAKE_STRUCT_(WNNSubmitTransfer, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.buffer=*/NULL WNN_COMMA_ \
    /*.texture=*/NULL WNN_COMMA_ \
    /*.destination=*/NULL WNN_COMMA_ \
})

/**
 * One submit. Its parts take effect in the order of the fields.
 *
 * Extensions: WNNSubmitVulkanSemaphores, WNNSubmitD3D12Fences.
 */
typedef struct WNNSubmitDescriptor {
    WNNChainedStruct *nextInChain;
    size_t waitCount;
    const WNNSubmitWait *waits;
    size_t commandBufferCount;
    const WNNCommandBuffer *commandBuffers;
    size_t transferCount;
    const WNNSubmitTransfer *transfers;
    /**
     * The value that the queue reaches after this submit. It must be above every earlier signal. With 0
     * there is no signal.
     */
    uint64_t signalValue;
    /** Default: `WNNWhenFull_Block`. */
    WNNWhenFull whenFull;
} WNNSubmitDescriptor;

/** The defaults of @ref WNNSubmitDescriptor. */
#define WNN_SUBMIT_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNSubmitDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.waitCount=*/0 WNN_COMMA_ \
    /*.waits=*/NULL WNN_COMMA_ \
    /*.commandBufferCount=*/0 WNN_COMMA_ \
    /*.commandBuffers=*/NULL WNN_COMMA_ \
    /*.transferCount=*/0 WNN_COMMA_ \
    /*.transfers=*/NULL WNN_COMMA_ \
    /*.signalValue=*/0 WNN_COMMA_ \
    /*.whenFull=*/WNNWhenFull_Block WNN_COMMA_ \
})

/** Says how work without a result ended. The message is valid during the call. */
typedef void (*WNNDoneCallback)(WNNStatus status, WNNStringView message, void *userdata1, void *userdata2);

/** The callback of a future without a result. */
typedef struct WNNDoneCallbackInfo {
    WNNChainedStruct *nextInChain;
    WNNCallbackMode mode;
    WNNDoneCallback callback;
    void *userdata1;
    void *userdata2;
} WNNDoneCallbackInfo;

/** The defaults of @ref WNNDoneCallbackInfo. */
#define WNN_DONE_CALLBACK_INFO_INIT WNN_MAKE_STRUCT_(WNNDoneCallbackInfo, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.mode=*/WNNCallbackMode_Undefined WNN_COMMA_ \
    /*.callback=*/NULL WNN_COMMA_ \
    /*.userdata1=*/NULL WNN_COMMA_ \
    /*.userdata2=*/NULL WNN_COMMA_ \
})

/** The argument of wnnWireServerLendBuffer(). */
typedef struct WNNBufferLoanDescriptor {
    WNNChainedStruct *nextInChain;
    /** The name by which the client borrows it, of 1 to 256 bytes. */
    WNNStringView name;
    WNNBuffer buffer;
    /** A multiple of `viewOffsetAlignment` in @ref WNNLimits. */
    uint64_t offset;
    /** A positive multiple of 4, or @ref WNN_WHOLE_SIZE. Default: `WNN_WHOLE_SIZE`. */
    uint64_t size;
    /** Default: `WNNLoanAccess_ReadOnly`. */
    WNNLoanAccess access;
} WNNBufferLoanDescriptor;

/** The defaults of @ref WNNBufferLoanDescriptor. */
#define WNN_BUFFER_LOAN_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNBufferLoanDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.name=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.buffer=*/NULL WNN_COMMA_ \
    /*.offset=*/0 WNN_COMMA_ \
    /*.size=*/WNN_WHOLE_SIZE WNN_COMMA_ \
    /*.access=*/WNNLoanAccess_ReadOnly WNN_COMMA_ \
})

/** The argument of wnnWireServerLendTexture(). */
typedef struct WNNTextureLoanDescriptor {
    WNNChainedStruct *nextInChain;
    /** The name by which the client borrows it, of 1 to 256 bytes. */
    WNNStringView name;
    WNNTexture texture;
    /** Default: `WNNLoanAccess_ReadOnly`. */
    WNNLoanAccess access;
} WNNTextureLoanDescriptor;

/** The defaults of @ref WNNTextureLoanDescriptor. */
#define WNN_TEXTURE_LOAN_DESCRIPTOR_INIT WNN_MAKE_STRUCT_(WNNTextureLoanDescriptor, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.name=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
    /*.texture=*/NULL WNN_COMMA_ \
    /*.access=*/WNNLoanAccess_ReadOnly WNN_COMMA_ \
})

/** What a client holds, as @ref WNNWireServerOptions counts it. */
typedef struct WNNWireUsage {
    WNNChainedStruct *nextInChain;
    uint64_t memorySize;
    uint64_t objectCount;
    uint32_t submitsInFlight;
} WNNWireUsage;

/** The defaults of @ref WNNWireUsage. */
#define WNN_WIRE_USAGE_INIT WNN_MAKE_STRUCT_(WNNWireUsage, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.memorySize=*/0 WNN_COMMA_ \
    /*.objectCount=*/0 WNN_COMMA_ \
    /*.submitsInFlight=*/0 WNN_COMMA_ \
})

/** Runs one of the library's jobs. */
typedef void (*WNNJobFunction)(void *job);

/**
 * Schedules a job. Arrange for `run(job)` to be called exactly once, soon, on a thread with a stack of 8
 * MiB. A job may take seconds and may wait for the device, but never waits for a job that has not started.
 * This callback may be called on any thread. It must not run the job itself, or call the library.
 */
typedef void (*WNNStartJobCallback)(WNNJobFunction run, void *job, void *userdata1, void *userdata2);

/**
 * Extends @ref WNNInstanceDescriptor. Stops the library from starting threads, and optionally gives it your
 * job system.
 *
 * The library then notices finished work only while you call it, so call wnnInstanceProcessEvents() in each
 * frame.
 */
typedef struct WNNInstanceThreads {
    WNNChainedStruct chain;
    /**
     * Schedules asynchronous builds and shader compilations. It may be called until the instance and all
     * objects made from it are released. With `NULL`, an asynchronous build runs inside
     * wnnInstanceProcessEvents() or wnnInstanceWaitAny(). On a context with `onlyInFlush` of
     * @ref WNNVulkanQueueAccess, it runs inside wnnContextFlush().
     */
    WNNStartJobCallback startJob;
    /** How many jobs can run at once. It must be at least 1 if `startJob` is set. */
    uint32_t workerCount;
    void *userdata1;
    void *userdata2;
} WNNInstanceThreads;

/** The defaults of @ref WNNInstanceThreads. */
#define WNN_INSTANCE_THREADS_INIT WNN_MAKE_STRUCT_(WNNInstanceThreads, { \
    /*.chain=*/WNN_MAKE_STRUCT_(WNNChainedStruct, {NULL WNN_COMMA_ WNNSType_InstanceThreads}) WNN_COMMA_ \
    /*.startJob=*/NULL WNN_COMMA_ \
    /*.workerCount=*/0 WNN_COMMA_ \
    /*.userdata1=*/NULL WNN_COMMA_ \
    /*.userdata2=*/NULL WNN_COMMA_ \
})

/**
 * Extends @ref WNNContextOptions. Limits the choice of an adapter to one graphics API. It is ignored if the
 * options name an `adapter`.
 */
typedef struct WNNContextBackend {
    WNNChainedStruct chain;
    /** With `Undefined`, any API may be chosen. */
    WNNBackendType backendType;
} WNNContextBackend;

/** The defaults of @ref WNNContextBackend. */
#define WNN_CONTEXT_BACKEND_INIT WNN_MAKE_STRUCT_(WNNContextBackend, { \
    /*.chain=*/WNN_MAKE_STRUCT_(WNNChainedStruct, {NULL WNN_COMMA_ WNNSType_ContextBackend}) WNN_COMMA_ \
    /*.backendType=*/WNNBackendType_Undefined WNN_COMMA_ \
})

/**
 * Extends @ref WNNContextOptions. Loads data that wnnContextGetCacheData() gave earlier, and makes the
 * driver keep the pipelines that it compiles. A cache that is damaged, or comes from another device or
 * driver, is ignored with a warning in the log. It holds machine code, so take it only from a source that
 * you trust.
 */
typedef struct WNNContextCache {
    WNNChainedStruct chain;
    /** On the first run, when there is no cache yet, pass a size of 0. */
    const void *data;
    size_t size;
} WNNContextCache;

/** The defaults of @ref WNNContextCache. */
#define WNN_CONTEXT_CACHE_INIT WNN_MAKE_STRUCT_(WNNContextCache, { \
    /*.chain=*/WNN_MAKE_STRUCT_(WNNChainedStruct, {NULL WNN_COMMA_ WNNSType_ContextCache}) WNN_COMMA_ \
    /*.data=*/NULL WNN_COMMA_ \
    /*.size=*/0 WNN_COMMA_ \
})

/** Extends @ref WNNContextOptions. Sets how far the context trusts its fast paths. */
typedef struct WNNContextFastPaths {
    WNNChainedStruct chain;
    /** Default: `WNNFastPathMode_Checked`. */
    WNNFastPathMode mode;
} WNNContextFastPaths;

/** The defaults of @ref WNNContextFastPaths. */
#define WNN_CONTEXT_FAST_PATHS_INIT WNN_MAKE_STRUCT_(WNNContextFastPaths, { \
    /*.chain=*/WNN_MAKE_STRUCT_(WNNChainedStruct, {NULL WNN_COMMA_ WNNSType_ContextFastPaths}) WNN_COMMA_ \
    /*.mode=*/WNNFastPathMode_Checked WNN_COMMA_ \
})

/**
 * Extends @ref WNNContextOptions. Lowers the context's limits and hides features, to test how a program runs
 * on a weaker device. It cannot raise a limit.
 */
typedef struct WNNContextRestrictions {
    WNNChainedStruct chain;
    /** Whether to keep to WebGPU's default limits and no optional feature. */
    WNNBool baseline;
    WNNFeatures disabledFeatures;
    /** Default: `WNN_LIMIT_U64_UNDEFINED`. */
    uint64_t maxTensorByteLength;
    /** Default: `WNN_LIMIT_U64_UNDEFINED`. */
    uint64_t maxBufferSize;
    /** Default: `WNN_LIMIT_U32_UNDEFINED`. */
    uint32_t maxStorageBuffersPerShaderStage;
    /** Default: `WNN_LIMIT_U32_UNDEFINED`. */
    uint32_t maxComputeWorkgroupStorageSize;
    /** Default: `WNN_LIMIT_U32_UNDEFINED`. */
    uint32_t maxComputeInvocationsPerWorkgroup;
    /** With `Undefined`, the adapter's own class. */
    WNNDeviceClass deviceClass;
} WNNContextRestrictions;

/** The defaults of @ref WNNContextRestrictions. */
#define WNN_CONTEXT_RESTRICTIONS_INIT WNN_MAKE_STRUCT_(WNNContextRestrictions, { \
    /*.chain=*/WNN_MAKE_STRUCT_(WNNChainedStruct, {NULL WNN_COMMA_ WNNSType_ContextRestrictions}) WNN_COMMA_ \
    /*.baseline=*/WNN_FALSE WNN_COMMA_ \
    /*.disabledFeatures=*/WNNFeatures_None WNN_COMMA_ \
    /*.maxTensorByteLength=*/WNN_LIMIT_U64_UNDEFINED WNN_COMMA_ \
    /*.maxBufferSize=*/WNN_LIMIT_U64_UNDEFINED WNN_COMMA_ \
    /*.maxStorageBuffersPerShaderStage=*/WNN_LIMIT_U32_UNDEFINED WNN_COMMA_ \
    /*.maxComputeWorkgroupStorageSize=*/WNN_LIMIT_U32_UNDEFINED WNN_COMMA_ \
    /*.maxComputeInvocationsPerWorkgroup=*/WNN_LIMIT_U32_UNDEFINED WNN_COMMA_ \
    /*.deviceClass=*/WNNDeviceClass_Undefined WNN_COMMA_ \
})

/** Extends @ref WNNBuildOptions. Lets the graph trade precision for speed and memory. */
typedef struct WNNBuildPrecision {
    WNNChainedStruct chain;
    /** Default: `WNNPrecision_Declared`. */
    WNNPrecision precision;
} WNNBuildPrecision;

/** The defaults of @ref WNNBuildPrecision. */
#define WNN_BUILD_PRECISION_INIT WNN_MAKE_STRUCT_(WNNBuildPrecision, { \
    /*.chain=*/WNN_MAKE_STRUCT_(WNNChainedStruct, {NULL WNN_COMMA_ WNNSType_BuildPrecision}) WNN_COMMA_ \
    /*.precision=*/WNNPrecision_Declared WNN_COMMA_ \
})

/**
 * Extends @ref WNNBuildOptions. Limits the graph's scratch memory, which wnnGraphGetScratchSize() reports.
 * To meet the limit, large intermediate values are computed in bands, one after another. That changes
 * results only by the order of sums. If the limit cannot be met, the build fails with an
 * @ref WNNStatus_OperationError, whose message gives the smallest limit that can be met.
 */
typedef struct WNNBuildScratchBudget {
    WNNChainedStruct chain;
    /** In bytes. 0 allows no scratch memory at all. Default: `WNN_LIMIT_U64_UNDEFINED`. */
    uint64_t maxSize;
} WNNBuildScratchBudget;

/** The defaults of @ref WNNBuildScratchBudget. */
#define WNN_BUILD_SCRATCH_BUDGET_INIT WNN_MAKE_STRUCT_(WNNBuildScratchBudget, { \
    /*.chain=*/WNN_MAKE_STRUCT_(WNNChainedStruct, {NULL WNN_COMMA_ WNNSType_BuildScratchBudget}) WNN_COMMA_ \
    /*.maxSize=*/WNN_LIMIT_U64_UNDEFINED WNN_COMMA_ \
})

/** Extends @ref WNNBuildOptions. Restricts the algorithms that a build may choose. */
typedef struct WNNBuildAlgorithms {
    WNNChainedStruct chain;
    /**
     * Whether each result of a convolution must depend only on its receptive field. This rules out
     * Winograd's method, which can spread a large or non-finite input to neighbouring results.
     */
    WNNBool exactReceptiveFields;
} WNNBuildAlgorithms;

/** The defaults of @ref WNNBuildAlgorithms. */
#define WNN_BUILD_ALGORITHMS_INIT WNN_MAKE_STRUCT_(WNNBuildAlgorithms, { \
    /*.chain=*/WNN_MAKE_STRUCT_(WNNChainedStruct, {NULL WNN_COMMA_ WNNSType_BuildAlgorithms}) WNN_COMMA_ \
    /*.exactReceptiveFields=*/WNN_FALSE WNN_COMMA_ \
})

/**
 * Extends @ref WNNGraphBuilderDescriptor. Lets constants and intermediate values exceed
 * `maxTensorByteLength`, which the specification forbids. Inputs and outputs must still fit. An imported
 * model may always exceed it.
 */
typedef struct WNNGraphBuilderLargeValues {
    WNNChainedStruct chain;
    /** Default: `WNN_TRUE`. */
    WNNBool enabled;
} WNNGraphBuilderLargeValues;

/** The defaults of @ref WNNGraphBuilderLargeValues. */
#define WNN_GRAPH_BUILDER_LARGE_VALUES_INIT WNN_MAKE_STRUCT_(WNNGraphBuilderLargeValues, { \
    /*.chain=*/WNN_MAKE_STRUCT_(WNNChainedStruct, {NULL WNN_COMMA_ WNNSType_GraphBuilderLargeValues}) WNN_COMMA_ \
    /*.enabled=*/WNN_TRUE WNN_COMMA_ \
})

/** Extends @ref WNNBuildOptions. Attaches a monitor to the build. */
typedef struct WNNBuildMonitoring {
    WNNChainedStruct chain;
    /** It must belong to the context that runs the build. */
    WNNBuildMonitor monitor;
} WNNBuildMonitoring;

/** The defaults of @ref WNNBuildMonitoring. */
#define WNN_BUILD_MONITORING_INIT WNN_MAKE_STRUCT_(WNNBuildMonitoring, { \
    /*.chain=*/WNN_MAKE_STRUCT_(WNNChainedStruct, {NULL WNN_COMMA_ WNNSType_BuildMonitoring}) WNN_COMMA_ \
    /*.monitor=*/NULL WNN_COMMA_ \
})

/**
 * Extends @ref WNNModelOptions. Lets the new model use the initializers of other models. An initializer of
 * its own takes precedence over one of the same name. Shared initializers are stored once in host memory,
 * and once on the device for each context.
 */
typedef struct WNNModelSharedInitializers {
    WNNChainedStruct chain;
    size_t modelCount;
    const WNNModel *models;
} WNNModelSharedInitializers;

/** The defaults of @ref WNNModelSharedInitializers. */
#define WNN_MODEL_SHARED_INITIALIZERS_INIT WNN_MAKE_STRUCT_(WNNModelSharedInitializers, { \
    /*.chain=*/WNN_MAKE_STRUCT_(WNNChainedStruct, {NULL WNN_COMMA_ WNNSType_ModelSharedInitializers}) WNN_COMMA_ \
    /*.modelCount=*/0 WNN_COMMA_ \
    /*.models=*/NULL WNN_COMMA_ \
})

/**
 * Extends @ref WNNImportOptions. Gives some free dimensions an upper bound instead of a size, so that their
 * sizes may vary between dispatches.
 */
typedef struct WNNImportBounds {
    WNNChainedStruct chain;
    size_t boundCount;
    /**
     * The dimensions and their bounds. If an entry of `inputs` gives a shape, its size for a bounded
     * dimension is ignored, unless that size is 0.
     */
    const WNNDimension *bounds;
} WNNImportBounds;

/** The defaults of @ref WNNImportBounds. */
#define WNN_IMPORT_BOUNDS_INIT WNN_MAKE_STRUCT_(WNNImportBounds, { \
    /*.chain=*/WNN_MAKE_STRUCT_(WNNChainedStruct, {NULL WNN_COMMA_ WNNSType_ImportBounds}) WNN_COMMA_ \
    /*.boundCount=*/0 WNN_COMMA_ \
    /*.bounds=*/NULL WNN_COMMA_ \
})

/**
 * Extends @ref WNNConversionDescriptor. Converts only a region of the tensor. Use it when the tensor is
 * larger than the picture, as when a network needs sizes that are multiples of 16.
 */
typedef struct WNNConversionWindow {
    WNNChainedStruct chain;
    /**
     * The region of the tensor's image that corresponds to the texture's region. `NULL` means the whole
     * image.
     */
    const WNNRegion *WNN_NULLABLE tensorRegion;
    /**
     * Whether a conversion to a tensor pads by repeating the edges. If true, pixels outside `tensorRegion`
     * get the value of the nearest pixel inside, and the texture's region may extend past the texture, whose
     * last texels then repeat. If false, pixels outside `tensorRegion` keep their contents.
     */
    WNNBool clampEdges;
} WNNConversionWindow;

/** The defaults of @ref WNNConversionWindow. */
#define WNN_CONVERSION_WINDOW_INIT WNN_MAKE_STRUCT_(WNNConversionWindow, { \
    /*.chain=*/WNN_MAKE_STRUCT_(WNNChainedStruct, {NULL WNN_COMMA_ WNNSType_ConversionWindow}) WNN_COMMA_ \
    /*.tensorRegion=*/NULL WNN_COMMA_ \
    /*.clampEdges=*/WNN_FALSE WNN_COMMA_ \
})

/**
 * Extends @ref WNNConversionDescriptor. Describes the colours of an NV12 or P010 texture, which a conversion
 * reads and writes as RGB. The defaults suit most HD video. It is ignored for other formats.
 */
typedef struct WNNConversionYcbcr {
    WNNChainedStruct chain;
    /** Default: `WNNColorModel_Bt709`. */
    WNNColorModel model;
    /** Default: `WNNColorRange_Limited`. */
    WNNColorRange range;
    /** Default: `WNNChromaSiting_Left`. */
    WNNChromaSiting siting;
} WNNConversionYcbcr;

/** The defaults of @ref WNNConversionYcbcr. */
#define WNN_CONVERSION_YCBCR_INIT WNN_MAKE_STRUCT_(WNNConversionYcbcr, { \
    /*.chain=*/WNN_MAKE_STRUCT_(WNNChainedStruct, {NULL WNN_COMMA_ WNNSType_ConversionYcbcr}) WNN_COMMA_ \
    /*.model=*/WNNColorModel_Bt709 WNN_COMMA_ \
    /*.range=*/WNNColorRange_Limited WNN_COMMA_ \
    /*.siting=*/WNNChromaSiting_Left WNN_COMMA_ \
})

/**
 * Extends @ref WNNInstanceDescriptor. Chooses the shader compiler for Direct3D 12, on both the library's
 * devices and the caller's. An adapter that the compiler cannot serve is left out of the list, and the
 * reason is logged.
 */
typedef struct WNNInstanceHlsl {
    WNNChainedStruct chain;
    /** With `Undefined`, each adapter gets DXC if it can use it, and FXC otherwise. */
    WNNHlslCompiler compiler;
    /** The path of DXC's library. If it is empty, Windows searches for `dxcompiler.dll`. */
    WNNStringView dxcPath;
} WNNInstanceHlsl;

/** The defaults of @ref WNNInstanceHlsl. */
#define WNN_INSTANCE_HLSL_INIT WNN_MAKE_STRUCT_(WNNInstanceHlsl, { \
    /*.chain=*/WNN_MAKE_STRUCT_(WNNChainedStruct, {NULL WNN_COMMA_ WNNSType_InstanceHlsl}) WNN_COMMA_ \
    /*.compiler=*/WNNHlslCompiler_Undefined WNN_COMMA_ \
    /*.dxcPath=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
})

/** The caller's `ID3D12Fence`, and a value to wait for or to signal. */
typedef struct WNND3D12Fence {
    WNNChainedStruct *nextInChain;
    /** An `ID3D12Fence`, which must live until the submit is done. */
    void *fence;
    uint64_t value;
} WNND3D12Fence;

/** The defaults of @ref WNND3D12Fence. */
#define WNN_D3D12_FENCE_INIT WNN_MAKE_STRUCT_(WNND3D12Fence, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.fence=*/NULL WNN_COMMA_ \
    /*.value=*/0 WNN_COMMA_ \
})

/** Extends @ref WNNSubmitDescriptor. Orders a submit with the caller's work on other queues. */
typedef struct WNNSubmitD3D12Fences {
    WNNChainedStruct chain;
    size_t waitCount;
    /** The submit, and all later work on the `ID3D12CommandQueue`, starts once these values are reached. */
    const WNND3D12Fence *waits;
    size_t signalCount;
    const WNND3D12Fence *signals;
} WNNSubmitD3D12Fences;

/** The defaults of @ref WNNSubmitD3D12Fences. */
#define WNN_SUBMIT_D3D12_FENCES_INIT WNN_MAKE_STRUCT_(WNNSubmitD3D12Fences, { \
    /*.chain=*/WNN_MAKE_STRUCT_(WNNChainedStruct, {NULL WNN_COMMA_ WNNSType_SubmitD3D12Fences}) WNN_COMMA_ \
    /*.waitCount=*/0 WNN_COMMA_ \
    /*.waits=*/NULL WNN_COMMA_ \
    /*.signalCount=*/0 WNN_COMMA_ \
    /*.signals=*/NULL WNN_COMMA_ \
})

/** Describes a `VkBuffer` that the library needs. The library never maps it, so device-local memory is best. */
typedef struct WNNVulkanBufferRequest {
    WNNChainedStruct *nextInChain;
    /** A `VkBufferCreateInfo`. */
    const void *createInfo;
    uint64_t size;
    WNNMemoryPurpose purpose;
    WNNStringView label;
} WNNVulkanBufferRequest;

/** The defaults of @ref WNNVulkanBufferRequest. */
#define WNN_VULKAN_BUFFER_REQUEST_INIT WNN_MAKE_STRUCT_(WNNVulkanBufferRequest, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.createInfo=*/NULL WNN_COMMA_ \
    /*.size=*/0 WNN_COMMA_ \
    /*.purpose=*/WNNMemoryPurpose_Undefined WNN_COMMA_ \
    /*.label=*/WNN_STRING_VIEW_INIT WNN_COMMA_ \
})

/** A buffer from the caller's allocator. */
typedef struct WNNVulkanAllocation {
    WNNChainedStruct *nextInChain;
    /** A `VkBuffer` that is bound to memory. */
    uint64_t buffer;
    /** What the allocator needs to free it, such as a `VmaAllocation`. */
    void *token;
} WNNVulkanAllocation;

/** The defaults of @ref WNNVulkanAllocation. */
#define WNN_VULKAN_ALLOCATION_INIT WNN_MAKE_STRUCT_(WNNVulkanAllocation, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.buffer=*/0 WNN_COMMA_ \
    /*.token=*/NULL WNN_COMMA_ \
})

/**
 * Creates a buffer and fills in `allocation`. If there is no memory, leave its `buffer` 0. The request is
 * valid during the call.
 */
typedef void (*WNNVulkanCreateBufferCallback)(const WNNVulkanBufferRequest *request, WNNVulkanAllocation *allocation, void *userdata1, void *userdata2);

/** Frees a buffer. The library's work no longer uses it. */
typedef void (*WNNVulkanDestroyBufferCallback)(const WNNVulkanAllocation *allocation, void *userdata1, void *userdata2);

/**
 * Extends @ref WNNVulkanDeviceDescriptor. Makes the library get weights, scratch memory and tensors from
 * your allocator.
 *
 * The callbacks may run on any thread, several at once, until wnnContextDestroy() returns. They must not
 * call the library. Staging memory for reads and writes still comes from `vkAllocateMemory`.
 */
typedef struct WNNVulkanAllocator {
    WNNChainedStruct chain;
    WNNVulkanCreateBufferCallback createBuffer;
    WNNVulkanDestroyBufferCallback destroyBuffer;
    void *userdata1;
    void *userdata2;
} WNNVulkanAllocator;

/** The defaults of @ref WNNVulkanAllocator. */
#define WNN_VULKAN_ALLOCATOR_INIT WNN_MAKE_STRUCT_(WNNVulkanAllocator, { \
    /*.chain=*/WNN_MAKE_STRUCT_(WNNChainedStruct, {NULL WNN_COMMA_ WNNSType_VulkanAllocator}) WNN_COMMA_ \
    /*.createBuffer=*/NULL WNN_COMMA_ \
    /*.destroyBuffer=*/NULL WNN_COMMA_ \
    /*.userdata1=*/NULL WNN_COMMA_ \
    /*.userdata2=*/NULL WNN_COMMA_ \
})

/**
 * Extends @ref WNNVulkanDeviceDescriptor. Says when the library may use the caller's `VkQueue`s, and how
 * they were created.
 */
typedef struct WNNVulkanQueueAccess {
    WNNChainedStruct chain;
    /**
     * Whether the library may use the queues only inside wnnContextFlush(). All its work then waits for that
     * call, so a blocking build or read returns only after another thread has called wnnContextFlush().
     */
    WNNBool onlyInFlush;
    /** The `VkDeviceQueueCreateFlags` with which the queues were created. */
    uint32_t createFlags;
} WNNVulkanQueueAccess;

/** The defaults of @ref WNNVulkanQueueAccess. */
#define WNN_VULKAN_QUEUE_ACCESS_INIT WNN_MAKE_STRUCT_(WNNVulkanQueueAccess, { \
    /*.chain=*/WNN_MAKE_STRUCT_(WNNChainedStruct, {NULL WNN_COMMA_ WNNSType_VulkanQueueAccess}) WNN_COMMA_ \
    /*.onlyInFlush=*/WNN_FALSE WNN_COMMA_ \
    /*.createFlags=*/0 WNN_COMMA_ \
})

/**
 * Extends @ref WNNVulkanImageDescriptor. Gives the chroma image of an NV12 or P010 frame that is kept in two
 * images. The descriptor's `image` is then the luma image, and its `format` is that of the whole frame.
 */
typedef struct WNNVulkanChromaImage {
    WNNChainedStruct chain;
    /**
     * A `VkImage` of `R8G8_UNORM` or `R16G16_UNORM`, with half the width and height, rounded up. It must
     * have the same usage and layouts as the luma image.
     */
    uint64_t image;
} WNNVulkanChromaImage;

/** The defaults of @ref WNNVulkanChromaImage. */
#define WNN_VULKAN_CHROMA_IMAGE_INIT WNN_MAKE_STRUCT_(WNNVulkanChromaImage, { \
    /*.chain=*/WNN_MAKE_STRUCT_(WNNChainedStruct, {NULL WNN_COMMA_ WNNSType_VulkanChromaImage}) WNN_COMMA_ \
    /*.image=*/0 WNN_COMMA_ \
})

/** The caller's timeline `VkSemaphore`, and a value to wait for or to signal. */
typedef struct WNNVulkanSemaphore {
    WNNChainedStruct *nextInChain;
    /** A `VkSemaphore`, which must live until the submit is done. */
    uint64_t semaphore;
    uint64_t value;
} WNNVulkanSemaphore;

/** The defaults of @ref WNNVulkanSemaphore. */
#define WNN_VULKAN_SEMAPHORE_INIT WNN_MAKE_STRUCT_(WNNVulkanSemaphore, { \
    /*.nextInChain=*/NULL WNN_COMMA_ \
    /*.semaphore=*/0 WNN_COMMA_ \
    /*.value=*/0 WNN_COMMA_ \
})

/** Extends @ref WNNSubmitDescriptor. Orders a submit with the caller's own work on the device. */
typedef struct WNNSubmitVulkanSemaphores {
    WNNChainedStruct chain;
    size_t waitCount;
    /** The submit, and all later work on its hardware queue, starts once these values are reached. */
    const WNNVulkanSemaphore *waits;
    size_t signalCount;
    const WNNVulkanSemaphore *signals;
} WNNSubmitVulkanSemaphores;

/** The defaults of @ref WNNSubmitVulkanSemaphores. */
#define WNN_SUBMIT_VULKAN_SEMAPHORES_INIT WNN_MAKE_STRUCT_(WNNSubmitVulkanSemaphores, { \
    /*.chain=*/WNN_MAKE_STRUCT_(WNNChainedStruct, {NULL WNN_COMMA_ WNNSType_SubmitVulkanSemaphores}) WNN_COMMA_ \
    /*.waitCount=*/0 WNN_COMMA_ \
    /*.waits=*/NULL WNN_COMMA_ \
    /*.signalCount=*/0 WNN_COMMA_ \
    /*.signals=*/NULL WNN_COMMA_ \
})

/**
 * Extends @ref WNNWebGPUDeviceDescriptor. Says whether the device has packed dot products and matrix units.
 * Without this struct it has neither. Native float16 follows from @ref WNNFeatures_ShaderF16.
 */
typedef struct WNNWebGPUFastPaths {
    WNNChainedStruct chain;
    /**
     * Whether the host has the WGSL language feature `packed_4x8_integer_dot_product`, as wgpu-native and
     * Dawn do. Default: `WNN_TRUE`.
     */
    WNNBool packedDot;
    /**
     * `Undefined` if the device has no matrix units. They also need @ref WNNFeatures_ShaderF16 and
     * @ref WNNFeatures_Subgroups.
     */
    WNNMatrixDialect matrixDialect;
    /**
     * The M, N and K of a configuration that multiplies float16 matrices into float32: 8 or 16. It is 0
     * without matrix units.
     */
    uint32_t matrixSize;
} WNNWebGPUFastPaths;

/** The defaults of @ref WNNWebGPUFastPaths. */
#define WNN_WEBGPU_FAST_PATHS_INIT WNN_MAKE_STRUCT_(WNNWebGPUFastPaths, { \
    /*.chain=*/WNN_MAKE_STRUCT_(WNNChainedStruct, {NULL WNN_COMMA_ WNNSType_WebGPUFastPaths}) WNN_COMMA_ \
    /*.packedDot=*/WNN_TRUE WNN_COMMA_ \
    /*.matrixDialect=*/WNNMatrixDialect_Undefined WNN_COMMA_ \
    /*.matrixSize=*/0 WNN_COMMA_ \
})

typedef WNNError (*WNNProcGetLastError)(void);

typedef WNNProc (*WNNProcGetProcAddress)(WNNStringView name);

typedef uint32_t (*WNNProcGetVersion)(void);

typedef WNNInstance (*WNNProcCreateInstance)(const WNNInstanceDescriptor *WNN_NULLABLE descriptor);

typedef WNNStatus (*WNNProcGetVulkanRequirements)(const WNNVulkanAdapter *adapter, WNNVulkanRequirements *requirements);

typedef WNNStatus (*WNNProcGetVulkanRequirementsFor)(const WNNVulkanAdapter *adapter, WNNVulkanFeatures knownFeatures, WNNVulkanRequirements *requirements);

typedef WNNStatus (*WNNProcInstanceWaitAny)(WNNInstance instance, size_t futureCount, WNNFutureWaitInfo *futures, uint64_t timeoutNS);

typedef WNNStatus (*WNNProcInstanceProcessEvents)(WNNInstance instance);

typedef WNNStatus (*WNNProcInstanceCancelFuture)(WNNInstance instance, WNNFuture future);

typedef size_t (*WNNProcInstanceGetAdapterCount)(WNNInstance instance);

typedef WNNAdapter (*WNNProcInstanceGetAdapter)(WNNInstance instance, size_t index);

typedef WNNContext (*WNNProcInstanceCreateContext)(WNNInstance instance, const WNNContextOptions *WNN_NULLABLE options);

typedef WNNModel (*WNNProcInstanceLoadOnnxFile)(WNNInstance instance, WNNStringView path, const WNNModelOptions *WNN_NULLABLE options);

typedef WNNModel (*WNNProcInstanceLoadOnnx)(WNNInstance instance, const void *data, size_t size, const WNNModelOptions *WNN_NULLABLE options);

typedef WNNModel (*WNNProcInstanceLoadOnnxBorrowed)(WNNInstance instance, const void *data, size_t size, const WNNModelOptions *WNN_NULLABLE options, WNNReleaseCallbackInfo releaseCallbackInfo);

typedef WNNContext (*WNNProcInstanceCreateD3D12Context)(WNNInstance instance, const WNND3D12DeviceDescriptor *descriptor, const WNNContextOptions *WNN_NULLABLE options);

typedef WNNContext (*WNNProcInstanceCreateVulkanContext)(WNNInstance instance, const WNNVulkanDeviceDescriptor *descriptor, const WNNContextOptions *WNN_NULLABLE options);

typedef WNNContext (*WNNProcInstanceCreateWebGPUContext)(WNNInstance instance, const WNNWebGPUDeviceDescriptor *descriptor, const WNNContextOptions *WNN_NULLABLE options);

typedef WNNContext (*WNNProcInstanceCreateWireContext)(WNNInstance instance, const WNNWireTransport *transport, const WNNContextOptions *WNN_NULLABLE options);

typedef void (*WNNProcInstanceAddRef)(WNNInstance instance);

typedef void (*WNNProcInstanceRelease)(WNNInstance instance);

typedef WNNStatus (*WNNProcAdapterGetInfo)(WNNAdapter adapter, WNNAdapterInfo *info);

typedef void (*WNNProcAdapterAddRef)(WNNAdapter adapter);

typedef void (*WNNProcAdapterRelease)(WNNAdapter adapter);

typedef size_t (*WNNProcContextGetCacheData)(WNNContext context, void *data, size_t capacity);

typedef WNNStringView (*WNNProcContextGetLabel)(WNNContext context);

typedef WNNStatus (*WNNProcContextGetAdapterInfo)(WNNContext context, WNNAdapterInfo *info);

typedef WNNBool (*WNNProcContextIsAccelerated)(WNNContext context);

typedef WNNStatus (*WNNProcContextPushErrorScope)(WNNContext context, WNNStatus filter);

typedef WNNStatus (*WNNProcContextPopErrorScope)(WNNContext context, WNNError *WNN_NULLABLE error);

typedef WNNStatus (*WNNProcContextDestroy)(WNNContext context);

typedef WNNLostReason (*WNNProcContextGetLostReason)(WNNContext context);

typedef WNNFuture (*WNNProcContextOnLost)(WNNContext context, WNNLostCallbackInfo callbackInfo);

typedef WNNStatus (*WNNProcContextGetFastPathInfo)(WNNContext context, WNNFastPath path, WNNFastPathInfo *info);

typedef WNNStatus (*WNNProcContextCheckFastPaths)(WNNContext context);

typedef WNNStatus (*WNNProcContextGetLimits)(WNNContext context, WNNLimits *limits);

typedef WNNStatus (*WNNProcContextFindOpSupportLimit)(WNNContext context, WNNStringView operatorName, WNNStringView operandName, WNNTensorLimits *limits);

typedef size_t (*WNNProcContextGetOpSupportLimitCount)(WNNContext context);

typedef WNNStatus (*WNNProcContextGetOpSupportLimit)(WNNContext context, size_t index, WNNTensorLimits *limits);

typedef WNNStatus (*WNNProcContextGetMemoryUsage)(WNNContext context, WNNMemoryUsage *usage);

typedef WNNGraphBuilder (*WNNProcContextCreateGraphBuilder)(WNNContext context, const WNNGraphBuilderDescriptor *WNN_NULLABLE descriptor);

typedef WNNBuildMonitor (*WNNProcContextCreateBuildMonitor)(WNNContext context);

typedef WNNStatus (*WNNProcContextDispatch)(WNNContext context, WNNGraph graph, size_t inputCount, const WNNNamedTensor *inputs, size_t outputCount, const WNNNamedTensor *outputs, const WNNDispatchOptions *WNN_NULLABLE options);

typedef WNNGraph (*WNNProcContextBuildModel)(WNNContext context, WNNModel model, const WNNImportOptions *WNN_NULLABLE importOptions, const WNNBuildOptions *WNN_NULLABLE buildOptions);

typedef WNNSession (*WNNProcContextCreateSession)(WNNContext context, WNNModel model, const WNNBuildOptions *WNN_NULLABLE buildOptions);

typedef WNNModelSupport (*WNNProcContextCheckModel)(WNNContext context, WNNModel model, const WNNImportOptions *WNN_NULLABLE options);

typedef WNNBuffer (*WNNProcContextCreateBuffer)(WNNContext context, const WNNBufferDescriptor *descriptor);

typedef WNNStatus (*WNNProcContextWriteBuffer)(WNNContext context, WNNBuffer buffer, uint64_t offset, const void *data, size_t size);

typedef WNNStatus (*WNNProcContextReadBuffer)(WNNContext context, WNNBuffer buffer, uint64_t offset, void *data, size_t size);

typedef WNNFuture (*WNNProcContextReadBufferAsync)(WNNContext context, WNNBuffer buffer, uint64_t offset, uint64_t size, WNNReadCallbackInfo callbackInfo);

typedef WNNTensor (*WNNProcContextCreateTensor)(WNNContext context, const WNNTensorDescriptor *descriptor);

typedef WNNTensor (*WNNProcContextCreateConstantTensor)(WNNContext context, const WNNConstantTensorDescriptor *descriptor, const void *data, size_t size);

typedef WNNStatus (*WNNProcContextWriteTensor)(WNNContext context, WNNTensor tensor, const void *data, size_t size);

typedef WNNStatus (*WNNProcContextReadTensor)(WNNContext context, WNNTensor tensor, void *data, size_t size);

typedef WNNFuture (*WNNProcContextReadTensorAsync)(WNNContext context, WNNTensor tensor, WNNReadCallbackInfo callbackInfo);

typedef WNNCommandEncoder (*WNNProcContextCreateCommandEncoder)(WNNContext context, const WNNCommandEncoderDescriptor *WNN_NULLABLE descriptor);

typedef uint32_t (*WNNProcContextGetQueueCount)(WNNContext context);

typedef WNNQueue (*WNNProcContextGetQueue)(WNNContext context, uint32_t index);

typedef WNNStatus (*WNNProcContextFlush)(WNNContext context);

typedef WNNExecution (*WNNProcContextCreateExecution)(WNNContext context, const WNNExecutionDescriptor *descriptor);

typedef WNNProfile (*WNNProcContextCreateProfile)(WNNContext context, const WNNProfileDescriptor *descriptor);

typedef WNNStatus (*WNNProcContextReadProfile)(WNNContext context, WNNProfile profile, size_t timeCount, WNNStepTime *times);

typedef WNNFuture (*WNNProcContextReadProfileAsync)(WNNContext context, WNNProfile profile, WNNProfileCallbackInfo callbackInfo);

typedef WNNConversion (*WNNProcContextCreateConversion)(WNNContext context, const WNNConversionDescriptor *descriptor);

typedef WNNHlslCompiler (*WNNProcContextGetHlslCompiler)(WNNContext context);

typedef WNNBuffer (*WNNProcContextImportD3D12Buffer)(WNNContext context, const WNND3D12BufferDescriptor *descriptor);

typedef WNNTexture (*WNNProcContextImportD3D12Texture)(WNNContext context, const WNND3D12TextureDescriptor *descriptor);

typedef WNNBuffer (*WNNProcContextImportVulkanBuffer)(WNNContext context, const WNNVulkanBufferDescriptor *descriptor);

typedef WNNTexture (*WNNProcContextImportVulkanImage)(WNNContext context, const WNNVulkanImageDescriptor *descriptor);

typedef WNNStatus (*WNNProcContextLose)(WNNContext context, WNNStringView message);

typedef WNNBuffer (*WNNProcContextImportWebGPUBuffer)(WNNContext context, const WNNWebGPUBufferDescriptor *descriptor);

typedef WNNTexture (*WNNProcContextImportWebGPUTexture)(WNNContext context, const WNNWebGPUTextureDescriptor *descriptor);

typedef WNNTicket (*WNNProcContextRecordWebGPUCommands)(WNNContext context, void *encoder, size_t commandBufferCount, const WNNCommandBuffer *commandBuffers);

typedef WNNBuffer (*WNNProcContextBorrowBuffer)(WNNContext context, const WNNBorrowDescriptor *descriptor);

typedef WNNTexture (*WNNProcContextBorrowTexture)(WNNContext context, const WNNBorrowDescriptor *descriptor);

typedef WNNWireServer (*WNNProcContextCreateWireServer)(WNNContext context, const WNNWireTransport *transport, const WNNWireServerOptions *WNN_NULLABLE options);

typedef void (*WNNProcContextAddRef)(WNNContext context);

typedef void (*WNNProcContextRelease)(WNNContext context);

typedef WNNOperand (*WNNProcGraphBuilderInput)(WNNGraphBuilder builder, WNNStringView name, const WNNOperandDescriptor *descriptor);

typedef WNNOperand (*WNNProcGraphBuilderConstant)(WNNGraphBuilder builder, const WNNOperandDescriptor *descriptor, const void *data, size_t size);

typedef WNNOperand (*WNNProcGraphBuilderConstantBorrowed)(WNNGraphBuilder builder, const WNNOperandDescriptor *descriptor, const void *data, size_t size, WNNReleaseCallbackInfo releaseCallbackInfo);

typedef WNNOperand (*WNNProcGraphBuilderConstantScalar)(WNNGraphBuilder builder, WNNOperandDataType dataType, WNNNumber value);

typedef WNNOperand (*WNNProcGraphBuilderConstantTensor)(WNNGraphBuilder builder, WNNTensor tensor);

typedef WNNGraph (*WNNProcGraphBuilderBuild)(WNNGraphBuilder builder, size_t outputCount, const WNNNamedOperand *outputs, const WNNBuildOptions *WNN_NULLABLE options);

typedef WNNFuture (*WNNProcGraphBuilderBuildAsync)(WNNGraphBuilder builder, size_t outputCount, const WNNNamedOperand *outputs, const WNNBuildOptions *WNN_NULLABLE options, WNNBuildCallbackInfo callbackInfo);

typedef WNNOperand (*WNNProcGraphBuilderDynamicReshape)(WNNGraphBuilder builder, WNNOperand input, size_t newRank, const WNNStringView *newShape, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderDynamicExpand)(WNNGraphBuilder builder, WNNOperand input, size_t newRank, const WNNStringView *newShape, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderDynamicSlice)(WNNGraphBuilder builder, WNNOperand input, size_t startCount, const WNNStringView *starts, size_t sizeCount, const WNNStringView *sizes, const WNNSliceOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderDynamicResample2d)(WNNGraphBuilder builder, WNNOperand input, size_t newSizeCount, const WNNStringView *newSizes, const WNNResample2dOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderDynamicRange)(WNNGraphBuilder builder, WNNStringView start, WNNStringView length, int32_t step, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderAdd)(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderSub)(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderMul)(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderDiv)(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderMax)(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderMin)(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderPow)(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderEqual)(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderNotEqual)(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderGreater)(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderGreaterOrEqual)(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderLesser)(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderLesserOrEqual)(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderLogicalNot)(WNNGraphBuilder builder, WNNOperand a, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderLogicalAnd)(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderLogicalOr)(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderLogicalXor)(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderIsNaN)(WNNGraphBuilder builder, WNNOperand a, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderIsInfinite)(WNNGraphBuilder builder, WNNOperand a, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderWhere)(WNNGraphBuilder builder, WNNOperand condition, WNNOperand trueValue, WNNOperand falseValue, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderAbs)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderCeil)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderCos)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderErf)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderExp)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderFloor)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderIdentity)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderLog)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderNeg)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderReciprocal)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderRoundEven)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderSign)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderSin)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderSqrt)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderTan)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderClamp)(WNNGraphBuilder builder, WNNOperand input, const WNNClampOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderElu)(WNNGraphBuilder builder, WNNOperand input, const WNNEluOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderGelu)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderHardSigmoid)(WNNGraphBuilder builder, WNNOperand input, const WNNHardSigmoidOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderHardSwish)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderLeakyRelu)(WNNGraphBuilder builder, WNNOperand input, const WNNLeakyReluOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderLinear)(WNNGraphBuilder builder, WNNOperand input, const WNNLinearOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderPrelu)(WNNGraphBuilder builder, WNNOperand input, WNNOperand slope, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderRelu)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderSigmoid)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderSoftplus)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderSoftsign)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderTanh)(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderCast)(WNNGraphBuilder builder, WNNOperand input, WNNOperandDataType dataType, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderQuantizeLinear)(WNNGraphBuilder builder, WNNOperand input, WNNOperand scale, WNNOperand zeroPoint, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderDequantizeLinear)(WNNGraphBuilder builder, WNNOperand input, WNNOperand scale, WNNOperand zeroPoint, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderMatmul)(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderGemm)(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNGemmOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderConv2d)(WNNGraphBuilder builder, WNNOperand input, WNNOperand filter, const WNNConv2dOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderConvTranspose2d)(WNNGraphBuilder builder, WNNOperand input, WNNOperand filter, const WNNConvTranspose2dOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderAveragePool2d)(WNNGraphBuilder builder, WNNOperand input, const WNNPool2dOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderL2Pool2d)(WNNGraphBuilder builder, WNNOperand input, const WNNPool2dOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderMaxPool2d)(WNNGraphBuilder builder, WNNOperand input, const WNNPool2dOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderBatchNormalization)(WNNGraphBuilder builder, WNNOperand input, WNNOperand mean, WNNOperand variance, const WNNBatchNormalizationOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderInstanceNormalization)(WNNGraphBuilder builder, WNNOperand input, const WNNInstanceNormalizationOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderLayerNormalization)(WNNGraphBuilder builder, WNNOperand input, const WNNLayerNormalizationOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderGather)(WNNGraphBuilder builder, WNNOperand input, WNNOperand indices, const WNNGatherOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderGatherElements)(WNNGraphBuilder builder, WNNOperand input, WNNOperand indices, const WNNGatherOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderGatherND)(WNNGraphBuilder builder, WNNOperand input, WNNOperand indices, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderScatterElements)(WNNGraphBuilder builder, WNNOperand input, WNNOperand indices, WNNOperand updates, const WNNScatterOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderScatterND)(WNNGraphBuilder builder, WNNOperand input, WNNOperand indices, WNNOperand updates, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderResample2d)(WNNGraphBuilder builder, WNNOperand input, const WNNResample2dOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderReverse)(WNNGraphBuilder builder, WNNOperand input, const WNNReverseOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderTranspose)(WNNGraphBuilder builder, WNNOperand input, const WNNTransposeOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderTriangular)(WNNGraphBuilder builder, WNNOperand input, const WNNTriangularOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderReshape)(WNNGraphBuilder builder, WNNOperand input, size_t newRank, const uint32_t *newShape, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderExpand)(WNNGraphBuilder builder, WNNOperand input, size_t newRank, const uint32_t *newShape, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderTile)(WNNGraphBuilder builder, WNNOperand input, size_t repetitionCount, const uint32_t *repetitions, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderSlice)(WNNGraphBuilder builder, WNNOperand input, size_t startCount, const uint32_t *starts, size_t sizeCount, const uint32_t *sizes, const WNNSliceOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderPad)(WNNGraphBuilder builder, WNNOperand input, size_t beginningPaddingCount, const uint32_t *beginningPadding, size_t endingPaddingCount, const uint32_t *endingPadding, const WNNPadOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderConcat)(WNNGraphBuilder builder, size_t inputCount, const WNNOperand *inputs, uint32_t axis, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperandList (*WNNProcGraphBuilderSplit)(WNNGraphBuilder builder, WNNOperand input, size_t splitCount, const uint32_t *splits, const WNNSplitOptions *WNN_NULLABLE options);

typedef WNNOperandList (*WNNProcGraphBuilderGru)(WNNGraphBuilder builder, WNNOperand input, WNNOperand weight, WNNOperand recurrentWeight, uint32_t steps, uint32_t hiddenSize, const WNNGruOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderGruCell)(WNNGraphBuilder builder, WNNOperand input, WNNOperand weight, WNNOperand recurrentWeight, WNNOperand hiddenState, uint32_t hiddenSize, const WNNGruCellOptions *WNN_NULLABLE options);

typedef WNNOperandList (*WNNProcGraphBuilderLstm)(WNNGraphBuilder builder, WNNOperand input, WNNOperand weight, WNNOperand recurrentWeight, uint32_t steps, uint32_t hiddenSize, const WNNLstmOptions *WNN_NULLABLE options);

typedef WNNOperandList (*WNNProcGraphBuilderLstmCell)(WNNGraphBuilder builder, WNNOperand input, WNNOperand weight, WNNOperand recurrentWeight, WNNOperand hiddenState, WNNOperand cellState, uint32_t hiddenSize, const WNNLstmCellOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderReduceL1)(WNNGraphBuilder builder, WNNOperand input, const WNNReduceOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderReduceL2)(WNNGraphBuilder builder, WNNOperand input, const WNNReduceOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderReduceLogSum)(WNNGraphBuilder builder, WNNOperand input, const WNNReduceOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderReduceLogSumExp)(WNNGraphBuilder builder, WNNOperand input, const WNNReduceOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderReduceMax)(WNNGraphBuilder builder, WNNOperand input, const WNNReduceOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderReduceMean)(WNNGraphBuilder builder, WNNOperand input, const WNNReduceOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderReduceMin)(WNNGraphBuilder builder, WNNOperand input, const WNNReduceOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderReduceProduct)(WNNGraphBuilder builder, WNNOperand input, const WNNReduceOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderReduceSum)(WNNGraphBuilder builder, WNNOperand input, const WNNReduceOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderReduceSumSquare)(WNNGraphBuilder builder, WNNOperand input, const WNNReduceOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderArgMin)(WNNGraphBuilder builder, WNNOperand input, uint32_t axis, const WNNArgMinMaxOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderArgMax)(WNNGraphBuilder builder, WNNOperand input, uint32_t axis, const WNNArgMinMaxOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderCumulativeSum)(WNNGraphBuilder builder, WNNOperand input, uint32_t axis, const WNNCumulativeSumOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderSoftmax)(WNNGraphBuilder builder, WNNOperand input, uint32_t axis, const WNNOperatorOptions *WNN_NULLABLE options);

typedef WNNOperandList (*WNNProcGraphBuilderImportModel)(WNNGraphBuilder builder, WNNModel model, const WNNImportOptions *WNN_NULLABLE options);

typedef WNNOperand (*WNNProcGraphBuilderDynamicInput)(WNNGraphBuilder builder, WNNStringView name, const WNNDynamicOperandDescriptor *descriptor);

typedef void (*WNNProcGraphBuilderAddRef)(WNNGraphBuilder graphBuilder);

typedef void (*WNNProcGraphBuilderRelease)(WNNGraphBuilder graphBuilder);

typedef WNNStatus (*WNNProcBuildMonitorCancel)(WNNBuildMonitor buildMonitor);

typedef size_t (*WNNProcBuildMonitorGetNeededShaderCount)(WNNBuildMonitor buildMonitor);

typedef size_t (*WNNProcBuildMonitorGetCompiledShaderCount)(WNNBuildMonitor buildMonitor);

typedef void (*WNNProcBuildMonitorAddRef)(WNNBuildMonitor buildMonitor);

typedef void (*WNNProcBuildMonitorRelease)(WNNBuildMonitor buildMonitor);

typedef WNNError (*WNNProcOperandGetError)(WNNOperand operand);

typedef WNNOperandDataType (*WNNProcOperandGetDataType)(WNNOperand operand);

typedef WNNShape (*WNNProcOperandGetShape)(WNNOperand operand);

typedef WNNStringView (*WNNProcOperandGetName)(WNNOperand operand);

typedef WNNBool (*WNNProcOperandIsConstant)(WNNOperand operand);

typedef WNNStringView (*WNNProcOperandGetSizeExpression)(WNNOperand operand, size_t axis);

typedef void (*WNNProcOperandAddRef)(WNNOperand operand);

typedef void (*WNNProcOperandRelease)(WNNOperand operand);

typedef WNNError (*WNNProcOperandListGetError)(WNNOperandList operandList);

typedef size_t (*WNNProcOperandListGetCount)(WNNOperandList operandList);

typedef WNNOperand (*WNNProcOperandListGetOperand)(WNNOperandList operandList, size_t index);

typedef void (*WNNProcOperandListAddRef)(WNNOperandList operandList);

typedef void (*WNNProcOperandListRelease)(WNNOperandList operandList);

typedef WNNStringView (*WNNProcGraphGetLabel)(WNNGraph graph);

typedef size_t (*WNNProcGraphGetInputCount)(WNNGraph graph);

typedef WNNStatus (*WNNProcGraphGetInput)(WNNGraph graph, size_t index, WNNPortInfo *info);

typedef size_t (*WNNProcGraphGetOutputCount)(WNNGraph graph);

typedef WNNStatus (*WNNProcGraphGetOutput)(WNNGraph graph, size_t index, WNNPortInfo *info);

typedef size_t (*WNNProcGraphGetStepCount)(WNNGraph graph);

typedef WNNStatus (*WNNProcGraphGetStep)(WNNGraph graph, size_t index, WNNStepInfo *info);

typedef uint64_t (*WNNProcGraphGetWeightSize)(WNNGraph graph);

typedef uint64_t (*WNNProcGraphGetScratchSize)(WNNGraph graph);

typedef WNNStatus (*WNNProcGraphDestroy)(WNNGraph graph);

typedef size_t (*WNNProcGraphGetDimensionCount)(WNNGraph graph);

typedef WNNStatus (*WNNProcGraphGetDimension)(WNNGraph graph, size_t index, WNNDimension *dimension);

typedef WNNStringView (*WNNProcGraphGetInputSizeExpression)(WNNGraph graph, size_t index, size_t axis);

typedef WNNStringView (*WNNProcGraphGetOutputSizeExpression)(WNNGraph graph, size_t index, size_t axis);

typedef WNNStatus (*WNNProcGraphComputeOutputShape)(WNNGraph graph, size_t index, size_t dimensionCount, const WNNNamedDimension *dimensions, size_t rank, uint32_t *shape);

typedef size_t (*WNNProcGraphGetScratchBlockCount)(WNNGraph graph);

typedef uint64_t (*WNNProcGraphGetScratchBlockSize)(WNNGraph graph, size_t index);

typedef void (*WNNProcGraphAddRef)(WNNGraph graph);

typedef void (*WNNProcGraphRelease)(WNNGraph graph);

typedef size_t (*WNNProcModelGetInputCount)(WNNModel model);

typedef WNNStatus (*WNNProcModelGetInput)(WNNModel model, size_t index, WNNModelPortInfo *info);

typedef WNNStringView (*WNNProcModelGetInputDimensionName)(WNNModel model, size_t index, size_t axis);

typedef size_t (*WNNProcModelGetOptionalInputCount)(WNNModel model);

typedef WNNStatus (*WNNProcModelGetOptionalInput)(WNNModel model, size_t index, WNNModelPortInfo *info);

typedef WNNStringView (*WNNProcModelGetOptionalInputDimensionName)(WNNModel model, size_t index, size_t axis);

typedef size_t (*WNNProcModelGetOutputCount)(WNNModel model);

typedef WNNStatus (*WNNProcModelGetOutput)(WNNModel model, size_t index, WNNModelPortInfo *info);

typedef WNNStringView (*WNNProcModelGetOutputDimensionName)(WNNModel model, size_t index, size_t axis);

typedef size_t (*WNNProcModelGetFreeDimensionCount)(WNNModel model);

typedef WNNStringView (*WNNProcModelGetFreeDimensionName)(WNNModel model, size_t index);

typedef WNNStatus (*WNNProcModelGetMetadata)(WNNModel model, WNNModelMetadata *metadata);

typedef size_t (*WNNProcModelGetPropertyCount)(WNNModel model);

typedef WNNStatus (*WNNProcModelGetProperty)(WNNModel model, size_t index, WNNModelProperty *property);

typedef void (*WNNProcModelAddRef)(WNNModel model);

typedef void (*WNNProcModelRelease)(WNNModel model);

typedef WNNRunPlan (*WNNProcSessionPrepare)(WNNSession session, const WNNRunDescriptor *descriptor);

typedef WNNBool (*WNNProcSessionNeedsBuild)(WNNSession session, const WNNRunDescriptor *descriptor);

typedef uint64_t (*WNNProcSessionGetBuildCount)(WNNSession session);

typedef void (*WNNProcSessionAddRef)(WNNSession session);

typedef void (*WNNProcSessionRelease)(WNNSession session);

typedef WNNBool (*WNNProcRunPlanHasGraph)(WNNRunPlan runPlan);

typedef WNNGraph (*WNNProcRunPlanGetGraph)(WNNRunPlan runPlan);

typedef size_t (*WNNProcRunPlanGetOutputCount)(WNNRunPlan runPlan);

typedef WNNStatus (*WNNProcRunPlanGetOutput)(WNNRunPlan runPlan, size_t index, WNNModelPortInfo *info);

typedef void (*WNNProcRunPlanAddRef)(WNNRunPlan runPlan);

typedef void (*WNNProcRunPlanRelease)(WNNRunPlan runPlan);

typedef size_t (*WNNProcModelSupportGetNodeCount)(WNNModelSupport modelSupport);

typedef WNNStatus (*WNNProcModelSupportGetNode)(WNNModelSupport modelSupport, size_t index, WNNNodeSupport *node);

typedef void (*WNNProcModelSupportAddRef)(WNNModelSupport modelSupport);

typedef void (*WNNProcModelSupportRelease)(WNNModelSupport modelSupport);

typedef WNNStringView (*WNNProcBufferGetLabel)(WNNBuffer buffer);

typedef uint64_t (*WNNProcBufferGetSize)(WNNBuffer buffer);

typedef WNNBool (*WNNProcBufferIsReadable)(WNNBuffer buffer);

typedef WNNBool (*WNNProcBufferIsWritable)(WNNBuffer buffer);

typedef WNNStatus (*WNNProcBufferDestroy)(WNNBuffer buffer);

typedef WNNTensor (*WNNProcBufferCreateView)(WNNBuffer buffer, const WNNBufferViewDescriptor *descriptor);

typedef void *(*WNNProcBufferGetD3D12Resource)(WNNBuffer buffer);

typedef uint64_t (*WNNProcBufferGetVulkanBuffer)(WNNBuffer buffer);

typedef void *(*WNNProcBufferGetWebGPUBuffer)(WNNBuffer buffer);

typedef void (*WNNProcBufferAddRef)(WNNBuffer buffer);

typedef void (*WNNProcBufferRelease)(WNNBuffer buffer);

typedef WNNStringView (*WNNProcTensorGetLabel)(WNNTensor tensor);

typedef WNNOperandDataType (*WNNProcTensorGetDataType)(WNNTensor tensor);

typedef WNNShape (*WNNProcTensorGetShape)(WNNTensor tensor);

typedef uint64_t (*WNNProcTensorGetByteLength)(WNNTensor tensor);

typedef WNNBuffer (*WNNProcTensorGetBuffer)(WNNTensor tensor);

typedef uint64_t (*WNNProcTensorGetOffset)(WNNTensor tensor);

typedef WNNBool (*WNNProcTensorIsReadable)(WNNTensor tensor);

typedef WNNBool (*WNNProcTensorIsWritable)(WNNTensor tensor);

typedef WNNBool (*WNNProcTensorIsConstant)(WNNTensor tensor);

typedef WNNStatus (*WNNProcTensorDestroy)(WNNTensor tensor);

typedef void *(*WNNProcTensorGetD3D12Resource)(WNNTensor tensor);

typedef uint64_t (*WNNProcTensorGetVulkanBuffer)(WNNTensor tensor);

typedef void *(*WNNProcTensorGetWebGPUBuffer)(WNNTensor tensor);

typedef void (*WNNProcTensorAddRef)(WNNTensor tensor);

typedef void (*WNNProcTensorRelease)(WNNTensor tensor);

typedef WNNStatus (*WNNProcCommandEncoderDispatch)(WNNCommandEncoder encoder, WNNGraph graph, size_t inputCount, const WNNNamedTensor *inputs, size_t outputCount, const WNNNamedTensor *outputs, const WNNDispatchOptions *WNN_NULLABLE options);

typedef WNNStatus (*WNNProcCommandEncoderCopyTensor)(WNNCommandEncoder encoder, WNNTensor source, WNNTensor destination);

typedef WNNStatus (*WNNProcCommandEncoderClearTensor)(WNNCommandEncoder encoder, WNNTensor tensor);

typedef WNNStatus (*WNNProcCommandEncoderPushDebugGroup)(WNNCommandEncoder encoder, WNNStringView label);

typedef WNNStatus (*WNNProcCommandEncoderPopDebugGroup)(WNNCommandEncoder encoder);

typedef WNNCommandBuffer (*WNNProcCommandEncoderFinish)(WNNCommandEncoder encoder, const WNNCommandBufferDescriptor *WNN_NULLABLE descriptor);

typedef WNNStatus (*WNNProcCommandEncoderDispatchSteps)(WNNCommandEncoder encoder, WNNExecution execution, size_t stepCount);

typedef WNNStatus (*WNNProcCommandEncoderDispatchSlice)(WNNCommandEncoder encoder, WNNExecution execution);

typedef WNNStatus (*WNNProcCommandEncoderConvert)(WNNCommandEncoder encoder, WNNConversion conversion);

typedef void (*WNNProcCommandEncoderAddRef)(WNNCommandEncoder commandEncoder);

typedef void (*WNNProcCommandEncoderRelease)(WNNCommandEncoder commandEncoder);

typedef WNNStringView (*WNNProcCommandBufferGetLabel)(WNNCommandBuffer commandBuffer);

typedef WNNError (*WNNProcCommandBufferGetError)(WNNCommandBuffer commandBuffer);

typedef void (*WNNProcCommandBufferAddRef)(WNNCommandBuffer commandBuffer);

typedef void (*WNNProcCommandBufferRelease)(WNNCommandBuffer commandBuffer);

typedef uint32_t (*WNNProcQueueGetIndex)(WNNQueue queue);

typedef uint32_t (*WNNProcQueueGetHardwareIndex)(WNNQueue queue);

typedef WNNStatus (*WNNProcQueueSubmit)(WNNQueue queue, const WNNSubmitDescriptor *descriptor);

typedef WNNStatus (*WNNProcQueueSignal)(WNNQueue queue, uint64_t value);

typedef WNNStatus (*WNNProcQueueWait)(WNNQueue queue, WNNQueue other, uint64_t value);

typedef uint64_t (*WNNProcQueueGetSignaledValue)(WNNQueue queue);

typedef uint64_t (*WNNProcQueueGetCompletedValue)(WNNQueue queue);

typedef WNNStatus (*WNNProcQueueAwaitValue)(WNNQueue queue, uint64_t value, uint64_t timeoutNS);

typedef WNNFuture (*WNNProcQueueAwaitValueAsync)(WNNQueue queue, uint64_t value, WNNDoneCallbackInfo callbackInfo);

typedef WNNStatus (*WNNProcQueueAwaitWorkDone)(WNNQueue queue);

typedef WNNFuture (*WNNProcQueueAwaitWorkDoneAsync)(WNNQueue queue, WNNDoneCallbackInfo callbackInfo);

typedef WNNTicket (*WNNProcQueueRecordVulkanCommands)(WNNQueue queue, void *vulkanCommandBuffer, size_t commandBufferCount, const WNNCommandBuffer *commandBuffers);

typedef void (*WNNProcQueueAddRef)(WNNQueue queue);

typedef void (*WNNProcQueueRelease)(WNNQueue queue);

typedef WNNStringView (*WNNProcExecutionGetLabel)(WNNExecution execution);

typedef size_t (*WNNProcExecutionGetNextStep)(WNNExecution execution);

typedef WNNStatus (*WNNProcExecutionSetSlices)(WNNExecution execution, uint32_t sliceCount, size_t costCount, const uint64_t *costs);

typedef uint32_t (*WNNProcExecutionGetSliceCount)(WNNExecution execution);

typedef size_t (*WNNProcExecutionGetSliceEnd)(WNNExecution execution, uint32_t index);

typedef WNNStatus (*WNNProcExecutionReset)(WNNExecution execution);

typedef void (*WNNProcExecutionAddRef)(WNNExecution execution);

typedef void (*WNNProcExecutionRelease)(WNNExecution execution);

typedef WNNStringView (*WNNProcProfileGetLabel)(WNNProfile profile);

typedef void (*WNNProcProfileAddRef)(WNNProfile profile);

typedef void (*WNNProcProfileRelease)(WNNProfile profile);

typedef WNNStringView (*WNNProcTextureGetLabel)(WNNTexture texture);

typedef uint32_t (*WNNProcTextureGetWidth)(WNNTexture texture);

typedef uint32_t (*WNNProcTextureGetHeight)(WNNTexture texture);

typedef WNNStatus (*WNNProcTextureDestroy)(WNNTexture texture);

typedef void (*WNNProcTextureAddRef)(WNNTexture texture);

typedef void (*WNNProcTextureRelease)(WNNTexture texture);

typedef WNNStringView (*WNNProcConversionGetLabel)(WNNConversion conversion);

typedef void (*WNNProcConversionAddRef)(WNNConversion conversion);

typedef void (*WNNProcConversionRelease)(WNNConversion conversion);

typedef WNNStatus (*WNNProcTicketRetire)(WNNTicket ticket, WNNTicketOutcome outcome);

typedef void (*WNNProcTicketAddRef)(WNNTicket ticket);

typedef void (*WNNProcTicketRelease)(WNNTicket ticket);

typedef WNNStatus (*WNNProcWireServerServe)(WNNWireServer server, uint64_t timeoutNS);

typedef WNNStatus (*WNNProcWireServerLendBuffer)(WNNWireServer server, const WNNBufferLoanDescriptor *descriptor);

typedef WNNStatus (*WNNProcWireServerLendTexture)(WNNWireServer server, const WNNTextureLoanDescriptor *descriptor);

typedef WNNStatus (*WNNProcWireServerRevokeLoan)(WNNWireServer server, WNNStringView name);

typedef WNNStatus (*WNNProcWireServerGetUsage)(WNNWireServer server, WNNWireUsage *usage);

typedef WNNStringView (*WNNProcWireServerGetLabel)(WNNWireServer server);

typedef WNNStatus (*WNNProcWireServerDestroy)(WNNWireServer server);

typedef void (*WNNProcWireServerAddRef)(WNNWireServer wireServer);

typedef void (*WNNProcWireServerRelease)(WNNWireServer wireServer);

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * Takes the latest error that a call reported on this thread. Calls that succeed leave it in place.
 *
 * - Ownership: the message is valid until this function or wnnContextPopErrorScope() returns another on this
 *   thread.
 * - Errors: none.
 * - Timeline: content.
 */
WNN_EXPORT WNNError wnnGetLastError(void);

/**
 * The function of this header that has the name, or `NULL` if there is none.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNProc wnnGetProcAddress(WNNStringView name);

/**
 * The version of the library, in the form of @ref WNN_MAKE_VERSION.
 *
 * - Ownership: unchanged.
 * - Errors: none.
 * - Timeline: content.
 */
WNN_EXPORT uint32_t wnnGetVersion(void);

/**
 * Creates an instance. This opens no device, and succeeds on a machine that has none.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: content.
 */
WNN_EXPORT WNNInstance wnnCreateInstance(const WNNInstanceDescriptor *WNN_NULLABLE descriptor);

/**
 * Gives a fixed set of requirements, which later versions will not change. It requires Vulkan 1.2 and
 * `TimelineSemaphore`, and prefers `SubgroupSizeControl`, `ShaderInt64` and `ShaderFloat16` where the device
 * has them. New code should call wnnGetVulkanRequirementsFor(), which requires less and knows more features.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status. Too old a Vulkan is a @ref WNNStatus_NotSupportedError.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnGetVulkanRequirements(const WNNVulkanAdapter *adapter, WNNVulkanRequirements *requirements);

/**
 * Says what to enable on a device for the library. Call it before `vkCreateDevice`, and pass in
 * `knownFeatures` the features that you are able to enable. The preferred features are chosen among those.
 * It requires Vulkan 1.1, and no feature.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status. Too old a Vulkan is a @ref WNNStatus_NotSupportedError.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnGetVulkanRequirementsFor(const WNNVulkanAdapter *adapter, WNNVulkanFeatures knownFeatures, WNNVulkanRequirements *requirements);

/**
 * Waits until one of the futures is complete, runs the callbacks of those that are, and marks them.
 * They may come from any contexts and queues of the instance. A timeout of 0 polls.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status, which is @ref WNNStatus_TimedOut if none completed.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnInstanceWaitAny(WNNInstance instance, size_t futureCount, WNNFutureWaitInfo *futures, uint64_t timeoutNS);

/**
 * Runs the callbacks of completed futures whose mode allows it. It does not wait for the device. With a
 * @ref WNNInstanceThreads that has no `startJob`, it also runs pending builds, which can take long.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnInstanceProcessEvents(WNNInstance instance);

/**
 * Completes a future with @ref WNNStatus_Cancelled, unless it is complete already. A build stops early.
 * Work that was submitted to a queue still runs.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnInstanceCancelFuture(WNNInstance instance, WNNFuture future);

/**
 * The number of adapters, which is 0 on a machine with no driver. The list is made on first use.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT size_t wnnInstanceGetAdapterCount(WNNInstance instance);

/**
 * An adapter of the list.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: content.
 */
WNN_EXPORT WNNAdapter wnnInstanceGetAdapter(WNNInstance instance, size_t index);

/**
 * Creates a context on a device that the library opens: a GPU, or a software driver if there is none.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`. With no adapter at all it is a
 *   @ref WNNStatus_NotSupportedError.
 * - Timeline: content.
 */
WNN_EXPORT WNNContext wnnInstanceCreateContext(WNNInstance instance, const WNNContextOptions *WNN_NULLABLE options);

/**
 * Loads an ONNX file, and the external data that it names in its folder. The path is UTF-8.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`. The message says so if the file is truncated, a Git LFS
 *   pointer or of another format. Operators are not looked at until the model is imported.
 * - Timeline: content.
 */
WNN_EXPORT WNNModel wnnInstanceLoadOnnxFile(WNNInstance instance, WNNStringView path, const WNNModelOptions *WNN_NULLABLE options);

/**
 * Loads a copy of the bytes of an ONNX file.
 *
 * - Ownership: the caller releases the result.
 * - Errors: as for wnnInstanceLoadOnnxFile().
 * - Timeline: content.
 */
WNN_EXPORT WNNModel wnnInstanceLoadOnnx(WNNInstance instance, const void *data, size_t size, const WNNModelOptions *WNN_NULLABLE options);

/**
 * Loads the bytes of an ONNX file in place, so that a mapped or embedded model is not held twice.
 *
 * - Ownership: the caller releases the result. `data` must stay valid and unchanged until the callback runs,
 *   which is at the latest when the model and the builders that imported it are released and their builds
 *   have ended.
 * - Errors: as for wnnInstanceLoadOnnxFile().
 * - Timeline: content.
 */
WNN_EXPORT WNNModel wnnInstanceLoadOnnxBorrowed(WNNInstance instance, const void *data, size_t size, const WNNModelOptions *WNN_NULLABLE options, WNNReleaseCallbackInfo releaseCallbackInfo);

/**
 * Creates a context on the caller's `ID3D12Device`. The options that choose an adapter have no effect.
 *
 * - Ownership: the caller releases the result. The context holds references to the device and the queue until
 *   it is destroyed or its last reference is gone. It then waits for all work on the queue, including the
 *   caller's.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: content.
 */
WNN_EXPORT WNNContext wnnInstanceCreateD3D12Context(WNNInstance instance, const WNND3D12DeviceDescriptor *descriptor, const WNNContextOptions *WNN_NULLABLE options);

/**
 * Creates a context on the caller's `VkDevice`. The options that choose an adapter have no effect.
 *
 * - Ownership: the caller releases the result. The caller still owns the device. The device, its instance and
 *   the userdata of the callbacks must live until wnnContextDestroy() returns.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: content.
 */
WNN_EXPORT WNNContext wnnInstanceCreateVulkanContext(WNNInstance instance, const WNNVulkanDeviceDescriptor *descriptor, const WNNContextOptions *WNN_NULLABLE options);

/**
 * Creates a context on the caller's `WGPUDevice`. The options that choose an adapter have no effect.
 *
 * - Ownership: the caller releases the result. The context holds a reference to the device, and to the
 *   instance if there is one, until it is destroyed or its last reference is gone.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: content.
 */
WNN_EXPORT WNNContext wnnInstanceCreateWebGPUContext(WNNInstance instance, const WNNWebGPUDeviceDescriptor *descriptor, const WNNContextOptions *WNN_NULLABLE options);

/**
 * Creates a context on the device of the @ref WNNWireServer at the other end of `transport`, and waits for its answer.
 * It needs no driver. All of this header works on it, except sharing objects with a native API. The options that choose
 * an adapter have no effect.
 *
 * The context is lost when the stream closes, or when the server ends the client. Creating and destroying it wait until
 * the host serves it or closes the stream, so one thread cannot be both ends.
 *
 * - Ownership: the caller releases the result. The context uses the transport until it is destroyed or its
 *   last reference is gone.
 * - Errors: reported, and the result is `NULL`. It is an error if the server has another version of the
 *   library.
 * - Timeline: content.
 */
WNN_EXPORT WNNContext wnnInstanceCreateWireContext(WNNInstance instance, const WNNWireTransport *transport, const WNNContextOptions *WNN_NULLABLE options);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnInstanceAddRef(WNNInstance instance);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnInstanceRelease(WNNInstance instance);

/**
 * Describes the adapter.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnAdapterGetInfo(WNNAdapter adapter, WNNAdapterInfo *info);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnAdapterAddRef(WNNAdapter adapter);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnAdapterRelease(WNNAdapter adapter);

/**
 * Returns the size of the context's cache, and copies the cache to `data` if that size is at most
 * `capacity`. The cache holds the results of tuning and of the checks of fast paths. If the context was
 * created with a @ref WNNContextCache, it also holds a Vulkan driver's pipelines. A build on another thread
 * can make it grow between two calls.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT size_t wnnContextGetCacheData(WNNContext context, void *data, size_t capacity);

/**
 * The label from the context's options.
 *
 * - Ownership: the result is valid as long as the object.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNStringView wnnContextGetLabel(WNNContext context);

/**
 * Describes the adapter that the context runs on.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnContextGetAdapterInfo(WNNContext context, WNNAdapterInfo *info);

/**
 * Whether the context runs on a GPU.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNBool wnnContextIsAccelerated(WNNContext context);

/**
 * Opens a scope that captures the first error of the type `filter` (of any type, for `Undefined`) that
 * this thread causes on the context and its objects. Scopes nest, and each thread has its own.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnContextPushErrorScope(WNNContext context, WNNStatus filter);

/**
 * Closes this thread's innermost scope, and stores what it captured in `error`.
 *
 * - Ownership: the message is valid until this function or wnnGetLastError() returns another on this thread.
 * - Errors: returned as the status. It fails if no scope is open. An error that the scope captured does not
 *   make it fail.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnContextPopErrorScope(WNNContext context, WNNError *WNN_NULLABLE error);

/**
 * Marks the context as lost and frees its memory. Pending reads and builds fail. Once this returns, the
 * library makes no further call on the device, and the remaining handles refuse all work.
 *
 * - Ownership: unchanged. The handles still have to be released.
 * - Errors: returned as the status. With `onlyInFlush` of @ref WNNVulkanQueueAccess, the context cannot wait
 *   for your command buffers. The call then fails until every ticket is retired, and wnnContextFlush() has
 *   followed those that were retired as `Submitted`.
 * - Timeline: context. The call waits for the work that was submitted, also that of tickets which are not
 *   retired.
 */
WNN_EXPORT WNNStatus wnnContextDestroy(WNNContext context);

/**
 * Why the context is lost, or `Undefined` while it is not.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNLostReason wnnContextGetLostReason(WNNContext context);

/**
 * A future that completes when the context is lost or destroyed, or at once if it already is.
 *
 * - Ownership: the userdata must stay valid until the callback has run.
 * - Errors: passed to the callback.
 * - Timeline: context.
 */
WNN_EXPORT WNNFuture wnnContextOnLost(WNNContext context, WNNLostCallbackInfo callbackInfo);

/**
 * Says whether the context uses a fast path. It starts no check.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnContextGetFastPathInfo(WNNContext context, WNNFastPath path, WNNFastPathInfo *info);

/**
 * Checks every fast path that is @ref WNNFastPathState_Unchecked, so that no build has to. The results go to
 * the log, and wnnContextGetCacheData() includes them.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status. A path that fails its check is not an error. A path that cannot be checked
 *   is a @ref WNNStatus_NotSupportedError, as on a WebGPU host whose events the library may not process.
 * - Timeline: the default queue. The call waits for it.
 */
WNN_EXPORT WNNStatus wnnContextCheckFastPaths(WNNContext context);

/**
 * Gives the features and limits of the context.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnContextGetLimits(WNNContext context, WNNLimits *limits);

/**
 * `opSupportLimits` for one operand, by the specification's names, such as `conv2d` and `filter`. With
 * no operator, the operands are the graph's own `input`, `constant` and `output`.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnContextFindOpSupportLimit(WNNContext context, WNNStringView operatorName, WNNStringView operandName, WNNTensorLimits *limits);

/**
 * The number of entries in `opSupportLimits`: one for each operand of each operator.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT size_t wnnContextGetOpSupportLimitCount(WNNContext context);

/**
 * Gives one entry of `opSupportLimits`. The entries of one operator are adjacent.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnContextGetOpSupportLimit(WNNContext context, size_t index, WNNTensorLimits *limits);

/**
 * Gives the device memory that the context holds now.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnContextGetMemoryUsage(WNNContext context, WNNMemoryUsage *usage);

/**
 * Creates a builder for a graph that will run on the context.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: content.
 */
WNN_EXPORT WNNGraphBuilder wnnContextCreateGraphBuilder(WNNContext context, const WNNGraphBuilderDescriptor *WNN_NULLABLE descriptor);

/**
 * Creates a monitor for builds on the context.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: content.
 */
WNN_EXPORT WNNBuildMonitor wnnContextCreateBuildMonitor(WNNContext context);

/**
 * Runs a graph: wnnCommandEncoderDispatch() and a submit on the default queue, in one call.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: the default queue. The call waits only if that queue is full.
 */
WNN_EXPORT WNNStatus wnnContextDispatch(WNNContext context, WNNGraph graph, size_t inputCount, const WNNNamedTensor *inputs, size_t outputCount, const WNNNamedTensor *outputs, const WNNDispatchOptions *WNN_NULLABLE options);

/**
 * Builds a whole model: creates a builder, imports the model and builds its outputs, in one call. The
 * graph's inputs and outputs have the model's names. Those that have no elements are left out.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: context. The call waits until the graph is ready to be dispatched.
 */
WNN_EXPORT WNNGraph wnnContextBuildModel(WNNContext context, WNNModel model, const WNNImportOptions *WNN_NULLABLE importOptions, const WNNBuildOptions *WNN_NULLABLE buildOptions);

/**
 * Creates a session, which keeps the model alive and builds nothing yet. The options apply to each of its
 * builds, and must have no states.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: content.
 */
WNN_EXPORT WNNSession wnnContextCreateSession(WNNContext context, WNNModel model, const WNNBuildOptions *WNN_NULLABLE buildOptions);

/**
 * Checks which nodes of a model can be imported, and builds nothing. Free dimensions need no size. The
 * outputs of a refused node are taken to have the types and shapes that the model declares, so run ONNX's
 * shape inference first to get verdicts on the nodes that follow it.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`, if the options do not fit the model, if its opset is too new,
 *   or if it is too large to import.
 * - Timeline: content.
 */
WNN_EXPORT WNNModelSupport wnnContextCheckModel(WNNContext context, WNNModel model, const WNNImportOptions *WNN_NULLABLE options);

/**
 * Creates a buffer of zeros.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: context.
 */
WNN_EXPORT WNNBuffer wnnContextCreateBuffer(WNNContext context, const WNNBufferDescriptor *descriptor);

/**
 * Copies `data` into a writable buffer, from the byte at `offset`.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: the queue that owns the buffer. The data is copied before the call returns, which waits only
 *   if that queue is full.
 */
WNN_EXPORT WNNStatus wnnContextWriteBuffer(WNNContext context, WNNBuffer buffer, uint64_t offset, const void *data, size_t size);

/**
 * Copies bytes of a readable buffer into `data`, from the one at `offset`.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status. They include a failure of earlier work on the queue.
 * - Timeline: the queue that owns the buffer. The call waits for it.
 */
WNN_EXPORT WNNStatus wnnContextReadBuffer(WNNContext context, WNNBuffer buffer, uint64_t offset, void *data, size_t size);

/**
 * The asynchronous form of wnnContextReadBuffer().
 *
 * - Ownership: the userdata must stay valid until the callback has run.
 * - Errors: passed to the callback.
 * - Timeline: the queue that owns the buffer.
 */
WNN_EXPORT WNNFuture wnnContextReadBufferAsync(WNNContext context, WNNBuffer buffer, uint64_t offset, uint64_t size, WNNReadCallbackInfo callbackInfo);

/**
 * Creates a tensor of zeros, with a buffer of its own.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: context.
 */
WNN_EXPORT WNNTensor wnnContextCreateTensor(WNNContext context, const WNNTensorDescriptor *descriptor);

/**
 * Creates a tensor with a copy of `data`, for wnnGraphBuilderConstantTensor(). It cannot be read,
 * written or bound to a dispatch.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: context.
 */
WNN_EXPORT WNNTensor wnnContextCreateConstantTensor(WNNContext context, const WNNConstantTensorDescriptor *descriptor, const void *data, size_t size);

/**
 * Copies `data`, whose size must be the tensor's byte length, into a writable tensor.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: the queue that owns the tensor. The data is copied before the call returns, which waits only
 *   if that queue is full.
 */
WNN_EXPORT WNNStatus wnnContextWriteTensor(WNNContext context, WNNTensor tensor, const void *data, size_t size);

/**
 * Copies a readable tensor into `data`, whose size must be the tensor's byte length.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status. They include a failure of earlier work on the queue.
 * - Timeline: the queue that owns the tensor. The call waits for it.
 */
WNN_EXPORT WNNStatus wnnContextReadTensor(WNNContext context, WNNTensor tensor, void *data, size_t size);

/**
 * The asynchronous form of wnnContextReadTensor().
 *
 * - Ownership: the userdata must stay valid until the callback has run.
 * - Errors: passed to the callback.
 * - Timeline: the queue that owns the tensor.
 */
WNN_EXPORT WNNFuture wnnContextReadTensorAsync(WNNContext context, WNNTensor tensor, WNNReadCallbackInfo callbackInfo);

/**
 * Creates an encoder. Its pass belongs to no queue until it is submitted.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: content.
 */
WNN_EXPORT WNNCommandEncoder wnnContextCreateCommandEncoder(WNNContext context, const WNNCommandEncoderDescriptor *WNN_NULLABLE descriptor);

/**
 * The number of queues, from the context's options.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT uint32_t wnnContextGetQueueCount(WNNContext context);

/**
 * A queue of the context. The one at index 0 is the default queue. Each call gives a new handle to the
 * same queue, so compare queues by wnnQueueGetIndex().
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: content.
 */
WNN_EXPORT WNNQueue wnnContextGetQueue(WNNContext context, uint32_t index);

/**
 * Submits all pending work to the hardware queues: writes, and the clearing of new buffers. With
 * `onlyInFlush` of @ref WNNVulkanQueueAccess, that includes every submit, read and step of a build since the
 * last flush. If nothing is pending, the queues are not touched.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: every queue.
 */
WNN_EXPORT WNNStatus wnnContextFlush(WNNContext context);

/**
 * Prepares an inference whose steps can be recorded a few at a time. The tensors are bound as by
 * wnnCommandEncoderDispatch(). It has as many slices as the graph was built for.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: context.
 */
WNN_EXPORT WNNExecution wnnContextCreateExecution(WNNContext context, const WNNExecutionDescriptor *descriptor);

/**
 * Creates a profile.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`. Without timestamp queries on the device it is a
 *   @ref WNNStatus_NotSupportedError.
 * - Timeline: context.
 */
WNN_EXPORT WNNProfile wnnContextCreateProfile(WNNContext context, const WNNProfileDescriptor *descriptor);

/**
 * Stores the time of each step. `timeCount` is the graph's number of steps.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: the profile's queue. The call waits for it.
 */
WNN_EXPORT WNNStatus wnnContextReadProfile(WNNContext context, WNNProfile profile, size_t timeCount, WNNStepTime *times);

/**
 * The asynchronous form of wnnContextReadProfile().
 *
 * - Ownership: the userdata must stay valid until the callback has run.
 * - Errors: passed to the callback.
 * - Timeline: the profile's queue.
 */
WNN_EXPORT WNNFuture wnnContextReadProfileAsync(WNNContext context, WNNProfile profile, WNNProfileCallbackInfo callbackInfo);

/**
 * Prepares a conversion. The first one for a data type, direction and output format compiles a kernel.
 * Later ones are cheap enough to create in every frame.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: context.
 */
WNN_EXPORT WNNConversion wnnContextCreateConversion(WNNContext context, const WNNConversionDescriptor *descriptor);

/**
 * The shader compiler that the context uses. It is `Undefined` on a WebGPU host, and on every API but
 * Direct3D 12.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNHlslCompiler wnnContextGetHlslCompiler(WNNContext context);

/**
 * Wraps the caller's buffer, without a copy. No resource states are needed, since Direct3D returns a buffer
 * to `COMMON` after each `ExecuteCommandLists`. Several imports of one resource count as one buffer, both
 * for the order of work and for checks of overlap.
 *
 * - Ownership: the caller releases the result, which holds a reference to the resource.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: context.
 */
WNN_EXPORT WNNBuffer wnnContextImportD3D12Buffer(WNNContext context, const WNND3D12BufferDescriptor *descriptor);

/**
 * Wraps one mip level of one layer of the caller's texture. To use it with another `stateBefore` or
 * `stateAfter`, import it again, and do not use both imports in one submit.
 *
 * - Ownership: the caller releases the result, which holds a reference to the resource.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: context.
 */
WNN_EXPORT WNNTexture wnnContextImportD3D12Texture(WNNContext context, const WNND3D12TextureDescriptor *descriptor);

/**
 * Wraps the caller's `VkBuffer`, without a copy. Several imports of one `VkBuffer` count as one buffer, both
 * for the order of work and for checks of overlap, but each import has its own owning queue. The library
 * cannot tell that two `VkBuffer`s alias the same memory, so do not use both in one submit.
 *
 * - Ownership: the caller releases the result, and destroys the `VkBuffer` after the release callback.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: context.
 */
WNN_EXPORT WNNBuffer wnnContextImportVulkanBuffer(WNNContext context, const WNNVulkanBufferDescriptor *descriptor);

/**
 * Wraps one mip level of one layer of the caller's `VkImage`. To use it with another `layoutBefore` or
 * `layoutAfter`, import it again, and do not use both imports in one submit. A submit that uses both and
 * writes either is refused.
 *
 * - Ownership: the caller releases the result, and destroys the `VkImage` after the release callback.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: context.
 */
WNN_EXPORT WNNTexture wnnContextImportVulkanImage(WNNContext context, const WNNVulkanImageDescriptor *descriptor);

/**
 * Tells the library that the caller's device is lost. Pending futures fail, and the library calls the
 * device only to release its objects. It may be called from the host's callback.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: context.
 */
WNN_EXPORT WNNStatus wnnContextLose(WNNContext context, WNNStringView message);

/**
 * Wraps the caller's `WGPUBuffer`, without a copy. Several imports of one `WGPUBuffer` count as one buffer
 * in checks of overlap.
 *
 * - Ownership: the caller releases the result, which holds a reference to the `WGPUBuffer`.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: context.
 */
WNN_EXPORT WNNBuffer wnnContextImportWebGPUBuffer(WNNContext context, const WNNWebGPUBufferDescriptor *descriptor);

/**
 * Wraps one mip level of one layer of the caller's `WGPUTexture`.
 *
 * - Ownership: the caller releases the result, which holds a reference to the `WGPUTexture`.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: context.
 */
WNN_EXPORT WNNTexture wnnContextImportWebGPUTexture(WNNContext context, const WNNWebGPUTextureDescriptor *descriptor);

/**
 * Records passes into your `WGPUCommandEncoder`, which must have no pass open. Submit your encoders in the
 * order of these calls, and retire each ticket afterwards.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`. Nothing is then recorded.
 * - Timeline: the default queue, at the caller's submit.
 */
WNN_EXPORT WNNTicket wnnContextRecordWebGPUCommands(WNNContext context, void *encoder, size_t commandBufferCount, const WNNCommandBuffer *commandBuffers);

/**
 * The buffer that the host has lent to this client with wnnWireServerLendBuffer(). The buffer covers exactly
 * the lent range. If the loan is read-only, any call that would write it is refused.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: context. The call waits for the server's answer.
 */
WNN_EXPORT WNNBuffer wnnContextBorrowBuffer(WNNContext context, const WNNBorrowDescriptor *descriptor);

/**
 * The texture that the host has lent to this client with wnnWireServerLendTexture().
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: context. The call waits for the server's answer.
 */
WNN_EXPORT WNNTexture wnnContextBorrowTexture(WNNContext context, const WNNBorrowDescriptor *descriptor);

/**
 * Creates the server for the client at the other end of `transport`. Nothing is received until wnnWireServerServe().
 *
 * - Ownership: the caller releases the result. The server uses the transport until the client ends.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: content.
 */
WNN_EXPORT WNNWireServer wnnContextCreateWireServer(WNNContext context, const WNNWireTransport *transport, const WNNWireServerOptions *WNN_NULLABLE options);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnContextAddRef(WNNContext context);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnContextRelease(WNNContext context);

/**
 * An input of the graph, with a name that is not empty and that no other input has.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderInput(WNNGraphBuilder builder, WNNStringView name, const WNNOperandDescriptor *descriptor);

/**
 * A constant with a copy of `data`, whose size must be the descriptor's byte length.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderConstant(WNNGraphBuilder builder, const WNNOperandDescriptor *descriptor, const void *data, size_t size);

/**
 * A constant that reads `data` in place, so that a large model is not held twice.
 *
 * - Ownership: the caller releases the result. `data` must stay valid and unchanged until the callback
 *   runs, which is at the latest when the builder is released and its build has ended.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderConstantBorrowed(WNNGraphBuilder builder, const WNNOperandDescriptor *descriptor, const void *data, size_t size, WNNReleaseCallbackInfo releaseCallbackInfo);

/**
 * A constant of rank 0 that holds `value`, cast to the data type.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderConstantScalar(WNNGraphBuilder builder, WNNOperandDataType dataType, WNNNumber value);

/**
 * A constant with the contents of a tensor from wnnContextCreateConstantTensor(). Graphs built from one
 * such tensor share it on the device.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderConstantTensor(WNNGraphBuilder builder, WNNTensor tensor);

/**
 * Compiles the operators that the outputs depend on, and uploads their weights. Once its arguments
 * have been accepted, the builder refuses every further call.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`. An invalid output gives the error that first caused it.
 * - Timeline: context. The call waits until the graph is ready to be dispatched.
 */
WNN_EXPORT WNNGraph wnnGraphBuilderBuild(WNNGraphBuilder builder, size_t outputCount, const WNNNamedOperand *outputs, const WNNBuildOptions *WNN_NULLABLE options);

/**
 * The asynchronous form of wnnGraphBuilderBuild(). wnnInstanceCancelFuture() stops the build.
 *
 * - Ownership: the callback releases the graph.
 * - Errors: passed to the callback.
 * - Timeline: context.
 */
WNN_EXPORT WNNFuture wnnGraphBuilderBuildAsync(WNNGraphBuilder builder, size_t outputCount, const WNNNamedOperand *outputs, const WNNBuildOptions *WNN_NULLABLE options, WNNBuildCallbackInfo callbackInfo);

/**
 * The same elements in a shape that may vary. Each size is text: whole numbers and the names of the inputs'
 * dimensions, joined by `+`, `-`, `*`, `/`, `min(a, b)`, `max(a, b)` and parentheses. A quotient is rounded down,
 * and a name that is no identifier stands in backticks.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderDynamicReshape(WNNGraphBuilder builder, WNNOperand input, size_t newRank, const WNNStringView *newShape, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * Broadcasts to a shape that may vary. An axis of the input that varies is not broadcast, even when it is 1.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderDynamicExpand(WNNGraphBuilder builder, WNNOperand input, size_t newRank, const WNNStringView *newShape, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * A slice whose starts and sizes may vary.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderDynamicSlice(WNNGraphBuilder builder, WNNOperand input, size_t startCount, const WNNStringView *starts, size_t sizeCount, const WNNStringView *sizes, const WNNSliceOptions *WNN_NULLABLE options);

/**
 * Resizes two axes to sizes that may vary, which override the scales and the sizes in the options.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderDynamicResample2d(WNNGraphBuilder builder, WNNOperand input, size_t newSizeCount, const WNNStringView *newSizes, const WNNResample2dOptions *WNN_NULLABLE options);

/**
 * `length` int32 numbers from `start`, `step` apart. With a length of 1, it turns a size that varies into a
 * value.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderDynamicRange(WNNGraphBuilder builder, WNNStringView start, WNNStringView length, int32_t step, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `a + b`. The operands of this and every other binary operator broadcast together.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderAdd(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `a - b`.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderSub(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `a * b`.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderMul(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `a / b`. Integers round toward zero.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderDiv(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * The greater of `a` and `b`.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderMax(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * The lesser of `a` and `b`.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderMin(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `a` to the power of `b`.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderPow(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `a == b`, as uint8.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderEqual(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `a != b`, as uint8.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderNotEqual(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `a > b`, as uint8.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderGreater(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `a >= b`, as uint8.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderGreaterOrEqual(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `a < b`, as uint8.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderLesser(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `a <= b`, as uint8.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderLesserOrEqual(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * 1 where the uint8 `a` is 0, and 0 elsewhere.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderLogicalNot(WNNGraphBuilder builder, WNNOperand a, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * 1 where neither uint8 operand is 0, and 0 elsewhere.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderLogicalAnd(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * 1 where either uint8 operand is not 0, and 0 elsewhere.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderLogicalOr(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * 1 where exactly one uint8 operand is not 0, and 0 elsewhere.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderLogicalXor(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * Whether each element is NaN, as uint8.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderIsNaN(WNNGraphBuilder builder, WNNOperand a, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * Whether each element is infinite, as uint8.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderIsInfinite(WNNGraphBuilder builder, WNNOperand a, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `condition ? trueValue : falseValue`. The condition is uint8, and all three broadcast together.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderWhere(WNNGraphBuilder builder, WNNOperand condition, WNNOperand trueValue, WNNOperand falseValue, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * The absolute value.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderAbs(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * Rounds up.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderCeil(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * The cosine.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderCos(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * The error function.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderErf(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * e to the power of `input`.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderExp(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * Rounds down.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderFloor(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * A copy, through which an input or a constant can be an output.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderIdentity(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * The natural logarithm.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderLog(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `-input`.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderNeg(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `1 / input`.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderReciprocal(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * Rounds to the nearest integer, and ties to the even one.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderRoundEven(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * -1, 0 or 1, by the sign of `input`.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderSign(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * The sine.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderSin(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * The square root.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderSqrt(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * The tangent.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderTan(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * Limits each element to the bounds in the options.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderClamp(WNNGraphBuilder builder, WNNOperand input, const WNNClampOptions *WNN_NULLABLE options);

/**
 * `x` where it is positive, and `alpha * (exp(x) - 1)` elsewhere.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderElu(WNNGraphBuilder builder, WNNOperand input, const WNNEluOptions *WNN_NULLABLE options);

/**
 * `x * (1 + erf(x / sqrt(2))) / 2`.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderGelu(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `alpha * x + beta`, limited to 0 and 1.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderHardSigmoid(WNNGraphBuilder builder, WNNOperand input, const WNNHardSigmoidOptions *WNN_NULLABLE options);

/**
 * `x * max(0, min(6, x + 3)) / 6`.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderHardSwish(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `x` where it is positive, and `alpha * x` elsewhere.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderLeakyRelu(WNNGraphBuilder builder, WNNOperand input, const WNNLeakyReluOptions *WNN_NULLABLE options);

/**
 * `alpha * x + beta`.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderLinear(WNNGraphBuilder builder, WNNOperand input, const WNNLinearOptions *WNN_NULLABLE options);

/**
 * `input` where it is positive, and `slope * input` elsewhere.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderPrelu(WNNGraphBuilder builder, WNNOperand input, WNNOperand slope, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `max(0, x)`.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderRelu(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `1 / (1 + exp(-x))`.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderSigmoid(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `log(1 + exp(x))`.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderSoftplus(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `x / (1 + abs(x))`.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderSoftsign(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * The hyperbolic tangent.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderTanh(WNNGraphBuilder builder, WNNOperand input, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * Converts each element to the data type.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderCast(WNNGraphBuilder builder, WNNOperand input, WNNOperandDataType dataType, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `roundEven(input / scale) + zeroPoint`, saturated to the data type of `zeroPoint`. Each element of
 * `scale` and `zeroPoint` serves one block of the input.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderQuantizeLinear(WNNGraphBuilder builder, WNNOperand input, WNNOperand scale, WNNOperand zeroPoint, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `(input - zeroPoint) * scale`, in the data type of `scale`. Each element of `scale` and `zeroPoint`
 * serves one block of the input.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderDequantizeLinear(WNNGraphBuilder builder, WNNOperand input, WNNOperand scale, WNNOperand zeroPoint, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * The matrix product over the last two axes. The other axes broadcast together.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderMatmul(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `alpha * a * b + beta * c`, for matrices that may be transposed first.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderGemm(WNNGraphBuilder builder, WNNOperand a, WNNOperand b, const WNNGemmOptions *WNN_NULLABLE options);

/**
 * A two-dimensional convolution.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderConv2d(WNNGraphBuilder builder, WNNOperand input, WNNOperand filter, const WNNConv2dOptions *WNN_NULLABLE options);

/**
 * A transposed two-dimensional convolution.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderConvTranspose2d(WNNGraphBuilder builder, WNNOperand input, WNNOperand filter, const WNNConvTranspose2dOptions *WNN_NULLABLE options);

/**
 * The mean of each window, in which padding does not count.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderAveragePool2d(WNNGraphBuilder builder, WNNOperand input, const WNNPool2dOptions *WNN_NULLABLE options);

/**
 * The root of the sum of the squares of each window.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderL2Pool2d(WNNGraphBuilder builder, WNNOperand input, const WNNPool2dOptions *WNN_NULLABLE options);

/**
 * The maximum of each window.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderMaxPool2d(WNNGraphBuilder builder, WNNOperand input, const WNNPool2dOptions *WNN_NULLABLE options);

/**
 * Normalises each feature by the given mean and variance.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderBatchNormalization(WNNGraphBuilder builder, WNNOperand input, WNNOperand mean, WNNOperand variance, const WNNBatchNormalizationOptions *WNN_NULLABLE options);

/**
 * Normalises each channel of each image by its own mean and variance.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderInstanceNormalization(WNNGraphBuilder builder, WNNOperand input, const WNNInstanceNormalizationOptions *WNN_NULLABLE options);

/**
 * Normalises by the mean and the variance over the axes in the options.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderLayerNormalization(WNNGraphBuilder builder, WNNOperand input, const WNNLayerNormalizationOptions *WNN_NULLABLE options);

/**
 * The slices along an axis that the indices name. In every gather and scatter, a negative index counts
 * from the end, and one that is out of range is clamped.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderGather(WNNGraphBuilder builder, WNNOperand input, WNNOperand indices, const WNNGatherOptions *WNN_NULLABLE options);

/**
 * For each index, the element whose position differs from the index's own only along the axis.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderGatherElements(WNNGraphBuilder builder, WNNOperand input, WNNOperand indices, const WNNGatherOptions *WNN_NULLABLE options);

/**
 * The slices whose leading coordinates are in the last axis of `indices`.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderGatherND(WNNGraphBuilder builder, WNNOperand input, WNNOperand indices, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * `input`, with `updates` in the places that wnnGraphBuilderGatherElements() would read.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderScatterElements(WNNGraphBuilder builder, WNNOperand input, WNNOperand indices, WNNOperand updates, const WNNScatterOptions *WNN_NULLABLE options);

/**
 * `input`, with `updates` in the places that wnnGraphBuilderGatherND() would read.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderScatterND(WNNGraphBuilder builder, WNNOperand input, WNNOperand indices, WNNOperand updates, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * Resizes two axes of an operand of rank 4.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderResample2d(WNNGraphBuilder builder, WNNOperand input, const WNNResample2dOptions *WNN_NULLABLE options);

/**
 * Reverses the elements along axes.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderReverse(WNNGraphBuilder builder, WNNOperand input, const WNNReverseOptions *WNN_NULLABLE options);

/**
 * Reorders the axes.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderTranspose(WNNGraphBuilder builder, WNNOperand input, const WNNTransposeOptions *WNN_NULLABLE options);

/**
 * Keeps one triangle of the last two axes, and sets the rest to zero.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderTriangular(WNNGraphBuilder builder, WNNOperand input, const WNNTriangularOptions *WNN_NULLABLE options);

/**
 * The same elements in a new shape.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderReshape(WNNGraphBuilder builder, WNNOperand input, size_t newRank, const uint32_t *newShape, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * Broadcasts to a new shape.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderExpand(WNNGraphBuilder builder, WNNOperand input, size_t newRank, const uint32_t *newShape, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * Repeats the input along each axis.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderTile(WNNGraphBuilder builder, WNNOperand input, size_t repetitionCount, const uint32_t *repetitions, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * The range of each axis that has the given start and size, at the strides in the options.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderSlice(WNNGraphBuilder builder, WNNOperand input, size_t startCount, const uint32_t *starts, size_t sizeCount, const uint32_t *sizes, const WNNSliceOptions *WNN_NULLABLE options);

/**
 * Adds elements at the beginning and the end of each axis.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderPad(WNNGraphBuilder builder, WNNOperand input, size_t beginningPaddingCount, const uint32_t *beginningPadding, size_t endingPaddingCount, const uint32_t *endingPadding, const WNNPadOptions *WNN_NULLABLE options);

/**
 * Joins operands along the axis.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderConcat(WNNGraphBuilder builder, size_t inputCount, const WNNOperand *inputs, uint32_t axis, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * Cuts an axis into `splitCount` parts of the sizes in `splits`, or of equal size if that is `NULL`.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperandList wnnGraphBuilderSplit(WNNGraphBuilder builder, WNNOperand input, size_t splitCount, const uint32_t *splits, const WNNSplitOptions *WNN_NULLABLE options);

/**
 * A gated recurrent unit over a sequence. The results are the last hidden state and, if asked for, all of
 * them.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperandList wnnGraphBuilderGru(WNNGraphBuilder builder, WNNOperand input, WNNOperand weight, WNNOperand recurrentWeight, uint32_t steps, uint32_t hiddenSize, const WNNGruOptions *WNN_NULLABLE options);

/**
 * One step of a gated recurrent unit, which gives the next hidden state.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderGruCell(WNNGraphBuilder builder, WNNOperand input, WNNOperand weight, WNNOperand recurrentWeight, WNNOperand hiddenState, uint32_t hiddenSize, const WNNGruCellOptions *WNN_NULLABLE options);

/**
 * A long short-term memory over a sequence. The results are the last hidden state, the last cell state and,
 * if asked for, all hidden states.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperandList wnnGraphBuilderLstm(WNNGraphBuilder builder, WNNOperand input, WNNOperand weight, WNNOperand recurrentWeight, uint32_t steps, uint32_t hiddenSize, const WNNLstmOptions *WNN_NULLABLE options);

/**
 * One step of a long short-term memory. The results are the next hidden state and the next cell state.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperandList wnnGraphBuilderLstmCell(WNNGraphBuilder builder, WNNOperand input, WNNOperand weight, WNNOperand recurrentWeight, WNNOperand hiddenState, WNNOperand cellState, uint32_t hiddenSize, const WNNLstmCellOptions *WNN_NULLABLE options);

/**
 * The sum of the absolute values over the axes in the options.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderReduceL1(WNNGraphBuilder builder, WNNOperand input, const WNNReduceOptions *WNN_NULLABLE options);

/**
 * The root of the sum of the squares over the axes in the options.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderReduceL2(WNNGraphBuilder builder, WNNOperand input, const WNNReduceOptions *WNN_NULLABLE options);

/**
 * The logarithm of the sum over the axes in the options.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderReduceLogSum(WNNGraphBuilder builder, WNNOperand input, const WNNReduceOptions *WNN_NULLABLE options);

/**
 * The logarithm of the sum of the exponentials over the axes in the options.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderReduceLogSumExp(WNNGraphBuilder builder, WNNOperand input, const WNNReduceOptions *WNN_NULLABLE options);

/**
 * The maximum over the axes in the options.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderReduceMax(WNNGraphBuilder builder, WNNOperand input, const WNNReduceOptions *WNN_NULLABLE options);

/**
 * The mean over the axes in the options.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderReduceMean(WNNGraphBuilder builder, WNNOperand input, const WNNReduceOptions *WNN_NULLABLE options);

/**
 * The minimum over the axes in the options.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderReduceMin(WNNGraphBuilder builder, WNNOperand input, const WNNReduceOptions *WNN_NULLABLE options);

/**
 * The product over the axes in the options.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderReduceProduct(WNNGraphBuilder builder, WNNOperand input, const WNNReduceOptions *WNN_NULLABLE options);

/**
 * The sum over the axes in the options.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderReduceSum(WNNGraphBuilder builder, WNNOperand input, const WNNReduceOptions *WNN_NULLABLE options);

/**
 * The sum of the squares over the axes in the options.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderReduceSumSquare(WNNGraphBuilder builder, WNNOperand input, const WNNReduceOptions *WNN_NULLABLE options);

/**
 * The index of the least element along the axis, and of the first if several are.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderArgMin(WNNGraphBuilder builder, WNNOperand input, uint32_t axis, const WNNArgMinMaxOptions *WNN_NULLABLE options);

/**
 * The index of the greatest element along the axis, and of the first if several are.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderArgMax(WNNGraphBuilder builder, WNNOperand input, uint32_t axis, const WNNArgMinMaxOptions *WNN_NULLABLE options);

/**
 * The running sum along the axis.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderCumulativeSum(WNNGraphBuilder builder, WNNOperand input, uint32_t axis, const WNNCumulativeSumOptions *WNN_NULLABLE options);

/**
 * The exponentials, divided by their sum along the axis.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderSoftmax(WNNGraphBuilder builder, WNNOperand input, uint32_t axis, const WNNOperatorOptions *WNN_NULLABLE options);

/**
 * Adds a model's operators to the builder. Operand `i` of the result is the model's output `i`, which you
 * can build or pass to further operators. A warning is logged for an `If` with a branch that cannot run at
 * these sizes.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the list is invalid. One message lists every free dimension that has no size, and
 *   the nodes that cannot be imported. Nodes that depend on a refused node may have further problems. The
 *   builder stays usable, but may already have inputs with the model's names.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperandList wnnGraphBuilderImportModel(WNNGraphBuilder builder, WNNModel model, const WNNImportOptions *WNN_NULLABLE options);

/**
 * wnnGraphBuilderInput() with dimensions whose sizes may vary. The graph is compiled once, with enough
 * memory for their bounds. For an operand, an input or an output whose sizes vary, a @ref WNNShape gives the
 * largest shape.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnGraphBuilderDynamicInput(WNNGraphBuilder builder, WNNStringView name, const WNNDynamicOperandDescriptor *descriptor);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnGraphBuilderAddRef(WNNGraphBuilder graphBuilder);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnGraphBuilderRelease(WNNGraphBuilder graphBuilder);

/**
 * Makes the builds that use the monitor, now or later, fail with @ref WNNStatus_Cancelled. Shaders that are
 * being compiled are finished first.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnBuildMonitorCancel(WNNBuildMonitor buildMonitor);

/**
 * How many shaders the monitor's builds need to compile, as far as is known yet. Those that the context
 * already has are not counted.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT size_t wnnBuildMonitorGetNeededShaderCount(WNNBuildMonitor buildMonitor);

/**
 * How many of the needed shaders the driver has compiled. Compiling them takes most of a build's time.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT size_t wnnBuildMonitorGetCompiledShaderCount(WNNBuildMonitor buildMonitor);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnBuildMonitorAddRef(WNNBuildMonitor buildMonitor);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnBuildMonitorRelease(WNNBuildMonitor buildMonitor);

/**
 * The error that made the operand invalid, if it is.
 *
 * - Ownership: the message is valid as long as the operand.
 * - Errors: reported, and returned as the result.
 * - Timeline: content.
 */
WNN_EXPORT WNNError wnnOperandGetError(WNNOperand operand);

/**
 * The data type, which is `Undefined` for an invalid operand.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperandDataType wnnOperandGetDataType(WNNOperand operand);

/**
 * The shape, which is empty for an invalid operand.
 *
 * - Ownership: the result is valid as long as the object.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNShape wnnOperandGetShape(WNNOperand operand);

/**
 * The name of an input of the graph. It is empty for any other operand.
 *
 * - Ownership: the result is valid as long as the object.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNStringView wnnOperandGetName(WNNOperand operand);

/**
 * Whether the operand was made as a constant.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNBool wnnOperandIsConstant(WNNOperand operand);

/**
 * The size of an axis as text: a number, or an expression such as "height / 2" in the syntax of
 * wnnGraphBuilderDynamicReshape(). It is empty for an invalid operand.
 *
 * - Ownership: the result is valid as long as the object.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNStringView wnnOperandGetSizeExpression(WNNOperand operand, size_t axis);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnOperandAddRef(WNNOperand operand);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnOperandRelease(WNNOperand operand);

/**
 * The error that made the list invalid, if it is.
 *
 * - Ownership: the message is valid as long as the list.
 * - Errors: reported, and returned as the result.
 * - Timeline: content.
 */
WNN_EXPORT WNNError wnnOperandListGetError(WNNOperandList operandList);

/**
 * The number of operands, which is 0 for an invalid list.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT size_t wnnOperandListGetCount(WNNOperandList operandList);

/**
 * An operand of the list. For any index, an invalid list gives an invalid operand and reports no further
 * error.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is invalid.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperand wnnOperandListGetOperand(WNNOperandList operandList, size_t index);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnOperandListAddRef(WNNOperandList operandList);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnOperandListRelease(WNNOperandList operandList);

/**
 * The label from the options of the build.
 *
 * - Ownership: the result is valid as long as the object.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNStringView wnnGraphGetLabel(WNNGraph graph);

/**
 * The number of inputs. One that no output depends on is not among them.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT size_t wnnGraphGetInputCount(WNNGraph graph);

/**
 * Describes an input. They are in the order of their creation.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnGraphGetInput(WNNGraph graph, size_t index, WNNPortInfo *info);

/**
 * The number of outputs.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT size_t wnnGraphGetOutputCount(WNNGraph graph);

/**
 * Describes an output. They are in the order given to the build.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnGraphGetOutput(WNNGraph graph, size_t index, WNNPortInfo *info);

/**
 * The number of kernels that one dispatch runs.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT size_t wnnGraphGetStepCount(WNNGraph graph);

/**
 * Describes a step. They are in the order in which they run.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnGraphGetStep(WNNGraph graph, size_t index, WNNStepInfo *info);

/**
 * The bytes of the graph's weights on the device, including those that it shares with other graphs.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT uint64_t wnnGraphGetWeightSize(WNNGraph graph);

/**
 * The bytes of scratch memory that one dispatch needs, in all its blocks.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT uint64_t wnnGraphGetScratchSize(WNNGraph graph);

/**
 * Frees the graph's memory once the work that was submitted is done. A later submit that uses the graph
 * is refused. Destroying it twice is no error.
 *
 * - Ownership: unchanged. The handle still has to be released.
 * - Errors: returned as the status.
 * - Timeline: context.
 */
WNN_EXPORT WNNStatus wnnGraphDestroy(WNNGraph graph);

/**
 * The number of named dimensions, whose sizes may vary between dispatches.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT size_t wnnGraphGetDimensionCount(WNNGraph graph);

/**
 * Describes a named dimension. Its name is valid as long as the graph.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnGraphGetDimension(WNNGraph graph, size_t index, WNNDimension *dimension);

/**
 * The size of an axis of an input, as wnnOperandGetSizeExpression() gives it.
 *
 * - Ownership: the result is valid as long as the object.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNStringView wnnGraphGetInputSizeExpression(WNNGraph graph, size_t index, size_t axis);

/**
 * The size of an axis of an output, as wnnOperandGetSizeExpression() gives it.
 *
 * - Ownership: the result is valid as long as the object.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNStringView wnnGraphGetOutputSizeExpression(WNNGraph graph, size_t index, size_t axis);

/**
 * Computes the shape that an output's tensor must have, given the size of each named dimension. `rank` must
 * be the output's rank.
 *
 * - Ownership: unchanged.
 * - Errors: reported. Sizes that a dispatch would refuse get the same message here.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnGraphComputeOutputShape(WNNGraph graph, size_t index, size_t dimensionCount, const WNNNamedDimension *dimensions, size_t rank, uint32_t *shape);

/**
 * The number of blocks into which the graph's scratch memory is divided. Each lies in one buffer.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT size_t wnnGraphGetScratchBlockCount(WNNGraph graph);

/**
 * The bytes of one block of the graph's scratch memory.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT uint64_t wnnGraphGetScratchBlockSize(WNNGraph graph, size_t index);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnGraphAddRef(WNNGraph graph);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnGraphRelease(WNNGraph graph);

/**
 * The number of required inputs. An input with a default value is optional: see
 * wnnModelGetOptionalInputCount().
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT size_t wnnModelGetInputCount(WNNModel model);

/**
 * Describes an input.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnModelGetInput(WNNModel model, size_t index, WNNModelPortInfo *info);

/**
 * The name of a free dimension of an input. It is empty for a fixed one.
 *
 * - Ownership: the result is valid as long as the object.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNStringView wnnModelGetInputDimensionName(WNNModel model, size_t index, size_t axis);

/**
 * The number of optional inputs. Each has an initializer as its default value, which is used unless the
 * import lists the input in `inputs`.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT size_t wnnModelGetOptionalInputCount(WNNModel model);

/**
 * Describes an optional input.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnModelGetOptionalInput(WNNModel model, size_t index, WNNModelPortInfo *info);

/**
 * The name of a free dimension of an optional input, or an empty string for a fixed dimension. To set its
 * size, give that input a shape.
 *
 * - Ownership: the result is valid as long as the object.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNStringView wnnModelGetOptionalInputDimensionName(WNNModel model, size_t index, size_t axis);

/**
 * The number of outputs.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT size_t wnnModelGetOutputCount(WNNModel model);

/**
 * Describes an output as the model declares it. After an import, the output's operand has the actual shape.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnModelGetOutput(WNNModel model, size_t index, WNNModelPortInfo *info);

/**
 * The name of a free dimension of an output. It is empty for a fixed one.
 *
 * - Ownership: the result is valid as long as the object.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNStringView wnnModelGetOutputDimensionName(WNNModel model, size_t index, size_t axis);

/**
 * The number of distinct free dimensions of the inputs, each of which needs a size for an import.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT size_t wnnModelGetFreeDimensionCount(WNNModel model);

/**
 * The name of a free dimension. One that the model leaves unnamed is called `INPUT:AXIS`, as in "image:0".
 *
 * - Ownership: the result is valid as long as the object.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNStringView wnnModelGetFreeDimensionName(WNNModel model, size_t index);

/**
 * Describes the model.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnModelGetMetadata(WNNModel model, WNNModelMetadata *metadata);

/**
 * The number of properties.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT size_t wnnModelGetPropertyCount(WNNModel model);

/**
 * Gives a property. They are in the order of the file.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnModelGetProperty(WNNModel model, size_t index, WNNModelProperty *property);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnModelAddRef(WNNModel model);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnModelRelease(WNNModel model);

/**
 * Finds or builds the graph for a run. It does not run the graph: get it with wnnRunPlanGetGraph() and
 * dispatch it.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`. The session stays usable.
 * - Timeline: context. The call waits for a build, and for a tensor whose contents it needs, which must be
 *   readable.
 */
WNN_EXPORT WNNRunPlan wnnSessionPrepare(WNNSession session, const WNNRunDescriptor *descriptor);

/**
 * Whether wnnSessionPrepare() would have to build a graph for this run.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNBool wnnSessionNeedsBuild(WNNSession session, const WNNRunDescriptor *descriptor);

/**
 * How many graphs the session has built.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT uint64_t wnnSessionGetBuildCount(WNNSession session);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnSessionAddRef(WNNSession session);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnSessionRelease(WNNSession session);

/**
 * Whether there is a graph to dispatch. There is none if no output has elements.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNBool wnnRunPlanHasGraph(WNNRunPlan runPlan);

/**
 * The graph to dispatch. It lacks the inputs that are unused or were built in as constants, and the inputs
 * and outputs that have no elements. The session keeps using it, so release it but do not destroy it.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: content.
 */
WNN_EXPORT WNNGraph wnnRunPlanGetGraph(WNNRunPlan runPlan);

/**
 * The number of outputs: those that the run asked for, and any others that the graph computes.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT size_t wnnRunPlanGetOutputCount(WNNRunPlan runPlan);

/**
 * Describes an output, with its data type and its shape in this run. The strings and the shape are valid as
 * long as the plan.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnRunPlanGetOutput(WNNRunPlan runPlan, size_t index, WNNModelPortInfo *info);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnRunPlanAddRef(WNNRunPlan runPlan);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnRunPlanRelease(WNNRunPlan runPlan);

/**
 * The number of nodes.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT size_t wnnModelSupportGetNodeCount(WNNModelSupport modelSupport);

/**
 * Gives the verdict on a node. They are in the order of the file, if that is topological.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnModelSupportGetNode(WNNModelSupport modelSupport, size_t index, WNNNodeSupport *node);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnModelSupportAddRef(WNNModelSupport modelSupport);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnModelSupportRelease(WNNModelSupport modelSupport);

/**
 * The label from the descriptor.
 *
 * - Ownership: the result is valid as long as the object.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNStringView wnnBufferGetLabel(WNNBuffer buffer);

/**
 * The size in bytes.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT uint64_t wnnBufferGetSize(WNNBuffer buffer);

/**
 * Whether the host may read the buffer.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNBool wnnBufferIsReadable(WNNBuffer buffer);

/**
 * Whether the host may write the buffer.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNBool wnnBufferIsWritable(WNNBuffer buffer);

/**
 * Frees the buffer's memory once the work that was submitted is done. Pending reads fail, and a later
 * use of the buffer or of a view of it is refused. Destroying it twice is no error.
 *
 * - Ownership: unchanged. The handle still has to be released.
 * - Errors: returned as the status.
 * - Timeline: context.
 */
WNN_EXPORT WNNStatus wnnBufferDestroy(WNNBuffer buffer);

/**
 * Creates a tensor that is a view of part of the buffer. The view covers its byte length rounded up to 4,
 * and never changes a byte outside that range. It is readable or writable if the buffer is.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: content.
 */
WNN_EXPORT WNNTensor wnnBufferCreateView(WNNBuffer buffer, const WNNBufferViewDescriptor *descriptor);

/**
 * The `ID3D12Resource` of a buffer on the caller's device. A buffer that the library created allows
 * unordered access.
 *
 * - Ownership: no reference is added. The result is valid until the buffer is destroyed or its last reference
 *   is gone. The library does not track the caller's own work, so keep the buffer until that work is done.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: the queue that owns the buffer. What the caller submits there afterwards sees its contents.
 */
WNN_EXPORT void *wnnBufferGetD3D12Resource(WNNBuffer buffer);

/**
 * The `VkBuffer` of a buffer on the caller's device. A buffer that the library created can be used as a
 * storage or uniform buffer, and as the source or destination of a transfer.
 *
 * - Ownership: the result is valid until the buffer is destroyed or its last reference is gone. The library
 *   does not track the caller's own work, so keep the buffer until that work is done.
 * - Errors: reported, and the result is zero.
 * - Timeline: the queue that owns the buffer. What the caller submits there afterwards sees its contents.
 */
WNN_EXPORT uint64_t wnnBufferGetVulkanBuffer(WNNBuffer buffer);

/**
 * The `WGPUBuffer` of a buffer on the caller's device. A buffer that the library created can be used as a
 * storage or uniform buffer, and as the source or destination of a copy.
 *
 * - Ownership: no reference is added. The result is valid until the buffer is destroyed or its last reference
 *   is gone. The caller may add a reference, but must not destroy the `WGPUBuffer`.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: content.
 */
WNN_EXPORT void *wnnBufferGetWebGPUBuffer(WNNBuffer buffer);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnBufferAddRef(WNNBuffer buffer);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnBufferRelease(WNNBuffer buffer);

/**
 * The label from the descriptor.
 *
 * - Ownership: the result is valid as long as the object.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNStringView wnnTensorGetLabel(WNNTensor tensor);

/**
 * The type of the elements.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNOperandDataType wnnTensorGetDataType(WNNTensor tensor);

/**
 * The size of each dimension.
 *
 * - Ownership: the result is valid as long as the object.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNShape wnnTensorGetShape(WNNTensor tensor);

/**
 * The number of bytes that a read or a write takes.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT uint64_t wnnTensorGetByteLength(WNNTensor tensor);

/**
 * The buffer that the tensor is in. Each call gives a new handle to the same buffer.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: content.
 */
WNN_EXPORT WNNBuffer wnnTensorGetBuffer(WNNTensor tensor);

/**
 * Where the tensor starts in its buffer, in bytes.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT uint64_t wnnTensorGetOffset(WNNTensor tensor);

/**
 * Whether the host may read the tensor.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNBool wnnTensorIsReadable(WNNTensor tensor);

/**
 * Whether the host may write the tensor.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNBool wnnTensorIsWritable(WNNTensor tensor);

/**
 * Whether the tensor is from wnnContextCreateConstantTensor().
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNBool wnnTensorIsConstant(WNNTensor tensor);

/**
 * Destroys the tensor: pending reads fail, and any later use is refused. If the tensor has a buffer of its
 * own, that is freed once the submitted work is done. The buffer of a view is not freed. Destroying it twice
 * is no error.
 *
 * - Ownership: unchanged. The handle still has to be released.
 * - Errors: returned as the status.
 * - Timeline: context.
 */
WNN_EXPORT WNNStatus wnnTensorDestroy(WNNTensor tensor);

/**
 * wnnBufferGetD3D12Resource() of the tensor's buffer, in which it starts at wnnTensorGetOffset().
 *
 * - Ownership: as for wnnBufferGetD3D12Resource().
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: the queue that owns the buffer.
 */
WNN_EXPORT void *wnnTensorGetD3D12Resource(WNNTensor tensor);

/**
 * wnnBufferGetVulkanBuffer() of the tensor's buffer, in which it starts at wnnTensorGetOffset().
 *
 * - Ownership: as for wnnBufferGetVulkanBuffer().
 * - Errors: reported, and the result is zero.
 * - Timeline: the queue that owns the buffer.
 */
WNN_EXPORT uint64_t wnnTensorGetVulkanBuffer(WNNTensor tensor);

/**
 * wnnBufferGetWebGPUBuffer() of the tensor's buffer, in which it starts at wnnTensorGetOffset().
 *
 * - Ownership: as for wnnBufferGetWebGPUBuffer().
 * - Errors: reported, and the result is `NULL`.
 * - Timeline: content.
 */
WNN_EXPORT void *wnnTensorGetWebGPUBuffer(WNNTensor tensor);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnTensorAddRef(WNNTensor tensor);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnTensorRelease(WNNTensor tensor);

/**
 * Records a run of a graph, with one tensor of the right data type and shape for each of its inputs and
 * outputs. No tensor may be bound twice and no output may overlap another tensor, except that the two
 * sides of a state are one tensor.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnCommandEncoderDispatch(WNNCommandEncoder encoder, WNNGraph graph, size_t inputCount, const WNNNamedTensor *inputs, size_t outputCount, const WNNNamedTensor *outputs, const WNNDispatchOptions *WNN_NULLABLE options);

/**
 * Records a copy of one tensor to another, which it must not overlap. They have the same data type and the
 * same number of elements, and may differ in shape.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnCommandEncoderCopyTensor(WNNCommandEncoder encoder, WNNTensor source, WNNTensor destination);

/**
 * Records the filling of a tensor with zeros.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnCommandEncoderClearTensor(WNNCommandEncoder encoder, WNNTensor tensor);

/**
 * Opens a group of commands, which GPU debuggers show by its label. Groups nest, and must all be closed.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnCommandEncoderPushDebugGroup(WNNCommandEncoder encoder, WNNStringView label);

/**
 * Closes the innermost debug group.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnCommandEncoderPopDebugGroup(WNNCommandEncoder encoder);

/**
 * Ends the encoder, and gives its pass.
 *
 * - Ownership: the caller releases the result.
 * - Errors: after an error in recording the result is invalid, and every submit of it is refused with
 *   that cause. A wrong argument or a finished encoder is reported, and the result is `NULL`.
 * - Timeline: content.
 */
WNN_EXPORT WNNCommandBuffer wnnCommandEncoderFinish(WNNCommandEncoder encoder, const WNNCommandBufferDescriptor *WNN_NULLABLE descriptor);

/**
 * Records the next `stepCount` steps of an execution, or as many as remain.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnCommandEncoderDispatchSteps(WNNCommandEncoder encoder, WNNExecution execution, size_t stepCount);

/**
 * Records the steps of an execution from the next one to the end of its slice.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnCommandEncoderDispatchSlice(WNNCommandEncoder encoder, WNNExecution execution);

/**
 * Records a conversion.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnCommandEncoderConvert(WNNCommandEncoder encoder, WNNConversion conversion);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnCommandEncoderAddRef(WNNCommandEncoder commandEncoder);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnCommandEncoderRelease(WNNCommandEncoder commandEncoder);

/**
 * The label from the descriptor, or else that of the encoder.
 *
 * - Ownership: the result is valid as long as the object.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNStringView wnnCommandBufferGetLabel(WNNCommandBuffer commandBuffer);

/**
 * The error that made the command buffer invalid, if it is.
 *
 * - Ownership: the message is valid as long as the command buffer.
 * - Errors: reported, and returned as the result.
 * - Timeline: content.
 */
WNN_EXPORT WNNError wnnCommandBufferGetError(WNNCommandBuffer commandBuffer);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnCommandBufferAddRef(WNNCommandBuffer commandBuffer);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnCommandBufferRelease(WNNCommandBuffer commandBuffer);

/**
 * The index of the queue in its context.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT uint32_t wnnQueueGetIndex(WNNQueue queue);

/**
 * The index of the hardware queue that runs this queue. Queues that share one take turns on it, but still
 * need signals, waits and transfers between them.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT uint32_t wnnQueueGetHardwareIndex(WNNQueue queue);

/**
 * Submits passes, with their waits, transfers and signal. The queue must own every buffer that they use.
 *
 * - Ownership: unchanged. What the passes name stays alive until they are done.
 * - Errors: returned as the status. A refused submit does nothing, and an accepted one always signals.
 * - Timeline: this queue. Below `maxSubmitsInFlight` the call does not wait for the device, for a build or
 *   for an allocation of another thread. At that limit, `whenFull` decides.
 */
WNN_EXPORT WNNStatus wnnQueueSubmit(WNNQueue queue, const WNNSubmitDescriptor *descriptor);

/**
 * Makes the queue reach `value` once its earlier work is done. Values must rise.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status. A value that does not rise is a @ref WNNStatus_InvalidStateError.
 * - Timeline: this queue. The call waits only if the queue is full.
 */
WNN_EXPORT WNNStatus wnnQueueSignal(WNNQueue queue, uint64_t value);

/**
 * Holds back the later work of the queue until `other` reaches `value`, whose signal must have been
 * submitted already.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status. A value above wnnQueueGetSignaledValue() of `other` is a
 *   @ref WNNStatus_InvalidStateError.
 * - Timeline: this queue. The call waits only if the queue is full.
 */
WNN_EXPORT WNNStatus wnnQueueWait(WNNQueue queue, WNNQueue other, uint64_t value);

/**
 * The highest value whose signal has been submitted.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT uint64_t wnnQueueGetSignaledValue(WNNQueue queue);

/**
 * The highest value that the queue has reached. It does not wait, not even for a submit of another thread.
 * It stops rising if the context is lost.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT uint64_t wnnQueueGetCompletedValue(WNNQueue queue);

/**
 * Blocks until the queue reaches `value`, whose signal must have been submitted already. A timeout of 0 polls.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status, which is @ref WNNStatus_TimedOut if the time ran out first. A value above
 *   wnnQueueGetSignaledValue() is a @ref WNNStatus_InvalidStateError.
 * - Timeline: this queue.
 */
WNN_EXPORT WNNStatus wnnQueueAwaitValue(WNNQueue queue, uint64_t value, uint64_t timeoutNS);

/**
 * A future that completes when the queue reaches `value`, whose signal must have been submitted already.
 *
 * - Ownership: the userdata must stay valid until the callback has run.
 * - Errors: passed to the callback. A value above wnnQueueGetSignaledValue() is a
 *   @ref WNNStatus_InvalidStateError.
 * - Timeline: this queue.
 */
WNN_EXPORT WNNFuture wnnQueueAwaitValueAsync(WNNQueue queue, uint64_t value, WNNDoneCallbackInfo callbackInfo);

/**
 * Blocks until all that was submitted to the queue so far is done.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: this queue.
 */
WNN_EXPORT WNNStatus wnnQueueAwaitWorkDone(WNNQueue queue);

/**
 * A future that completes when all that was submitted to the queue so far is done.
 *
 * - Ownership: the userdata must stay valid until the callback has run.
 * - Errors: passed to the callback.
 * - Timeline: this queue.
 */
WNN_EXPORT WNNFuture wnnQueueAwaitWorkDoneAsync(WNNQueue queue, WNNDoneCallbackInfo callbackInfo);

/**
 * Records passes into your `VkCommandBuffer`, which must be recording and outside any render pass. It
 * neither submits nor waits. Threads may record into different command buffers at once.
 *
 * The commands are dispatches and transfers, with a barrier only where one depends on another. The first
 * command waits for the library's earlier commands, because they share scratch memory.
 *
 * - Before: order your own use of the passes' buffers and images with a barrier whose destination has the stages
 *   `COMPUTE_SHADER` and `TRANSFER`, with reads and writes of both.
 * - After: order your later use with a barrier whose source has the same stages, with `SHADER_WRITE` and
 *   `TRANSFER_WRITE`. Images are in their `layoutAfter`.
 * - Overwritten: the compute pipeline and the compute descriptor sets. Push constants must be set again too.
 *   Graphics state is untouched.
 *
 * Submit the command buffer to this queue's `VkQueue`, any number of times or never, and then retire the ticket. The slices
 * of an execution have to be submitted in the order in which they were recorded.
 *
 * - Ownership: the caller releases the result.
 * - Errors: reported, and the result is `NULL`. Nothing is then recorded. It is a
 *   @ref WNNStatus_InvalidStateError if the passes use a buffer, a tensor or a profile whose buffer has a
 *   creation, a write or a submit that still waits for wnnContextFlush().
 * - Timeline: the queue, at the caller's submit.
 */
WNN_EXPORT WNNTicket wnnQueueRecordVulkanCommands(WNNQueue queue, void *vulkanCommandBuffer, size_t commandBufferCount, const WNNCommandBuffer *commandBuffers);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnQueueAddRef(WNNQueue queue);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnQueueRelease(WNNQueue queue);

/**
 * The label from the descriptor.
 *
 * - Ownership: the result is valid as long as the object.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNStringView wnnExecutionGetLabel(WNNExecution execution);

/**
 * The index of the next step to be recorded. It is 0 again once the last step has been.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT size_t wnnExecutionGetNextStep(WNNExecution execution);

/**
 * Divides the steps into `sliceCount` slices, so that the costliest slice costs as little as possible. With
 * fewer steps than that, each step is a slice. `costs` has a number for each step in any unit, such as the
 * times of a @ref WNNProfile. With `NULL`, the graph's estimates are used.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnExecutionSetSlices(WNNExecution execution, uint32_t sliceCount, size_t costCount, const uint64_t *costs);

/**
 * The number of slices.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT uint32_t wnnExecutionGetSliceCount(WNNExecution execution);

/**
 * The end of a slice: the index of its last step, plus 1.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT size_t wnnExecutionGetSliceEnd(WNNExecution execution, uint32_t index);

/**
 * Abandons the inference, so that the next step to record and to submit is the first. The outputs, and
 * a state that is updated in place, may be partly written.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnExecutionReset(WNNExecution execution);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnExecutionAddRef(WNNExecution execution);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnExecutionRelease(WNNExecution execution);

/**
 * The label from the descriptor.
 *
 * - Ownership: the result is valid as long as the object.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNStringView wnnProfileGetLabel(WNNProfile profile);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnProfileAddRef(WNNProfile profile);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnProfileRelease(WNNProfile profile);

/**
 * The label from the descriptor.
 *
 * - Ownership: the result is valid as long as the object.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNStringView wnnTextureGetLabel(WNNTexture texture);

/**
 * The width of the mip level.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT uint32_t wnnTextureGetWidth(WNNTexture texture);

/**
 * The height of the mip level.
 *
 * - Ownership: unchanged.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT uint32_t wnnTextureGetHeight(WNNTexture texture);

/**
 * Releases the library's hold on the caller's texture once the submitted work is done. Any later use is
 * refused.
 *
 * - Ownership: unchanged. The handle still has to be released.
 * - Errors: returned as the status.
 * - Timeline: context.
 */
WNN_EXPORT WNNStatus wnnTextureDestroy(WNNTexture texture);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnTextureAddRef(WNNTexture texture);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnTextureRelease(WNNTexture texture);

/**
 * The label from the descriptor.
 *
 * - Ownership: the result is valid as long as the object.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNStringView wnnConversionGetLabel(WNNConversion conversion);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnConversionAddRef(WNNConversion conversion);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnConversionRelease(WNNConversion conversion);

/**
 * Tells the library what became of the recorded commands. A ticket can be retired only once.
 *
 * - Ownership: unchanged. The handle still has to be released.
 * - Errors: returned as the status.
 * - Timeline: the queue that recorded.
 */
WNN_EXPORT WNNStatus wnnTicketRetire(WNNTicket ticket, WNNTicketOutcome outcome);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnTicketAddRef(WNNTicket ticket);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnTicketRelease(WNNTicket ticket);

/**
 * Runs the client's requests on this thread, until the client ends or the time runs out. Give it a thread and
 * @ref WNN_TIMEOUT_INFINITE, or call it in each frame: with a timeout of 0 it runs the requests that have arrived, and starts
 * none after 5 ms. One request, such as a large allocation, can take longer. If the context has no threads of its own and
 * no jobs, shaders are compiled here too, which needs a stack of 8 MiB.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status. It is @ref WNNStatus_TimedOut while the client is still connected, and
 *   @ref WNNStatus_Success once it has destroyed its context. An error says why the client was ended: it has
 *   died, or sent a message that is malformed, oversized or out of turn. Once the client has ended, all that
 *   it held is released, and further calls return the same. A call while another thread is serving is refused,
 *   and changes nothing.
 * - Timeline: the server's queue, on which the client's submits take place in the order of their arrival.
 */
WNN_EXPORT WNNStatus wnnWireServerServe(WNNWireServer server, uint64_t timeoutNS);

/**
 * Lets the client borrow a range of a buffer, which overlaps no other loan to that client. The client can reach no other
 * byte of the buffer. It may be called while another thread is serving.
 *
 * - Ownership: the server keeps the buffer until the client ends, or until the loan is revoked and the client has let go of it.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnWireServerLendBuffer(WNNWireServer server, const WNNBufferLoanDescriptor *descriptor);

/**
 * Like wnnWireServerLendBuffer(), for a texture that the host has imported. Each of the client's submits
 * that uses the texture expects it in the layout or state that the import names, so import it with the same
 * one before and after.
 *
 * - Ownership: as for wnnWireServerLendBuffer().
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnWireServerLendTexture(WNNWireServer server, const WNNTextureLoanDescriptor *descriptor);

/**
 * Takes a loan back, and frees its name. A client that uses it in any later request is ended, so tell the client first.
 * Destroying the buffer or the texture has the same effect on the client.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnWireServerRevokeLoan(WNNWireServer server, WNNStringView name);

/**
 * Gives what the client holds now.
 *
 * - Ownership: unchanged.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnWireServerGetUsage(WNNWireServer server, WNNWireUsage *usage);

/**
 * The label from the server's options.
 *
 * - Ownership: the result is valid as long as the object.
 * - Errors: reported, and the result is zero.
 * - Timeline: content.
 */
WNN_EXPORT WNNStringView wnnWireServerGetLabel(WNNWireServer server);

/**
 * Ends the client, whose context is then lost, and frees what it holds once its work is done. It does not
 * wait. If another thread is in wnnWireServerServe(), that call ends the client, and returns a
 * @ref WNNStatus_InvalidStateError.
 *
 * - Ownership: unchanged. The handle still has to be released.
 * - Errors: returned as the status.
 * - Timeline: content.
 */
WNN_EXPORT WNNStatus wnnWireServerDestroy(WNNWireServer server);

/** Adds a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnWireServerAddRef(WNNWireServer wireServer);

/** Gives up a reference. Does nothing with `NULL`. */
WNN_EXPORT void wnnWireServerRelease(WNNWireServer wireServer);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* WEBNN_H_ */
