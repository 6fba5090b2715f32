// A graph of ONNX Runtime in a form that is easy to walk. It is valid during the call that gave the graph.
#pragma once

#include <deque>
#include <unordered_map>

#include "onnx.hpp"

namespace provider {

struct Node;

struct Value {
    Ort::ConstValueInfo source;
    std::string name;
    /// Undefined for what is not a tensor.
    ONNXTensorElementDataType type = ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;
    /// As declared or inferred. Absent if even the rank is not known.
    std::optional<Shape> shape;
    /// An initializer of numbers that no run can replace, in this graph or an enclosing one.
    bool isConstant = false;
    bool isGraphOutput = false;
    const Node *producer = nullptr;
    std::vector<const Node *> consumers;

    /// Absent unless the whole shape is known. It is a double so that it cannot overflow.
    std::optional<double> elementCount() const;
};

struct Node {
    Ort::ConstNode source;
    /// Its position in the graph's topological order.
    size_t index = 0;
    /// Its own, or else its first output's.
    std::string name;
    std::string operatorName;
    /// Without those that are absent. The inputs include what its subgraphs read.
    std::vector<const Value *> inputs, outputs;
    std::vector<const Node *> producers, consumers;
    /// Its NodeProto. Absent if it has a subgraph or another attribute that cannot be copied.
    std::optional<Message> proto;

    std::string describe() const { return operatorName + " \"" + name + "\""; }
};

using Nodes = std::vector<const Node *>;

class Graph {
  public:
    explicit Graph(Ort::ConstGraph source);
    Graph(const Graph &) = delete;

    const std::deque<Node> &nodes() const { return nodes_; }
    /// The model's opsets, as the start of a ModelProto.
    const Message &modelHeader() const { return modelHeader_; }
    /// Whether it is a branch or the body of a loop.
    bool isNested() const { return isNested_; }

  private:
    Value &value(Ort::ConstValueInfo source);
    void add(Ort::ConstNode source);

    std::deque<Node> nodes_;
    std::unordered_map<std::string, Value> values_;
    Message modelHeader_;
    bool isNested_;
};

/// What some nodes read and none of them computes, each once.
std::vector<const Value *> inputsOf(const Nodes &nodes);

} // namespace provider
