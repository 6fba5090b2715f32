// The provider's options, which docs/onnxruntime.md describes.
#pragma once

#include <optional>
#include <tuple>

#include "boundary.hpp"

namespace provider {

struct Options {
    /// An index, or a part of a name. Empty for the fastest.
    std::string adapter;
    /// The path of a file, in UTF-8. Empty for none.
    std::string cache;
    wnn::BackendType backend = wnn::BackendType::Undefined;
    wnn::HlslCompiler hlslCompiler = wnn::HlslCompiler::Undefined;
    std::string dxcPath;
    wnn::FastPathMode fastPaths = wnn::FastPathMode::Checked;
    wnn::Precision precision = wnn::Precision::Declared;
    /// In bytes, for each graph.
    std::optional<uint64_t> scratchBudget;
    bool exactReceptiveFields = false;
    double tuningSeconds = 0;
    /// Whether a partition that the device refuses at run time goes to the CPU, rather than failing.
    bool cpuFallback = true;

    /// Refuses an option that is unknown or has a wrong value.
    explicit Options(const OrtSessionOptions *session);

    /// The options in which sessions must agree to share a device.
    using DeviceKey = std::tuple<std::string, std::string, wnn::BackendType, wnn::HlslCompiler, std::string,
                                 wnn::FastPathMode>;
    DeviceKey deviceKey() const { return {adapter, cache, backend, hlslCompiler, dxcPath, fastPaths}; }

  private:
    void set(const std::string &name, const std::string &value);
};

std::string lowerCase(std::string text);

} // namespace provider
