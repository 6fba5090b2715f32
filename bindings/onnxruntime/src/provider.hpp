// The provider of one session: it says which nodes it takes, and makes a kernel for each partition of them.
#pragma once

#include "device.hpp"
#include "partition.hpp"

namespace provider {

class Provider : public OrtEp {
  public:
    Provider(Options options, std::shared_ptr<Device> device, const OrtLogger *logger);

  private:
    void claim(const Graph &graph, OrtEpGraphSupportInfo *claims);
    void compile(const OrtGraph **graphs, const OrtNode **fusedNodes, size_t count,
                 OrtNodeComputeInfo **kernels);

    const Options options_;
    const std::shared_ptr<Device> device_;
    const OrtLogger *const logger_;
    /// Those of the graph that was offered last. ONNX Runtime compiles its partitions before it offers
    /// another.
    InputFacts facts_;
};

} // namespace provider
