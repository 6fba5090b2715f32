// A context of libwebnn, which the sessions that have the same options for it share.
#pragma once

#include <map>

#include "options.hpp"
#include "weights.hpp"

namespace provider {

class Device {
  public:
    Device(const wnn::Instance &instance, const Options &options);

    const wnn::Context &context() const { return context_; }
    WeightStore &weights() { return weights_; }

    /// Writes the cache's file, if there is one. A failure is only logged, since no result depends on it.
    void saveCache();

  private:
    wnn::Context context_;
    WeightStore weights_;
    std::string cachePath_;
    std::mutex saving_;
};

/// The devices that sessions are using. Any thread may use it.
class Devices {
  public:
    Devices();

    bool hasAdapter() const { return instance_.getAdapterCount() > 0; }
    std::shared_ptr<Device> open(const Options &options);

  private:
    /// With the default shader compiler.
    wnn::Instance instance_;
    std::mutex mutex_;
    std::map<Options::DeviceKey, std::weak_ptr<Device>> devices_;
};

} // namespace provider
