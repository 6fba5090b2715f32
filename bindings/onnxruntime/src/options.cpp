#include "options.hpp"

#include <sstream>

namespace provider {
namespace {

constexpr double MAX_TUNING_SECONDS = 86400;

} // namespace

std::string lowerCase(std::string text) {
    for (char &letter : text) letter = letter >= 'A' && letter <= 'Z' ? char(letter - 'A' + 'a') : letter;
    return text;
}

Options::Options(const OrtSessionOptions *session) {
    OrtKeyValuePairs *pairs = nullptr;
    Ort::ThrowOnError(Ort::GetApi().GetSessionOptionsConfigEntries(session, &pairs));
    auto entries = Ort::KeyValuePairs(pairs).GetKeyValuePairs();
    cpuFallback = entries["session.disable_cpu_ep_fallback"] != "1";

    const std::string prefix = "ep." + lowerCase(NAME) + ".";
    for (const auto &[key, value] : entries) {
        if (key.compare(0, prefix.size(), prefix) == 0) set(key.substr(prefix.size()), value);
    }
}

void Options::set(const std::string &name, const std::string &value) {
    const auto require = [&](bool isValid, const char *wanted) {
        if (isValid) return;
        fail("libwebnn's option " + name + " must be " + wanted + ", not \"" + value + "\"",
             ORT_INVALID_ARGUMENT);
    };
    if (name == "adapter") {
        adapter = value;
    } else if (name == "cache") {
        cache = value;
    } else if (name == "precision") {
        require(value == "declared" || value == "float16", "declared or float16");
        precision = value == "float16" ? wnn::Precision::Float16 : wnn::Precision::Declared;
    } else if (name == "tuning_seconds") {
        std::istringstream text(value);
        text.imbue(std::locale::classic());
        require(text >> tuningSeconds && text.eof() && tuningSeconds >= 0 &&
                    tuningSeconds <= MAX_TUNING_SECONDS,
                "a number from 0 to 86400");
    } else if (name == "cpu_fallback") {
        const std::string word = lowerCase(value);
        cpuFallback = word == "1" || word == "true";
        require(cpuFallback || word == "0" || word == "false", "0 or 1");
    } else {
        fail("libwebnn has no option \"" + name +
                 "\"; it has adapter, cache, cpu_fallback, precision and tuning_seconds",
             ORT_INVALID_ARGUMENT);
    }
}

} // namespace provider
