// The graph builder apart from its operators, which are generated, and the graphs that it builds.

#include "reader.hpp"

namespace {

void requireValid(WNNError error) {
    if (error.status != WNNStatus_Success) throw Failure::of(error);
}

napi_value create(const js::Call &call) {
    const Context &context = call[0].as<Context>();
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context.handle.get(), nullptr);
    auto handle = context.timeline->adopt(builder, wnnGraphBuilderRelease);
    return js::wrap(call.env, std::make_unique<Builder>(context.timeline, std::move(handle)));
}

napi_value input(const js::Call &call) {
    Reader reader;
    WNNOperandDescriptor descriptor = WNN_OPERAND_DESCRIPTOR_INIT;
    reader.readDescriptor(call[2], descriptor);
    return makeOperand(call.env, wnnGraphBuilderInput(builderOf(call), view(call[1].string()), &descriptor));
}

napi_value constant(const js::Call &call) {
    Reader reader;
    WNNOperandDescriptor descriptor = WNN_OPERAND_DESCRIPTOR_INIT;
    reader.readDescriptor(call[1], descriptor);
    const std::span<uint8_t> data = call[2].bytes();
    napi_value operand = makeOperand(
        call.env, wnnGraphBuilderConstant(builderOf(call), &descriptor, data.data(), data.size()));
    call[0].addWeight(data.size());
    return operand;
}

napi_value constantScalar(const js::Call &call) {
    WNNNumber value = WNN_NUMBER_INIT;
    Reader().read(call[2], value);
    const auto dataType = call[1].enumerator<WNNOperandDataType>();
    return makeOperand(call.env, wnnGraphBuilderConstantScalar(builderOf(call), dataType, value));
}

napi_value constantTensor(const js::Call &call) {
    WNNTensor tensor = call[1].as<Tensor>().handle.get();
    return makeOperand(call.env, wnnGraphBuilderConstantTensor(builderOf(call), tensor));
}

napi_value makePorts(napi_env env, WNNGraph graph, size_t count, WNNProcGraphGetInput describe) {
    std::vector<napi_value> ports;
    for (size_t index = 0; index < count; index++) {
        WNNPortInfo port = WNN_PORT_INFO_INIT;
        require(describe(graph, index, &port));
        ports.push_back(js::object(env, {{"name", js::make(env, text(port.name))},
                                         {"dataType", js::make(env, port.dataType)},
                                         {"shape", js::make(env, port.shape)}}));
    }
    return js::array(env, ports);
}

napi_value makeGraph(napi_env env, const Graph &built) {
    WNNGraph graph = built.handle.get();
    const uint64_t weight = wnnGraphGetWeightSize(graph) + wnnGraphGetScratchSize(graph);
    return js::object(env,
                      {{"handle", js::wrap(env, std::make_unique<Graph>(built), weight)},
                       {"inputs", makePorts(env, graph, wnnGraphGetInputCount(graph), wnnGraphGetInput)},
                       {"outputs", makePorts(env, graph, wnnGraphGetOutputCount(graph), wnnGraphGetOutput)}});
}

struct PendingBuild {
    std::shared_ptr<Timeline> timeline;
    Callback answer;
};

void onBuilt(WNNStatus status, WNNGraph graph, WNNStringView message, void *userdata, void *) {
    const auto pending = takeOver<PendingBuild>(userdata);
    if (!graph) return pending->answer.fail({status, text(message)});
    const Graph built(pending->timeline, pending->timeline->adopt(graph, wnnGraphRelease));
    pending->answer.succeed([built](napi_env env) { return makeGraph(env, built); });
}

napi_value build(const js::Call &call) {
    const Builder builder = call[0].as<Builder>();
    const Callback answer = Addon::of(call.env).answer(call[2]);
    builder.timeline->enqueue(
        answer, [builder, outputs = NamedHandles<Operand>(call[1]), answer](WNNContext) {
            const auto named = outputs.as<WNNNamedOperand>();
            wnnGraphBuilderBuildAsync(
                builder.handle.get(), named.size(), named.data(), nullptr,
                spontaneous<WNNBuildCallbackInfo>(onBuilt, PendingBuild{builder.timeline, answer}));
        });
    return nullptr;
}

} // namespace

napi_value makeOperand(napi_env env, WNNOperand operand) {
    auto owner = std::make_unique<Operand>(own(operand, wnnOperandRelease));
    requireValid(wnnOperandGetError(operand));
    return js::object(env, {{"dataType", js::make(env, wnnOperandGetDataType(operand))},
                            {"shape", js::make(env, wnnOperandGetShape(operand))},
                            {"handle", js::wrap(env, std::move(owner))}});
}

napi_value makeOperand(napi_env env, WNNOperandList operands) {
    const auto owner = own(operands, wnnOperandListRelease);
    requireValid(wnnOperandListGetError(operands));
    std::vector<napi_value> items(wnnOperandListGetCount(operands));
    for (size_t index = 0; index < items.size(); index++) {
        items[index] = makeOperand(env, wnnOperandListGetOperand(operands, index));
    }
    return js::array(env, items);
}

std::span<const js::Export> builderExports() {
    static constexpr js::Export exports[] = {
        {"create", create},
        {"input", input},
        {"constant", constant},
        {"constantScalar", constantScalar},
        {"constantTensor", constantTensor},
        {"build", build},
    };
    return exports;
}
