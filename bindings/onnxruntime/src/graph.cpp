#include "graph.hpp"

#include <unordered_set>

namespace provider {
namespace {

/// An absent input or output has an empty name.
std::vector<std::string> namesOf(const std::vector<Ort::ConstValueInfo> &values) {
    std::vector<std::string> names;
    for (const Ort::ConstValueInfo &value : values) names.push_back(value ? value.GetName() : "");
    return names;
}

std::optional<Message> protoOf(Ort::ConstNode node) {
    Message proto = onnx::node(node.GetName(), node.GetDomain(), node.GetOperatorType(),
                               namesOf(node.GetInputs()), namesOf(node.GetOutputs()));
    for (const Ort::ConstOpAttr &source : node.GetAttributes()) {
        const std::optional<Message> attribute = onnx::attribute(source);
        if (!attribute) return std::nullopt;
        proto.merge(*attribute);
    }
    return proto;
}

void readType(Value &value) {
    const OrtTypeInfo *declared = nullptr;
    if (!Ort::Status(Ort::GetApi().GetValueInfoTypeInfo(value.source, &declared)).IsOK() || !declared) return;
    const Ort::ConstTypeInfo type(declared);
    if (type.GetONNXType() != ONNX_TYPE_TENSOR) return;
    const Ort::ConstTensorTypeAndShapeInfo tensor = type.GetTensorTypeAndShapeInfo();
    value.type = tensor.GetElementType();
    if (Ort::GetApi().TensorTypeAndShape_HasShape(tensor)) value.shape = tensor.GetShape();
}

} // namespace

std::optional<double> Value::elementCount() const {
    if (!shape) return std::nullopt;
    double count = 1;
    for (int64_t size : *shape) {
        if (size < 0) return std::nullopt;
        count *= double(size);
    }
    return count;
}

Graph::Graph(Ort::ConstGraph source)
    : modelHeader_(onnx::modelHeader(source.GetOperatorSets())),
      isNested_(source.GetParentNode() != nullptr) {
    for (const Ort::ConstNode &node : source.GetNodes()) add(node);
}

Value &Graph::value(Ort::ConstValueInfo source) {
    const auto [entry, isNew] = values_.try_emplace(source.GetName());
    Value &value = entry->second;
    if (isNew) {
        value.source = source;
        value.name = entry->first;
        readType(value);
        value.isConstant =
            source.IsConstantInitializer() && value.type != ONNX_TENSOR_ELEMENT_DATA_TYPE_STRING;
        value.isGraphOutput = source.IsGraphOutput();
    }
    return value;
}

void Graph::add(Ort::ConstNode source) {
    Node &node = nodes_.emplace_back();
    node.source = source;
    node.index = nodes_.size() - 1;
    node.name = source.GetName();
    node.operatorName = source.GetOperatorType();
    node.proto = protoOf(source);

    for (const auto &list : {source.GetInputs(), source.GetImplicitInputs()}) {
        for (const Ort::ConstValueInfo &info : list) {
            if (!info) continue;
            Value &input = value(info);
            node.inputs.push_back(&input);
            input.consumers.push_back(&node);
            if (!input.producer) continue;
            node.producers.push_back(input.producer);
            nodes_[input.producer->index].consumers.push_back(&node);
        }
    }
    for (const Ort::ConstValueInfo &info : source.GetOutputs()) {
        if (!info) continue;
        Value &output = value(info);
        node.outputs.push_back(&output);
        output.producer = &node;
        if (node.name.empty()) node.name = output.name;
    }
}

std::vector<const Value *> inputsOf(const Nodes &nodes) {
    std::unordered_set<const Value *> seen;
    std::vector<const Value *> inputs;
    for (const Node *node : nodes) {
        for (const Value *input : node->inputs) {
            if (seen.insert(input).second) inputs.push_back(input);
        }
        seen.insert(node->outputs.begin(), node->outputs.end());
    }
    return inputs;
}

} // namespace provider
