#include "options.hpp"

#include <charconv>
#include <sstream>

namespace provider {
namespace {

constexpr double MAX_TUNING_SECONDS = 86400;

/// An option as it was given. Each conversion refuses a value of another kind.
struct Setting {
    const std::string &name, &value;

    [[noreturn]] void refuse(const std::string &wanted) const {
        fail("libwebnn's option " + name + " must be " + wanted + ", not \"" + value + "\"",
             ORT_INVALID_ARGUMENT);
    }

    template <class T> T oneOf(std::initializer_list<std::pair<const char *, T>> choices) const {
        std::string words;
        for (const auto &[word, meaning] : choices) {
            if (value == word) return meaning;
            words += (words.empty() ? "" : ", ") + std::string(word);
        }
        refuse("one of " + words);
    }

    bool flag() const {
        const std::string word = lowerCase(value);
        if (word == "1" || word == "true") return true;
        if (word == "0" || word == "false") return false;
        refuse("0 or 1");
    }

    double seconds() const {
        std::istringstream text(value);
        text.imbue(std::locale::classic());
        double number = 0;
        if (text >> number && text.eof() && number >= 0 && number <= MAX_TUNING_SECONDS) return number;
        refuse("a number from 0 to 86400");
    }

    uint64_t bytes() const {
        uint64_t number = 0;
        const char *end = value.data() + value.size();
        const auto result = std::from_chars(value.data(), end, number);
        if (result.ec == std::errc() && result.ptr == end) return number;
        refuse("a whole number of bytes");
    }
};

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
    const Setting setting{name, value};
    if (name == "adapter") {
        adapter = value;
    } else if (name == "backend") {
        using Type = wnn::BackendType;
        backend =
            setting.oneOf<Type>({{"vulkan", Type::Vulkan}, {"metal", Type::Metal}, {"d3d12", Type::D3D12}});
    } else if (name == "cache") {
        cache = value;
    } else if (name == "cpu_fallback") {
        cpuFallback = setting.flag();
    } else if (name == "dxc_path") {
        dxcPath = value;
    } else if (name == "exact_receptive_fields") {
        exactReceptiveFields = setting.flag();
    } else if (name == "fast_paths") {
        using Mode = wnn::FastPathMode;
        fastPaths =
            setting.oneOf<Mode>({{"checked", Mode::Checked}, {"trusted", Mode::Trusted}, {"off", Mode::Off}});
    } else if (name == "hlsl_compiler") {
        using Compiler = wnn::HlslCompiler;
        hlslCompiler = setting.oneOf<Compiler>({{"fxc", Compiler::Fxc}, {"dxc", Compiler::Dxc}});
    } else if (name == "precision") {
        using Precision = wnn::Precision;
        precision =
            setting.oneOf<Precision>({{"declared", Precision::Declared}, {"float16", Precision::Float16}});
    } else if (name == "scratch_budget") {
        scratchBudget = setting.bytes();
    } else if (name == "tuning_seconds") {
        tuningSeconds = setting.seconds();
    } else {
        fail("libwebnn has no option \"" + name +
                 "\"; it has adapter, backend, cache, cpu_fallback, dxc_path, exact_receptive_fields, "
                 "fast_paths, hlsl_compiler, precision, scratch_budget and tuning_seconds",
             ORT_INVALID_ARGUMENT);
    }
}

} // namespace provider
