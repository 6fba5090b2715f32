#include "support.hpp"

namespace provider {
namespace {

/// Why the importer is not even asked, or else null.
const char *obstacle(const Node &node) {
    const std::string owner = node.source.GetEpName();
    if (!owner.empty() && owner != NAME) return "another provider has it";
    // ONNX Runtime offers each subgraph on its own, and runs only the branch that is taken.
    if (!node.source.GetSubgraphs().empty()) return "it has subgraphs, whose nodes are placed on their own";
    return node.proto ? nullptr : "it has an attribute that a provider cannot read";
}

/// The nodes, with all that ONNX Runtime has inferred about their values.
std::string fileOf(const Graph &graph, const Nodes &nodes, const std::vector<const Value *> &inputs) {
    Message body;
    const auto declare = [&](onnx::GraphField field, const Value *value) {
        body.message(field, onnx::valueInfo(value->name, value->type, value->shape));
    };
    for (const Value *input : inputs) {
        if (!input->isConstant) declare(onnx::INPUT, input);
    }
    for (const Node *node : nodes) {
        body.message(onnx::NODE, *node->proto);
        for (const Value *output : node->outputs) declare(onnx::VALUE_INFO, output);
    }
    return Message(graph.modelHeader()).message(onnx::GRAPH, body).bytes();
}

} // namespace

std::vector<wnn::NodeSupport> checkSupport(const Graph &graph, Device &device) {
    std::vector<wnn::NodeSupport> verdicts(graph.nodes().size());
    Nodes asked;
    for (const Node &node : graph.nodes()) {
        if (const char *reason = obstacle(node)) {
            verdicts[node.index].verdict = wnn::NodeVerdict::Unsupported;
            verdicts[node.index].reason = reason;
        } else {
            asked.push_back(&node);
        }
    }
    const std::vector<const Value *> inputs = inputsOf(asked);
    const wnn::Model model =
        device.weights().load(fileOf(graph, asked, inputs), device.weights().share(inputs));
    const wnn::ModelSupport support = checked(device.context().checkModel(model));
    for (size_t position = 0; position < asked.size(); position++) {
        check(support.getNode(position, verdicts[asked[position]->index]));
    }
    return verdicts;
}

} // namespace provider
