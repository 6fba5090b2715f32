// Chooses the nodes that the provider takes, and groups them into as few partitions as their order allows.
#pragma once

#include "roles.hpp"

namespace provider {

struct Placement {
    /// Each is in topological order, and no path between two of its nodes leaves it.
    std::vector<Nodes> partitions;
    /// Why each node is left to ONNX Runtime, by its index. Empty for a node that is taken.
    std::vector<std::string> reasons;
};

/// `maxBytes` is the most that an input or output of a partition may have.
Placement place(const Graph &graph, const std::vector<wnn::NodeSupport> &verdicts,
                const std::vector<Role> &roles, uint64_t maxBytes);

} // namespace provider
