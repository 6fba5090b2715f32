// The provider's options, which docs/onnxruntime.md describes.
#pragma once

#include "boundary.hpp"

namespace provider {

struct Options {
    /// An index, or a part of a name. Empty for the fastest.
    std::string adapter;
    /// The path of a file, in UTF-8. Empty for none.
    std::string cache;
    wnn::Precision precision = wnn::Precision::Declared;
    double tuningSeconds = 0;
    /// Whether a partition that the device refuses at run time goes to the CPU, rather than failing.
    bool cpuFallback = true;

    /// Refuses an option that is unknown or has a wrong value.
    explicit Options(const OrtSessionOptions *session);

  private:
    void set(const std::string &name, const std::string &value);
};

std::string lowerCase(std::string text);

} // namespace provider
