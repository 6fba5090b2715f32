// The nodes that one fused node stands for, kept after ONNX Runtime has dropped them, and what a run feeds
// them.
#pragma once

#include <set>

#include "weights.hpp"

namespace provider {

/// One input of a partition's model in one run.
struct Feed {
    std::string name;
    ONNXTensorElementDataType type;
    Shape shape;
    std::string_view contents;
    /// What `contents` points into, unless that is ONNX Runtime's.
    std::shared_ptr<const std::string> storage;
};

/// What one run gives.
struct Feeds {
    std::vector<Feed> list;
    /// The part of a GraphProto that computes the fused node's inputs from them, where they are not the same.
    Message nodes;
    /// Their names and ranks. Feeds of one form fit one model.
    std::string form;
};

/// What only the whole graph tells about the inputs of its partitions, by name.
struct InputFacts {
    /// Those that hold a few numbers which follow from shapes.
    std::set<std::string> sizes;
    /// The model's inputs whose shape ONNX Runtime holds every run to.
    std::set<std::string> fixed;
};

struct Partition {
    Partition(const Graph &graph, Ort::ConstNode fused, const InputFacts &facts, WeightStore &store);

    Feeds feeds(const Ort::KernelContext &context) const;

    /// An ONNX file for feeds of this form, without the weights. Every dimension of its inputs is free, and
    /// has the name.
    std::string file(const Feeds &feeds, std::string_view dimensionName = {}) const;

    struct Input {
        std::string name;
        bool holdsSizes;
    };

    /// For messages: its first and last node.
    std::string title;
    /// In the fused node's order.
    std::vector<Input> inputs;
    std::vector<std::string> outputs;
    Weights weights;
    /// Whether every run has the same shapes.
    bool isFixed = true;

  private:
    Message modelHeader_, body_;
};

} // namespace provider
