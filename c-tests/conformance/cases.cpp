// Runs one case of either kind.

#include "reader.hpp"

namespace {

Owned<WNNGraphBuilder> createBuilder(const Device &device) {
    return own(wnnContextCreateGraphBuilder(device.context.get(), nullptr), wnnGraphBuilderRelease);
}

Outcome input(WNNGraphBuilder builder, const std::string &name, const Descriptor &descriptor) {
    const WNNOperandDescriptor plain = descriptor.forOperand();
    return Outcome(wnnGraphBuilderInput(builder, view(name), &plain));
}

Outcome constant(WNNGraphBuilder builder, const Descriptor &descriptor, const Bytes &bytes) {
    const WNNOperandDescriptor plain = descriptor.forOperand();
    return Outcome(wnnGraphBuilderConstant(builder, &plain, bytes.data(), bytes.size()));
}

// Each of `outputs` is `{name, operand}`. Gives NULL if the build is refused.
WNNGraph build(WNNGraphBuilder builder, const Json &outputs, const Operands &operands) {
    const Json noOptions;
    Reader reader(operands, noOptions);
    std::vector<WNNNamedOperand> named;
    for (const Json &output : outputs) {
        named.push_back(
            {nullptr, reader.convert<WNNStringView>(output.at("name")), reader.convert<WNNOperand>(output)});
    }
    return wnnGraphBuilderBuild(builder, named.size(), named.data(), nullptr);
}

// The tensors for the inputs or the outputs of a dispatch.
struct Bindings {
    std::vector<Owned<WNNTensor>> tensors;
    std::vector<WNNNamedTensor> named;

    void add(const Device &device, const Json &name, const Descriptor &descriptor, const Bytes &contents) {
        WNNTensorDescriptor plain = WNN_TENSOR_DESCRIPTOR_INIT;
        plain.dataType = descriptor.type->value;
        plain.rank = descriptor.shape.size();
        plain.shape = descriptor.shape.data();
        plain.readable = plain.writable = WNN_TRUE;
        tensors.push_back(own(wnnContextCreateTensor(device.context.get(), &plain), wnnTensorRelease));
        named.push_back({nullptr, view(name.get_ref<const std::string &>()), tensors.back().get()});
        require(wnnContextWriteTensor(device.context.get(), tensors.back().get(), contents.data(),
                                      contents.size()));
    }
};

// An input that no output depends on is not bound.
std::set<std::string> inputNames(WNNGraph graph) {
    std::set<std::string> names;
    for (size_t index = 0; index < wnnGraphGetInputCount(graph); index++) {
        WNNPortInfo info = WNN_PORT_INFO_INIT;
        require(wnnGraphGetInput(graph, index, &info));
        names.insert(text(info.name));
    }
    return names;
}

Owned<WNNGraph> buildGraph(const Device &device, const Json &graph, bool keepConstants) {
    const auto builder = createBuilder(device);
    Operands operands;
    for (const Json &tensor : graph.at("inputs")) {
        const Descriptor descriptor(tensor);
        const Outcome outcome = keepConstants && tensor.value("constant", false)
                                    ? constant(builder.get(), descriptor, encode(descriptor, tensor))
                                    : input(builder.get(), tensor.at("name"), descriptor);
        outcome.store(Json::array({tensor.at("name")}), operands);
    }
    for (const Json &call : graph.at("operators")) {
        callOperator(builder.get(), call, operands).store(call.at("outputs"), operands);
    }
    Json outputs;
    for (const Json &tensor : graph.at("expectedOutputs")) {
        outputs.push_back({{"name", tensor.at("name")}, {"operand", tensor.at("name")}});
    }
    const auto built = own(build(builder.get(), outputs, operands), wnnGraphRelease);
    for (const Json &tensor : graph["expectedOutputs"]) {
        Descriptor{tensor}.requireSameAs(operands.at(tensor["name"]).get());
    }
    return built;
}

void runGraph(const Device &device, const Json &testCase, bool keepConstants) {
    const Json &description = testCase.at("graph"), &expected = description.at("expectedOutputs");
    const auto graph = buildGraph(device, description, keepConstants);
    const auto needed = inputNames(graph.get());
    Bindings inputs, outputs;
    for (const Json &tensor : description["inputs"]) {
        const Descriptor descriptor(tensor);
        if (needed.count(tensor["name"]))
            inputs.add(device, tensor["name"], descriptor, encode(descriptor, tensor));
    }
    for (const Json &tensor : expected) {
        // Outputs start dirty, so that an element that is never written cannot pass for a zero.
        const Descriptor descriptor(tensor);
        outputs.add(device, tensor["name"], descriptor, Bytes(descriptor.byteLength(), 0x5a));
    }
    require(wnnContextDispatch(device.context.get(), graph.get(), inputs.named.size(), inputs.named.data(),
                               outputs.named.size(), outputs.named.data(), nullptr));
    for (size_t index = 0; index < expected.size(); index++) {
        const Descriptor descriptor(expected[index]);
        Bytes actual(descriptor.byteLength());
        require(wnnContextReadTensor(device.context.get(), outputs.named[index].tensor, actual.data(),
                                     actual.size()));
        compare(descriptor, actual, expected[index], testCase.at("tolerance"));
    }
}

// Replaces each `{byteLimitDividedBy, plus}` with the dimension that it means on this device.
void resolveDimensions(Json &json, const Device &device) {
    if (json.contains("byteLimitDividedBy")) {
        const uint64_t divisor = json["byteLimitDividedBy"];
        if (divisor == 0) throw Failure("byteLimitDividedBy is 0");
        const uint64_t size = device.maxTensorByteLength / divisor + json.value("plus", int64_t{0});
        if (size > UINT32_MAX)
            throw Skip("a dimension of " + std::to_string(size) + " does not fit in 32 bits");
        json = size;
    } else if (json.is_structured()) {
        for (Json &member : json) resolveDimensions(member, device);
    }
}

// Makes a call of a validation case, which need not be an operator.
Outcome makeCall(WNNGraphBuilder builder, const Json &call, const Operands &operands) {
    const auto argument = [&](size_t position) -> const Json & {
        return call.at("arguments").at(position).at("value");
    };
    if (call.at("name") == "input") return input(builder, argument(0), Descriptor(argument(1)));
    if (call["name"] == "constant") {
        return constant(builder, Descriptor(argument(0)), Bytes(argument(1).at("byteLength").get<size_t>()));
    }
    if (call["name"] != "build") return callOperator(builder, call, operands);
    const WNNGraph graph = build(builder, argument(0), operands);
    if (!graph) return Outcome(wnnGetLastError());
    wnnGraphRelease(graph);
    return {};
}

void requireRefusal(const Outcome &outcome, const Json &expect) {
    static const Names<WNNStatus> errors = {{"TypeError", WNNStatus_TypeError},
                                            {"InvalidStateError", WNNStatus_InvalidStateError}};
    const std::string error = expect["error"], label = expect.value("label", "");
    if (outcome.status == WNNStatus_Success) throw Failure("it succeeded, but should give " + error);
    if (!errors.count(error) || outcome.status != errors.at(error)) {
        throw Failure("it should give " + error + ", but gave another error: " + outcome.message);
    }
    if (!label.empty() && outcome.message.find('[' + label + ']') == std::string::npos) {
        throw Failure("the message lacks [" + label + "]: " + outcome.message);
    }
}

void requireResults(const Outcome &outcome, const Json &expected) {
    if (outcome.operands.size() != expected.size()) {
        throw Failure("it gave " + std::to_string(outcome.operands.size()) + " results, not " +
                      std::to_string(expected.size()));
    }
    for (size_t index = 0; index < expected.size(); index++) {
        Descriptor{expected[index]}.requireSameAs(outcome.operands[index].get());
    }
}

// Runs `step`, and says in a failure which one it was.
template <class Step> void within(const std::string &where, Step step) {
    try {
        step();
    } catch (const Failure &failure) {
        throw Failure(where + ": " + failure.what());
    }
}

} // namespace

void runConformanceCase(const Device &device, const Json &testCase) {
    bool hasConstants = false;
    for (const char *list : {"inputs", "expectedOutputs"}) {
        for (const Json &tensor : testCase.at("graph").at(list)) {
            Descriptor{tensor}.skipIfTooLarge(device);
            hasConstants |= tensor.value("constant", false);
        }
    }
    runGraph(device, testCase, true);
    // Otherwise folding could hide a kernel.
    if (hasConstants) within("with its constants as inputs", [&] { runGraph(device, testCase, false); });
}

void runValidationCase(const Device &device, const Json &written) {
    Json testCase = written;
    resolveDimensions(testCase, device);
    const Owned<WNNGraphBuilder> builders[] = {createBuilder(device), createBuilder(device)};
    const auto builderOf = [&](const Json &item) {
        return builders[item.value("otherBuilder", false)].get();
    };
    Operands operands;
    for (const Json &operand : testCase.at("operands")) {
        const Descriptor descriptor(operand);
        if (testCase.value("usesByteLimit", false) && descriptor.elementCount() > INT32_MAX) {
            throw Skip("an operand would have 2^31 elements or more");
        }
        descriptor.skipIfTooLarge(device);
        const Outcome outcome = operand.value("constant", false)
                                    ? constant(builderOf(operand), descriptor, Bytes(descriptor.byteLength()))
                                    : input(builderOf(operand), operand.at("name"), descriptor);
        outcome.store(Json::array({operand.at("name")}), operands);
    }
    size_t position = 0;
    for (const Json &call : testCase.at("calls")) {
        within("call " + std::to_string(position++) + " (" + call.at("name").get<std::string>() + ")", [&] {
            const Json &expect = call.at("expect");
            const Outcome outcome = makeCall(builderOf(call), call, operands);
            if (expect.contains("error")) return requireRefusal(outcome, expect);
            outcome.store(call.value("outputs", Json::array()), operands);
            if (expect.contains("outputs")) requireResults(outcome, expect["outputs"]);
        });
    }
}
