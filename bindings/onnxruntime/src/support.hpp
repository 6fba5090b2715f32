// Asks libwebnn's importer about the nodes of a graph.
#pragma once

#include "device.hpp"

namespace provider {

/// The verdict on each node, by its index.
std::vector<wnn::NodeSupport> checkSupport(const Graph &graph, Device &device);

} // namespace provider
