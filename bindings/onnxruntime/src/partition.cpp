#include "partition.hpp"

#include "roles.hpp"

namespace provider {
namespace {

/// A larger number is no size, but one such as the end of an open slice.
constexpr int64_t LARGEST_SIZE = 1 << 22;

void add(Feeds &feeds, Feed feed) {
    feeds.form += feed.name + '\0' + std::to_string(feed.shape.size()) + '\0';
    feeds.list.push_back(std::move(feed));
}

void addOwned(Feeds &feeds, std::string name, ONNXTensorElementDataType type, Shape shape,
              std::string bytes) {
    const auto storage = std::make_shared<const std::string>(std::move(bytes));
    add(feeds, {std::move(name), type, std::move(shape), *storage, storage});
}

/// Empty unless it is a number or a short list of them, of a type that sizes have.
std::vector<int64_t> numbersOf(const Feed &feed) {
    const size_t count = feed.shape.empty() ? 1 : size_t(feed.shape[0]);
    if (feed.shape.size() > 1 || count > MAX_SIZES) return {};
    const void *data = feed.contents.data();
    if (feed.type == ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64) {
        return {static_cast<const int64_t *>(data), static_cast<const int64_t *>(data) + count};
    } else if (feed.type == ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32) {
        return {static_cast<const int32_t *>(data), static_cast<const int32_t *>(data) + count};
    }
    return {};
}

/// Feeds sizes that were computed outside the partition. As elements they would be built into the graph,
/// which would then serve no other size. So each is the length of an input that nothing reads, and can be
/// bounded like any other. What no length can be, such as the -1 of a Reshape, is added from a last input,
/// and only that is built in.
void addAsLengths(Feeds &feeds, const Feed &original, std::vector<int64_t> numbers) {
    const auto named = [&](const std::string &part) { return original.name + " (" + part + ")"; };
    const auto addNode = [&](const char *operatorName, const std::vector<std::string> &inputs,
                             const std::string &output, const Message &attribute = {}) {
        feeds.nodes.message(onnx::NODE, onnx::node("", "", operatorName, inputs, {output}).merge(attribute));
        return output;
    };
    const bool isScalar = original.shape.empty();
    std::vector<std::string> lengths;
    for (int64_t &number : numbers) {
        const std::string position = std::to_string(lengths.size()), ruler = named("ruler " + position);
        const int64_t length = number >= 1 && number <= LARGEST_SIZE ? number : 1;
        number = int64_t(uint64_t(number) - uint64_t(length));
        addOwned(feeds, ruler, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8, {length}, std::string(size_t(length), 0));
        lengths.push_back(addNode(isScalar ? "Size" : "Shape", {ruler}, named("length " + position)));
    }
    addOwned(feeds, named("rest"), ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64, original.shape,
             {reinterpret_cast<const char *>(numbers.data()), numbers.size() * sizeof(int64_t)});
    const std::string joined =
        isScalar ? lengths[0] : addNode("Concat", lengths, named("lengths"), onnx::attribute("axis", 0));
    addNode("Cast", {addNode("Add", {joined, named("rest")}, named("sum"))}, original.name,
            onnx::attribute("to", original.type));
}

} // namespace

Partition::Partition(const Graph &graph, Ort::ConstNode fused, const InputFacts &facts, WeightStore &store)
    : title(graph.nodes().front().describe()), modelHeader_(graph.modelHeader()) {
    if (graph.nodes().size() > 1) title += " to " + graph.nodes().back().describe();

    Nodes nodes;
    body_.text(onnx::GRAPH_NAME, fused.GetName());
    for (const Node &node : graph.nodes()) {
        nodes.push_back(&node);
        body_.message(onnx::NODE, node.proto.value());
    }
    weights = store.share(inputsOf(nodes));

    for (const Ort::ConstValueInfo &input : fused.GetInputs()) {
        const std::string name = input.GetName();
        inputs.push_back({name, facts.sizes.count(name) > 0});
        isFixed = isFixed && facts.fixed.count(name);
    }
    for (const Ort::ConstValueInfo &output : fused.GetOutputs()) {
        const ONNXTensorElementDataType type = output.TypeInfo().GetTensorTypeAndShapeInfo().GetElementType();
        outputs.push_back(output.GetName());
        body_.message(onnx::OUTPUT, onnx::valueInfo(outputs.back(), type, std::nullopt));
    }
}

Feeds Partition::feeds(const Ort::KernelContext &context) const {
    Feeds feeds;
    for (size_t index = 0; index < inputs.size(); index++) {
        const Ort::ConstValue tensor = context.GetInput(index);
        const Ort::TensorTypeAndShapeInfo info = tensor.GetTensorTypeAndShapeInfo();
        const Feed feed{inputs[index].name, info.GetElementType(), info.GetShape(), onnx::contents(tensor),
                        nullptr};
        const std::vector<int64_t> numbers =
            inputs[index].holdsSizes ? numbersOf(feed) : std::vector<int64_t>();
        numbers.empty() ? add(feeds, feed) : addAsLengths(feeds, feed, numbers);
    }
    return feeds;
}

std::string Partition::file(const Feeds &feeds, std::string_view dimensionName) const {
    Message graph;
    for (const Feed &feed : feeds.list) {
        graph.message(onnx::INPUT,
                      onnx::valueInfo(feed.name, feed.type, Shape(feed.shape.size(), -1), dimensionName));
    }
    return Message(modelHeader_).message(onnx::GRAPH, graph.merge(feeds.nodes).merge(body_)).bytes();
}

} // namespace provider
