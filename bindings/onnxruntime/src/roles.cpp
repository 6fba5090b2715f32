#include "roles.hpp"

namespace provider {
namespace {

using Words = std::initializer_list<std::string_view>;

bool isOneOf(const Node &node, Words operators) {
    return any(operators, [&](std::string_view name) { return node.operatorName == name; });
}

/// Parts of names cover the quantised and fused forms of operators too.
bool isNamedAfter(const Node &node, Words parts) {
    return any(parts,
               [&](std::string_view part) { return node.operatorName.find(part) != std::string::npos; });
}

bool hasFixedFirstSize(const Value &value) {
    return value.shape && !value.shape->empty() && value.shape->front() >= 0;
}

bool isFew(const Value *value) {
    return value->elementCount().value_or(MAX_SIZES + 1) <= MAX_SIZES;
}

bool isFewIntegersBetweenNodes(const Value *value) {
    const bool isInteger = value->type == ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64 ||
                           value->type == ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32 ||
                           value->type == ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL;
    return isInteger && isFew(value) && value->shape->size() <= 1 && !value->isGraphOutput;
}

} // namespace

std::vector<Role> findRoles(const Graph &graph, const std::vector<wnn::NodeSupport> &verdicts) {
    std::vector<Role> roles(graph.nodes().size());
    const auto isConstant = [&](const Value *value) {
        return value->isConstant || (value->producer && roles[value->producer->index].isConstant);
    };
    const auto holdsSizes = [&](const Value *value) {
        return value->producer && roles[value->producer->index].computesSizes;
    };
    const auto mayJoinSizes = [&](const Value *value) {
        return holdsSizes(value) || (isConstant(value) && isFew(value));
    };
    const auto followsData = [&](const Value *value) {
        const bool isFixed = value->elementCount() && !holdsSizes(value);
        return value->producer && roles[value->producer->index].followsData && !isFixed;
    };

    for (const Node &node : graph.nodes()) {
        Role &role = roles[node.index];
        const wnn::NodeVerdict verdict = verdicts[node.index].verdict;
        const bool mayGrow =
            isOneOf(node, {"ConstantOfShape", "Expand", "NonZero", "OneHot", "Range", "Tile"}) &&
            !all(node.outputs, isFew);
        const bool isRecurrent = isNamedAfter(node, {"GRU", "LSTM", "RNN"}) && !node.inputs.empty();
        role.isHeavy = isRecurrent || isNamedAfter(node, {"Attention", "Conv", "Einsum", "Gemm", "MatMul"});
        role.hasOpenLength = isRecurrent && !hasFixedFirstSize(*node.inputs[0]);
        role.readsShape = isOneOf(node, {"Shape", "Size"});
        role.computesSizes =
            role.readsShape || (any(node.inputs, holdsSizes) && all(node.inputs, mayJoinSizes) && !mayGrow);
        role.isConstant = verdict != wnn::NodeVerdict::Unsupported && all(node.inputs, isConstant);
        role.isTrivial = role.computesSizes || role.isConstant ||
                         all(node.outputs, isFewIntegersBetweenNodes) ||
                         isOneOf(node, {"Flatten", "Identity", "Reshape", "Squeeze", "Unsqueeze"});
        role.followsData = verdict == wnn::NodeVerdict::NeedsValue || any(node.inputs, followsData) ||
                           isOneOf(node, {"Loop", "NonMaxSuppression", "Unique"});
    }
    return roles;
}

} // namespace provider
