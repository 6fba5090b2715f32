// Runs a partition on ONNX Runtime's CPU provider. Partitions are chosen before sizes are known, and cannot
// be handed back, so this is what serves a size that the device cannot take.
#pragma once

#include "partition.hpp"

namespace provider {

class Fallback {
  public:
    /// It serves all feeds of this form.
    Fallback(const Partition &partition, const Feeds &feeds);

    /// Any thread may call it.
    void run(const Feeds &feeds, Ort::KernelContext &context);

  private:
    Ort::Env environment_{nullptr};
    Ort::Session session_{nullptr};
    std::vector<std::string> outputs_;
};

} // namespace provider
