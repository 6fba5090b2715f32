// The provider's copy of the weights, for which ONNX Runtime gives up its own.
#pragma once

#include <memory>
#include <mutex>

#include "graph.hpp"

namespace provider {

/// One initializer as a model of its own, so that any number of partitions can share it, here and on the
/// device.
struct Weight {
    wnn::Model model;
    /// What the model borrows. Its last bytes are the elements.
    std::shared_ptr<const std::string> file;
    /// The end of `file`, which adds the initializer to any other model that it is appended to.
    std::string_view graphField;
};

using Weights = std::vector<std::shared_ptr<const Weight>>;

/// Finds the weights that are in use, by any partition of any session. Any thread may use it.
class WeightStore {
  public:
    explicit WeightStore(wnn::Instance instance) : instance_(std::move(instance)) {}

    /// The constants among `values`. Only those that it does not have are copied.
    Weights share(const std::vector<const Value *> &values);

    /// Loads a file whose nodes read the weights.
    wnn::Model load(const std::string &file, const Weights &weights) const;

  private:
    std::shared_ptr<const Weight> share(const Value &constant);

    wnn::Instance instance_;
    std::mutex mutex_;
    /// By name. Other models, and other branches of one model, may give a name to other contents.
    std::unordered_multimap<std::string, std::weak_ptr<const Weight>> weights_;
};

} // namespace provider
