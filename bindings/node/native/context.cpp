// Contexts: their creation, their limits and their dispatches.

#include "reader.hpp"

namespace {

// Roughly what an open device costs, so that the garbage collector bothers with contexts that were dropped.
constexpr uint64_t contextWeight = 32 << 20;

// Enough to keep a device busy. The rest waits on the timeline, from which an exit can drop it.
constexpr uint32_t submitsInFlight = 4;

void onLost(WNNStatus, WNNLostReason, WNNStringView message, void *userdata, void *) {
    takeOver<Callback>(userdata)->call(
        [message = text(message)](napi_env env) { return std::vector{js::make(env, message)}; });
}

using Create = std::function<WNNContext(WNNInstance, WNNContextOptions)>;

// The second and third arguments of `call` are the listener for the loss, and the answer.
napi_value open(const js::Call &call, Create create, std::shared_ptr<SharedDevice> device) {
    Addon &addon = Addon::of(call.env);
    const auto onTimeline = [create = std::move(create), lost = addon.listener(call[1]),
                             answer = addon.answer(call[2])](WNNInstance instance,
                                                             const std::shared_ptr<Timeline> &timeline) {
        try {
            WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
            options.maxSubmitsInFlight = submitsInFlight;
            const Shared<WNNContext> context = own(create(instance, options), wnnContextRelease);
            wnnContextOnLost(context.get(), spontaneous<WNNLostCallbackInfo>(onLost, lost));
            answer.succeed([timeline, context](napi_env env) {
                return js::wrap(env, std::make_unique<Context>(timeline, context), contextWeight);
            });
            return context;
        } catch (...) {
            answer.fail(Failure::current());
            return Shared<WNNContext>();
        }
    };
    addon.startTimeline(onTimeline, std::move(device));
    return nullptr;
}

napi_value create(const js::Call &call) {
    const auto power = call[0]["powerPreference"].enumerator<WNNPowerPreference>();
    const bool accelerated = call[0]["accelerated"].boolean();
    const auto onOwnDevice = [power, accelerated](WNNInstance instance, WNNContextOptions options) {
        options.powerPreference = power;
        options.accelerated = accelerated;
        return wnnInstanceCreateContext(instance, &options);
    };
    return open(call, onOwnDevice, nullptr);
}

napi_value createOnDevice(const js::Call &call) {
    const js::Value given = call[0];
    Reader reader;
    WNNWebGPUDeviceDescriptor descriptor = WNN_WEBGPU_DEVICE_DESCRIPTOR_INIT;
    reader.read(given["adapterName"], descriptor.adapterName);
    reader.read(given["maxStorageBufferBindingSize"], descriptor.maxStorageBufferBindingSize);
    reader.read(given["maxBufferSize"], descriptor.maxBufferSize);
    reader.read(given["minBufferOffsetAlignment"], descriptor.minBufferOffsetAlignment);
    reader.read(given["maxStorageBuffersPerShaderStage"], descriptor.maxStorageBuffersPerShaderStage);
    reader.read(given["maxComputeWorkgroupStorageSize"], descriptor.maxComputeWorkgroupStorageSize);
    reader.read(given["maxComputeInvocationsPerWorkgroup"], descriptor.maxComputeInvocationsPerWorkgroup);
    reader.read(given["subgroupMinSize"], descriptor.subgroupMinSize);
    reader.read(given["subgroupMaxSize"], descriptor.subgroupMaxSize);
    descriptor.subgroupsDirective = WNN_TRUE;
    if (given["isSoftware"].boolean()) descriptor.adapterType = WNNAdapterType_Software;
    if (given["hasFloat16"].boolean()) descriptor.features |= WNNFeatures_ShaderF16;
    if (given["hasSubgroups"].boolean()) descriptor.features |= WNNFeatures_Subgroups;

    const auto device = std::make_shared<SharedDevice>(Addon::of(call.env).listener(given["execute"]));
    const auto onDevice = [device, descriptor, reader](WNNInstance instance, WNNContextOptions options) {
        return device->createContext(instance, descriptor, options);
    };
    return open(call, onDevice, device);
}

napi_value makeTensorLimits(napi_env env, const WNNTensorLimits &limits) {
    std::vector<WNNOperandDataType> dataTypes;
    for (const auto &type : enumerators(WNNOperandDataType{})) {
        if (limits.dataTypes >> type.value & 1) dataTypes.push_back(type.value);
    }
    return js::object(env, {{"operator", js::make(env, text(limits.operatorName))},
                            {"operand", js::make(env, text(limits.operandName))},
                            {"dataTypes", js::make(env, dataTypes)},
                            {"minRank", js::make(env, limits.minRank)},
                            {"maxRank", js::make(env, limits.maxRank)}});
}

napi_value limits(const js::Call &call) {
    WNNContext context = call[0].as<Context>().handle.get();
    WNNLimits limits = WNN_LIMITS_INIT;
    require(wnnContextGetLimits(context, &limits));
    std::vector<napi_value> operands(wnnContextGetOpSupportLimitCount(context));
    for (size_t index = 0; index < operands.size(); index++) {
        WNNTensorLimits operand = WNN_TENSOR_LIMITS_INIT;
        require(wnnContextGetOpSupportLimit(context, index, &operand));
        operands[index] = makeTensorLimits(call.env, operand);
    }
    return js::object(call.env, {{"preferredInputLayout", js::make(call.env, limits.preferredInputLayout)},
                                 {"maxTensorByteLength", js::make(call.env, limits.maxTensorByteLength)},
                                 {"operands", js::array(call.env, operands)}});
}

napi_value memoryUsage(const js::Call &call) {
    const Callback answer = Addon::of(call.env).answer(call[1]);
    call[0].as<Context>().timeline->enqueue(answer, [answer](WNNContext context) {
        WNNMemoryUsage usage = WNN_MEMORY_USAGE_INIT;
        require(wnnContextGetMemoryUsage(context, &usage));
        answer.succeed([usage](napi_env env) { return js::make(env, usage.bufferSize + usage.weightSize); });
    });
    return nullptr;
}

napi_value dispatch(const js::Call &call) {
    const Graph &graph = call[0].as<Graph>();
    graph.timeline->enqueue([handle = graph.handle, inputs = NamedHandles<Tensor>(call[1]),
                             outputs = NamedHandles<Tensor>(call[2])](WNNContext context) {
        const auto from = inputs.as<WNNNamedTensor>(), to = outputs.as<WNNNamedTensor>();
        require(wnnContextDispatch(context, handle.get(), from.size(), from.data(), to.size(), to.data(),
                                   nullptr));
    });
    return nullptr;
}

} // namespace

std::span<const js::Export> contextExports() {
    static constexpr js::Export exports[] = {
        {"create", create},
        {"createOnDevice", createOnDevice},
        {"limits", limits},
        {"memoryUsage", memoryUsage},
        {"dispatch", dispatch},
        {"fill", SharedDevice::fill},
        {"reply", SharedDevice::reply},
    };
    return exports;
}
