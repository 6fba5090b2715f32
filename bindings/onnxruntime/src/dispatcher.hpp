// Moves one run's data to the device and back.
#pragma once

#include "partition.hpp"

namespace provider {

/// Any thread may use it. Runs that overlap get tensors of their own, and later runs reuse them.
class Dispatcher {
  public:
    explicit Dispatcher(wnn::Context context) : context_(std::move(context)) {}

    /// The plan has the fused node's outputs, in their order.
    void run(const wnn::RunPlan &plan, const Feeds &feeds, Ort::KernelContext &kernel);

  private:
    /// By the name of the port.
    using Tensors = std::unordered_map<std::string, wnn::Tensor>;

    Tensors borrow();
    wnn::NamedTensor bind(Tensors &tensors, const std::string &name, wnn::OperandDataType type,
                          const wnn::Shape &shape, bool isInput) const;

    wnn::Context context_;
    std::mutex mutex_;
    std::vector<Tensors> idle_;
};

/// Refuses a size beyond WebNN's.
wnn::Shape deviceShape(const Feed &feed);

} // namespace provider
