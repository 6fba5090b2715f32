// What a node does, as far as that decides where it should run.
#pragma once

#include <algorithm>

#include "graph.hpp"

namespace provider {

/// The most elements of a value that is taken for a list of sizes: one for each axis, or two as in a padding.
constexpr size_t MAX_SIZES = 16;

struct Role {
    /// A convolution, a product, attention or a recurrent layer: work that pays for a trip to the device.
    bool isHeavy = false;
    /// A recurrent layer whose number of steps is not known. No graph with bounds can hold it.
    bool hasOpenLength = false;
    /// It reads only the shape of its input.
    bool readsShape = false;
    /// Its results are a few numbers that follow from shapes.
    bool computesSizes = false;
    /// Its results follow from initializers.
    bool isConstant = false;
    /// It is one of the last two kinds, or only gives elements another shape, or passes a few integers or
    /// truths on.
    bool isTrivial = false;
    /// Its sizes follow the elements of some tensor, as behind NonZero, and so may be new in every run.
    bool followsData = false;
};

/// By the index of the node.
std::vector<Role> findRoles(const Graph &graph, const std::vector<wnn::NodeSupport> &verdicts);

template <class Range, class Test> bool all(const Range &range, Test test) {
    return std::all_of(range.begin(), range.end(), test);
}

template <class Range, class Test> bool any(const Range &range, Test test) {
    return std::any_of(range.begin(), range.end(), test);
}

} // namespace provider
