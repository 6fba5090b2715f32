// SPDX-License-Identifier: MIT OR Apache-2.0
// Generated from the sources in ffi/ by `make header`.

// libwebnn for C++17. Nothing here throws but for lack of memory, so it works without exceptions.
//
// Each name is that of webnn.h without its prefix, and webnn.h has the documentation.
// - wnnGraphBuilderAdd(builder, a, b, NULL) is builder.add(a, b).
// - A handle holds one reference. get() lends it to C, and adopt() takes one over from C.
// - A struct starts with the defaults and owns its strings and arrays. `label` and `nextInChain` come
//   last, so that {OperandDataType::Float32, {1, 3}} is a descriptor.
// - An array or bytes as an argument is a view of a container, of a braced list or of {pointer, count}.
// - A function with a future takes a mode and any callable in place of the callback info.

#ifndef WEBNN_HPP_
#define WEBNN_HPP_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "webnn.h"

// windows.h and Xlib.h take these names for macros.
#pragma push_macro("max")
#pragma push_macro("min")
#pragma push_macro("None")
#pragma push_macro("Status")
#pragma push_macro("Success")
#undef max
#undef min
#undef None
#undef Status
#undef Success

namespace wnn {

namespace detail {
template <class Container> using Data = decltype(std::data(std::declval<Container &>()));
template <class From, class To> using IfConvertible = std::enable_if_t<std::is_convertible_v<From, To>>;
} // namespace detail

/// A view of an array, for the length of a call.
template <class T> class Span {
  public:
    Span() = default;
    Span(T *data, size_t size) : data_(data), size_(size) {}
    Span(const std::initializer_list<std::remove_const_t<T>> &list) : Span(list.begin(), list.size()) {}
    template <class Container, class = detail::IfConvertible<detail::Data<Container>, T *>>
    Span(Container &&container) : Span(std::data(container), std::size(container)) {}

    T *data() const { return data_; }
    size_t size() const { return size_; }

  private:
    T *data_ = nullptr;
    size_t size_ = 0;
};

/// A view of memory, for the length of a call. `Void` is `void` or `const void`.
template <class Void> class BytesOf {
  public:
    BytesOf(Void *data, size_t size) : data_(data), size_(size) {}
    template <class Container, class = detail::IfConvertible<detail::Data<Container>, Void *>,
              class = std::enable_if_t<!std::is_same_v<std::decay_t<Container>, BytesOf>>>
    BytesOf(Container &&container) : BytesOf(std::data(container), std::size(container) * sizeof *std::data(container)) {
        static_assert(std::is_trivially_copyable_v<std::remove_pointer_t<detail::Data<Container>>>);
    }

    Void *data() const { return data_; }
    size_t size() const { return size_; }

  private:
    Void *data_;
    size_t size_;
};

using Bytes = BytesOf<const void>;
using MutableBytes = BytesOf<void>;

/// An array in a struct. It is absent until it is assigned, and an empty container makes it empty.
template <class T> class List {
  public:
    List() = default;
    List(std::initializer_list<T> list) : items_(list), isPresent_(true) {}
    template <class Container, class = detail::IfConvertible<detail::Data<const Container>, const T *>>
    List(const Container &container)
        : items_(std::data(container), std::data(container) + std::size(container)), isPresent_(true) {}

    bool isPresent() const { return isPresent_; }
    const T *data() const { return items_.data(); }
    size_t size() const { return items_.size(); }
    const T *begin() const { return data(); }
    const T *end() const { return data() + size(); }
    const T &operator[](size_t index) const { return items_[index]; }

  private:
    std::vector<T> items_;
    bool isPresent_ = false;
};

/// The `splits` of GraphBuilder::split() that cut an axis into parts of equal size.
inline Span<const uint32_t> equalParts(size_t count) { return {nullptr, count}; }

using Shape = std::vector<uint32_t>;

/// Any number, kept exactly. It is absent until it is assigned.
struct Number {
    WNNNumber value = WNN_NUMBER_INIT;

    Number() = default;
    template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>> Number(T number) {
        if constexpr (std::is_floating_point_v<T>) {
            value = WNN_DOUBLE(static_cast<double>(number));
        } else if constexpr (std::is_signed_v<T>) {
            value = WNN_INT64(number);
        } else {
            value = WNN_UINT64(number);
        }
    }
};

namespace detail {

/// Holds the C forms of arguments for the length of a call.
class Arena {
  public:
    /// Never null, since C takes that for an absent array.
    template <class Range, class Convert> auto *array(const Range &range, Convert convert) {
        using C = decltype(convert(*range.data()));
        const size_t count = range.size();
        std::shared_ptr<C[]> items(new C[count]);
        for (size_t i = 0; i < count; i++) items.get()[i] = convert(range.data()[i]);
        blocks_.push_back(items);
        return items.get();
    }

    template <class C> C *keep(const C &value) {
        return array(Span<const C>(&value, 1), [](const C &same) { return same; });
    }

  private:
    std::vector<std::shared_ptr<void>> blocks_;
};

template <class C, class Convert> auto copyArray(const C *items, size_t count, Convert convert) {
    std::vector<decltype(convert(*items))> copy;
    for (size_t i = 0; i < count; i++) copy.push_back(convert(items[i]));
    return copy;
}

/// For a temporary that is an argument of the call that uses the address.
template <class C> const C *address(const C &value) { return &value; }

inline WNNStringView toC(std::string_view text, Arena &) { return {text.data(), text.size()}; }
inline WNNNumber toC(const Number &number, Arena &) { return number.value; }
inline WNNShape toC(const Shape &shape, Arena &) { return {shape.size(), shape.data()}; }
inline std::string fromC(WNNStringView text) { return text.data ? std::string(text.data, text.length) : std::string(); }
inline Shape fromC(WNNShape shape) { return Shape(shape.sizes, shape.sizes + shape.rank); }

template <class Derived, class C> class Handle {
  public:
    Handle() = default;
    Handle(std::nullptr_t) {}
    Handle(const Handle &other) : handle_(other.handle_) { Derived::addRef(handle_); }
    Handle(Handle &&other) noexcept : handle_(other.detach()) {}
    ~Handle() { Derived::release(handle_); }

    Handle &operator=(Handle other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }

    /// Takes over a reference that the caller holds.
    static Derived adopt(C handle) {
        Derived object;
        object.handle_ = handle;
        return object;
    }

    /// Gives the reference to the caller, and becomes null.
    [[nodiscard]] C detach() { return std::exchange(handle_, nullptr); }

    C get() const { return handle_; }
    explicit operator bool() const { return handle_ != nullptr; }

  private:
    C handle_ = nullptr;
};

} // namespace detail

/// What a `nextInChain` points to.
struct Extension {
    const Extension *next = nullptr;

    /// The C form of the chain that starts here.
    virtual WNNChainedStruct *link(detail::Arena &arena) const = 0;

  protected:
    Extension() = default;
    Extension(const Extension &) = default;
    Extension &operator=(const Extension &) = default;
    ~Extension() = default;
};

enum class SType : uint32_t {
    Undefined = WNNSType_Undefined,
    ContextRestrictions = WNNSType_ContextRestrictions,
    SubmitVulkanSemaphores = WNNSType_SubmitVulkanSemaphores,
    ContextCache = WNNSType_ContextCache,
    ContextFastPaths = WNNSType_ContextFastPaths,
    BuildPrecision = WNNSType_BuildPrecision,
    WebGPUFastPaths = WNNSType_WebGPUFastPaths,
    BuildScratchBudget = WNNSType_BuildScratchBudget,
    BuildAlgorithms = WNNSType_BuildAlgorithms,
    GraphBuilderLargeValues = WNNSType_GraphBuilderLargeValues,
    BuildMonitoring = WNNSType_BuildMonitoring,
    ImportBounds = WNNSType_ImportBounds,
    ConversionWindow = WNNSType_ConversionWindow,
    ConversionYcbcr = WNNSType_ConversionYcbcr,
    InstanceThreads = WNNSType_InstanceThreads,
    VulkanAllocator = WNNSType_VulkanAllocator,
    VulkanQueueAccess = WNNSType_VulkanQueueAccess,
    VulkanChromaImage = WNNSType_VulkanChromaImage,
    InstanceHlsl = WNNSType_InstanceHlsl,
    ContextBackend = WNNSType_ContextBackend,
    SubmitD3D12Fences = WNNSType_SubmitD3D12Fences,
    ModelSharedInitializers = WNNSType_ModelSharedInitializers,
};

enum class Status : uint32_t {
    Undefined = WNNStatus_Undefined,
    Success = WNNStatus_Success,
    TypeError = WNNStatus_TypeError,
    InvalidStateError = WNNStatus_InvalidStateError,
    NotSupportedError = WNNStatus_NotSupportedError,
    OperationError = WNNStatus_OperationError,
    UnknownError = WNNStatus_UnknownError,
    OutOfMemory = WNNStatus_OutOfMemory,
    Cancelled = WNNStatus_Cancelled,
    Busy = WNNStatus_Busy,
    TimedOut = WNNStatus_TimedOut,
};

enum class CallbackMode : uint32_t {
    Undefined = WNNCallbackMode_Undefined,
    WaitAnyOnly = WNNCallbackMode_WaitAnyOnly,
    AllowProcessEvents = WNNCallbackMode_AllowProcessEvents,
    AllowSpontaneous = WNNCallbackMode_AllowSpontaneous,
};

enum class LogLevel : uint32_t {
    Undefined = WNNLogLevel_Undefined,
    Error = WNNLogLevel_Error,
    Warning = WNNLogLevel_Warning,
    Info = WNNLogLevel_Info,
};

enum class AdapterType : uint32_t {
    Undefined = WNNAdapterType_Undefined,
    Discrete = WNNAdapterType_Discrete,
    Integrated = WNNAdapterType_Integrated,
    Software = WNNAdapterType_Software,
    Unknown = WNNAdapterType_Unknown,
};

enum class BackendType : uint32_t {
    Undefined = WNNBackendType_Undefined,
    Vulkan = WNNBackendType_Vulkan,
    Metal = WNNBackendType_Metal,
    D3D12 = WNNBackendType_D3D12,
    WebGPU = WNNBackendType_WebGPU,
    Unknown = WNNBackendType_Unknown,
};

enum class PowerPreference : uint32_t {
    Undefined = WNNPowerPreference_Undefined,
    Default = WNNPowerPreference_Default,
    HighPerformance = WNNPowerPreference_HighPerformance,
    LowPower = WNNPowerPreference_LowPower,
};

enum class LostReason : uint32_t {
    Undefined = WNNLostReason_Undefined,
    Destroyed = WNNLostReason_Destroyed,
    Failed = WNNLostReason_Failed,
};

enum class FastPath : uint32_t {
    Undefined = WNNFastPath_Undefined,
    NativeFloat16 = WNNFastPath_NativeFloat16,
    MatrixUnits = WNNFastPath_MatrixUnits,
    PackedDot = WNNFastPath_PackedDot,
};

enum class FastPathMode : uint32_t {
    Undefined = WNNFastPathMode_Undefined,
    Checked = WNNFastPathMode_Checked,
    Trusted = WNNFastPathMode_Trusted,
    Off = WNNFastPathMode_Off,
};

enum class FastPathState : uint32_t {
    Undefined = WNNFastPathState_Undefined,
    Unavailable = WNNFastPathState_Unavailable,
    Off = WNNFastPathState_Off,
    Unchecked = WNNFastPathState_Unchecked,
    InUse = WNNFastPathState_InUse,
    Wrong = WNNFastPathState_Wrong,
    Slower = WNNFastPathState_Slower,
};

enum class Features : uint64_t {
    None = WNNFeatures_None,
    ShaderF16 = WNNFeatures_ShaderF16,
    ShaderInt64 = WNNFeatures_ShaderInt64,
    Subgroups = WNNFeatures_Subgroups,
};
constexpr Features operator|(Features a, Features b) { return Features(uint64_t(a) | uint64_t(b)); }
constexpr Features operator&(Features a, Features b) { return Features(uint64_t(a) & uint64_t(b)); }

enum class OperandDataTypes : uint64_t {
    None = WNNOperandDataTypes_None,
    Float32 = WNNOperandDataTypes_Float32,
    Float16 = WNNOperandDataTypes_Float16,
    Int32 = WNNOperandDataTypes_Int32,
    Uint32 = WNNOperandDataTypes_Uint32,
    Int64 = WNNOperandDataTypes_Int64,
    Uint64 = WNNOperandDataTypes_Uint64,
    Int8 = WNNOperandDataTypes_Int8,
    Uint8 = WNNOperandDataTypes_Uint8,
    Int4 = WNNOperandDataTypes_Int4,
    Uint4 = WNNOperandDataTypes_Uint4,
};
constexpr OperandDataTypes operator|(OperandDataTypes a, OperandDataTypes b) { return OperandDataTypes(uint64_t(a) | uint64_t(b)); }
constexpr OperandDataTypes operator&(OperandDataTypes a, OperandDataTypes b) { return OperandDataTypes(uint64_t(a) & uint64_t(b)); }

enum class DeviceClass : uint32_t {
    Undefined = WNNDeviceClass_Undefined,
    GPU = WNNDeviceClass_GPU,
    Software = WNNDeviceClass_Software,
};

enum class Precision : uint32_t {
    Undefined = WNNPrecision_Undefined,
    Declared = WNNPrecision_Declared,
    Float16 = WNNPrecision_Float16,
};

enum class OperandDataType : uint32_t {
    Undefined = WNNOperandDataType_Undefined,
    Float32 = WNNOperandDataType_Float32,
    Float16 = WNNOperandDataType_Float16,
    Int32 = WNNOperandDataType_Int32,
    Uint32 = WNNOperandDataType_Uint32,
    Int64 = WNNOperandDataType_Int64,
    Uint64 = WNNOperandDataType_Uint64,
    Int8 = WNNOperandDataType_Int8,
    Uint8 = WNNOperandDataType_Uint8,
    Int4 = WNNOperandDataType_Int4,
    Uint4 = WNNOperandDataType_Uint4,
};

enum class NumberType : uint32_t {
    Undefined = WNNNumberType_Undefined,
    Double = WNNNumberType_Double,
    Int64 = WNNNumberType_Int64,
    Uint64 = WNNNumberType_Uint64,
};

enum class InputOperandLayout : uint32_t {
    Undefined = WNNInputOperandLayout_Undefined,
    Nchw = WNNInputOperandLayout_Nchw,
    Nhwc = WNNInputOperandLayout_Nhwc,
};

enum class Conv2dFilterOperandLayout : uint32_t {
    Undefined = WNNConv2dFilterOperandLayout_Undefined,
    Oihw = WNNConv2dFilterOperandLayout_Oihw,
    Hwio = WNNConv2dFilterOperandLayout_Hwio,
    Ohwi = WNNConv2dFilterOperandLayout_Ohwi,
    Ihwo = WNNConv2dFilterOperandLayout_Ihwo,
};

enum class ConvTranspose2dFilterOperandLayout : uint32_t {
    Undefined = WNNConvTranspose2dFilterOperandLayout_Undefined,
    Iohw = WNNConvTranspose2dFilterOperandLayout_Iohw,
    Hwoi = WNNConvTranspose2dFilterOperandLayout_Hwoi,
    Ohwi = WNNConvTranspose2dFilterOperandLayout_Ohwi,
};

enum class RoundingType : uint32_t {
    Undefined = WNNRoundingType_Undefined,
    Floor = WNNRoundingType_Floor,
    Ceil = WNNRoundingType_Ceil,
};

enum class PaddingMode : uint32_t {
    Undefined = WNNPaddingMode_Undefined,
    Constant = WNNPaddingMode_Constant,
    Edge = WNNPaddingMode_Edge,
    Reflection = WNNPaddingMode_Reflection,
};

enum class InterpolationMode : uint32_t {
    Undefined = WNNInterpolationMode_Undefined,
    NearestNeighbor = WNNInterpolationMode_NearestNeighbor,
    Linear = WNNInterpolationMode_Linear,
};

enum class GruWeightLayout : uint32_t {
    Undefined = WNNGruWeightLayout_Undefined,
    Zrn = WNNGruWeightLayout_Zrn,
    Rzn = WNNGruWeightLayout_Rzn,
};

enum class LstmWeightLayout : uint32_t {
    Undefined = WNNLstmWeightLayout_Undefined,
    Iofg = WNNLstmWeightLayout_Iofg,
    Ifgo = WNNLstmWeightLayout_Ifgo,
};

enum class RecurrentNetworkActivation : uint32_t {
    Undefined = WNNRecurrentNetworkActivation_Undefined,
    Relu = WNNRecurrentNetworkActivation_Relu,
    Sigmoid = WNNRecurrentNetworkActivation_Sigmoid,
    Tanh = WNNRecurrentNetworkActivation_Tanh,
};

enum class RecurrentNetworkDirection : uint32_t {
    Undefined = WNNRecurrentNetworkDirection_Undefined,
    Forward = WNNRecurrentNetworkDirection_Forward,
    Backward = WNNRecurrentNetworkDirection_Backward,
    Both = WNNRecurrentNetworkDirection_Both,
};

enum class NodeVerdict : uint32_t {
    Undefined = WNNNodeVerdict_Undefined,
    Supported = WNNNodeVerdict_Supported,
    Undecided = WNNNodeVerdict_Undecided,
    NeedsValue = WNNNodeVerdict_NeedsValue,
    Unsupported = WNNNodeVerdict_Unsupported,
};

enum class WhenFull : uint32_t {
    Undefined = WNNWhenFull_Undefined,
    Block = WNNWhenFull_Block,
    Refuse = WNNWhenFull_Refuse,
};

enum class ConversionDirection : uint32_t {
    Undefined = WNNConversionDirection_Undefined,
    TextureToTensor = WNNConversionDirection_TextureToTensor,
    TensorToTexture = WNNConversionDirection_TensorToTexture,
};

enum class FilterMode : uint32_t {
    Undefined = WNNFilterMode_Undefined,
    Nearest = WNNFilterMode_Nearest,
    Linear = WNNFilterMode_Linear,
};

enum class ChannelOrder : uint32_t {
    Undefined = WNNChannelOrder_Undefined,
    RGBA = WNNChannelOrder_RGBA,
    BGRA = WNNChannelOrder_BGRA,
};

enum class SrgbMode : uint32_t {
    Undefined = WNNSrgbMode_Undefined,
    Keep = WNNSrgbMode_Keep,
    Encode = WNNSrgbMode_Encode,
    Decode = WNNSrgbMode_Decode,
};

enum class TicketOutcome : uint32_t {
    Undefined = WNNTicketOutcome_Undefined,
    Submitted = WNNTicketOutcome_Submitted,
    Abandoned = WNNTicketOutcome_Abandoned,
    Completed = WNNTicketOutcome_Completed,
};

enum class ColorModel : uint32_t {
    Undefined = WNNColorModel_Undefined,
    Bt709 = WNNColorModel_Bt709,
    Bt601 = WNNColorModel_Bt601,
    Bt2020 = WNNColorModel_Bt2020,
    Raw = WNNColorModel_Raw,
};

enum class ColorRange : uint32_t {
    Undefined = WNNColorRange_Undefined,
    Limited = WNNColorRange_Limited,
    Full = WNNColorRange_Full,
};

enum class ChromaSiting : uint32_t {
    Undefined = WNNChromaSiting_Undefined,
    Left = WNNChromaSiting_Left,
    Center = WNNChromaSiting_Center,
    TopLeft = WNNChromaSiting_TopLeft,
};

enum class HlslCompiler : uint32_t {
    Undefined = WNNHlslCompiler_Undefined,
    Fxc = WNNHlslCompiler_Fxc,
    Dxc = WNNHlslCompiler_Dxc,
};

enum class VulkanFeatures : uint64_t {
    None = WNNVulkanFeatures_None,
    TimelineSemaphore = WNNVulkanFeatures_TimelineSemaphore,
    SubgroupSizeControl = WNNVulkanFeatures_SubgroupSizeControl,
    ShaderInt64 = WNNVulkanFeatures_ShaderInt64,
    ShaderFloat16 = WNNVulkanFeatures_ShaderFloat16,
    DebugUtils = WNNVulkanFeatures_DebugUtils,
    ShaderIntegerDotProduct = WNNVulkanFeatures_ShaderIntegerDotProduct,
    CooperativeMatrix = WNNVulkanFeatures_CooperativeMatrix,
    ShaderStorageImageWriteWithoutFormat = WNNVulkanFeatures_ShaderStorageImageWriteWithoutFormat,
};
constexpr VulkanFeatures operator|(VulkanFeatures a, VulkanFeatures b) { return VulkanFeatures(uint64_t(a) | uint64_t(b)); }
constexpr VulkanFeatures operator&(VulkanFeatures a, VulkanFeatures b) { return VulkanFeatures(uint64_t(a) & uint64_t(b)); }

enum class MemoryPurpose : uint32_t {
    Undefined = WNNMemoryPurpose_Undefined,
    Buffer = WNNMemoryPurpose_Buffer,
    Weights = WNNMemoryPurpose_Weights,
    Scratch = WNNMemoryPurpose_Scratch,
};

enum class MatrixDialect : uint32_t {
    Undefined = WNNMatrixDialect_Undefined,
    Wgpu = WNNMatrixDialect_Wgpu,
    Dawn = WNNMatrixDialect_Dawn,
};

enum class WebGPUObjectType : uint32_t {
    Undefined = WNNWebGPUObjectType_Undefined,
    Instance = WNNWebGPUObjectType_Instance,
    Device = WNNWebGPUObjectType_Device,
    Buffer = WNNWebGPUObjectType_Buffer,
    Texture = WNNWebGPUObjectType_Texture,
    TextureView = WNNWebGPUObjectType_TextureView,
    ComputePipeline = WNNWebGPUObjectType_ComputePipeline,
    BindGroup = WNNWebGPUObjectType_BindGroup,
    QuerySet = WNNWebGPUObjectType_QuerySet,
    CommandEncoder = WNNWebGPUObjectType_CommandEncoder,
    ComputePass = WNNWebGPUObjectType_ComputePass,
    CommandBuffer = WNNWebGPUObjectType_CommandBuffer,
};

enum class WebGPUBindingType : uint32_t {
    Undefined = WNNWebGPUBindingType_Undefined,
    Read = WNNWebGPUBindingType_Read,
    ReadWrite = WNNWebGPUBindingType_ReadWrite,
    Uniform = WNNWebGPUBindingType_Uniform,
    Texture = WNNWebGPUBindingType_Texture,
};

enum class WebGPUErrorFilter : uint32_t {
    Undefined = WNNWebGPUErrorFilter_Undefined,
    Validation = WNNWebGPUErrorFilter_Validation,
    OutOfMemory = WNNWebGPUErrorFilter_OutOfMemory,
    Internal = WNNWebGPUErrorFilter_Internal,
};

enum class TextureFormat : uint32_t {
    Undefined = WNNTextureFormat_Undefined,
    RGBA8Unorm = WNNTextureFormat_RGBA8Unorm,
    RGBA8UnormSrgb = WNNTextureFormat_RGBA8UnormSrgb,
    BGRA8Unorm = WNNTextureFormat_BGRA8Unorm,
    BGRA8UnormSrgb = WNNTextureFormat_BGRA8UnormSrgb,
    RGBA16Float = WNNTextureFormat_RGBA16Float,
    RGBA32Float = WNNTextureFormat_RGBA32Float,
    R8Unorm = WNNTextureFormat_R8Unorm,
    R32Float = WNNTextureFormat_R32Float,
    RGB10A2Unorm = WNNTextureFormat_RGB10A2Unorm,
    RG11B10Ufloat = WNNTextureFormat_RG11B10Ufloat,
    RG16Float = WNNTextureFormat_RG16Float,
    R16Float = WNNTextureFormat_R16Float,
    RG8Unorm = WNNTextureFormat_RG8Unorm,
};

enum class LoanAccess : uint32_t {
    Undefined = WNNLoanAccess_Undefined,
    ReadOnly = WNNLoanAccess_ReadOnly,
    Writable = WNNLoanAccess_Writable,
};

using ChainedStruct = WNNChainedStruct;
using Future = WNNFuture;
using DoneCallbackInfo = WNNDoneCallbackInfo;
using ReadCallbackInfo = WNNReadCallbackInfo;
using ReleaseCallbackInfo = WNNReleaseCallbackInfo;
using LogCallbackInfo = WNNLogCallbackInfo;
using InstanceThreads = WNNInstanceThreads;
using UncapturedErrorCallbackInfo = WNNUncapturedErrorCallbackInfo;
using LostCallbackInfo = WNNLostCallbackInfo;
using BuildCallbackInfo = WNNBuildCallbackInfo;
using ProfileCallbackInfo = WNNProfileCallbackInfo;
using VulkanAdapter = WNNVulkanAdapter;
using VulkanAllocator = WNNVulkanAllocator;
using VulkanDeviceDescriptor = WNNVulkanDeviceDescriptor;
using WebGPUReply = WNNWebGPUReply;
using WebGPUFunctions = WNNWebGPUFunctions;
using WireTransport = WNNWireTransport;

class Instance;
class Adapter;
class Context;
class GraphBuilder;
class BuildMonitor;
class Operand;
class OperandList;
class Graph;
class Model;
class Session;
class RunPlan;
class ModelSupport;
class Buffer;
class Tensor;
class CommandEncoder;
class CommandBuffer;
class Queue;
class Execution;
class Profile;
class Texture;
class Conversion;
class Ticket;
class WireServer;
struct Error;
struct InstanceDescriptor;
struct FutureWaitInfo;
struct ContextBackend;
struct AdapterInfo;
struct ContextCache;
struct ContextOptions;
struct ContextFastPaths;
struct FastPathInfo;
struct ContextRestrictions;
struct Limits;
struct TensorLimits;
struct MemoryUsage;
struct NamedOperand;
struct GraphState;
struct BuildPrecision;
struct BuildScratchBudget;
struct BuildAlgorithms;
struct BuildOptions;
struct GraphBuilderLargeValues;
struct GraphBuilderDescriptor;
struct BuildMonitoring;
struct OperandDescriptor;
struct OperatorOptions;
struct ClampOptions;
struct EluOptions;
struct HardSigmoidOptions;
struct LeakyReluOptions;
struct LinearOptions;
struct GemmOptions;
struct Conv2dOptions;
struct ConvTranspose2dOptions;
struct Pool2dOptions;
struct BatchNormalizationOptions;
struct InstanceNormalizationOptions;
struct LayerNormalizationOptions;
struct GatherOptions;
struct ScatterOptions;
struct SplitOptions;
struct PadOptions;
struct Resample2dOptions;
struct ReverseOptions;
struct SliceOptions;
struct TransposeOptions;
struct TriangularOptions;
struct GruOptions;
struct GruCellOptions;
struct LstmOptions;
struct LstmCellOptions;
struct ReduceOptions;
struct ArgMinMaxOptions;
struct CumulativeSumOptions;
struct PortInfo;
struct StepInfo;
struct NamedTensor;
struct ScratchBlock;
struct DispatchOptions;
struct ModelOptions;
struct ModelSharedInitializers;
struct ModelPortInfo;
struct NamedDimension;
struct Dimension;
struct ImportBounds;
struct ModelInput;
struct ImportOptions;
struct DynamicOperandDescriptor;
struct ModelMetadata;
struct ModelProperty;
struct Feed;
struct RunDescriptor;
struct NodeSupport;
struct BufferDescriptor;
struct TensorDescriptor;
struct ConstantTensorDescriptor;
struct BufferViewDescriptor;
struct CommandEncoderDescriptor;
struct CommandBufferDescriptor;
struct SubmitWait;
struct SubmitTransfer;
struct SubmitDescriptor;
struct ExecutionDescriptor;
struct ProfileDescriptor;
struct StepTime;
struct Region;
struct ConversionWindow;
struct ConversionDescriptor;
struct ConversionYcbcr;
struct InstanceHlsl;
struct D3D12DeviceDescriptor;
struct D3D12BufferDescriptor;
struct D3D12TextureDescriptor;
struct D3D12Fence;
struct SubmitD3D12Fences;
struct VulkanRequirements;
struct VulkanBufferRequest;
struct VulkanAllocation;
struct VulkanQueue;
struct VulkanQueueAccess;
struct VulkanBufferDescriptor;
struct VulkanChromaImage;
struct VulkanImageDescriptor;
struct VulkanSemaphore;
struct SubmitVulkanSemaphores;
struct WebGPUFastPaths;
struct WebGPUBinding;
struct WebGPUDeviceDescriptor;
struct WebGPUBufferDescriptor;
struct WebGPUTextureDescriptor;
struct BorrowDescriptor;
struct WireServerOptions;
struct BufferLoanDescriptor;
struct TextureLoanDescriptor;
struct WireUsage;

class Instance : public detail::Handle<Instance, WNNInstance> {
  public:
    using Handle::Handle;

    Status waitAny(Span<FutureWaitInfo> futures, uint64_t timeoutNS) const;
    Status processEvents() const;
    Status cancelFuture(Future future) const;
    size_t getAdapterCount() const;
    Adapter getAdapter(size_t index) const;
    Context createContext(const ContextOptions &options) const;
    Model loadOnnxFile(std::string_view path, const ModelOptions &options) const;
    Model loadOnnx(Bytes data, const ModelOptions &options) const;
    Model loadOnnxBorrowed(Bytes data, const ModelOptions &options, ReleaseCallbackInfo releaseCallbackInfo) const;
    Context createD3D12Context(const D3D12DeviceDescriptor &descriptor, const ContextOptions &options) const;
    Context createVulkanContext(WNNVulkanDeviceDescriptor const *descriptor, const ContextOptions &options) const;
    Context createWebGPUContext(const WebGPUDeviceDescriptor &descriptor, const ContextOptions &options) const;
    Context createWireContext(WNNWireTransport const *transport, const ContextOptions &options) const;

  private:
    friend Handle;
    static void addRef(WNNInstance handle) { wnnInstanceAddRef(handle); }
    static void release(WNNInstance handle) { wnnInstanceRelease(handle); }
};

class Adapter : public detail::Handle<Adapter, WNNAdapter> {
  public:
    using Handle::Handle;

    Status getInfo(AdapterInfo &info) const;

  private:
    friend Handle;
    static void addRef(WNNAdapter handle) { wnnAdapterAddRef(handle); }
    static void release(WNNAdapter handle) { wnnAdapterRelease(handle); }
};

class Context : public detail::Handle<Context, WNNContext> {
  public:
    using Handle::Handle;

    size_t getCacheData(void *data, size_t capacity) const;
    std::string getLabel() const;
    Status getAdapterInfo(AdapterInfo &info) const;
    bool isAccelerated() const;
    Status pushErrorScope(Status filter) const;
    Status popErrorScope(Error &error) const;
    Status destroy() const;
    LostReason getLostReason() const;
    Future onLost(CallbackMode mode, std::function<void(Status, LostReason, std::string)> callback) const;
    Status getFastPathInfo(FastPath path, FastPathInfo &info) const;
    Status checkFastPaths() const;
    Status getLimits(Limits &limits) const;
    Status findOpSupportLimit(std::string_view operatorName, std::string_view operandName, TensorLimits &limits) const;
    size_t getOpSupportLimitCount() const;
    Status getOpSupportLimit(size_t index, TensorLimits &limits) const;
    Status getMemoryUsage(MemoryUsage &usage) const;
    GraphBuilder createGraphBuilder(const GraphBuilderDescriptor &descriptor) const;
    BuildMonitor createBuildMonitor() const;
    Status dispatch(const Graph &graph, Span<const NamedTensor> inputs, Span<const NamedTensor> outputs, const DispatchOptions &options) const;
    Graph buildModel(const Model &model, const ImportOptions &importOptions, const BuildOptions &buildOptions) const;
    Session createSession(const Model &model, const BuildOptions &buildOptions) const;
    ModelSupport checkModel(const Model &model, const ImportOptions &options) const;
    Buffer createBuffer(const BufferDescriptor &descriptor) const;
    Status writeBuffer(const Buffer &buffer, uint64_t offset, Bytes data) const;
    Status readBuffer(const Buffer &buffer, uint64_t offset, MutableBytes data) const;
    Future readBufferAsync(const Buffer &buffer, uint64_t offset, uint64_t size, CallbackMode mode, std::function<void(Status, void const *, size_t, std::string)> callback) const;
    Tensor createTensor(const TensorDescriptor &descriptor) const;
    Tensor createConstantTensor(const ConstantTensorDescriptor &descriptor, Bytes data) const;
    Status writeTensor(const Tensor &tensor, Bytes data) const;
    Status readTensor(const Tensor &tensor, MutableBytes data) const;
    Future readTensorAsync(const Tensor &tensor, CallbackMode mode, std::function<void(Status, void const *, size_t, std::string)> callback) const;
    CommandEncoder createCommandEncoder(const CommandEncoderDescriptor &descriptor) const;
    uint32_t getQueueCount() const;
    Queue getQueue(uint32_t index) const;
    Status flush() const;
    Execution createExecution(const ExecutionDescriptor &descriptor) const;
    Profile createProfile(const ProfileDescriptor &descriptor) const;
    Status readProfile(const Profile &profile, Span<StepTime> times) const;
    Future readProfileAsync(const Profile &profile, CallbackMode mode, std::function<void(Status, std::vector<StepTime>, std::string)> callback) const;
    Conversion createConversion(const ConversionDescriptor &descriptor) const;
    HlslCompiler getHlslCompiler() const;
    Buffer importD3D12Buffer(const D3D12BufferDescriptor &descriptor) const;
    Texture importD3D12Texture(const D3D12TextureDescriptor &descriptor) const;
    Buffer importVulkanBuffer(const VulkanBufferDescriptor &descriptor) const;
    Texture importVulkanImage(const VulkanImageDescriptor &descriptor) const;
    Status lose(std::string_view message) const;
    Buffer importWebGPUBuffer(const WebGPUBufferDescriptor &descriptor) const;
    Texture importWebGPUTexture(const WebGPUTextureDescriptor &descriptor) const;
    Ticket recordWebGPUCommands(void *encoder, Span<const CommandBuffer> commandBuffers) const;
    Buffer borrowBuffer(const BorrowDescriptor &descriptor) const;
    Texture borrowTexture(const BorrowDescriptor &descriptor) const;
    WireServer createWireServer(WNNWireTransport const *transport, const WireServerOptions &options) const;

  private:
    friend Handle;
    static void addRef(WNNContext handle) { wnnContextAddRef(handle); }
    static void release(WNNContext handle) { wnnContextRelease(handle); }
};

class GraphBuilder : public detail::Handle<GraphBuilder, WNNGraphBuilder> {
  public:
    using Handle::Handle;

    Operand input(std::string_view name, const OperandDescriptor &descriptor) const;
    Operand constant(const OperandDescriptor &descriptor, Bytes data) const;
    Operand constantBorrowed(const OperandDescriptor &descriptor, Bytes data, ReleaseCallbackInfo releaseCallbackInfo) const;
    Operand constantScalar(OperandDataType dataType, const Number &value) const;
    Operand constantTensor(const Tensor &tensor) const;
    Graph build(Span<const NamedOperand> outputs, const BuildOptions &options) const;
    Future buildAsync(Span<const NamedOperand> outputs, const BuildOptions &options, CallbackMode mode, std::function<void(Status, Graph, std::string)> callback) const;
    Operand dynamicReshape(const Operand &input, Span<const std::string> newShape, const OperatorOptions &options) const;
    Operand dynamicExpand(const Operand &input, Span<const std::string> newShape, const OperatorOptions &options) const;
    Operand dynamicSlice(const Operand &input, Span<const std::string> starts, Span<const std::string> sizes, const SliceOptions &options) const;
    Operand dynamicResample2d(const Operand &input, Span<const std::string> newSizes, const Resample2dOptions &options) const;
    Operand dynamicRange(std::string_view start, std::string_view length, int32_t step, const OperatorOptions &options) const;
    Operand add(const Operand &a, const Operand &b, const OperatorOptions &options) const;
    Operand sub(const Operand &a, const Operand &b, const OperatorOptions &options) const;
    Operand mul(const Operand &a, const Operand &b, const OperatorOptions &options) const;
    Operand div(const Operand &a, const Operand &b, const OperatorOptions &options) const;
    Operand max(const Operand &a, const Operand &b, const OperatorOptions &options) const;
    Operand min(const Operand &a, const Operand &b, const OperatorOptions &options) const;
    Operand pow(const Operand &a, const Operand &b, const OperatorOptions &options) const;
    Operand equal(const Operand &a, const Operand &b, const OperatorOptions &options) const;
    Operand notEqual(const Operand &a, const Operand &b, const OperatorOptions &options) const;
    Operand greater(const Operand &a, const Operand &b, const OperatorOptions &options) const;
    Operand greaterOrEqual(const Operand &a, const Operand &b, const OperatorOptions &options) const;
    Operand lesser(const Operand &a, const Operand &b, const OperatorOptions &options) const;
    Operand lesserOrEqual(const Operand &a, const Operand &b, const OperatorOptions &options) const;
    Operand logicalNot(const Operand &a, const OperatorOptions &options) const;
    Operand logicalAnd(const Operand &a, const Operand &b, const OperatorOptions &options) const;
    Operand logicalOr(const Operand &a, const Operand &b, const OperatorOptions &options) const;
    Operand logicalXor(const Operand &a, const Operand &b, const OperatorOptions &options) const;
    Operand isNaN(const Operand &a, const OperatorOptions &options) const;
    Operand isInfinite(const Operand &a, const OperatorOptions &options) const;
    Operand where(const Operand &condition, const Operand &trueValue, const Operand &falseValue, const OperatorOptions &options) const;
    Operand abs(const Operand &input, const OperatorOptions &options) const;
    Operand ceil(const Operand &input, const OperatorOptions &options) const;
    Operand cos(const Operand &input, const OperatorOptions &options) const;
    Operand erf(const Operand &input, const OperatorOptions &options) const;
    Operand exp(const Operand &input, const OperatorOptions &options) const;
    Operand floor(const Operand &input, const OperatorOptions &options) const;
    Operand identity(const Operand &input, const OperatorOptions &options) const;
    Operand log(const Operand &input, const OperatorOptions &options) const;
    Operand neg(const Operand &input, const OperatorOptions &options) const;
    Operand reciprocal(const Operand &input, const OperatorOptions &options) const;
    Operand roundEven(const Operand &input, const OperatorOptions &options) const;
    Operand sign(const Operand &input, const OperatorOptions &options) const;
    Operand sin(const Operand &input, const OperatorOptions &options) const;
    Operand sqrt(const Operand &input, const OperatorOptions &options) const;
    Operand tan(const Operand &input, const OperatorOptions &options) const;
    Operand clamp(const Operand &input, const ClampOptions &options) const;
    Operand elu(const Operand &input, const EluOptions &options) const;
    Operand gelu(const Operand &input, const OperatorOptions &options) const;
    Operand hardSigmoid(const Operand &input, const HardSigmoidOptions &options) const;
    Operand hardSwish(const Operand &input, const OperatorOptions &options) const;
    Operand leakyRelu(const Operand &input, const LeakyReluOptions &options) const;
    Operand linear(const Operand &input, const LinearOptions &options) const;
    Operand prelu(const Operand &input, const Operand &slope, const OperatorOptions &options) const;
    Operand relu(const Operand &input, const OperatorOptions &options) const;
    Operand sigmoid(const Operand &input, const OperatorOptions &options) const;
    Operand softplus(const Operand &input, const OperatorOptions &options) const;
    Operand softsign(const Operand &input, const OperatorOptions &options) const;
    Operand tanh(const Operand &input, const OperatorOptions &options) const;
    Operand cast(const Operand &input, OperandDataType dataType, const OperatorOptions &options) const;
    Operand quantizeLinear(const Operand &input, const Operand &scale, const Operand &zeroPoint, const OperatorOptions &options) const;
    Operand dequantizeLinear(const Operand &input, const Operand &scale, const Operand &zeroPoint, const OperatorOptions &options) const;
    Operand matmul(const Operand &a, const Operand &b, const OperatorOptions &options) const;
    Operand gemm(const Operand &a, const Operand &b, const GemmOptions &options) const;
    Operand conv2d(const Operand &input, const Operand &filter, const Conv2dOptions &options) const;
    Operand convTranspose2d(const Operand &input, const Operand &filter, const ConvTranspose2dOptions &options) const;
    Operand averagePool2d(const Operand &input, const Pool2dOptions &options) const;
    Operand l2Pool2d(const Operand &input, const Pool2dOptions &options) const;
    Operand maxPool2d(const Operand &input, const Pool2dOptions &options) const;
    Operand batchNormalization(const Operand &input, const Operand &mean, const Operand &variance, const BatchNormalizationOptions &options) const;
    Operand instanceNormalization(const Operand &input, const InstanceNormalizationOptions &options) const;
    Operand layerNormalization(const Operand &input, const LayerNormalizationOptions &options) const;
    Operand gather(const Operand &input, const Operand &indices, const GatherOptions &options) const;
    Operand gatherElements(const Operand &input, const Operand &indices, const GatherOptions &options) const;
    Operand gatherND(const Operand &input, const Operand &indices, const OperatorOptions &options) const;
    Operand scatterElements(const Operand &input, const Operand &indices, const Operand &updates, const ScatterOptions &options) const;
    Operand scatterND(const Operand &input, const Operand &indices, const Operand &updates, const OperatorOptions &options) const;
    Operand resample2d(const Operand &input, const Resample2dOptions &options) const;
    Operand reverse(const Operand &input, const ReverseOptions &options) const;
    Operand transpose(const Operand &input, const TransposeOptions &options) const;
    Operand triangular(const Operand &input, const TriangularOptions &options) const;
    Operand reshape(const Operand &input, Span<const uint32_t> newShape, const OperatorOptions &options) const;
    Operand expand(const Operand &input, Span<const uint32_t> newShape, const OperatorOptions &options) const;
    Operand tile(const Operand &input, Span<const uint32_t> repetitions, const OperatorOptions &options) const;
    Operand slice(const Operand &input, Span<const uint32_t> starts, Span<const uint32_t> sizes, const SliceOptions &options) const;
    Operand pad(const Operand &input, Span<const uint32_t> beginningPadding, Span<const uint32_t> endingPadding, const PadOptions &options) const;
    Operand concat(Span<const Operand> inputs, uint32_t axis, const OperatorOptions &options) const;
    OperandList split(const Operand &input, Span<const uint32_t> splits, const SplitOptions &options) const;
    OperandList gru(const Operand &input, const Operand &weight, const Operand &recurrentWeight, uint32_t steps, uint32_t hiddenSize, const GruOptions &options) const;
    Operand gruCell(const Operand &input, const Operand &weight, const Operand &recurrentWeight, const Operand &hiddenState, uint32_t hiddenSize, const GruCellOptions &options) const;
    OperandList lstm(const Operand &input, const Operand &weight, const Operand &recurrentWeight, uint32_t steps, uint32_t hiddenSize, const LstmOptions &options) const;
    OperandList lstmCell(const Operand &input, const Operand &weight, const Operand &recurrentWeight, const Operand &hiddenState, const Operand &cellState, uint32_t hiddenSize, const LstmCellOptions &options) const;
    Operand reduceL1(const Operand &input, const ReduceOptions &options) const;
    Operand reduceL2(const Operand &input, const ReduceOptions &options) const;
    Operand reduceLogSum(const Operand &input, const ReduceOptions &options) const;
    Operand reduceLogSumExp(const Operand &input, const ReduceOptions &options) const;
    Operand reduceMax(const Operand &input, const ReduceOptions &options) const;
    Operand reduceMean(const Operand &input, const ReduceOptions &options) const;
    Operand reduceMin(const Operand &input, const ReduceOptions &options) const;
    Operand reduceProduct(const Operand &input, const ReduceOptions &options) const;
    Operand reduceSum(const Operand &input, const ReduceOptions &options) const;
    Operand reduceSumSquare(const Operand &input, const ReduceOptions &options) const;
    Operand argMin(const Operand &input, uint32_t axis, const ArgMinMaxOptions &options) const;
    Operand argMax(const Operand &input, uint32_t axis, const ArgMinMaxOptions &options) const;
    Operand cumulativeSum(const Operand &input, uint32_t axis, const CumulativeSumOptions &options) const;
    Operand softmax(const Operand &input, uint32_t axis, const OperatorOptions &options) const;
    OperandList importModel(const Model &model, const ImportOptions &options) const;
    Operand dynamicInput(std::string_view name, const DynamicOperandDescriptor &descriptor) const;

  private:
    friend Handle;
    static void addRef(WNNGraphBuilder handle) { wnnGraphBuilderAddRef(handle); }
    static void release(WNNGraphBuilder handle) { wnnGraphBuilderRelease(handle); }
};

class BuildMonitor : public detail::Handle<BuildMonitor, WNNBuildMonitor> {
  public:
    using Handle::Handle;

    Status cancel() const;
    size_t getNeededShaderCount() const;
    size_t getCompiledShaderCount() const;

  private:
    friend Handle;
    static void addRef(WNNBuildMonitor handle) { wnnBuildMonitorAddRef(handle); }
    static void release(WNNBuildMonitor handle) { wnnBuildMonitorRelease(handle); }
};

class Operand : public detail::Handle<Operand, WNNOperand> {
  public:
    using Handle::Handle;

    Error getError() const;
    OperandDataType getDataType() const;
    Shape getShape() const;
    std::string getName() const;
    bool isConstant() const;
    std::string getSizeExpression(size_t axis) const;

  private:
    friend Handle;
    static void addRef(WNNOperand handle) { wnnOperandAddRef(handle); }
    static void release(WNNOperand handle) { wnnOperandRelease(handle); }
};

class OperandList : public detail::Handle<OperandList, WNNOperandList> {
  public:
    using Handle::Handle;

    Error getError() const;
    size_t getCount() const;
    Operand getOperand(size_t index) const;

  private:
    friend Handle;
    static void addRef(WNNOperandList handle) { wnnOperandListAddRef(handle); }
    static void release(WNNOperandList handle) { wnnOperandListRelease(handle); }
};

class Graph : public detail::Handle<Graph, WNNGraph> {
  public:
    using Handle::Handle;

    std::string getLabel() const;
    size_t getInputCount() const;
    Status getInput(size_t index, PortInfo &info) const;
    size_t getOutputCount() const;
    Status getOutput(size_t index, PortInfo &info) const;
    size_t getStepCount() const;
    Status getStep(size_t index, StepInfo &info) const;
    uint64_t getWeightSize() const;
    uint64_t getScratchSize() const;
    Status destroy() const;
    size_t getDimensionCount() const;
    Status getDimension(size_t index, Dimension &dimension) const;
    std::string getInputSizeExpression(size_t index, size_t axis) const;
    std::string getOutputSizeExpression(size_t index, size_t axis) const;
    Status computeOutputShape(size_t index, Span<const NamedDimension> dimensions, Span<uint32_t> shape) const;
    size_t getScratchBlockCount() const;
    uint64_t getScratchBlockSize(size_t index) const;

  private:
    friend Handle;
    static void addRef(WNNGraph handle) { wnnGraphAddRef(handle); }
    static void release(WNNGraph handle) { wnnGraphRelease(handle); }
};

class Model : public detail::Handle<Model, WNNModel> {
  public:
    using Handle::Handle;

    size_t getInputCount() const;
    Status getInput(size_t index, ModelPortInfo &info) const;
    std::string getInputDimensionName(size_t index, size_t axis) const;
    size_t getOptionalInputCount() const;
    Status getOptionalInput(size_t index, ModelPortInfo &info) const;
    std::string getOptionalInputDimensionName(size_t index, size_t axis) const;
    size_t getOutputCount() const;
    Status getOutput(size_t index, ModelPortInfo &info) const;
    std::string getOutputDimensionName(size_t index, size_t axis) const;
    size_t getFreeDimensionCount() const;
    std::string getFreeDimensionName(size_t index) const;
    Status getMetadata(ModelMetadata &metadata) const;
    size_t getPropertyCount() const;
    Status getProperty(size_t index, ModelProperty &property) const;

  private:
    friend Handle;
    static void addRef(WNNModel handle) { wnnModelAddRef(handle); }
    static void release(WNNModel handle) { wnnModelRelease(handle); }
};

class Session : public detail::Handle<Session, WNNSession> {
  public:
    using Handle::Handle;

    RunPlan prepare(const RunDescriptor &descriptor) const;
    bool needsBuild(const RunDescriptor &descriptor) const;
    uint64_t getBuildCount() const;

  private:
    friend Handle;
    static void addRef(WNNSession handle) { wnnSessionAddRef(handle); }
    static void release(WNNSession handle) { wnnSessionRelease(handle); }
};

class RunPlan : public detail::Handle<RunPlan, WNNRunPlan> {
  public:
    using Handle::Handle;

    bool hasGraph() const;
    Graph getGraph() const;
    size_t getOutputCount() const;
    Status getOutput(size_t index, ModelPortInfo &info) const;

  private:
    friend Handle;
    static void addRef(WNNRunPlan handle) { wnnRunPlanAddRef(handle); }
    static void release(WNNRunPlan handle) { wnnRunPlanRelease(handle); }
};

class ModelSupport : public detail::Handle<ModelSupport, WNNModelSupport> {
  public:
    using Handle::Handle;

    size_t getNodeCount() const;
    Status getNode(size_t index, NodeSupport &node) const;

  private:
    friend Handle;
    static void addRef(WNNModelSupport handle) { wnnModelSupportAddRef(handle); }
    static void release(WNNModelSupport handle) { wnnModelSupportRelease(handle); }
};

class Buffer : public detail::Handle<Buffer, WNNBuffer> {
  public:
    using Handle::Handle;

    std::string getLabel() const;
    uint64_t getSize() const;
    bool isReadable() const;
    bool isWritable() const;
    Status destroy() const;
    Tensor createView(const BufferViewDescriptor &descriptor) const;
    void *getD3D12Resource() const;
    uint64_t getVulkanBuffer() const;
    void *getWebGPUBuffer() const;

  private:
    friend Handle;
    static void addRef(WNNBuffer handle) { wnnBufferAddRef(handle); }
    static void release(WNNBuffer handle) { wnnBufferRelease(handle); }
};

class Tensor : public detail::Handle<Tensor, WNNTensor> {
  public:
    using Handle::Handle;

    std::string getLabel() const;
    OperandDataType getDataType() const;
    Shape getShape() const;
    uint64_t getByteLength() const;
    Buffer getBuffer() const;
    uint64_t getOffset() const;
    bool isReadable() const;
    bool isWritable() const;
    bool isConstant() const;
    Status destroy() const;
    void *getD3D12Resource() const;
    uint64_t getVulkanBuffer() const;
    void *getWebGPUBuffer() const;

  private:
    friend Handle;
    static void addRef(WNNTensor handle) { wnnTensorAddRef(handle); }
    static void release(WNNTensor handle) { wnnTensorRelease(handle); }
};

class CommandEncoder : public detail::Handle<CommandEncoder, WNNCommandEncoder> {
  public:
    using Handle::Handle;

    Status dispatch(const Graph &graph, Span<const NamedTensor> inputs, Span<const NamedTensor> outputs, const DispatchOptions &options) const;
    Status copyTensor(const Tensor &source, const Tensor &destination) const;
    Status clearTensor(const Tensor &tensor) const;
    Status pushDebugGroup(std::string_view label) const;
    Status popDebugGroup() const;
    CommandBuffer finish(const CommandBufferDescriptor &descriptor) const;
    Status dispatchSteps(const Execution &execution, size_t stepCount) const;
    Status dispatchSlice(const Execution &execution) const;
    Status convert(const Conversion &conversion) const;

  private:
    friend Handle;
    static void addRef(WNNCommandEncoder handle) { wnnCommandEncoderAddRef(handle); }
    static void release(WNNCommandEncoder handle) { wnnCommandEncoderRelease(handle); }
};

class CommandBuffer : public detail::Handle<CommandBuffer, WNNCommandBuffer> {
  public:
    using Handle::Handle;

    std::string getLabel() const;
    Error getError() const;

  private:
    friend Handle;
    static void addRef(WNNCommandBuffer handle) { wnnCommandBufferAddRef(handle); }
    static void release(WNNCommandBuffer handle) { wnnCommandBufferRelease(handle); }
};

class Queue : public detail::Handle<Queue, WNNQueue> {
  public:
    using Handle::Handle;

    uint32_t getIndex() const;
    uint32_t getHardwareIndex() const;
    Status submit(const SubmitDescriptor &descriptor) const;
    Status signal(uint64_t value) const;
    Status wait(const Queue &other, uint64_t value) const;
    uint64_t getSignaledValue() const;
    uint64_t getCompletedValue() const;
    Status awaitValue(uint64_t value, uint64_t timeoutNS) const;
    Future awaitValueAsync(uint64_t value, CallbackMode mode, std::function<void(Status, std::string)> callback) const;
    Status awaitWorkDone() const;
    Future awaitWorkDoneAsync(CallbackMode mode, std::function<void(Status, std::string)> callback) const;
    Ticket recordVulkanCommands(void *vulkanCommandBuffer, Span<const CommandBuffer> commandBuffers) const;

  private:
    friend Handle;
    static void addRef(WNNQueue handle) { wnnQueueAddRef(handle); }
    static void release(WNNQueue handle) { wnnQueueRelease(handle); }
};

class Execution : public detail::Handle<Execution, WNNExecution> {
  public:
    using Handle::Handle;

    std::string getLabel() const;
    size_t getNextStep() const;
    Status setSlices(uint32_t sliceCount, Span<const uint64_t> costs) const;
    uint32_t getSliceCount() const;
    size_t getSliceEnd(uint32_t index) const;
    Status reset() const;

  private:
    friend Handle;
    static void addRef(WNNExecution handle) { wnnExecutionAddRef(handle); }
    static void release(WNNExecution handle) { wnnExecutionRelease(handle); }
};

class Profile : public detail::Handle<Profile, WNNProfile> {
  public:
    using Handle::Handle;

    std::string getLabel() const;

  private:
    friend Handle;
    static void addRef(WNNProfile handle) { wnnProfileAddRef(handle); }
    static void release(WNNProfile handle) { wnnProfileRelease(handle); }
};

class Texture : public detail::Handle<Texture, WNNTexture> {
  public:
    using Handle::Handle;

    std::string getLabel() const;
    uint32_t getWidth() const;
    uint32_t getHeight() const;
    Status destroy() const;

  private:
    friend Handle;
    static void addRef(WNNTexture handle) { wnnTextureAddRef(handle); }
    static void release(WNNTexture handle) { wnnTextureRelease(handle); }
};

class Conversion : public detail::Handle<Conversion, WNNConversion> {
  public:
    using Handle::Handle;

    std::string getLabel() const;

  private:
    friend Handle;
    static void addRef(WNNConversion handle) { wnnConversionAddRef(handle); }
    static void release(WNNConversion handle) { wnnConversionRelease(handle); }
};

class Ticket : public detail::Handle<Ticket, WNNTicket> {
  public:
    using Handle::Handle;

    Status retire(TicketOutcome outcome) const;

  private:
    friend Handle;
    static void addRef(WNNTicket handle) { wnnTicketAddRef(handle); }
    static void release(WNNTicket handle) { wnnTicketRelease(handle); }
};

class WireServer : public detail::Handle<WireServer, WNNWireServer> {
  public:
    using Handle::Handle;

    Status serve(uint64_t timeoutNS) const;
    Status lendBuffer(const BufferLoanDescriptor &descriptor) const;
    Status lendTexture(const TextureLoanDescriptor &descriptor) const;
    Status revokeLoan(std::string_view name) const;
    Status getUsage(WireUsage &usage) const;
    std::string getLabel() const;
    Status destroy() const;

  private:
    friend Handle;
    static void addRef(WNNWireServer handle) { wnnWireServerAddRef(handle); }
    static void release(WNNWireServer handle) { wnnWireServerRelease(handle); }
};

struct Error {
    Status status = {};
    std::string message = {};
};

namespace detail {
inline Error fromC(const WNNError &c) {
    Error value;
    value.status = static_cast<Status>(c.status);
    value.message = detail::fromC(c.message);
    return value;
}
} // namespace detail

struct InstanceDescriptor {
    LogCallbackInfo logCallbackInfo = {};
    bool quietErrors = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNInstanceDescriptor toC(const InstanceDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNInstanceDescriptor c = WNN_INSTANCE_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.logCallbackInfo = value.logCallbackInfo;
    c.quietErrors = static_cast<WNNBool>(value.quietErrors);
    return c;
}
} // namespace detail

struct FutureWaitInfo {
    Future future = {};
    bool completed = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNFutureWaitInfo toC(const FutureWaitInfo &value, [[maybe_unused]] Arena &arena) {
    WNNFutureWaitInfo c = WNN_FUTURE_WAIT_INFO_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.future = value.future;
    c.completed = static_cast<WNNBool>(value.completed);
    return c;
}
inline FutureWaitInfo fromC(const WNNFutureWaitInfo &c) {
    FutureWaitInfo value;
    value.future = c.future;
    value.completed = static_cast<bool>(c.completed);
    return value;
}
} // namespace detail

struct ContextBackend final : Extension {
    BackendType backendType = {};

    WNNChainedStruct *link(detail::Arena &arena) const override;
};

namespace detail {
inline WNNContextBackend toC(const ContextBackend &value, [[maybe_unused]] Arena &arena) {
    WNNContextBackend c = WNN_CONTEXT_BACKEND_INIT;
    if (value.next) c.chain.next = value.next->link(arena);
    c.backendType = static_cast<WNNBackendType>(value.backendType);
    return c;
}
} // namespace detail

inline WNNChainedStruct *ContextBackend::link(detail::Arena &arena) const {
    return &arena.keep(detail::toC(*this, arena))->chain;
}

struct AdapterInfo {
    std::string name = {};
    std::string driver = {};
    uint32_t vendorID = {};
    uint32_t deviceID = {};
    AdapterType adapterType = {};
    BackendType backendType = {};
};

namespace detail {
inline AdapterInfo fromC(const WNNAdapterInfo &c) {
    AdapterInfo value;
    value.name = detail::fromC(c.name);
    value.driver = detail::fromC(c.driver);
    value.vendorID = c.vendorID;
    value.deviceID = c.deviceID;
    value.adapterType = static_cast<AdapterType>(c.adapterType);
    value.backendType = static_cast<BackendType>(c.backendType);
    return value;
}
} // namespace detail

struct ContextCache final : Extension {
    void const *data = {};
    size_t size = {};

    WNNChainedStruct *link(detail::Arena &arena) const override;
};

namespace detail {
inline WNNContextCache toC(const ContextCache &value, [[maybe_unused]] Arena &arena) {
    WNNContextCache c = WNN_CONTEXT_CACHE_INIT;
    if (value.next) c.chain.next = value.next->link(arena);
    c.data = value.data;
    c.size = value.size;
    return c;
}
} // namespace detail

inline WNNChainedStruct *ContextCache::link(detail::Arena &arena) const {
    return &arena.keep(detail::toC(*this, arena))->chain;
}

struct ContextOptions {
    PowerPreference powerPreference = PowerPreference::Default;
    bool accelerated = true;
    Adapter adapter = {};
    uint32_t queueCount = 1;
    uint32_t maxSubmitsInFlight = 64;
    bool debugLabels = {};
    UncapturedErrorCallbackInfo uncapturedErrorCallbackInfo = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNContextOptions toC(const ContextOptions &value, [[maybe_unused]] Arena &arena) {
    WNNContextOptions c = WNN_CONTEXT_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.powerPreference = static_cast<WNNPowerPreference>(value.powerPreference);
    c.accelerated = static_cast<WNNBool>(value.accelerated);
    c.adapter = value.adapter.get();
    c.queueCount = value.queueCount;
    c.maxSubmitsInFlight = value.maxSubmitsInFlight;
    c.debugLabels = static_cast<WNNBool>(value.debugLabels);
    c.uncapturedErrorCallbackInfo = value.uncapturedErrorCallbackInfo;
    return c;
}
} // namespace detail

struct ContextFastPaths final : Extension {
    FastPathMode mode = FastPathMode::Checked;

    WNNChainedStruct *link(detail::Arena &arena) const override;
};

namespace detail {
inline WNNContextFastPaths toC(const ContextFastPaths &value, [[maybe_unused]] Arena &arena) {
    WNNContextFastPaths c = WNN_CONTEXT_FAST_PATHS_INIT;
    if (value.next) c.chain.next = value.next->link(arena);
    c.mode = static_cast<WNNFastPathMode>(value.mode);
    return c;
}
} // namespace detail

inline WNNChainedStruct *ContextFastPaths::link(detail::Arena &arena) const {
    return &arena.keep(detail::toC(*this, arena))->chain;
}

struct FastPathInfo {
    FastPathState state = {};
    uint32_t matrixSize = {};
};

namespace detail {
inline FastPathInfo fromC(const WNNFastPathInfo &c) {
    FastPathInfo value;
    value.state = static_cast<FastPathState>(c.state);
    value.matrixSize = c.matrixSize;
    return value;
}
} // namespace detail

struct ContextRestrictions final : Extension {
    bool baseline = {};
    Features disabledFeatures = {};
    uint64_t maxTensorByteLength = WNN_LIMIT_U64_UNDEFINED;
    uint64_t maxBufferSize = WNN_LIMIT_U64_UNDEFINED;
    uint32_t maxStorageBuffersPerShaderStage = WNN_LIMIT_U32_UNDEFINED;
    uint32_t maxComputeWorkgroupStorageSize = WNN_LIMIT_U32_UNDEFINED;
    uint32_t maxComputeInvocationsPerWorkgroup = WNN_LIMIT_U32_UNDEFINED;
    DeviceClass deviceClass = {};

    WNNChainedStruct *link(detail::Arena &arena) const override;
};

namespace detail {
inline WNNContextRestrictions toC(const ContextRestrictions &value, [[maybe_unused]] Arena &arena) {
    WNNContextRestrictions c = WNN_CONTEXT_RESTRICTIONS_INIT;
    if (value.next) c.chain.next = value.next->link(arena);
    c.baseline = static_cast<WNNBool>(value.baseline);
    c.disabledFeatures = static_cast<WNNFeatures>(value.disabledFeatures);
    c.maxTensorByteLength = value.maxTensorByteLength;
    c.maxBufferSize = value.maxBufferSize;
    c.maxStorageBuffersPerShaderStage = value.maxStorageBuffersPerShaderStage;
    c.maxComputeWorkgroupStorageSize = value.maxComputeWorkgroupStorageSize;
    c.maxComputeInvocationsPerWorkgroup = value.maxComputeInvocationsPerWorkgroup;
    c.deviceClass = static_cast<WNNDeviceClass>(value.deviceClass);
    return c;
}
} // namespace detail

inline WNNChainedStruct *ContextRestrictions::link(detail::Arena &arena) const {
    return &arena.keep(detail::toC(*this, arena))->chain;
}

struct Limits {
    Features features = {};
    uint64_t maxTensorByteLength = {};
    uint64_t maxBufferSize = {};
    uint32_t maxStorageBuffersPerShaderStage = {};
    uint32_t maxComputeWorkgroupStorageSize = {};
    uint32_t maxComputeInvocationsPerWorkgroup = {};
    uint32_t viewOffsetAlignment = {};
    DeviceClass deviceClass = {};
    InputOperandLayout preferredInputLayout = {};
};

namespace detail {
inline Limits fromC(const WNNLimits &c) {
    Limits value;
    value.features = static_cast<Features>(c.features);
    value.maxTensorByteLength = c.maxTensorByteLength;
    value.maxBufferSize = c.maxBufferSize;
    value.maxStorageBuffersPerShaderStage = c.maxStorageBuffersPerShaderStage;
    value.maxComputeWorkgroupStorageSize = c.maxComputeWorkgroupStorageSize;
    value.maxComputeInvocationsPerWorkgroup = c.maxComputeInvocationsPerWorkgroup;
    value.viewOffsetAlignment = c.viewOffsetAlignment;
    value.deviceClass = static_cast<DeviceClass>(c.deviceClass);
    value.preferredInputLayout = static_cast<InputOperandLayout>(c.preferredInputLayout);
    return value;
}
} // namespace detail

struct TensorLimits {
    std::string operatorName = {};
    std::string operandName = {};
    OperandDataTypes dataTypes = {};
    uint32_t minRank = {};
    uint32_t maxRank = {};
};

namespace detail {
inline TensorLimits fromC(const WNNTensorLimits &c) {
    TensorLimits value;
    value.operatorName = detail::fromC(c.operatorName);
    value.operandName = detail::fromC(c.operandName);
    value.dataTypes = static_cast<OperandDataTypes>(c.dataTypes);
    value.minRank = c.minRank;
    value.maxRank = c.maxRank;
    return value;
}
} // namespace detail

struct MemoryUsage {
    uint64_t bufferSize = {};
    uint64_t weightSize = {};
    uint64_t scratchSize = {};
};

namespace detail {
inline MemoryUsage fromC(const WNNMemoryUsage &c) {
    MemoryUsage value;
    value.bufferSize = c.bufferSize;
    value.weightSize = c.weightSize;
    value.scratchSize = c.scratchSize;
    return value;
}
} // namespace detail

struct NamedOperand {
    std::string name = {};
    Operand operand = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNNamedOperand toC(const NamedOperand &value, [[maybe_unused]] Arena &arena) {
    WNNNamedOperand c = WNN_NAMED_OPERAND_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.name = detail::toC(value.name, arena);
    c.operand = value.operand.get();
    return c;
}
} // namespace detail

struct GraphState {
    std::string inputName = {};
    std::string outputName = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNGraphState toC(const GraphState &value, [[maybe_unused]] Arena &arena) {
    WNNGraphState c = WNN_GRAPH_STATE_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.inputName = detail::toC(value.inputName, arena);
    c.outputName = detail::toC(value.outputName, arena);
    return c;
}
} // namespace detail

struct BuildPrecision final : Extension {
    Precision precision = Precision::Declared;

    WNNChainedStruct *link(detail::Arena &arena) const override;
};

namespace detail {
inline WNNBuildPrecision toC(const BuildPrecision &value, [[maybe_unused]] Arena &arena) {
    WNNBuildPrecision c = WNN_BUILD_PRECISION_INIT;
    if (value.next) c.chain.next = value.next->link(arena);
    c.precision = static_cast<WNNPrecision>(value.precision);
    return c;
}
} // namespace detail

inline WNNChainedStruct *BuildPrecision::link(detail::Arena &arena) const {
    return &arena.keep(detail::toC(*this, arena))->chain;
}

struct BuildScratchBudget final : Extension {
    uint64_t maxSize = WNN_LIMIT_U64_UNDEFINED;

    WNNChainedStruct *link(detail::Arena &arena) const override;
};

namespace detail {
inline WNNBuildScratchBudget toC(const BuildScratchBudget &value, [[maybe_unused]] Arena &arena) {
    WNNBuildScratchBudget c = WNN_BUILD_SCRATCH_BUDGET_INIT;
    if (value.next) c.chain.next = value.next->link(arena);
    c.maxSize = value.maxSize;
    return c;
}
} // namespace detail

inline WNNChainedStruct *BuildScratchBudget::link(detail::Arena &arena) const {
    return &arena.keep(detail::toC(*this, arena))->chain;
}

struct BuildAlgorithms final : Extension {
    bool exactReceptiveFields = {};

    WNNChainedStruct *link(detail::Arena &arena) const override;
};

namespace detail {
inline WNNBuildAlgorithms toC(const BuildAlgorithms &value, [[maybe_unused]] Arena &arena) {
    WNNBuildAlgorithms c = WNN_BUILD_ALGORITHMS_INIT;
    if (value.next) c.chain.next = value.next->link(arena);
    c.exactReceptiveFields = static_cast<WNNBool>(value.exactReceptiveFields);
    return c;
}
} // namespace detail

inline WNNChainedStruct *BuildAlgorithms::link(detail::Arena &arena) const {
    return &arena.keep(detail::toC(*this, arena))->chain;
}

struct BuildOptions {
    List<GraphState> states = {};
    uint32_t sliceCount = {};
    bool externalScratch = {};
    uint64_t tuningBudgetNS = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNBuildOptions toC(const BuildOptions &value, [[maybe_unused]] Arena &arena) {
    WNNBuildOptions c = WNN_BUILD_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.stateCount = value.states.size();
    if (value.states.isPresent()) c.states = arena.array(value.states, [&](const auto &item) { return detail::toC(item, arena); });
    c.sliceCount = value.sliceCount;
    c.externalScratch = static_cast<WNNBool>(value.externalScratch);
    c.tuningBudgetNS = value.tuningBudgetNS;
    return c;
}
} // namespace detail

struct GraphBuilderLargeValues final : Extension {
    bool enabled = true;

    WNNChainedStruct *link(detail::Arena &arena) const override;
};

namespace detail {
inline WNNGraphBuilderLargeValues toC(const GraphBuilderLargeValues &value, [[maybe_unused]] Arena &arena) {
    WNNGraphBuilderLargeValues c = WNN_GRAPH_BUILDER_LARGE_VALUES_INIT;
    if (value.next) c.chain.next = value.next->link(arena);
    c.enabled = static_cast<WNNBool>(value.enabled);
    return c;
}
} // namespace detail

inline WNNChainedStruct *GraphBuilderLargeValues::link(detail::Arena &arena) const {
    return &arena.keep(detail::toC(*this, arena))->chain;
}

struct GraphBuilderDescriptor {
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNGraphBuilderDescriptor toC(const GraphBuilderDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNGraphBuilderDescriptor c = WNN_GRAPH_BUILDER_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    return c;
}
} // namespace detail

struct BuildMonitoring final : Extension {
    BuildMonitor monitor = {};

    WNNChainedStruct *link(detail::Arena &arena) const override;
};

namespace detail {
inline WNNBuildMonitoring toC(const BuildMonitoring &value, [[maybe_unused]] Arena &arena) {
    WNNBuildMonitoring c = WNN_BUILD_MONITORING_INIT;
    if (value.next) c.chain.next = value.next->link(arena);
    c.monitor = value.monitor.get();
    return c;
}
} // namespace detail

inline WNNChainedStruct *BuildMonitoring::link(detail::Arena &arena) const {
    return &arena.keep(detail::toC(*this, arena))->chain;
}

struct OperandDescriptor {
    OperandDataType dataType = {};
    List<uint32_t> shape = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNOperandDescriptor toC(const OperandDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNOperandDescriptor c = WNN_OPERAND_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.dataType = static_cast<WNNOperandDataType>(value.dataType);
    c.rank = value.shape.size();
    if (value.shape.isPresent()) c.shape = arena.array(value.shape, [&](const auto &item) { return item; });
    return c;
}
} // namespace detail

struct OperatorOptions {
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNOperatorOptions toC(const OperatorOptions &value, [[maybe_unused]] Arena &arena) {
    WNNOperatorOptions c = WNN_OPERATOR_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    return c;
}
} // namespace detail

struct ClampOptions {
    Number minValue = {};
    Number maxValue = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNClampOptions toC(const ClampOptions &value, [[maybe_unused]] Arena &arena) {
    WNNClampOptions c = WNN_CLAMP_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.minValue = detail::toC(value.minValue, arena);
    c.maxValue = detail::toC(value.maxValue, arena);
    return c;
}
} // namespace detail

struct EluOptions {
    double alpha = 1;
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNEluOptions toC(const EluOptions &value, [[maybe_unused]] Arena &arena) {
    WNNEluOptions c = WNN_ELU_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.alpha = value.alpha;
    return c;
}
} // namespace detail

struct HardSigmoidOptions {
    double alpha = 0.2;
    double beta = 0.5;
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNHardSigmoidOptions toC(const HardSigmoidOptions &value, [[maybe_unused]] Arena &arena) {
    WNNHardSigmoidOptions c = WNN_HARD_SIGMOID_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.alpha = value.alpha;
    c.beta = value.beta;
    return c;
}
} // namespace detail

struct LeakyReluOptions {
    double alpha = 0.01;
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNLeakyReluOptions toC(const LeakyReluOptions &value, [[maybe_unused]] Arena &arena) {
    WNNLeakyReluOptions c = WNN_LEAKY_RELU_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.alpha = value.alpha;
    return c;
}
} // namespace detail

struct LinearOptions {
    double alpha = 1;
    double beta = 0;
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNLinearOptions toC(const LinearOptions &value, [[maybe_unused]] Arena &arena) {
    WNNLinearOptions c = WNN_LINEAR_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.alpha = value.alpha;
    c.beta = value.beta;
    return c;
}
} // namespace detail

struct GemmOptions {
    Operand c = {};
    double alpha = 1;
    double beta = 1;
    bool aTranspose = {};
    bool bTranspose = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNGemmOptions toC(const GemmOptions &value, [[maybe_unused]] Arena &arena) {
    WNNGemmOptions c = WNN_GEMM_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.c = value.c.get();
    c.alpha = value.alpha;
    c.beta = value.beta;
    c.aTranspose = static_cast<WNNBool>(value.aTranspose);
    c.bTranspose = static_cast<WNNBool>(value.bTranspose);
    return c;
}
} // namespace detail

struct Conv2dOptions {
    List<uint32_t> padding = {};
    List<uint32_t> strides = {};
    List<uint32_t> dilations = {};
    uint32_t groups = 1;
    InputOperandLayout inputLayout = InputOperandLayout::Nchw;
    Conv2dFilterOperandLayout filterLayout = Conv2dFilterOperandLayout::Oihw;
    Operand bias = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNConv2dOptions toC(const Conv2dOptions &value, [[maybe_unused]] Arena &arena) {
    WNNConv2dOptions c = WNN_CONV2D_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.paddingCount = value.padding.size();
    if (value.padding.isPresent()) c.padding = arena.array(value.padding, [&](const auto &item) { return item; });
    c.strideCount = value.strides.size();
    if (value.strides.isPresent()) c.strides = arena.array(value.strides, [&](const auto &item) { return item; });
    c.dilationCount = value.dilations.size();
    if (value.dilations.isPresent()) c.dilations = arena.array(value.dilations, [&](const auto &item) { return item; });
    c.groups = value.groups;
    c.inputLayout = static_cast<WNNInputOperandLayout>(value.inputLayout);
    c.filterLayout = static_cast<WNNConv2dFilterOperandLayout>(value.filterLayout);
    c.bias = value.bias.get();
    return c;
}
} // namespace detail

struct ConvTranspose2dOptions {
    List<uint32_t> padding = {};
    List<uint32_t> strides = {};
    List<uint32_t> dilations = {};
    List<uint32_t> outputPadding = {};
    List<uint32_t> outputSizes = {};
    uint32_t groups = 1;
    InputOperandLayout inputLayout = InputOperandLayout::Nchw;
    ConvTranspose2dFilterOperandLayout filterLayout = ConvTranspose2dFilterOperandLayout::Iohw;
    Operand bias = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNConvTranspose2dOptions toC(const ConvTranspose2dOptions &value, [[maybe_unused]] Arena &arena) {
    WNNConvTranspose2dOptions c = WNN_CONV_TRANSPOSE2D_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.paddingCount = value.padding.size();
    if (value.padding.isPresent()) c.padding = arena.array(value.padding, [&](const auto &item) { return item; });
    c.strideCount = value.strides.size();
    if (value.strides.isPresent()) c.strides = arena.array(value.strides, [&](const auto &item) { return item; });
    c.dilationCount = value.dilations.size();
    if (value.dilations.isPresent()) c.dilations = arena.array(value.dilations, [&](const auto &item) { return item; });
    c.outputPaddingCount = value.outputPadding.size();
    if (value.outputPadding.isPresent()) c.outputPadding = arena.array(value.outputPadding, [&](const auto &item) { return item; });
    c.outputSizeCount = value.outputSizes.size();
    if (value.outputSizes.isPresent()) c.outputSizes = arena.array(value.outputSizes, [&](const auto &item) { return item; });
    c.groups = value.groups;
    c.inputLayout = static_cast<WNNInputOperandLayout>(value.inputLayout);
    c.filterLayout = static_cast<WNNConvTranspose2dFilterOperandLayout>(value.filterLayout);
    c.bias = value.bias.get();
    return c;
}
} // namespace detail

struct Pool2dOptions {
    List<uint32_t> windowDimensions = {};
    List<uint32_t> padding = {};
    List<uint32_t> strides = {};
    List<uint32_t> dilations = {};
    InputOperandLayout layout = InputOperandLayout::Nchw;
    RoundingType outputShapeRounding = RoundingType::Floor;
    List<uint32_t> outputSizes = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNPool2dOptions toC(const Pool2dOptions &value, [[maybe_unused]] Arena &arena) {
    WNNPool2dOptions c = WNN_POOL2D_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.windowDimensionCount = value.windowDimensions.size();
    if (value.windowDimensions.isPresent()) c.windowDimensions = arena.array(value.windowDimensions, [&](const auto &item) { return item; });
    c.paddingCount = value.padding.size();
    if (value.padding.isPresent()) c.padding = arena.array(value.padding, [&](const auto &item) { return item; });
    c.strideCount = value.strides.size();
    if (value.strides.isPresent()) c.strides = arena.array(value.strides, [&](const auto &item) { return item; });
    c.dilationCount = value.dilations.size();
    if (value.dilations.isPresent()) c.dilations = arena.array(value.dilations, [&](const auto &item) { return item; });
    c.layout = static_cast<WNNInputOperandLayout>(value.layout);
    c.outputShapeRounding = static_cast<WNNRoundingType>(value.outputShapeRounding);
    c.outputSizeCount = value.outputSizes.size();
    if (value.outputSizes.isPresent()) c.outputSizes = arena.array(value.outputSizes, [&](const auto &item) { return item; });
    return c;
}
} // namespace detail

struct BatchNormalizationOptions {
    Operand scale = {};
    Operand bias = {};
    uint32_t axis = 1;
    double epsilon = 0.00001;
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNBatchNormalizationOptions toC(const BatchNormalizationOptions &value, [[maybe_unused]] Arena &arena) {
    WNNBatchNormalizationOptions c = WNN_BATCH_NORMALIZATION_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.scale = value.scale.get();
    c.bias = value.bias.get();
    c.axis = value.axis;
    c.epsilon = value.epsilon;
    return c;
}
} // namespace detail

struct InstanceNormalizationOptions {
    Operand scale = {};
    Operand bias = {};
    double epsilon = 0.00001;
    InputOperandLayout layout = InputOperandLayout::Nchw;
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNInstanceNormalizationOptions toC(const InstanceNormalizationOptions &value, [[maybe_unused]] Arena &arena) {
    WNNInstanceNormalizationOptions c = WNN_INSTANCE_NORMALIZATION_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.scale = value.scale.get();
    c.bias = value.bias.get();
    c.epsilon = value.epsilon;
    c.layout = static_cast<WNNInputOperandLayout>(value.layout);
    return c;
}
} // namespace detail

struct LayerNormalizationOptions {
    Operand scale = {};
    Operand bias = {};
    List<uint32_t> axes = {};
    double epsilon = 0.00001;
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNLayerNormalizationOptions toC(const LayerNormalizationOptions &value, [[maybe_unused]] Arena &arena) {
    WNNLayerNormalizationOptions c = WNN_LAYER_NORMALIZATION_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.scale = value.scale.get();
    c.bias = value.bias.get();
    c.axisCount = value.axes.size();
    if (value.axes.isPresent()) c.axes = arena.array(value.axes, [&](const auto &item) { return item; });
    c.epsilon = value.epsilon;
    return c;
}
} // namespace detail

struct GatherOptions {
    uint32_t axis = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNGatherOptions toC(const GatherOptions &value, [[maybe_unused]] Arena &arena) {
    WNNGatherOptions c = WNN_GATHER_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.axis = value.axis;
    return c;
}
} // namespace detail

struct ScatterOptions {
    uint32_t axis = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNScatterOptions toC(const ScatterOptions &value, [[maybe_unused]] Arena &arena) {
    WNNScatterOptions c = WNN_SCATTER_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.axis = value.axis;
    return c;
}
} // namespace detail

struct SplitOptions {
    uint32_t axis = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNSplitOptions toC(const SplitOptions &value, [[maybe_unused]] Arena &arena) {
    WNNSplitOptions c = WNN_SPLIT_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.axis = value.axis;
    return c;
}
} // namespace detail

struct PadOptions {
    PaddingMode mode = PaddingMode::Constant;
    Number value = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNPadOptions toC(const PadOptions &value, [[maybe_unused]] Arena &arena) {
    WNNPadOptions c = WNN_PAD_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.mode = static_cast<WNNPaddingMode>(value.mode);
    c.value = detail::toC(value.value, arena);
    return c;
}
} // namespace detail

struct Resample2dOptions {
    InterpolationMode mode = InterpolationMode::NearestNeighbor;
    List<float> scales = {};
    List<uint32_t> sizes = {};
    List<uint32_t> axes = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNResample2dOptions toC(const Resample2dOptions &value, [[maybe_unused]] Arena &arena) {
    WNNResample2dOptions c = WNN_RESAMPLE2D_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.mode = static_cast<WNNInterpolationMode>(value.mode);
    c.scaleCount = value.scales.size();
    if (value.scales.isPresent()) c.scales = arena.array(value.scales, [&](const auto &item) { return item; });
    c.sizeCount = value.sizes.size();
    if (value.sizes.isPresent()) c.sizes = arena.array(value.sizes, [&](const auto &item) { return item; });
    c.axisCount = value.axes.size();
    if (value.axes.isPresent()) c.axes = arena.array(value.axes, [&](const auto &item) { return item; });
    return c;
}
} // namespace detail

struct ReverseOptions {
    List<uint32_t> axes = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNReverseOptions toC(const ReverseOptions &value, [[maybe_unused]] Arena &arena) {
    WNNReverseOptions c = WNN_REVERSE_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.axisCount = value.axes.size();
    if (value.axes.isPresent()) c.axes = arena.array(value.axes, [&](const auto &item) { return item; });
    return c;
}
} // namespace detail

struct SliceOptions {
    List<uint32_t> strides = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNSliceOptions toC(const SliceOptions &value, [[maybe_unused]] Arena &arena) {
    WNNSliceOptions c = WNN_SLICE_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.strideCount = value.strides.size();
    if (value.strides.isPresent()) c.strides = arena.array(value.strides, [&](const auto &item) { return item; });
    return c;
}
} // namespace detail

struct TransposeOptions {
    List<uint32_t> permutation = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNTransposeOptions toC(const TransposeOptions &value, [[maybe_unused]] Arena &arena) {
    WNNTransposeOptions c = WNN_TRANSPOSE_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.permutationCount = value.permutation.size();
    if (value.permutation.isPresent()) c.permutation = arena.array(value.permutation, [&](const auto &item) { return item; });
    return c;
}
} // namespace detail

struct TriangularOptions {
    bool upper = true;
    int32_t diagonal = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNTriangularOptions toC(const TriangularOptions &value, [[maybe_unused]] Arena &arena) {
    WNNTriangularOptions c = WNN_TRIANGULAR_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.upper = static_cast<WNNBool>(value.upper);
    c.diagonal = value.diagonal;
    return c;
}
} // namespace detail

struct GruOptions {
    Operand bias = {};
    Operand recurrentBias = {};
    Operand initialHiddenState = {};
    bool resetAfter = true;
    bool returnSequence = {};
    RecurrentNetworkDirection direction = RecurrentNetworkDirection::Forward;
    GruWeightLayout layout = GruWeightLayout::Zrn;
    List<RecurrentNetworkActivation> activations = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNGruOptions toC(const GruOptions &value, [[maybe_unused]] Arena &arena) {
    WNNGruOptions c = WNN_GRU_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.bias = value.bias.get();
    c.recurrentBias = value.recurrentBias.get();
    c.initialHiddenState = value.initialHiddenState.get();
    c.resetAfter = static_cast<WNNBool>(value.resetAfter);
    c.returnSequence = static_cast<WNNBool>(value.returnSequence);
    c.direction = static_cast<WNNRecurrentNetworkDirection>(value.direction);
    c.layout = static_cast<WNNGruWeightLayout>(value.layout);
    c.activationCount = value.activations.size();
    if (value.activations.isPresent()) c.activations = arena.array(value.activations, [&](const auto &item) { return static_cast<WNNRecurrentNetworkActivation>(item); });
    return c;
}
} // namespace detail

struct GruCellOptions {
    Operand bias = {};
    Operand recurrentBias = {};
    bool resetAfter = true;
    GruWeightLayout layout = GruWeightLayout::Zrn;
    List<RecurrentNetworkActivation> activations = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNGruCellOptions toC(const GruCellOptions &value, [[maybe_unused]] Arena &arena) {
    WNNGruCellOptions c = WNN_GRU_CELL_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.bias = value.bias.get();
    c.recurrentBias = value.recurrentBias.get();
    c.resetAfter = static_cast<WNNBool>(value.resetAfter);
    c.layout = static_cast<WNNGruWeightLayout>(value.layout);
    c.activationCount = value.activations.size();
    if (value.activations.isPresent()) c.activations = arena.array(value.activations, [&](const auto &item) { return static_cast<WNNRecurrentNetworkActivation>(item); });
    return c;
}
} // namespace detail

struct LstmOptions {
    Operand bias = {};
    Operand recurrentBias = {};
    Operand peepholeWeight = {};
    Operand initialHiddenState = {};
    Operand initialCellState = {};
    bool returnSequence = {};
    RecurrentNetworkDirection direction = RecurrentNetworkDirection::Forward;
    LstmWeightLayout layout = LstmWeightLayout::Iofg;
    List<RecurrentNetworkActivation> activations = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNLstmOptions toC(const LstmOptions &value, [[maybe_unused]] Arena &arena) {
    WNNLstmOptions c = WNN_LSTM_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.bias = value.bias.get();
    c.recurrentBias = value.recurrentBias.get();
    c.peepholeWeight = value.peepholeWeight.get();
    c.initialHiddenState = value.initialHiddenState.get();
    c.initialCellState = value.initialCellState.get();
    c.returnSequence = static_cast<WNNBool>(value.returnSequence);
    c.direction = static_cast<WNNRecurrentNetworkDirection>(value.direction);
    c.layout = static_cast<WNNLstmWeightLayout>(value.layout);
    c.activationCount = value.activations.size();
    if (value.activations.isPresent()) c.activations = arena.array(value.activations, [&](const auto &item) { return static_cast<WNNRecurrentNetworkActivation>(item); });
    return c;
}
} // namespace detail

struct LstmCellOptions {
    Operand bias = {};
    Operand recurrentBias = {};
    Operand peepholeWeight = {};
    LstmWeightLayout layout = LstmWeightLayout::Iofg;
    List<RecurrentNetworkActivation> activations = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNLstmCellOptions toC(const LstmCellOptions &value, [[maybe_unused]] Arena &arena) {
    WNNLstmCellOptions c = WNN_LSTM_CELL_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.bias = value.bias.get();
    c.recurrentBias = value.recurrentBias.get();
    c.peepholeWeight = value.peepholeWeight.get();
    c.layout = static_cast<WNNLstmWeightLayout>(value.layout);
    c.activationCount = value.activations.size();
    if (value.activations.isPresent()) c.activations = arena.array(value.activations, [&](const auto &item) { return static_cast<WNNRecurrentNetworkActivation>(item); });
    return c;
}
} // namespace detail

struct ReduceOptions {
    List<uint32_t> axes = {};
    bool keepDimensions = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNReduceOptions toC(const ReduceOptions &value, [[maybe_unused]] Arena &arena) {
    WNNReduceOptions c = WNN_REDUCE_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.axisCount = value.axes.size();
    if (value.axes.isPresent()) c.axes = arena.array(value.axes, [&](const auto &item) { return item; });
    c.keepDimensions = static_cast<WNNBool>(value.keepDimensions);
    return c;
}
} // namespace detail

struct ArgMinMaxOptions {
    bool keepDimensions = {};
    OperandDataType outputDataType = OperandDataType::Int32;
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNArgMinMaxOptions toC(const ArgMinMaxOptions &value, [[maybe_unused]] Arena &arena) {
    WNNArgMinMaxOptions c = WNN_ARG_MIN_MAX_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.keepDimensions = static_cast<WNNBool>(value.keepDimensions);
    c.outputDataType = static_cast<WNNOperandDataType>(value.outputDataType);
    return c;
}
} // namespace detail

struct CumulativeSumOptions {
    bool exclusive = {};
    bool reversed = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNCumulativeSumOptions toC(const CumulativeSumOptions &value, [[maybe_unused]] Arena &arena) {
    WNNCumulativeSumOptions c = WNN_CUMULATIVE_SUM_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.exclusive = static_cast<WNNBool>(value.exclusive);
    c.reversed = static_cast<WNNBool>(value.reversed);
    return c;
}
} // namespace detail

struct PortInfo {
    std::string name = {};
    OperandDataType dataType = {};
    Shape shape = {};
    uint64_t byteLength = {};
    std::string stateName = {};
};

namespace detail {
inline PortInfo fromC(const WNNPortInfo &c) {
    PortInfo value;
    value.name = detail::fromC(c.name);
    value.dataType = static_cast<OperandDataType>(c.dataType);
    value.shape = detail::fromC(c.shape);
    value.byteLength = c.byteLength;
    value.stateName = detail::fromC(c.stateName);
    return value;
}
} // namespace detail

struct StepInfo {
    uint64_t cost = {};
    std::string label = {};
};

namespace detail {
inline StepInfo fromC(const WNNStepInfo &c) {
    StepInfo value;
    value.label = detail::fromC(c.label);
    value.cost = c.cost;
    return value;
}
} // namespace detail

struct NamedTensor {
    std::string name = {};
    Tensor tensor = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNNamedTensor toC(const NamedTensor &value, [[maybe_unused]] Arena &arena) {
    WNNNamedTensor c = WNN_NAMED_TENSOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.name = detail::toC(value.name, arena);
    c.tensor = value.tensor.get();
    return c;
}
} // namespace detail

struct ScratchBlock {
    Buffer buffer = {};
    uint64_t offset = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNScratchBlock toC(const ScratchBlock &value, [[maybe_unused]] Arena &arena) {
    WNNScratchBlock c = WNN_SCRATCH_BLOCK_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.buffer = value.buffer.get();
    c.offset = value.offset;
    return c;
}
} // namespace detail

struct DispatchOptions {
    List<ScratchBlock> scratchBlocks = {};
    Profile profile = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNDispatchOptions toC(const DispatchOptions &value, [[maybe_unused]] Arena &arena) {
    WNNDispatchOptions c = WNN_DISPATCH_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.scratchBlockCount = value.scratchBlocks.size();
    if (value.scratchBlocks.isPresent()) c.scratchBlocks = arena.array(value.scratchBlocks, [&](const auto &item) { return detail::toC(item, arena); });
    c.profile = value.profile.get();
    return c;
}
} // namespace detail

struct ModelOptions {
    std::string externalDataFolder = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNModelOptions toC(const ModelOptions &value, [[maybe_unused]] Arena &arena) {
    WNNModelOptions c = WNN_MODEL_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.externalDataFolder = detail::toC(value.externalDataFolder, arena);
    return c;
}
} // namespace detail

struct ModelSharedInitializers final : Extension {
    List<Model> models = {};

    WNNChainedStruct *link(detail::Arena &arena) const override;
};

namespace detail {
inline WNNModelSharedInitializers toC(const ModelSharedInitializers &value, [[maybe_unused]] Arena &arena) {
    WNNModelSharedInitializers c = WNN_MODEL_SHARED_INITIALIZERS_INIT;
    if (value.next) c.chain.next = value.next->link(arena);
    c.modelCount = value.models.size();
    if (value.models.isPresent()) c.models = arena.array(value.models, [&](const auto &item) { return item.get(); });
    return c;
}
} // namespace detail

inline WNNChainedStruct *ModelSharedInitializers::link(detail::Arena &arena) const {
    return &arena.keep(detail::toC(*this, arena))->chain;
}

struct ModelPortInfo {
    std::string name = {};
    OperandDataType dataType = {};
    std::string typeName = {};
    bool hasShape = {};
    Shape shape = {};
};

namespace detail {
inline ModelPortInfo fromC(const WNNModelPortInfo &c) {
    ModelPortInfo value;
    value.name = detail::fromC(c.name);
    value.dataType = static_cast<OperandDataType>(c.dataType);
    value.typeName = detail::fromC(c.typeName);
    value.hasShape = static_cast<bool>(c.hasShape);
    value.shape = detail::fromC(c.shape);
    return value;
}
} // namespace detail

struct NamedDimension {
    std::string name = {};
    uint32_t size = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNNamedDimension toC(const NamedDimension &value, [[maybe_unused]] Arena &arena) {
    WNNNamedDimension c = WNN_NAMED_DIMENSION_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.name = detail::toC(value.name, arena);
    c.size = value.size;
    return c;
}
} // namespace detail

struct Dimension {
    std::string name = {};
    uint32_t maxSize = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNDimension toC(const Dimension &value, [[maybe_unused]] Arena &arena) {
    WNNDimension c = WNN_DIMENSION_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.name = detail::toC(value.name, arena);
    c.maxSize = value.maxSize;
    return c;
}
inline Dimension fromC(const WNNDimension &c) {
    Dimension value;
    value.name = detail::fromC(c.name);
    value.maxSize = c.maxSize;
    return value;
}
} // namespace detail

struct ImportBounds final : Extension {
    List<Dimension> bounds = {};

    WNNChainedStruct *link(detail::Arena &arena) const override;
};

namespace detail {
inline WNNImportBounds toC(const ImportBounds &value, [[maybe_unused]] Arena &arena) {
    WNNImportBounds c = WNN_IMPORT_BOUNDS_INIT;
    if (value.next) c.chain.next = value.next->link(arena);
    c.boundCount = value.bounds.size();
    if (value.bounds.isPresent()) c.bounds = arena.array(value.bounds, [&](const auto &item) { return detail::toC(item, arena); });
    return c;
}
} // namespace detail

inline WNNChainedStruct *ImportBounds::link(detail::Arena &arena) const {
    return &arena.keep(detail::toC(*this, arena))->chain;
}

struct ModelInput {
    std::string name = {};
    Operand operand = {};
    List<uint32_t> shape = {};
    void const *data = {};
    size_t size = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNModelInput toC(const ModelInput &value, [[maybe_unused]] Arena &arena) {
    WNNModelInput c = WNN_MODEL_INPUT_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.name = detail::toC(value.name, arena);
    c.operand = value.operand.get();
    c.rank = value.shape.size();
    if (value.shape.isPresent()) c.shape = arena.array(value.shape, [&](const auto &item) { return item; });
    c.data = value.data;
    c.size = value.size;
    return c;
}
} // namespace detail

struct ImportOptions {
    List<NamedDimension> dimensions = {};
    List<ModelInput> inputs = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNImportOptions toC(const ImportOptions &value, [[maybe_unused]] Arena &arena) {
    WNNImportOptions c = WNN_IMPORT_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.dimensionCount = value.dimensions.size();
    if (value.dimensions.isPresent()) c.dimensions = arena.array(value.dimensions, [&](const auto &item) { return detail::toC(item, arena); });
    c.inputCount = value.inputs.size();
    if (value.inputs.isPresent()) c.inputs = arena.array(value.inputs, [&](const auto &item) { return detail::toC(item, arena); });
    return c;
}
} // namespace detail

struct DynamicOperandDescriptor {
    OperandDataType dataType = {};
    List<Dimension> shape = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNDynamicOperandDescriptor toC(const DynamicOperandDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNDynamicOperandDescriptor c = WNN_DYNAMIC_OPERAND_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.dataType = static_cast<WNNOperandDataType>(value.dataType);
    c.rank = value.shape.size();
    if (value.shape.isPresent()) c.shape = arena.array(value.shape, [&](const auto &item) { return detail::toC(item, arena); });
    return c;
}
} // namespace detail

struct ModelMetadata {
    std::string producerName = {};
    std::string producerVersion = {};
    std::string domain = {};
    int64_t version = {};
    std::string description = {};
    std::string graphName = {};
    std::string graphDescription = {};
};

namespace detail {
inline ModelMetadata fromC(const WNNModelMetadata &c) {
    ModelMetadata value;
    value.producerName = detail::fromC(c.producerName);
    value.producerVersion = detail::fromC(c.producerVersion);
    value.domain = detail::fromC(c.domain);
    value.version = c.version;
    value.description = detail::fromC(c.description);
    value.graphName = detail::fromC(c.graphName);
    value.graphDescription = detail::fromC(c.graphDescription);
    return value;
}
} // namespace detail

struct ModelProperty {
    std::string key = {};
    std::string value = {};
};

namespace detail {
inline ModelProperty fromC(const WNNModelProperty &c) {
    ModelProperty value;
    value.key = detail::fromC(c.key);
    value.value = detail::fromC(c.value);
    return value;
}
} // namespace detail

struct Feed {
    std::string name = {};
    Tensor tensor = {};
    List<uint32_t> shape = {};
    void const *data = {};
    size_t size = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNFeed toC(const Feed &value, [[maybe_unused]] Arena &arena) {
    WNNFeed c = WNN_FEED_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.name = detail::toC(value.name, arena);
    c.tensor = value.tensor.get();
    c.rank = value.shape.size();
    if (value.shape.isPresent()) c.shape = arena.array(value.shape, [&](const auto &item) { return item; });
    c.data = value.data;
    c.size = value.size;
    return c;
}
} // namespace detail

struct RunDescriptor {
    List<Feed> feeds = {};
    List<std::string> outputNames = {};
    BuildMonitor monitor = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNRunDescriptor toC(const RunDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNRunDescriptor c = WNN_RUN_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.feedCount = value.feeds.size();
    if (value.feeds.isPresent()) c.feeds = arena.array(value.feeds, [&](const auto &item) { return detail::toC(item, arena); });
    c.outputNameCount = value.outputNames.size();
    if (value.outputNames.isPresent()) c.outputNames = arena.array(value.outputNames, [&](const auto &item) { return detail::toC(item, arena); });
    c.monitor = value.monitor.get();
    return c;
}
} // namespace detail

struct NodeSupport {
    std::string name = {};
    std::string operatorName = {};
    NodeVerdict verdict = {};
    std::string reason = {};
};

namespace detail {
inline NodeSupport fromC(const WNNNodeSupport &c) {
    NodeSupport value;
    value.name = detail::fromC(c.name);
    value.operatorName = detail::fromC(c.operatorName);
    value.verdict = static_cast<NodeVerdict>(c.verdict);
    value.reason = detail::fromC(c.reason);
    return value;
}
} // namespace detail

struct BufferDescriptor {
    uint64_t size = {};
    bool readable = {};
    bool writable = {};
    uint32_t queueIndex = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNBufferDescriptor toC(const BufferDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNBufferDescriptor c = WNN_BUFFER_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.size = value.size;
    c.readable = static_cast<WNNBool>(value.readable);
    c.writable = static_cast<WNNBool>(value.writable);
    c.queueIndex = value.queueIndex;
    return c;
}
} // namespace detail

struct TensorDescriptor {
    OperandDataType dataType = {};
    List<uint32_t> shape = {};
    bool readable = {};
    bool writable = {};
    uint32_t queueIndex = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNTensorDescriptor toC(const TensorDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNTensorDescriptor c = WNN_TENSOR_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.dataType = static_cast<WNNOperandDataType>(value.dataType);
    c.rank = value.shape.size();
    if (value.shape.isPresent()) c.shape = arena.array(value.shape, [&](const auto &item) { return item; });
    c.readable = static_cast<WNNBool>(value.readable);
    c.writable = static_cast<WNNBool>(value.writable);
    c.queueIndex = value.queueIndex;
    return c;
}
} // namespace detail

struct ConstantTensorDescriptor {
    OperandDataType dataType = {};
    List<uint32_t> shape = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNConstantTensorDescriptor toC(const ConstantTensorDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNConstantTensorDescriptor c = WNN_CONSTANT_TENSOR_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.dataType = static_cast<WNNOperandDataType>(value.dataType);
    c.rank = value.shape.size();
    if (value.shape.isPresent()) c.shape = arena.array(value.shape, [&](const auto &item) { return item; });
    return c;
}
} // namespace detail

struct BufferViewDescriptor {
    OperandDataType dataType = {};
    List<uint32_t> shape = {};
    uint64_t offset = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNBufferViewDescriptor toC(const BufferViewDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNBufferViewDescriptor c = WNN_BUFFER_VIEW_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.dataType = static_cast<WNNOperandDataType>(value.dataType);
    c.rank = value.shape.size();
    if (value.shape.isPresent()) c.shape = arena.array(value.shape, [&](const auto &item) { return item; });
    c.offset = value.offset;
    return c;
}
} // namespace detail

struct CommandEncoderDescriptor {
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNCommandEncoderDescriptor toC(const CommandEncoderDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNCommandEncoderDescriptor c = WNN_COMMAND_ENCODER_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    return c;
}
} // namespace detail

struct CommandBufferDescriptor {
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNCommandBufferDescriptor toC(const CommandBufferDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNCommandBufferDescriptor c = WNN_COMMAND_BUFFER_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    return c;
}
} // namespace detail

struct SubmitWait {
    Queue queue = {};
    uint64_t value = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNSubmitWait toC(const SubmitWait &value, [[maybe_unused]] Arena &arena) {
    WNNSubmitWait c = WNN_SUBMIT_WAIT_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.queue = value.queue.get();
    c.value = value.value;
    return c;
}
} // namespace detail

struct SubmitTransfer {
    Buffer buffer = {};
    Texture texture = {};
    Queue destination = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNSubmitTransfer toC(const SubmitTransfer &value, [[maybe_unused]] Arena &arena) {
    WNNSubmitTransfer c = WNN_SUBMIT_TRANSFER_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.buffer = value.buffer.get();
    c.texture = value.texture.get();
    c.destination = value.destination.get();
    return c;
}
} // namespace detail

struct SubmitDescriptor {
    List<SubmitWait> waits = {};
    List<CommandBuffer> commandBuffers = {};
    List<SubmitTransfer> transfers = {};
    uint64_t signalValue = {};
    WhenFull whenFull = WhenFull::Block;
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNSubmitDescriptor toC(const SubmitDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNSubmitDescriptor c = WNN_SUBMIT_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.waitCount = value.waits.size();
    if (value.waits.isPresent()) c.waits = arena.array(value.waits, [&](const auto &item) { return detail::toC(item, arena); });
    c.commandBufferCount = value.commandBuffers.size();
    if (value.commandBuffers.isPresent()) c.commandBuffers = arena.array(value.commandBuffers, [&](const auto &item) { return item.get(); });
    c.transferCount = value.transfers.size();
    if (value.transfers.isPresent()) c.transfers = arena.array(value.transfers, [&](const auto &item) { return detail::toC(item, arena); });
    c.signalValue = value.signalValue;
    c.whenFull = static_cast<WNNWhenFull>(value.whenFull);
    return c;
}
} // namespace detail

struct ExecutionDescriptor {
    Graph graph = {};
    List<NamedTensor> inputs = {};
    List<NamedTensor> outputs = {};
    List<ScratchBlock> scratchBlocks = {};
    Profile profile = {};
    uint32_t queueIndex = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNExecutionDescriptor toC(const ExecutionDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNExecutionDescriptor c = WNN_EXECUTION_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.graph = value.graph.get();
    c.inputCount = value.inputs.size();
    if (value.inputs.isPresent()) c.inputs = arena.array(value.inputs, [&](const auto &item) { return detail::toC(item, arena); });
    c.outputCount = value.outputs.size();
    if (value.outputs.isPresent()) c.outputs = arena.array(value.outputs, [&](const auto &item) { return detail::toC(item, arena); });
    c.scratchBlockCount = value.scratchBlocks.size();
    if (value.scratchBlocks.isPresent()) c.scratchBlocks = arena.array(value.scratchBlocks, [&](const auto &item) { return detail::toC(item, arena); });
    c.profile = value.profile.get();
    c.queueIndex = value.queueIndex;
    return c;
}
} // namespace detail

struct ProfileDescriptor {
    Graph graph = {};
    uint32_t queueIndex = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNProfileDescriptor toC(const ProfileDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNProfileDescriptor c = WNN_PROFILE_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.graph = value.graph.get();
    c.queueIndex = value.queueIndex;
    return c;
}
} // namespace detail

struct StepTime {
    uint64_t startNS = {};
    uint64_t endNS = {};
};

namespace detail {
inline WNNStepTime toC(const StepTime &value, [[maybe_unused]] Arena &arena) {
    WNNStepTime c = WNN_STEP_TIME_INIT;
    c.startNS = value.startNS;
    c.endNS = value.endNS;
    return c;
}
inline StepTime fromC(const WNNStepTime &c) {
    StepTime value;
    value.startNS = c.startNS;
    value.endNS = c.endNS;
    return value;
}
} // namespace detail

struct Region {
    uint32_t x = {};
    uint32_t y = {};
    uint32_t width = {};
    uint32_t height = {};
};

namespace detail {
inline WNNRegion toC(const Region &value, [[maybe_unused]] Arena &arena) {
    WNNRegion c = WNN_REGION_INIT;
    c.x = value.x;
    c.y = value.y;
    c.width = value.width;
    c.height = value.height;
    return c;
}
inline Region fromC(const WNNRegion &c) {
    Region value;
    value.x = c.x;
    value.y = c.y;
    value.width = c.width;
    value.height = c.height;
    return value;
}
} // namespace detail

struct ConversionWindow final : Extension {
    const Region *tensorRegion = {};
    bool clampEdges = {};

    WNNChainedStruct *link(detail::Arena &arena) const override;
};

namespace detail {
inline WNNConversionWindow toC(const ConversionWindow &value, [[maybe_unused]] Arena &arena) {
    WNNConversionWindow c = WNN_CONVERSION_WINDOW_INIT;
    if (value.next) c.chain.next = value.next->link(arena);
    if (value.tensorRegion) c.tensorRegion = arena.keep(toC(*value.tensorRegion, arena));
    c.clampEdges = static_cast<WNNBool>(value.clampEdges);
    return c;
}
} // namespace detail

inline WNNChainedStruct *ConversionWindow::link(detail::Arena &arena) const {
    return &arena.keep(detail::toC(*this, arena))->chain;
}

struct ConversionDescriptor {
    Texture texture = {};
    Tensor tensor = {};
    ConversionDirection direction = ConversionDirection::TextureToTensor;
    const Region *region = {};
    FilterMode filter = FilterMode::Linear;
    InputOperandLayout layout = InputOperandLayout::Nchw;
    uint32_t batchIndex = {};
    uint32_t channelOffset = {};
    uint32_t channelCount = {};
    ChannelOrder channelOrder = ChannelOrder::RGBA;
    SrgbMode srgb = SrgbMode::Keep;
    List<float> colorMatrix = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNConversionDescriptor toC(const ConversionDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNConversionDescriptor c = WNN_CONVERSION_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.texture = value.texture.get();
    c.tensor = value.tensor.get();
    c.direction = static_cast<WNNConversionDirection>(value.direction);
    if (value.region) c.region = arena.keep(toC(*value.region, arena));
    c.filter = static_cast<WNNFilterMode>(value.filter);
    c.layout = static_cast<WNNInputOperandLayout>(value.layout);
    c.batchIndex = value.batchIndex;
    c.channelOffset = value.channelOffset;
    c.channelCount = value.channelCount;
    c.channelOrder = static_cast<WNNChannelOrder>(value.channelOrder);
    c.srgb = static_cast<WNNSrgbMode>(value.srgb);
    c.colorMatrixCount = value.colorMatrix.size();
    if (value.colorMatrix.isPresent()) c.colorMatrix = arena.array(value.colorMatrix, [&](const auto &item) { return item; });
    return c;
}
} // namespace detail

struct ConversionYcbcr final : Extension {
    ColorModel model = ColorModel::Bt709;
    ColorRange range = ColorRange::Limited;
    ChromaSiting siting = ChromaSiting::Left;

    WNNChainedStruct *link(detail::Arena &arena) const override;
};

namespace detail {
inline WNNConversionYcbcr toC(const ConversionYcbcr &value, [[maybe_unused]] Arena &arena) {
    WNNConversionYcbcr c = WNN_CONVERSION_YCBCR_INIT;
    if (value.next) c.chain.next = value.next->link(arena);
    c.model = static_cast<WNNColorModel>(value.model);
    c.range = static_cast<WNNColorRange>(value.range);
    c.siting = static_cast<WNNChromaSiting>(value.siting);
    return c;
}
} // namespace detail

inline WNNChainedStruct *ConversionYcbcr::link(detail::Arena &arena) const {
    return &arena.keep(detail::toC(*this, arena))->chain;
}

struct InstanceHlsl final : Extension {
    HlslCompiler compiler = {};
    std::string dxcPath = {};

    WNNChainedStruct *link(detail::Arena &arena) const override;
};

namespace detail {
inline WNNInstanceHlsl toC(const InstanceHlsl &value, [[maybe_unused]] Arena &arena) {
    WNNInstanceHlsl c = WNN_INSTANCE_HLSL_INIT;
    if (value.next) c.chain.next = value.next->link(arena);
    c.compiler = static_cast<WNNHlslCompiler>(value.compiler);
    c.dxcPath = detail::toC(value.dxcPath, arena);
    return c;
}
} // namespace detail

inline WNNChainedStruct *InstanceHlsl::link(detail::Arena &arena) const {
    return &arena.keep(detail::toC(*this, arena))->chain;
}

struct D3D12DeviceDescriptor {
    void *device = {};
    void *queue = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNND3D12DeviceDescriptor toC(const D3D12DeviceDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNND3D12DeviceDescriptor c = WNN_D3D12_DEVICE_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.device = value.device;
    c.queue = value.queue;
    return c;
}
} // namespace detail

struct D3D12BufferDescriptor {
    void *resource = {};
    uint32_t queueIndex = {};
    ReleaseCallbackInfo releaseCallbackInfo = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNND3D12BufferDescriptor toC(const D3D12BufferDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNND3D12BufferDescriptor c = WNN_D3D12_BUFFER_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.resource = value.resource;
    c.queueIndex = value.queueIndex;
    c.releaseCallbackInfo = value.releaseCallbackInfo;
    return c;
}
} // namespace detail

struct D3D12TextureDescriptor {
    void *resource = {};
    uint32_t format = {};
    uint32_t mipLevel = {};
    uint32_t arrayLayer = {};
    uint32_t stateBefore = {};
    uint32_t stateAfter = {};
    uint32_t queueIndex = {};
    ReleaseCallbackInfo releaseCallbackInfo = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNND3D12TextureDescriptor toC(const D3D12TextureDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNND3D12TextureDescriptor c = WNN_D3D12_TEXTURE_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.resource = value.resource;
    c.format = value.format;
    c.mipLevel = value.mipLevel;
    c.arrayLayer = value.arrayLayer;
    c.stateBefore = value.stateBefore;
    c.stateAfter = value.stateAfter;
    c.queueIndex = value.queueIndex;
    c.releaseCallbackInfo = value.releaseCallbackInfo;
    return c;
}
} // namespace detail

struct D3D12Fence {
    void *fence = {};
    uint64_t value = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNND3D12Fence toC(const D3D12Fence &value, [[maybe_unused]] Arena &arena) {
    WNND3D12Fence c = WNN_D3D12_FENCE_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.fence = value.fence;
    c.value = value.value;
    return c;
}
} // namespace detail

struct SubmitD3D12Fences final : Extension {
    List<D3D12Fence> waits = {};
    List<D3D12Fence> signals = {};

    WNNChainedStruct *link(detail::Arena &arena) const override;
};

namespace detail {
inline WNNSubmitD3D12Fences toC(const SubmitD3D12Fences &value, [[maybe_unused]] Arena &arena) {
    WNNSubmitD3D12Fences c = WNN_SUBMIT_D3D12_FENCES_INIT;
    if (value.next) c.chain.next = value.next->link(arena);
    c.waitCount = value.waits.size();
    if (value.waits.isPresent()) c.waits = arena.array(value.waits, [&](const auto &item) { return detail::toC(item, arena); });
    c.signalCount = value.signals.size();
    if (value.signals.isPresent()) c.signals = arena.array(value.signals, [&](const auto &item) { return detail::toC(item, arena); });
    return c;
}
} // namespace detail

inline WNNChainedStruct *SubmitD3D12Fences::link(detail::Arena &arena) const {
    return &arena.keep(detail::toC(*this, arena))->chain;
}

struct VulkanRequirements {
    uint32_t minApiVersion = {};
    VulkanFeatures requiredFeatures = {};
    VulkanFeatures preferredFeatures = {};
    List<char const *> preferredExtensions = {};
};

namespace detail {
inline VulkanRequirements fromC(const WNNVulkanRequirements &c) {
    VulkanRequirements value;
    value.minApiVersion = c.minApiVersion;
    value.requiredFeatures = static_cast<VulkanFeatures>(c.requiredFeatures);
    value.preferredFeatures = static_cast<VulkanFeatures>(c.preferredFeatures);
    value.preferredExtensions = detail::copyArray(c.preferredExtensions, c.preferredExtensionCount, [](auto item) { return item; });
    return value;
}
} // namespace detail

struct VulkanBufferRequest {
    void const *createInfo = {};
    uint64_t size = {};
    MemoryPurpose purpose = {};
    std::string label = {};
};

namespace detail {
inline VulkanBufferRequest fromC(const WNNVulkanBufferRequest &c) {
    VulkanBufferRequest value;
    value.createInfo = c.createInfo;
    value.size = c.size;
    value.purpose = static_cast<MemoryPurpose>(c.purpose);
    value.label = detail::fromC(c.label);
    return value;
}
} // namespace detail

struct VulkanAllocation {
    uint64_t buffer = {};
    void *token = {};
};

namespace detail {
inline VulkanAllocation fromC(const WNNVulkanAllocation &c) {
    VulkanAllocation value;
    value.buffer = c.buffer;
    value.token = c.token;
    return value;
}
} // namespace detail

struct VulkanQueue {
    uint32_t familyIndex = {};
    uint32_t queueIndex = {};
};

namespace detail {
} // namespace detail

struct VulkanQueueAccess final : Extension {
    bool onlyInFlush = {};
    uint32_t createFlags = {};

    WNNChainedStruct *link(detail::Arena &arena) const override;
};

namespace detail {
inline WNNVulkanQueueAccess toC(const VulkanQueueAccess &value, [[maybe_unused]] Arena &arena) {
    WNNVulkanQueueAccess c = WNN_VULKAN_QUEUE_ACCESS_INIT;
    if (value.next) c.chain.next = value.next->link(arena);
    c.onlyInFlush = static_cast<WNNBool>(value.onlyInFlush);
    c.createFlags = value.createFlags;
    return c;
}
} // namespace detail

inline WNNChainedStruct *VulkanQueueAccess::link(detail::Arena &arena) const {
    return &arena.keep(detail::toC(*this, arena))->chain;
}

struct VulkanBufferDescriptor {
    uint64_t buffer = {};
    uint64_t size = {};
    uint32_t usage = {};
    uint32_t queueIndex = {};
    ReleaseCallbackInfo releaseCallbackInfo = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNVulkanBufferDescriptor toC(const VulkanBufferDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNVulkanBufferDescriptor c = WNN_VULKAN_BUFFER_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.buffer = value.buffer;
    c.size = value.size;
    c.usage = value.usage;
    c.queueIndex = value.queueIndex;
    c.releaseCallbackInfo = value.releaseCallbackInfo;
    return c;
}
} // namespace detail

struct VulkanChromaImage final : Extension {
    uint64_t image = {};

    WNNChainedStruct *link(detail::Arena &arena) const override;
};

namespace detail {
inline WNNVulkanChromaImage toC(const VulkanChromaImage &value, [[maybe_unused]] Arena &arena) {
    WNNVulkanChromaImage c = WNN_VULKAN_CHROMA_IMAGE_INIT;
    if (value.next) c.chain.next = value.next->link(arena);
    c.image = value.image;
    return c;
}
} // namespace detail

inline WNNChainedStruct *VulkanChromaImage::link(detail::Arena &arena) const {
    return &arena.keep(detail::toC(*this, arena))->chain;
}

struct VulkanImageDescriptor {
    uint64_t image = {};
    uint32_t format = {};
    uint32_t width = {};
    uint32_t height = {};
    uint32_t usage = {};
    uint32_t mipLevel = {};
    uint32_t arrayLayer = {};
    uint32_t layoutBefore = {};
    uint32_t layoutAfter = {};
    uint32_t queueIndex = {};
    ReleaseCallbackInfo releaseCallbackInfo = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNVulkanImageDescriptor toC(const VulkanImageDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNVulkanImageDescriptor c = WNN_VULKAN_IMAGE_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.image = value.image;
    c.format = value.format;
    c.width = value.width;
    c.height = value.height;
    c.usage = value.usage;
    c.mipLevel = value.mipLevel;
    c.arrayLayer = value.arrayLayer;
    c.layoutBefore = value.layoutBefore;
    c.layoutAfter = value.layoutAfter;
    c.queueIndex = value.queueIndex;
    c.releaseCallbackInfo = value.releaseCallbackInfo;
    return c;
}
} // namespace detail

struct VulkanSemaphore {
    uint64_t semaphore = {};
    uint64_t value = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNVulkanSemaphore toC(const VulkanSemaphore &value, [[maybe_unused]] Arena &arena) {
    WNNVulkanSemaphore c = WNN_VULKAN_SEMAPHORE_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.semaphore = value.semaphore;
    c.value = value.value;
    return c;
}
} // namespace detail

struct SubmitVulkanSemaphores final : Extension {
    List<VulkanSemaphore> waits = {};
    List<VulkanSemaphore> signals = {};

    WNNChainedStruct *link(detail::Arena &arena) const override;
};

namespace detail {
inline WNNSubmitVulkanSemaphores toC(const SubmitVulkanSemaphores &value, [[maybe_unused]] Arena &arena) {
    WNNSubmitVulkanSemaphores c = WNN_SUBMIT_VULKAN_SEMAPHORES_INIT;
    if (value.next) c.chain.next = value.next->link(arena);
    c.waitCount = value.waits.size();
    if (value.waits.isPresent()) c.waits = arena.array(value.waits, [&](const auto &item) { return detail::toC(item, arena); });
    c.signalCount = value.signals.size();
    if (value.signals.isPresent()) c.signals = arena.array(value.signals, [&](const auto &item) { return detail::toC(item, arena); });
    return c;
}
} // namespace detail

inline WNNChainedStruct *SubmitVulkanSemaphores::link(detail::Arena &arena) const {
    return &arena.keep(detail::toC(*this, arena))->chain;
}

struct WebGPUFastPaths final : Extension {
    bool packedDot = true;
    MatrixDialect matrixDialect = {};
    uint32_t matrixSize = {};

    WNNChainedStruct *link(detail::Arena &arena) const override;
};

namespace detail {
inline WNNWebGPUFastPaths toC(const WebGPUFastPaths &value, [[maybe_unused]] Arena &arena) {
    WNNWebGPUFastPaths c = WNN_WEBGPU_FAST_PATHS_INIT;
    if (value.next) c.chain.next = value.next->link(arena);
    c.packedDot = static_cast<WNNBool>(value.packedDot);
    c.matrixDialect = static_cast<WNNMatrixDialect>(value.matrixDialect);
    c.matrixSize = value.matrixSize;
    return c;
}
} // namespace detail

inline WNNChainedStruct *WebGPUFastPaths::link(detail::Arena &arena) const {
    return &arena.keep(detail::toC(*this, arena))->chain;
}

struct WebGPUBinding {
    void *buffer = {};
    uint64_t offset = {};
    uint64_t size = {};
    void *textureView = {};
};

namespace detail {
inline WebGPUBinding fromC(const WNNWebGPUBinding &c) {
    WebGPUBinding value;
    value.buffer = c.buffer;
    value.offset = c.offset;
    value.size = c.size;
    value.textureView = c.textureView;
    return value;
}
} // namespace detail

struct WebGPUDeviceDescriptor {
    WNNWebGPUFunctions const *functions = {};
    void *device = {};
    void *instance = {};
    bool threadSafe = {};
    std::string adapterName = {};
    AdapterType adapterType = AdapterType::Unknown;
    uint32_t vendorID = {};
    uint32_t deviceID = {};
    uint64_t maxStorageBufferBindingSize = {};
    uint64_t maxBufferSize = {};
    uint32_t minBufferOffsetAlignment = {};
    uint32_t maxStorageBuffersPerShaderStage = {};
    uint32_t maxComputeWorkgroupStorageSize = {};
    uint32_t maxComputeInvocationsPerWorkgroup = {};
    Features features = {};
    uint32_t subgroupMinSize = {};
    uint32_t subgroupMaxSize = {};
    bool subgroupsDirective = {};
    float timestampPeriod = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNWebGPUDeviceDescriptor toC(const WebGPUDeviceDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNWebGPUDeviceDescriptor c = WNN_WEBGPU_DEVICE_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.functions = value.functions;
    c.device = value.device;
    c.instance = value.instance;
    c.threadSafe = static_cast<WNNBool>(value.threadSafe);
    c.adapterName = detail::toC(value.adapterName, arena);
    c.adapterType = static_cast<WNNAdapterType>(value.adapterType);
    c.vendorID = value.vendorID;
    c.deviceID = value.deviceID;
    c.maxStorageBufferBindingSize = value.maxStorageBufferBindingSize;
    c.maxBufferSize = value.maxBufferSize;
    c.minBufferOffsetAlignment = value.minBufferOffsetAlignment;
    c.maxStorageBuffersPerShaderStage = value.maxStorageBuffersPerShaderStage;
    c.maxComputeWorkgroupStorageSize = value.maxComputeWorkgroupStorageSize;
    c.maxComputeInvocationsPerWorkgroup = value.maxComputeInvocationsPerWorkgroup;
    c.features = static_cast<WNNFeatures>(value.features);
    c.subgroupMinSize = value.subgroupMinSize;
    c.subgroupMaxSize = value.subgroupMaxSize;
    c.subgroupsDirective = static_cast<WNNBool>(value.subgroupsDirective);
    c.timestampPeriod = value.timestampPeriod;
    return c;
}
} // namespace detail

struct WebGPUBufferDescriptor {
    void *buffer = {};
    uint64_t size = {};
    uint64_t usage = {};
    uint32_t queueIndex = {};
    ReleaseCallbackInfo releaseCallbackInfo = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNWebGPUBufferDescriptor toC(const WebGPUBufferDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNWebGPUBufferDescriptor c = WNN_WEBGPU_BUFFER_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.buffer = value.buffer;
    c.size = value.size;
    c.usage = value.usage;
    c.queueIndex = value.queueIndex;
    c.releaseCallbackInfo = value.releaseCallbackInfo;
    return c;
}
} // namespace detail

struct WebGPUTextureDescriptor {
    void *texture = {};
    TextureFormat format = {};
    uint32_t width = {};
    uint32_t height = {};
    uint64_t usage = {};
    uint32_t mipLevel = {};
    uint32_t arrayLayer = {};
    uint32_t queueIndex = {};
    ReleaseCallbackInfo releaseCallbackInfo = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNWebGPUTextureDescriptor toC(const WebGPUTextureDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNWebGPUTextureDescriptor c = WNN_WEBGPU_TEXTURE_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.texture = value.texture;
    c.format = static_cast<WNNTextureFormat>(value.format);
    c.width = value.width;
    c.height = value.height;
    c.usage = value.usage;
    c.mipLevel = value.mipLevel;
    c.arrayLayer = value.arrayLayer;
    c.queueIndex = value.queueIndex;
    c.releaseCallbackInfo = value.releaseCallbackInfo;
    return c;
}
} // namespace detail

struct BorrowDescriptor {
    std::string name = {};
    uint32_t queueIndex = {};
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNBorrowDescriptor toC(const BorrowDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNBorrowDescriptor c = WNN_BORROW_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.name = detail::toC(value.name, arena);
    c.queueIndex = value.queueIndex;
    return c;
}
} // namespace detail

struct WireServerOptions {
    uint32_t queueIndex = {};
    uint32_t maxSubmitsInFlight = 16;
    uint64_t maxMemorySize = 2147483648;
    uint64_t maxObjectCount = 32768;
    std::string label = {};
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNWireServerOptions toC(const WireServerOptions &value, [[maybe_unused]] Arena &arena) {
    WNNWireServerOptions c = WNN_WIRE_SERVER_OPTIONS_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.label = detail::toC(value.label, arena);
    c.queueIndex = value.queueIndex;
    c.maxSubmitsInFlight = value.maxSubmitsInFlight;
    c.maxMemorySize = value.maxMemorySize;
    c.maxObjectCount = value.maxObjectCount;
    return c;
}
} // namespace detail

struct BufferLoanDescriptor {
    std::string name = {};
    Buffer buffer = {};
    uint64_t offset = {};
    uint64_t size = WNN_WHOLE_SIZE;
    LoanAccess access = LoanAccess::ReadOnly;
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNBufferLoanDescriptor toC(const BufferLoanDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNBufferLoanDescriptor c = WNN_BUFFER_LOAN_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.name = detail::toC(value.name, arena);
    c.buffer = value.buffer.get();
    c.offset = value.offset;
    c.size = value.size;
    c.access = static_cast<WNNLoanAccess>(value.access);
    return c;
}
} // namespace detail

struct TextureLoanDescriptor {
    std::string name = {};
    Texture texture = {};
    LoanAccess access = LoanAccess::ReadOnly;
    const Extension *nextInChain = {};
};

namespace detail {
inline WNNTextureLoanDescriptor toC(const TextureLoanDescriptor &value, [[maybe_unused]] Arena &arena) {
    WNNTextureLoanDescriptor c = WNN_TEXTURE_LOAN_DESCRIPTOR_INIT;
    if (value.nextInChain) c.nextInChain = value.nextInChain->link(arena);
    c.name = detail::toC(value.name, arena);
    c.texture = value.texture.get();
    c.access = static_cast<WNNLoanAccess>(value.access);
    return c;
}
} // namespace detail

struct WireUsage {
    uint64_t memorySize = {};
    uint64_t objectCount = {};
    uint32_t submitsInFlight = {};
};

namespace detail {
inline WireUsage fromC(const WNNWireUsage &c) {
    WireUsage value;
    value.memorySize = c.memorySize;
    value.objectCount = c.objectCount;
    value.submitsInFlight = c.submitsInFlight;
    return value;
}
} // namespace detail

inline Error getLastError() {
    return detail::fromC(wnnGetLastError());
}

inline WNNProc getProcAddress(std::string_view name) {
    detail::Arena arena;
    return wnnGetProcAddress(detail::toC(name, arena));
}

inline uint32_t getVersion() {
    return wnnGetVersion();
}

inline Instance createInstance(const InstanceDescriptor &descriptor = {}) {
    detail::Arena arena;
    return Instance::adopt(wnnCreateInstance(detail::address(detail::toC(descriptor, arena))));
}

inline Status getVulkanRequirements(WNNVulkanAdapter const *adapter, VulkanRequirements &requirements) {
    WNNVulkanRequirements requirementsC = WNN_VULKAN_REQUIREMENTS_INIT;
    auto result = wnnGetVulkanRequirements(adapter, &requirementsC);
    requirements = detail::fromC(requirementsC);
    return static_cast<Status>(result);
}

inline Status getVulkanRequirementsFor(WNNVulkanAdapter const *adapter, VulkanFeatures knownFeatures, VulkanRequirements &requirements) {
    WNNVulkanRequirements requirementsC = WNN_VULKAN_REQUIREMENTS_INIT;
    auto result = wnnGetVulkanRequirementsFor(adapter, static_cast<WNNVulkanFeatures>(knownFeatures), &requirementsC);
    requirements = detail::fromC(requirementsC);
    return static_cast<Status>(result);
}

inline Status Instance::waitAny(Span<FutureWaitInfo> futures, uint64_t timeoutNS) const {
    detail::Arena arena;
    auto *futuresC = arena.array(futures, [&](const auto &item) { return detail::toC(item, arena); });
    auto result = wnnInstanceWaitAny(get(), futures.size(), futuresC, timeoutNS);
    for (size_t i = 0; i < futures.size(); i++) futures.data()[i] = detail::fromC(futuresC[i]);
    return static_cast<Status>(result);
}

inline Status Instance::processEvents() const {
    return static_cast<Status>(wnnInstanceProcessEvents(get()));
}

inline Status Instance::cancelFuture(Future future) const {
    return static_cast<Status>(wnnInstanceCancelFuture(get(), future));
}

inline size_t Instance::getAdapterCount() const {
    return wnnInstanceGetAdapterCount(get());
}

inline Adapter Instance::getAdapter(size_t index) const {
    return Adapter::adopt(wnnInstanceGetAdapter(get(), index));
}

inline Context Instance::createContext(const ContextOptions &options = {}) const {
    detail::Arena arena;
    return Context::adopt(wnnInstanceCreateContext(get(), detail::address(detail::toC(options, arena))));
}

inline Model Instance::loadOnnxFile(std::string_view path, const ModelOptions &options = {}) const {
    detail::Arena arena;
    return Model::adopt(wnnInstanceLoadOnnxFile(get(), detail::toC(path, arena), detail::address(detail::toC(options, arena))));
}

inline Model Instance::loadOnnx(Bytes data, const ModelOptions &options = {}) const {
    detail::Arena arena;
    return Model::adopt(wnnInstanceLoadOnnx(get(), data.data(), data.size(), detail::address(detail::toC(options, arena))));
}

inline Model Instance::loadOnnxBorrowed(Bytes data, const ModelOptions &options, ReleaseCallbackInfo releaseCallbackInfo) const {
    detail::Arena arena;
    return Model::adopt(wnnInstanceLoadOnnxBorrowed(get(), data.data(), data.size(), detail::address(detail::toC(options, arena)), releaseCallbackInfo));
}

inline Context Instance::createD3D12Context(const D3D12DeviceDescriptor &descriptor, const ContextOptions &options = {}) const {
    detail::Arena arena;
    return Context::adopt(wnnInstanceCreateD3D12Context(get(), detail::address(detail::toC(descriptor, arena)), detail::address(detail::toC(options, arena))));
}

inline Context Instance::createVulkanContext(WNNVulkanDeviceDescriptor const *descriptor, const ContextOptions &options = {}) const {
    detail::Arena arena;
    return Context::adopt(wnnInstanceCreateVulkanContext(get(), descriptor, detail::address(detail::toC(options, arena))));
}

inline Context Instance::createWebGPUContext(const WebGPUDeviceDescriptor &descriptor, const ContextOptions &options = {}) const {
    detail::Arena arena;
    return Context::adopt(wnnInstanceCreateWebGPUContext(get(), detail::address(detail::toC(descriptor, arena)), detail::address(detail::toC(options, arena))));
}

inline Context Instance::createWireContext(WNNWireTransport const *transport, const ContextOptions &options = {}) const {
    detail::Arena arena;
    return Context::adopt(wnnInstanceCreateWireContext(get(), transport, detail::address(detail::toC(options, arena))));
}

inline Status Adapter::getInfo(AdapterInfo &info) const {
    WNNAdapterInfo infoC = WNN_ADAPTER_INFO_INIT;
    auto result = wnnAdapterGetInfo(get(), &infoC);
    info = detail::fromC(infoC);
    return static_cast<Status>(result);
}

inline size_t Context::getCacheData(void *data, size_t capacity) const {
    return wnnContextGetCacheData(get(), data, capacity);
}

inline std::string Context::getLabel() const {
    return detail::fromC(wnnContextGetLabel(get()));
}

inline Status Context::getAdapterInfo(AdapterInfo &info) const {
    WNNAdapterInfo infoC = WNN_ADAPTER_INFO_INIT;
    auto result = wnnContextGetAdapterInfo(get(), &infoC);
    info = detail::fromC(infoC);
    return static_cast<Status>(result);
}

inline bool Context::isAccelerated() const {
    return static_cast<bool>(wnnContextIsAccelerated(get()));
}

inline Status Context::pushErrorScope(Status filter) const {
    return static_cast<Status>(wnnContextPushErrorScope(get(), static_cast<WNNStatus>(filter)));
}

inline Status Context::popErrorScope(Error &error) const {
    WNNError errorC = WNN_ERROR_INIT;
    auto result = wnnContextPopErrorScope(get(), &errorC);
    error = detail::fromC(errorC);
    return static_cast<Status>(result);
}

inline Status Context::destroy() const {
    return static_cast<Status>(wnnContextDestroy(get()));
}

inline LostReason Context::getLostReason() const {
    return static_cast<LostReason>(wnnContextGetLostReason(get()));
}

inline Future Context::onLost(CallbackMode mode, std::function<void(Status, LostReason, std::string)> callback) const {
    using Callback = decltype(callback);
    auto *kept = new Callback(std::move(callback));
    auto call = [](WNNStatus statusC, WNNLostReason reasonC, WNNStringView messageC, void *userdata, void *) {
        std::unique_ptr<Callback> owned(static_cast<Callback *>(userdata));
        (*owned)(static_cast<Status>(statusC), static_cast<LostReason>(reasonC), detail::fromC(messageC));
    };
    auto result = wnnContextOnLost(get(), WNNLostCallbackInfo{nullptr, static_cast<WNNCallbackMode>(mode), call, kept, nullptr});
    if (result.id == 0) delete kept;
    return result;
}

inline Status Context::getFastPathInfo(FastPath path, FastPathInfo &info) const {
    WNNFastPathInfo infoC = WNN_FAST_PATH_INFO_INIT;
    auto result = wnnContextGetFastPathInfo(get(), static_cast<WNNFastPath>(path), &infoC);
    info = detail::fromC(infoC);
    return static_cast<Status>(result);
}

inline Status Context::checkFastPaths() const {
    return static_cast<Status>(wnnContextCheckFastPaths(get()));
}

inline Status Context::getLimits(Limits &limits) const {
    WNNLimits limitsC = WNN_LIMITS_INIT;
    auto result = wnnContextGetLimits(get(), &limitsC);
    limits = detail::fromC(limitsC);
    return static_cast<Status>(result);
}

inline Status Context::findOpSupportLimit(std::string_view operatorName, std::string_view operandName, TensorLimits &limits) const {
    detail::Arena arena;
    WNNTensorLimits limitsC = WNN_TENSOR_LIMITS_INIT;
    auto result = wnnContextFindOpSupportLimit(get(), detail::toC(operatorName, arena), detail::toC(operandName, arena), &limitsC);
    limits = detail::fromC(limitsC);
    return static_cast<Status>(result);
}

inline size_t Context::getOpSupportLimitCount() const {
    return wnnContextGetOpSupportLimitCount(get());
}

inline Status Context::getOpSupportLimit(size_t index, TensorLimits &limits) const {
    WNNTensorLimits limitsC = WNN_TENSOR_LIMITS_INIT;
    auto result = wnnContextGetOpSupportLimit(get(), index, &limitsC);
    limits = detail::fromC(limitsC);
    return static_cast<Status>(result);
}

inline Status Context::getMemoryUsage(MemoryUsage &usage) const {
    WNNMemoryUsage usageC = WNN_MEMORY_USAGE_INIT;
    auto result = wnnContextGetMemoryUsage(get(), &usageC);
    usage = detail::fromC(usageC);
    return static_cast<Status>(result);
}

inline GraphBuilder Context::createGraphBuilder(const GraphBuilderDescriptor &descriptor = {}) const {
    detail::Arena arena;
    return GraphBuilder::adopt(wnnContextCreateGraphBuilder(get(), detail::address(detail::toC(descriptor, arena))));
}

inline BuildMonitor Context::createBuildMonitor() const {
    return BuildMonitor::adopt(wnnContextCreateBuildMonitor(get()));
}

inline Status Context::dispatch(const Graph &graph, Span<const NamedTensor> inputs, Span<const NamedTensor> outputs, const DispatchOptions &options = {}) const {
    detail::Arena arena;
    auto *inputsC = arena.array(inputs, [&](const auto &item) { return detail::toC(item, arena); });
    auto *outputsC = arena.array(outputs, [&](const auto &item) { return detail::toC(item, arena); });
    return static_cast<Status>(wnnContextDispatch(get(), graph.get(), inputs.size(), inputsC, outputs.size(), outputsC, detail::address(detail::toC(options, arena))));
}

inline Graph Context::buildModel(const Model &model, const ImportOptions &importOptions = {}, const BuildOptions &buildOptions = {}) const {
    detail::Arena arena;
    return Graph::adopt(wnnContextBuildModel(get(), model.get(), detail::address(detail::toC(importOptions, arena)), detail::address(detail::toC(buildOptions, arena))));
}

inline Session Context::createSession(const Model &model, const BuildOptions &buildOptions = {}) const {
    detail::Arena arena;
    return Session::adopt(wnnContextCreateSession(get(), model.get(), detail::address(detail::toC(buildOptions, arena))));
}

inline ModelSupport Context::checkModel(const Model &model, const ImportOptions &options = {}) const {
    detail::Arena arena;
    return ModelSupport::adopt(wnnContextCheckModel(get(), model.get(), detail::address(detail::toC(options, arena))));
}

inline Buffer Context::createBuffer(const BufferDescriptor &descriptor) const {
    detail::Arena arena;
    return Buffer::adopt(wnnContextCreateBuffer(get(), detail::address(detail::toC(descriptor, arena))));
}

inline Status Context::writeBuffer(const Buffer &buffer, uint64_t offset, Bytes data) const {
    return static_cast<Status>(wnnContextWriteBuffer(get(), buffer.get(), offset, data.data(), data.size()));
}

inline Status Context::readBuffer(const Buffer &buffer, uint64_t offset, MutableBytes data) const {
    return static_cast<Status>(wnnContextReadBuffer(get(), buffer.get(), offset, data.data(), data.size()));
}

inline Future Context::readBufferAsync(const Buffer &buffer, uint64_t offset, uint64_t size, CallbackMode mode, std::function<void(Status, void const *, size_t, std::string)> callback) const {
    using Callback = decltype(callback);
    auto *kept = new Callback(std::move(callback));
    auto call = [](WNNStatus statusC, void const *dataC, size_t sizeC, WNNStringView messageC, void *userdata, void *) {
        std::unique_ptr<Callback> owned(static_cast<Callback *>(userdata));
        (*owned)(static_cast<Status>(statusC), dataC, sizeC, detail::fromC(messageC));
    };
    auto result = wnnContextReadBufferAsync(get(), buffer.get(), offset, size, WNNReadCallbackInfo{nullptr, static_cast<WNNCallbackMode>(mode), call, kept, nullptr});
    if (result.id == 0) delete kept;
    return result;
}

inline Tensor Context::createTensor(const TensorDescriptor &descriptor) const {
    detail::Arena arena;
    return Tensor::adopt(wnnContextCreateTensor(get(), detail::address(detail::toC(descriptor, arena))));
}

inline Tensor Context::createConstantTensor(const ConstantTensorDescriptor &descriptor, Bytes data) const {
    detail::Arena arena;
    return Tensor::adopt(wnnContextCreateConstantTensor(get(), detail::address(detail::toC(descriptor, arena)), data.data(), data.size()));
}

inline Status Context::writeTensor(const Tensor &tensor, Bytes data) const {
    return static_cast<Status>(wnnContextWriteTensor(get(), tensor.get(), data.data(), data.size()));
}

inline Status Context::readTensor(const Tensor &tensor, MutableBytes data) const {
    return static_cast<Status>(wnnContextReadTensor(get(), tensor.get(), data.data(), data.size()));
}

inline Future Context::readTensorAsync(const Tensor &tensor, CallbackMode mode, std::function<void(Status, void const *, size_t, std::string)> callback) const {
    using Callback = decltype(callback);
    auto *kept = new Callback(std::move(callback));
    auto call = [](WNNStatus statusC, void const *dataC, size_t sizeC, WNNStringView messageC, void *userdata, void *) {
        std::unique_ptr<Callback> owned(static_cast<Callback *>(userdata));
        (*owned)(static_cast<Status>(statusC), dataC, sizeC, detail::fromC(messageC));
    };
    auto result = wnnContextReadTensorAsync(get(), tensor.get(), WNNReadCallbackInfo{nullptr, static_cast<WNNCallbackMode>(mode), call, kept, nullptr});
    if (result.id == 0) delete kept;
    return result;
}

inline CommandEncoder Context::createCommandEncoder(const CommandEncoderDescriptor &descriptor = {}) const {
    detail::Arena arena;
    return CommandEncoder::adopt(wnnContextCreateCommandEncoder(get(), detail::address(detail::toC(descriptor, arena))));
}

inline uint32_t Context::getQueueCount() const {
    return wnnContextGetQueueCount(get());
}

inline Queue Context::getQueue(uint32_t index) const {
    return Queue::adopt(wnnContextGetQueue(get(), index));
}

inline Status Context::flush() const {
    return static_cast<Status>(wnnContextFlush(get()));
}

inline Execution Context::createExecution(const ExecutionDescriptor &descriptor) const {
    detail::Arena arena;
    return Execution::adopt(wnnContextCreateExecution(get(), detail::address(detail::toC(descriptor, arena))));
}

inline Profile Context::createProfile(const ProfileDescriptor &descriptor) const {
    detail::Arena arena;
    return Profile::adopt(wnnContextCreateProfile(get(), detail::address(detail::toC(descriptor, arena))));
}

inline Status Context::readProfile(const Profile &profile, Span<StepTime> times) const {
    detail::Arena arena;
    auto *timesC = arena.array(times, [&](const auto &item) { return detail::toC(item, arena); });
    auto result = wnnContextReadProfile(get(), profile.get(), times.size(), timesC);
    for (size_t i = 0; i < times.size(); i++) times.data()[i] = detail::fromC(timesC[i]);
    return static_cast<Status>(result);
}

inline Future Context::readProfileAsync(const Profile &profile, CallbackMode mode, std::function<void(Status, std::vector<StepTime>, std::string)> callback) const {
    using Callback = decltype(callback);
    auto *kept = new Callback(std::move(callback));
    auto call = [](WNNStatus statusC, size_t timeCountC, WNNStepTime const *timesC, WNNStringView messageC, void *userdata, void *) {
        std::unique_ptr<Callback> owned(static_cast<Callback *>(userdata));
        (*owned)(static_cast<Status>(statusC), detail::copyArray(timesC, timeCountC, [](auto item) { return detail::fromC(item); }), detail::fromC(messageC));
    };
    auto result = wnnContextReadProfileAsync(get(), profile.get(), WNNProfileCallbackInfo{nullptr, static_cast<WNNCallbackMode>(mode), call, kept, nullptr});
    if (result.id == 0) delete kept;
    return result;
}

inline Conversion Context::createConversion(const ConversionDescriptor &descriptor) const {
    detail::Arena arena;
    return Conversion::adopt(wnnContextCreateConversion(get(), detail::address(detail::toC(descriptor, arena))));
}

inline HlslCompiler Context::getHlslCompiler() const {
    return static_cast<HlslCompiler>(wnnContextGetHlslCompiler(get()));
}

inline Buffer Context::importD3D12Buffer(const D3D12BufferDescriptor &descriptor) const {
    detail::Arena arena;
    return Buffer::adopt(wnnContextImportD3D12Buffer(get(), detail::address(detail::toC(descriptor, arena))));
}

inline Texture Context::importD3D12Texture(const D3D12TextureDescriptor &descriptor) const {
    detail::Arena arena;
    return Texture::adopt(wnnContextImportD3D12Texture(get(), detail::address(detail::toC(descriptor, arena))));
}

inline Buffer Context::importVulkanBuffer(const VulkanBufferDescriptor &descriptor) const {
    detail::Arena arena;
    return Buffer::adopt(wnnContextImportVulkanBuffer(get(), detail::address(detail::toC(descriptor, arena))));
}

inline Texture Context::importVulkanImage(const VulkanImageDescriptor &descriptor) const {
    detail::Arena arena;
    return Texture::adopt(wnnContextImportVulkanImage(get(), detail::address(detail::toC(descriptor, arena))));
}

inline Status Context::lose(std::string_view message) const {
    detail::Arena arena;
    return static_cast<Status>(wnnContextLose(get(), detail::toC(message, arena)));
}

inline Buffer Context::importWebGPUBuffer(const WebGPUBufferDescriptor &descriptor) const {
    detail::Arena arena;
    return Buffer::adopt(wnnContextImportWebGPUBuffer(get(), detail::address(detail::toC(descriptor, arena))));
}

inline Texture Context::importWebGPUTexture(const WebGPUTextureDescriptor &descriptor) const {
    detail::Arena arena;
    return Texture::adopt(wnnContextImportWebGPUTexture(get(), detail::address(detail::toC(descriptor, arena))));
}

inline Ticket Context::recordWebGPUCommands(void *encoder, Span<const CommandBuffer> commandBuffers) const {
    detail::Arena arena;
    auto *commandBuffersC = arena.array(commandBuffers, [&](const auto &item) { return item.get(); });
    return Ticket::adopt(wnnContextRecordWebGPUCommands(get(), encoder, commandBuffers.size(), commandBuffersC));
}

inline Buffer Context::borrowBuffer(const BorrowDescriptor &descriptor) const {
    detail::Arena arena;
    return Buffer::adopt(wnnContextBorrowBuffer(get(), detail::address(detail::toC(descriptor, arena))));
}

inline Texture Context::borrowTexture(const BorrowDescriptor &descriptor) const {
    detail::Arena arena;
    return Texture::adopt(wnnContextBorrowTexture(get(), detail::address(detail::toC(descriptor, arena))));
}

inline WireServer Context::createWireServer(WNNWireTransport const *transport, const WireServerOptions &options = {}) const {
    detail::Arena arena;
    return WireServer::adopt(wnnContextCreateWireServer(get(), transport, detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::input(std::string_view name, const OperandDescriptor &descriptor) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderInput(get(), detail::toC(name, arena), detail::address(detail::toC(descriptor, arena))));
}

inline Operand GraphBuilder::constant(const OperandDescriptor &descriptor, Bytes data) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderConstant(get(), detail::address(detail::toC(descriptor, arena)), data.data(), data.size()));
}

inline Operand GraphBuilder::constantBorrowed(const OperandDescriptor &descriptor, Bytes data, ReleaseCallbackInfo releaseCallbackInfo) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderConstantBorrowed(get(), detail::address(detail::toC(descriptor, arena)), data.data(), data.size(), releaseCallbackInfo));
}

inline Operand GraphBuilder::constantScalar(OperandDataType dataType, const Number &value) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderConstantScalar(get(), static_cast<WNNOperandDataType>(dataType), detail::toC(value, arena)));
}

inline Operand GraphBuilder::constantTensor(const Tensor &tensor) const {
    return Operand::adopt(wnnGraphBuilderConstantTensor(get(), tensor.get()));
}

inline Graph GraphBuilder::build(Span<const NamedOperand> outputs, const BuildOptions &options = {}) const {
    detail::Arena arena;
    auto *outputsC = arena.array(outputs, [&](const auto &item) { return detail::toC(item, arena); });
    return Graph::adopt(wnnGraphBuilderBuild(get(), outputs.size(), outputsC, detail::address(detail::toC(options, arena))));
}

inline Future GraphBuilder::buildAsync(Span<const NamedOperand> outputs, const BuildOptions &options, CallbackMode mode, std::function<void(Status, Graph, std::string)> callback) const {
    detail::Arena arena;
    auto *outputsC = arena.array(outputs, [&](const auto &item) { return detail::toC(item, arena); });
    using Callback = decltype(callback);
    auto *kept = new Callback(std::move(callback));
    auto call = [](WNNStatus statusC, WNNGraph graphC, WNNStringView messageC, void *userdata, void *) {
        std::unique_ptr<Callback> owned(static_cast<Callback *>(userdata));
        (*owned)(static_cast<Status>(statusC), Graph::adopt(graphC), detail::fromC(messageC));
    };
    auto result = wnnGraphBuilderBuildAsync(get(), outputs.size(), outputsC, detail::address(detail::toC(options, arena)), WNNBuildCallbackInfo{nullptr, static_cast<WNNCallbackMode>(mode), call, kept, nullptr});
    if (result.id == 0) delete kept;
    return result;
}

inline Operand GraphBuilder::dynamicReshape(const Operand &input, Span<const std::string> newShape, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    auto *newShapeC = arena.array(newShape, [&](const auto &item) { return detail::toC(item, arena); });
    return Operand::adopt(wnnGraphBuilderDynamicReshape(get(), input.get(), newShape.size(), newShapeC, detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::dynamicExpand(const Operand &input, Span<const std::string> newShape, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    auto *newShapeC = arena.array(newShape, [&](const auto &item) { return detail::toC(item, arena); });
    return Operand::adopt(wnnGraphBuilderDynamicExpand(get(), input.get(), newShape.size(), newShapeC, detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::dynamicSlice(const Operand &input, Span<const std::string> starts, Span<const std::string> sizes, const SliceOptions &options = {}) const {
    detail::Arena arena;
    auto *startsC = arena.array(starts, [&](const auto &item) { return detail::toC(item, arena); });
    auto *sizesC = arena.array(sizes, [&](const auto &item) { return detail::toC(item, arena); });
    return Operand::adopt(wnnGraphBuilderDynamicSlice(get(), input.get(), starts.size(), startsC, sizes.size(), sizesC, detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::dynamicResample2d(const Operand &input, Span<const std::string> newSizes, const Resample2dOptions &options = {}) const {
    detail::Arena arena;
    auto *newSizesC = arena.array(newSizes, [&](const auto &item) { return detail::toC(item, arena); });
    return Operand::adopt(wnnGraphBuilderDynamicResample2d(get(), input.get(), newSizes.size(), newSizesC, detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::dynamicRange(std::string_view start, std::string_view length, int32_t step, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderDynamicRange(get(), detail::toC(start, arena), detail::toC(length, arena), step, detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::add(const Operand &a, const Operand &b, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderAdd(get(), a.get(), b.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::sub(const Operand &a, const Operand &b, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderSub(get(), a.get(), b.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::mul(const Operand &a, const Operand &b, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderMul(get(), a.get(), b.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::div(const Operand &a, const Operand &b, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderDiv(get(), a.get(), b.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::max(const Operand &a, const Operand &b, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderMax(get(), a.get(), b.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::min(const Operand &a, const Operand &b, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderMin(get(), a.get(), b.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::pow(const Operand &a, const Operand &b, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderPow(get(), a.get(), b.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::equal(const Operand &a, const Operand &b, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderEqual(get(), a.get(), b.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::notEqual(const Operand &a, const Operand &b, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderNotEqual(get(), a.get(), b.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::greater(const Operand &a, const Operand &b, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderGreater(get(), a.get(), b.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::greaterOrEqual(const Operand &a, const Operand &b, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderGreaterOrEqual(get(), a.get(), b.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::lesser(const Operand &a, const Operand &b, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderLesser(get(), a.get(), b.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::lesserOrEqual(const Operand &a, const Operand &b, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderLesserOrEqual(get(), a.get(), b.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::logicalNot(const Operand &a, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderLogicalNot(get(), a.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::logicalAnd(const Operand &a, const Operand &b, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderLogicalAnd(get(), a.get(), b.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::logicalOr(const Operand &a, const Operand &b, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderLogicalOr(get(), a.get(), b.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::logicalXor(const Operand &a, const Operand &b, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderLogicalXor(get(), a.get(), b.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::isNaN(const Operand &a, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderIsNaN(get(), a.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::isInfinite(const Operand &a, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderIsInfinite(get(), a.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::where(const Operand &condition, const Operand &trueValue, const Operand &falseValue, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderWhere(get(), condition.get(), trueValue.get(), falseValue.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::abs(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderAbs(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::ceil(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderCeil(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::cos(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderCos(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::erf(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderErf(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::exp(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderExp(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::floor(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderFloor(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::identity(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderIdentity(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::log(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderLog(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::neg(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderNeg(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::reciprocal(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderReciprocal(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::roundEven(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderRoundEven(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::sign(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderSign(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::sin(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderSin(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::sqrt(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderSqrt(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::tan(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderTan(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::clamp(const Operand &input, const ClampOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderClamp(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::elu(const Operand &input, const EluOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderElu(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::gelu(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderGelu(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::hardSigmoid(const Operand &input, const HardSigmoidOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderHardSigmoid(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::hardSwish(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderHardSwish(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::leakyRelu(const Operand &input, const LeakyReluOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderLeakyRelu(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::linear(const Operand &input, const LinearOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderLinear(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::prelu(const Operand &input, const Operand &slope, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderPrelu(get(), input.get(), slope.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::relu(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderRelu(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::sigmoid(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderSigmoid(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::softplus(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderSoftplus(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::softsign(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderSoftsign(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::tanh(const Operand &input, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderTanh(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::cast(const Operand &input, OperandDataType dataType, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderCast(get(), input.get(), static_cast<WNNOperandDataType>(dataType), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::quantizeLinear(const Operand &input, const Operand &scale, const Operand &zeroPoint, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderQuantizeLinear(get(), input.get(), scale.get(), zeroPoint.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::dequantizeLinear(const Operand &input, const Operand &scale, const Operand &zeroPoint, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderDequantizeLinear(get(), input.get(), scale.get(), zeroPoint.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::matmul(const Operand &a, const Operand &b, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderMatmul(get(), a.get(), b.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::gemm(const Operand &a, const Operand &b, const GemmOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderGemm(get(), a.get(), b.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::conv2d(const Operand &input, const Operand &filter, const Conv2dOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderConv2d(get(), input.get(), filter.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::convTranspose2d(const Operand &input, const Operand &filter, const ConvTranspose2dOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderConvTranspose2d(get(), input.get(), filter.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::averagePool2d(const Operand &input, const Pool2dOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderAveragePool2d(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::l2Pool2d(const Operand &input, const Pool2dOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderL2Pool2d(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::maxPool2d(const Operand &input, const Pool2dOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderMaxPool2d(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::batchNormalization(const Operand &input, const Operand &mean, const Operand &variance, const BatchNormalizationOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderBatchNormalization(get(), input.get(), mean.get(), variance.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::instanceNormalization(const Operand &input, const InstanceNormalizationOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderInstanceNormalization(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::layerNormalization(const Operand &input, const LayerNormalizationOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderLayerNormalization(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::gather(const Operand &input, const Operand &indices, const GatherOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderGather(get(), input.get(), indices.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::gatherElements(const Operand &input, const Operand &indices, const GatherOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderGatherElements(get(), input.get(), indices.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::gatherND(const Operand &input, const Operand &indices, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderGatherND(get(), input.get(), indices.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::scatterElements(const Operand &input, const Operand &indices, const Operand &updates, const ScatterOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderScatterElements(get(), input.get(), indices.get(), updates.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::scatterND(const Operand &input, const Operand &indices, const Operand &updates, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderScatterND(get(), input.get(), indices.get(), updates.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::resample2d(const Operand &input, const Resample2dOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderResample2d(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::reverse(const Operand &input, const ReverseOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderReverse(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::transpose(const Operand &input, const TransposeOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderTranspose(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::triangular(const Operand &input, const TriangularOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderTriangular(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::reshape(const Operand &input, Span<const uint32_t> newShape, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderReshape(get(), input.get(), newShape.size(), newShape.data(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::expand(const Operand &input, Span<const uint32_t> newShape, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderExpand(get(), input.get(), newShape.size(), newShape.data(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::tile(const Operand &input, Span<const uint32_t> repetitions, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderTile(get(), input.get(), repetitions.size(), repetitions.data(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::slice(const Operand &input, Span<const uint32_t> starts, Span<const uint32_t> sizes, const SliceOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderSlice(get(), input.get(), starts.size(), starts.data(), sizes.size(), sizes.data(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::pad(const Operand &input, Span<const uint32_t> beginningPadding, Span<const uint32_t> endingPadding, const PadOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderPad(get(), input.get(), beginningPadding.size(), beginningPadding.data(), endingPadding.size(), endingPadding.data(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::concat(Span<const Operand> inputs, uint32_t axis, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    auto *inputsC = arena.array(inputs, [&](const auto &item) { return item.get(); });
    return Operand::adopt(wnnGraphBuilderConcat(get(), inputs.size(), inputsC, axis, detail::address(detail::toC(options, arena))));
}

inline OperandList GraphBuilder::split(const Operand &input, Span<const uint32_t> splits, const SplitOptions &options = {}) const {
    detail::Arena arena;
    return OperandList::adopt(wnnGraphBuilderSplit(get(), input.get(), splits.size(), splits.data(), detail::address(detail::toC(options, arena))));
}

inline OperandList GraphBuilder::gru(const Operand &input, const Operand &weight, const Operand &recurrentWeight, uint32_t steps, uint32_t hiddenSize, const GruOptions &options = {}) const {
    detail::Arena arena;
    return OperandList::adopt(wnnGraphBuilderGru(get(), input.get(), weight.get(), recurrentWeight.get(), steps, hiddenSize, detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::gruCell(const Operand &input, const Operand &weight, const Operand &recurrentWeight, const Operand &hiddenState, uint32_t hiddenSize, const GruCellOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderGruCell(get(), input.get(), weight.get(), recurrentWeight.get(), hiddenState.get(), hiddenSize, detail::address(detail::toC(options, arena))));
}

inline OperandList GraphBuilder::lstm(const Operand &input, const Operand &weight, const Operand &recurrentWeight, uint32_t steps, uint32_t hiddenSize, const LstmOptions &options = {}) const {
    detail::Arena arena;
    return OperandList::adopt(wnnGraphBuilderLstm(get(), input.get(), weight.get(), recurrentWeight.get(), steps, hiddenSize, detail::address(detail::toC(options, arena))));
}

inline OperandList GraphBuilder::lstmCell(const Operand &input, const Operand &weight, const Operand &recurrentWeight, const Operand &hiddenState, const Operand &cellState, uint32_t hiddenSize, const LstmCellOptions &options = {}) const {
    detail::Arena arena;
    return OperandList::adopt(wnnGraphBuilderLstmCell(get(), input.get(), weight.get(), recurrentWeight.get(), hiddenState.get(), cellState.get(), hiddenSize, detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::reduceL1(const Operand &input, const ReduceOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderReduceL1(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::reduceL2(const Operand &input, const ReduceOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderReduceL2(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::reduceLogSum(const Operand &input, const ReduceOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderReduceLogSum(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::reduceLogSumExp(const Operand &input, const ReduceOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderReduceLogSumExp(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::reduceMax(const Operand &input, const ReduceOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderReduceMax(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::reduceMean(const Operand &input, const ReduceOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderReduceMean(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::reduceMin(const Operand &input, const ReduceOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderReduceMin(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::reduceProduct(const Operand &input, const ReduceOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderReduceProduct(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::reduceSum(const Operand &input, const ReduceOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderReduceSum(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::reduceSumSquare(const Operand &input, const ReduceOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderReduceSumSquare(get(), input.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::argMin(const Operand &input, uint32_t axis, const ArgMinMaxOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderArgMin(get(), input.get(), axis, detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::argMax(const Operand &input, uint32_t axis, const ArgMinMaxOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderArgMax(get(), input.get(), axis, detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::cumulativeSum(const Operand &input, uint32_t axis, const CumulativeSumOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderCumulativeSum(get(), input.get(), axis, detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::softmax(const Operand &input, uint32_t axis, const OperatorOptions &options = {}) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderSoftmax(get(), input.get(), axis, detail::address(detail::toC(options, arena))));
}

inline OperandList GraphBuilder::importModel(const Model &model, const ImportOptions &options = {}) const {
    detail::Arena arena;
    return OperandList::adopt(wnnGraphBuilderImportModel(get(), model.get(), detail::address(detail::toC(options, arena))));
}

inline Operand GraphBuilder::dynamicInput(std::string_view name, const DynamicOperandDescriptor &descriptor) const {
    detail::Arena arena;
    return Operand::adopt(wnnGraphBuilderDynamicInput(get(), detail::toC(name, arena), detail::address(detail::toC(descriptor, arena))));
}

inline Status BuildMonitor::cancel() const {
    return static_cast<Status>(wnnBuildMonitorCancel(get()));
}

inline size_t BuildMonitor::getNeededShaderCount() const {
    return wnnBuildMonitorGetNeededShaderCount(get());
}

inline size_t BuildMonitor::getCompiledShaderCount() const {
    return wnnBuildMonitorGetCompiledShaderCount(get());
}

inline Error Operand::getError() const {
    return detail::fromC(wnnOperandGetError(get()));
}

inline OperandDataType Operand::getDataType() const {
    return static_cast<OperandDataType>(wnnOperandGetDataType(get()));
}

inline Shape Operand::getShape() const {
    return detail::fromC(wnnOperandGetShape(get()));
}

inline std::string Operand::getName() const {
    return detail::fromC(wnnOperandGetName(get()));
}

inline bool Operand::isConstant() const {
    return static_cast<bool>(wnnOperandIsConstant(get()));
}

inline std::string Operand::getSizeExpression(size_t axis) const {
    return detail::fromC(wnnOperandGetSizeExpression(get(), axis));
}

inline Error OperandList::getError() const {
    return detail::fromC(wnnOperandListGetError(get()));
}

inline size_t OperandList::getCount() const {
    return wnnOperandListGetCount(get());
}

inline Operand OperandList::getOperand(size_t index) const {
    return Operand::adopt(wnnOperandListGetOperand(get(), index));
}

inline std::string Graph::getLabel() const {
    return detail::fromC(wnnGraphGetLabel(get()));
}

inline size_t Graph::getInputCount() const {
    return wnnGraphGetInputCount(get());
}

inline Status Graph::getInput(size_t index, PortInfo &info) const {
    WNNPortInfo infoC = WNN_PORT_INFO_INIT;
    auto result = wnnGraphGetInput(get(), index, &infoC);
    info = detail::fromC(infoC);
    return static_cast<Status>(result);
}

inline size_t Graph::getOutputCount() const {
    return wnnGraphGetOutputCount(get());
}

inline Status Graph::getOutput(size_t index, PortInfo &info) const {
    WNNPortInfo infoC = WNN_PORT_INFO_INIT;
    auto result = wnnGraphGetOutput(get(), index, &infoC);
    info = detail::fromC(infoC);
    return static_cast<Status>(result);
}

inline size_t Graph::getStepCount() const {
    return wnnGraphGetStepCount(get());
}

inline Status Graph::getStep(size_t index, StepInfo &info) const {
    WNNStepInfo infoC = WNN_STEP_INFO_INIT;
    auto result = wnnGraphGetStep(get(), index, &infoC);
    info = detail::fromC(infoC);
    return static_cast<Status>(result);
}

inline uint64_t Graph::getWeightSize() const {
    return wnnGraphGetWeightSize(get());
}

inline uint64_t Graph::getScratchSize() const {
    return wnnGraphGetScratchSize(get());
}

inline Status Graph::destroy() const {
    return static_cast<Status>(wnnGraphDestroy(get()));
}

inline size_t Graph::getDimensionCount() const {
    return wnnGraphGetDimensionCount(get());
}

inline Status Graph::getDimension(size_t index, Dimension &dimension) const {
    WNNDimension dimensionC = WNN_DIMENSION_INIT;
    auto result = wnnGraphGetDimension(get(), index, &dimensionC);
    dimension = detail::fromC(dimensionC);
    return static_cast<Status>(result);
}

inline std::string Graph::getInputSizeExpression(size_t index, size_t axis) const {
    return detail::fromC(wnnGraphGetInputSizeExpression(get(), index, axis));
}

inline std::string Graph::getOutputSizeExpression(size_t index, size_t axis) const {
    return detail::fromC(wnnGraphGetOutputSizeExpression(get(), index, axis));
}

inline Status Graph::computeOutputShape(size_t index, Span<const NamedDimension> dimensions, Span<uint32_t> shape) const {
    detail::Arena arena;
    auto *dimensionsC = arena.array(dimensions, [&](const auto &item) { return detail::toC(item, arena); });
    return static_cast<Status>(wnnGraphComputeOutputShape(get(), index, dimensions.size(), dimensionsC, shape.size(), shape.data()));
}

inline size_t Graph::getScratchBlockCount() const {
    return wnnGraphGetScratchBlockCount(get());
}

inline uint64_t Graph::getScratchBlockSize(size_t index) const {
    return wnnGraphGetScratchBlockSize(get(), index);
}

inline size_t Model::getInputCount() const {
    return wnnModelGetInputCount(get());
}

inline Status Model::getInput(size_t index, ModelPortInfo &info) const {
    WNNModelPortInfo infoC = WNN_MODEL_PORT_INFO_INIT;
    auto result = wnnModelGetInput(get(), index, &infoC);
    info = detail::fromC(infoC);
    return static_cast<Status>(result);
}

inline std::string Model::getInputDimensionName(size_t index, size_t axis) const {
    return detail::fromC(wnnModelGetInputDimensionName(get(), index, axis));
}

inline size_t Model::getOptionalInputCount() const {
    return wnnModelGetOptionalInputCount(get());
}

inline Status Model::getOptionalInput(size_t index, ModelPortInfo &info) const {
    WNNModelPortInfo infoC = WNN_MODEL_PORT_INFO_INIT;
    auto result = wnnModelGetOptionalInput(get(), index, &infoC);
    info = detail::fromC(infoC);
    return static_cast<Status>(result);
}

inline std::string Model::getOptionalInputDimensionName(size_t index, size_t axis) const {
    return detail::fromC(wnnModelGetOptionalInputDimensionName(get(), index, axis));
}

inline size_t Model::getOutputCount() const {
    return wnnModelGetOutputCount(get());
}

inline Status Model::getOutput(size_t index, ModelPortInfo &info) const {
    WNNModelPortInfo infoC = WNN_MODEL_PORT_INFO_INIT;
    auto result = wnnModelGetOutput(get(), index, &infoC);
    info = detail::fromC(infoC);
    return static_cast<Status>(result);
}

inline std::string Model::getOutputDimensionName(size_t index, size_t axis) const {
    return detail::fromC(wnnModelGetOutputDimensionName(get(), index, axis));
}

inline size_t Model::getFreeDimensionCount() const {
    return wnnModelGetFreeDimensionCount(get());
}

inline std::string Model::getFreeDimensionName(size_t index) const {
    return detail::fromC(wnnModelGetFreeDimensionName(get(), index));
}

inline Status Model::getMetadata(ModelMetadata &metadata) const {
    WNNModelMetadata metadataC = WNN_MODEL_METADATA_INIT;
    auto result = wnnModelGetMetadata(get(), &metadataC);
    metadata = detail::fromC(metadataC);
    return static_cast<Status>(result);
}

inline size_t Model::getPropertyCount() const {
    return wnnModelGetPropertyCount(get());
}

inline Status Model::getProperty(size_t index, ModelProperty &property) const {
    WNNModelProperty propertyC = WNN_MODEL_PROPERTY_INIT;
    auto result = wnnModelGetProperty(get(), index, &propertyC);
    property = detail::fromC(propertyC);
    return static_cast<Status>(result);
}

inline RunPlan Session::prepare(const RunDescriptor &descriptor) const {
    detail::Arena arena;
    return RunPlan::adopt(wnnSessionPrepare(get(), detail::address(detail::toC(descriptor, arena))));
}

inline bool Session::needsBuild(const RunDescriptor &descriptor) const {
    detail::Arena arena;
    return static_cast<bool>(wnnSessionNeedsBuild(get(), detail::address(detail::toC(descriptor, arena))));
}

inline uint64_t Session::getBuildCount() const {
    return wnnSessionGetBuildCount(get());
}

inline bool RunPlan::hasGraph() const {
    return static_cast<bool>(wnnRunPlanHasGraph(get()));
}

inline Graph RunPlan::getGraph() const {
    return Graph::adopt(wnnRunPlanGetGraph(get()));
}

inline size_t RunPlan::getOutputCount() const {
    return wnnRunPlanGetOutputCount(get());
}

inline Status RunPlan::getOutput(size_t index, ModelPortInfo &info) const {
    WNNModelPortInfo infoC = WNN_MODEL_PORT_INFO_INIT;
    auto result = wnnRunPlanGetOutput(get(), index, &infoC);
    info = detail::fromC(infoC);
    return static_cast<Status>(result);
}

inline size_t ModelSupport::getNodeCount() const {
    return wnnModelSupportGetNodeCount(get());
}

inline Status ModelSupport::getNode(size_t index, NodeSupport &node) const {
    WNNNodeSupport nodeC = WNN_NODE_SUPPORT_INIT;
    auto result = wnnModelSupportGetNode(get(), index, &nodeC);
    node = detail::fromC(nodeC);
    return static_cast<Status>(result);
}

inline std::string Buffer::getLabel() const {
    return detail::fromC(wnnBufferGetLabel(get()));
}

inline uint64_t Buffer::getSize() const {
    return wnnBufferGetSize(get());
}

inline bool Buffer::isReadable() const {
    return static_cast<bool>(wnnBufferIsReadable(get()));
}

inline bool Buffer::isWritable() const {
    return static_cast<bool>(wnnBufferIsWritable(get()));
}

inline Status Buffer::destroy() const {
    return static_cast<Status>(wnnBufferDestroy(get()));
}

inline Tensor Buffer::createView(const BufferViewDescriptor &descriptor) const {
    detail::Arena arena;
    return Tensor::adopt(wnnBufferCreateView(get(), detail::address(detail::toC(descriptor, arena))));
}

inline void *Buffer::getD3D12Resource() const {
    return wnnBufferGetD3D12Resource(get());
}

inline uint64_t Buffer::getVulkanBuffer() const {
    return wnnBufferGetVulkanBuffer(get());
}

inline void *Buffer::getWebGPUBuffer() const {
    return wnnBufferGetWebGPUBuffer(get());
}

inline std::string Tensor::getLabel() const {
    return detail::fromC(wnnTensorGetLabel(get()));
}

inline OperandDataType Tensor::getDataType() const {
    return static_cast<OperandDataType>(wnnTensorGetDataType(get()));
}

inline Shape Tensor::getShape() const {
    return detail::fromC(wnnTensorGetShape(get()));
}

inline uint64_t Tensor::getByteLength() const {
    return wnnTensorGetByteLength(get());
}

inline Buffer Tensor::getBuffer() const {
    return Buffer::adopt(wnnTensorGetBuffer(get()));
}

inline uint64_t Tensor::getOffset() const {
    return wnnTensorGetOffset(get());
}

inline bool Tensor::isReadable() const {
    return static_cast<bool>(wnnTensorIsReadable(get()));
}

inline bool Tensor::isWritable() const {
    return static_cast<bool>(wnnTensorIsWritable(get()));
}

inline bool Tensor::isConstant() const {
    return static_cast<bool>(wnnTensorIsConstant(get()));
}

inline Status Tensor::destroy() const {
    return static_cast<Status>(wnnTensorDestroy(get()));
}

inline void *Tensor::getD3D12Resource() const {
    return wnnTensorGetD3D12Resource(get());
}

inline uint64_t Tensor::getVulkanBuffer() const {
    return wnnTensorGetVulkanBuffer(get());
}

inline void *Tensor::getWebGPUBuffer() const {
    return wnnTensorGetWebGPUBuffer(get());
}

inline Status CommandEncoder::dispatch(const Graph &graph, Span<const NamedTensor> inputs, Span<const NamedTensor> outputs, const DispatchOptions &options = {}) const {
    detail::Arena arena;
    auto *inputsC = arena.array(inputs, [&](const auto &item) { return detail::toC(item, arena); });
    auto *outputsC = arena.array(outputs, [&](const auto &item) { return detail::toC(item, arena); });
    return static_cast<Status>(wnnCommandEncoderDispatch(get(), graph.get(), inputs.size(), inputsC, outputs.size(), outputsC, detail::address(detail::toC(options, arena))));
}

inline Status CommandEncoder::copyTensor(const Tensor &source, const Tensor &destination) const {
    return static_cast<Status>(wnnCommandEncoderCopyTensor(get(), source.get(), destination.get()));
}

inline Status CommandEncoder::clearTensor(const Tensor &tensor) const {
    return static_cast<Status>(wnnCommandEncoderClearTensor(get(), tensor.get()));
}

inline Status CommandEncoder::pushDebugGroup(std::string_view label) const {
    detail::Arena arena;
    return static_cast<Status>(wnnCommandEncoderPushDebugGroup(get(), detail::toC(label, arena)));
}

inline Status CommandEncoder::popDebugGroup() const {
    return static_cast<Status>(wnnCommandEncoderPopDebugGroup(get()));
}

inline CommandBuffer CommandEncoder::finish(const CommandBufferDescriptor &descriptor = {}) const {
    detail::Arena arena;
    return CommandBuffer::adopt(wnnCommandEncoderFinish(get(), detail::address(detail::toC(descriptor, arena))));
}

inline Status CommandEncoder::dispatchSteps(const Execution &execution, size_t stepCount) const {
    return static_cast<Status>(wnnCommandEncoderDispatchSteps(get(), execution.get(), stepCount));
}

inline Status CommandEncoder::dispatchSlice(const Execution &execution) const {
    return static_cast<Status>(wnnCommandEncoderDispatchSlice(get(), execution.get()));
}

inline Status CommandEncoder::convert(const Conversion &conversion) const {
    return static_cast<Status>(wnnCommandEncoderConvert(get(), conversion.get()));
}

inline std::string CommandBuffer::getLabel() const {
    return detail::fromC(wnnCommandBufferGetLabel(get()));
}

inline Error CommandBuffer::getError() const {
    return detail::fromC(wnnCommandBufferGetError(get()));
}

inline uint32_t Queue::getIndex() const {
    return wnnQueueGetIndex(get());
}

inline uint32_t Queue::getHardwareIndex() const {
    return wnnQueueGetHardwareIndex(get());
}

inline Status Queue::submit(const SubmitDescriptor &descriptor) const {
    detail::Arena arena;
    return static_cast<Status>(wnnQueueSubmit(get(), detail::address(detail::toC(descriptor, arena))));
}

inline Status Queue::signal(uint64_t value) const {
    return static_cast<Status>(wnnQueueSignal(get(), value));
}

inline Status Queue::wait(const Queue &other, uint64_t value) const {
    return static_cast<Status>(wnnQueueWait(get(), other.get(), value));
}

inline uint64_t Queue::getSignaledValue() const {
    return wnnQueueGetSignaledValue(get());
}

inline uint64_t Queue::getCompletedValue() const {
    return wnnQueueGetCompletedValue(get());
}

inline Status Queue::awaitValue(uint64_t value, uint64_t timeoutNS) const {
    return static_cast<Status>(wnnQueueAwaitValue(get(), value, timeoutNS));
}

inline Future Queue::awaitValueAsync(uint64_t value, CallbackMode mode, std::function<void(Status, std::string)> callback) const {
    using Callback = decltype(callback);
    auto *kept = new Callback(std::move(callback));
    auto call = [](WNNStatus statusC, WNNStringView messageC, void *userdata, void *) {
        std::unique_ptr<Callback> owned(static_cast<Callback *>(userdata));
        (*owned)(static_cast<Status>(statusC), detail::fromC(messageC));
    };
    auto result = wnnQueueAwaitValueAsync(get(), value, WNNDoneCallbackInfo{nullptr, static_cast<WNNCallbackMode>(mode), call, kept, nullptr});
    if (result.id == 0) delete kept;
    return result;
}

inline Status Queue::awaitWorkDone() const {
    return static_cast<Status>(wnnQueueAwaitWorkDone(get()));
}

inline Future Queue::awaitWorkDoneAsync(CallbackMode mode, std::function<void(Status, std::string)> callback) const {
    using Callback = decltype(callback);
    auto *kept = new Callback(std::move(callback));
    auto call = [](WNNStatus statusC, WNNStringView messageC, void *userdata, void *) {
        std::unique_ptr<Callback> owned(static_cast<Callback *>(userdata));
        (*owned)(static_cast<Status>(statusC), detail::fromC(messageC));
    };
    auto result = wnnQueueAwaitWorkDoneAsync(get(), WNNDoneCallbackInfo{nullptr, static_cast<WNNCallbackMode>(mode), call, kept, nullptr});
    if (result.id == 0) delete kept;
    return result;
}

inline Ticket Queue::recordVulkanCommands(void *vulkanCommandBuffer, Span<const CommandBuffer> commandBuffers) const {
    detail::Arena arena;
    auto *commandBuffersC = arena.array(commandBuffers, [&](const auto &item) { return item.get(); });
    return Ticket::adopt(wnnQueueRecordVulkanCommands(get(), vulkanCommandBuffer, commandBuffers.size(), commandBuffersC));
}

inline std::string Execution::getLabel() const {
    return detail::fromC(wnnExecutionGetLabel(get()));
}

inline size_t Execution::getNextStep() const {
    return wnnExecutionGetNextStep(get());
}

inline Status Execution::setSlices(uint32_t sliceCount, Span<const uint64_t> costs) const {
    return static_cast<Status>(wnnExecutionSetSlices(get(), sliceCount, costs.size(), costs.data()));
}

inline uint32_t Execution::getSliceCount() const {
    return wnnExecutionGetSliceCount(get());
}

inline size_t Execution::getSliceEnd(uint32_t index) const {
    return wnnExecutionGetSliceEnd(get(), index);
}

inline Status Execution::reset() const {
    return static_cast<Status>(wnnExecutionReset(get()));
}

inline std::string Profile::getLabel() const {
    return detail::fromC(wnnProfileGetLabel(get()));
}

inline std::string Texture::getLabel() const {
    return detail::fromC(wnnTextureGetLabel(get()));
}

inline uint32_t Texture::getWidth() const {
    return wnnTextureGetWidth(get());
}

inline uint32_t Texture::getHeight() const {
    return wnnTextureGetHeight(get());
}

inline Status Texture::destroy() const {
    return static_cast<Status>(wnnTextureDestroy(get()));
}

inline std::string Conversion::getLabel() const {
    return detail::fromC(wnnConversionGetLabel(get()));
}

inline Status Ticket::retire(TicketOutcome outcome) const {
    return static_cast<Status>(wnnTicketRetire(get(), static_cast<WNNTicketOutcome>(outcome)));
}

inline Status WireServer::serve(uint64_t timeoutNS) const {
    return static_cast<Status>(wnnWireServerServe(get(), timeoutNS));
}

inline Status WireServer::lendBuffer(const BufferLoanDescriptor &descriptor) const {
    detail::Arena arena;
    return static_cast<Status>(wnnWireServerLendBuffer(get(), detail::address(detail::toC(descriptor, arena))));
}

inline Status WireServer::lendTexture(const TextureLoanDescriptor &descriptor) const {
    detail::Arena arena;
    return static_cast<Status>(wnnWireServerLendTexture(get(), detail::address(detail::toC(descriptor, arena))));
}

inline Status WireServer::revokeLoan(std::string_view name) const {
    detail::Arena arena;
    return static_cast<Status>(wnnWireServerRevokeLoan(get(), detail::toC(name, arena)));
}

inline Status WireServer::getUsage(WireUsage &usage) const {
    WNNWireUsage usageC = WNN_WIRE_USAGE_INIT;
    auto result = wnnWireServerGetUsage(get(), &usageC);
    usage = detail::fromC(usageC);
    return static_cast<Status>(result);
}

inline std::string WireServer::getLabel() const {
    return detail::fromC(wnnWireServerGetLabel(get()));
}

inline Status WireServer::destroy() const {
    return static_cast<Status>(wnnWireServerDestroy(get()));
}

} // namespace wnn

#pragma pop_macro("max")
#pragma pop_macro("min")
#pragma pop_macro("None")
#pragma pop_macro("Status")
#pragma pop_macro("Success")

#endif // WEBNN_HPP_
