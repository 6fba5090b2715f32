#include "device.hpp"

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

namespace provider {
namespace {

/// How every cache starts. A file that does not is one of the user's, named by mistake.
constexpr const char *CACHE_MAGIC = "WNNCACHE";

/// A number is an index, and anything else a part of a name. Adapters of another back end are passed over.
wnn::Adapter findAdapter(const wnn::Instance &instance, const std::string &wanted, wnn::BackendType backend) {
    const bool isIndex = wanted.find_first_not_of("0123456789") == std::string::npos;
    std::string choices;
    for (size_t index = 0; index < instance.getAdapterCount(); index++) {
        const wnn::Adapter adapter = checked(instance.getAdapter(index));
        wnn::AdapterInfo info;
        check(adapter.getInfo(info));
        if (backend != wnn::BackendType::Undefined && info.backendType != backend) continue;
        const bool hasName = lowerCase(info.name).find(lowerCase(wanted)) != std::string::npos;
        if (isIndex ? wanted == std::to_string(index) : hasName) return adapter;
        choices += "\n  " + std::to_string(index) + ": " + info.name;
    }
    const std::string scope = backend == wnn::BackendType::Undefined ? "" : " on that back end";
    fail("libwebnn has no adapter \"" + wanted + "\"" + scope +
             (choices.empty() ? "" : "; it has:" + choices),
         ORT_INVALID_ARGUMENT);
}

/// Empty if there is no such file yet.
std::string readFile(const std::string &path) {
    std::ostringstream bytes;
    bytes << std::ifstream(std::filesystem::u8path(path), std::ios::binary).rdbuf();
    return bytes.str();
}

/// Another process that reads or writes the file at the same time finds it whole.
bool replaceFile(const std::string &path, const std::string &bytes) {
    const auto partial =
        std::filesystem::u8path(path + "." + std::to_string(std::random_device()()) + ".partial");
    std::ofstream file(partial, std::ios::binary);
    file << bytes;
    file.close();
    std::error_code error;
    if (file) std::filesystem::rename(partial, std::filesystem::u8path(path), error);
    const bool isReplaced = file && !error;
    std::filesystem::remove(partial, error);
    return isReplaced;
}

/// Errors are left out: they become statuses.
void forwardLog(WNNLogLevel level, WNNStringView message, void *, void *) {
    if (level == WNNLogLevel_Error) return;
    const OrtLoggingLevel severity =
        level == WNNLogLevel_Warning ? ORT_LOGGING_LEVEL_WARNING : ORT_LOGGING_LEVEL_INFO;
    const Ort::Status ignored(
        guarded(currentLogger, [&] { log(severity, std::string(message.data, message.length).c_str()); }));
}

wnn::Instance openInstance(wnn::HlslCompiler compiler, const std::string &dxcPath) {
    wnn::InstanceHlsl hlsl;
    hlsl.compiler = compiler;
    hlsl.dxcPath = dxcPath;
    wnn::InstanceDescriptor descriptor;
    descriptor.logCallbackInfo.callback = forwardLog;
    descriptor.nextInChain = &hlsl;
    return checked(wnn::createInstance(descriptor));
}

} // namespace

Device::Device(const wnn::Instance &instance, const Options &options)
    : weights_(instance), cachePath_(options.cache) {
    wnn::ContextOptions settings;
    settings.label = "ONNX Runtime";
    settings.powerPreference = wnn::PowerPreference::HighPerformance;
    if (!options.adapter.empty()) settings.adapter = findAdapter(instance, options.adapter, options.backend);

    const std::string stored = cachePath_.empty() ? "" : readFile(cachePath_);
    wnn::ContextCache cache;
    cache.data = stored.data();
    cache.size = stored.size();
    if (!stored.empty() && stored.rfind(CACHE_MAGIC, 0) != 0) {
        log(ORT_LOGGING_LEVEL_WARNING, (cachePath_ + " is not a cache, and is left as it is").c_str());
        cachePath_.clear();
    }
    wnn::ContextFastPaths fastPaths;
    fastPaths.mode = options.fastPaths;
    if (!cachePath_.empty()) fastPaths.next = &cache;
    wnn::ContextBackend backend;
    backend.backendType = options.backend;
    backend.next = &fastPaths;
    settings.nextInChain = &backend;
    context_ = checked(instance.createContext(settings));

    wnn::AdapterInfo info;
    check(context_.getAdapterInfo(info));
    log(ORT_LOGGING_LEVEL_INFO, ("running on " + info.name + ", " + info.driver).c_str());
}

void Device::saveCache() {
    if (cachePath_.empty()) return;
    const std::lock_guard lock(saving_);
    std::string bytes;
    size_t size = 0;
    // A build on another thread can make it grow between two calls.
    do {
        bytes.resize(size);
        size = context_.getCacheData(bytes.data(), bytes.size());
    } while (size > bytes.size());
    bytes.resize(size);
    if (bytes.empty() || !replaceFile(cachePath_, bytes)) {
        log(ORT_LOGGING_LEVEL_WARNING, ("cannot write the cache " + cachePath_).c_str());
    }
}

Devices::Devices() : instance_(openInstance(wnn::HlslCompiler::Undefined, "")) {}

std::shared_ptr<Device> Devices::open(const Options &options) {
    const std::lock_guard lock(mutex_);
    std::weak_ptr<Device> &entry = devices_[options.deviceKey()];
    std::shared_ptr<Device> device = entry.lock();
    if (!device || device->context().getLostReason() != wnn::LostReason::Undefined) {
        // The shader compiler is a setting of the instance.
        const bool hasDefaultCompiler =
            options.hlslCompiler == wnn::HlslCompiler::Undefined && options.dxcPath.empty();
        entry = device = std::make_shared<Device>(
            hasDefaultCompiler ? instance_ : openInstance(options.hlslCompiler, options.dxcPath), options);
    }
    return device;
}

} // namespace provider
