// The two functions that ONNX Runtime looks for in a plug-in, and the factory of providers that they hand
// over.
#include <algorithm>

#include "fork.hpp"
#include "provider.hpp"

#ifdef _WIN32
#define EXPORT extern "C" __declspec(dllexport)
#else
#define EXPORT extern "C" __attribute__((visibility("default")))
#endif

namespace provider {
namespace {

class Factory : public OrtEpFactory {
  public:
    explicit Factory(const OrtLogger *logger) : OrtEpFactory{}, logger_(logger) {
        ort_version_supported = ORT_API_VERSION;
        GetName = [](const OrtEpFactory *) noexcept { return NAME; };
        GetVendor = [](const OrtEpFactory *) noexcept { return "libwebnn"; };
        GetVendorId = [](const OrtEpFactory *) noexcept { return uint32_t(0); };
        GetVersion = [](const OrtEpFactory *) noexcept { return PROVIDER_VERSION; };
        GetSupportedDevices = offerDevice;
        CreateEp = createProvider;
        ReleaseEp = [](OrtEpFactory *, OrtEp *provider) noexcept {
            if (!isForked) delete static_cast<Provider *>(provider);
        };

        // ONNX Runtime's tensors stay in host memory, so there is no allocator, transfer or stream.
        CreateAllocator = [](OrtEpFactory *, const OrtMemoryInfo *, const OrtKeyValuePairs *,
                             OrtAllocator **allocator) noexcept { return none(allocator); };
        ReleaseAllocator = [](OrtEpFactory *, OrtAllocator *) noexcept {};
        CreateDataTransfer = [](OrtEpFactory *, OrtDataTransferImpl **transfer) noexcept {
            return none(transfer);
        };
        IsStreamAware = [](const OrtEpFactory *) noexcept { return false; };
        CreateSyncStreamForDevice = [](OrtEpFactory *, const OrtMemoryDevice *, const OrtKeyValuePairs *,
                                       OrtSyncStreamImpl **stream) noexcept { return none(stream); };
    }

  private:
    template <class T> static OrtStatus *none(T **result) noexcept {
        *result = nullptr;
        return nullptr;
    }

    /// One device stands for all adapters, since ONNX Runtime's list of hardware may lack some: a software
    /// driver always, and any GPU in a container. It is a GPU if the list has one, so that a policy which
    /// prefers GPUs picks it.
    static OrtStatus *ORT_API_CALL offerDevice(OrtEpFactory *self, const OrtHardwareDevice *const *hardware,
                                               size_t count, OrtEpDevice **offered, size_t capacity,
                                               size_t *offeredCount) noexcept {
        Factory &factory = *static_cast<Factory *>(self);
        *offeredCount = 0;
        return guarded(factory.logger_, [&] {
            if (count == 0 || capacity == 0) return;
            if (!factory.devices_.hasAdapter())
                return log(ORT_LOGGING_LEVEL_WARNING, "libwebnn finds no adapter");
            const auto gpu = std::find_if(hardware, hardware + count, [](const OrtHardwareDevice *device) {
                return Ort::GetApi().HardwareDevice_Type(device) == OrtHardwareDeviceType_GPU;
            });
            const OrtHardwareDevice *chosen = gpu == hardware + count ? *hardware : *gpu;
            Ort::ThrowOnError(Ort::GetEpApi().CreateEpDevice(self, chosen, nullptr, nullptr, offered));
            *offeredCount = 1;
        });
    }

    static OrtStatus *ORT_API_CALL createProvider(OrtEpFactory *self, const OrtHardwareDevice *const *,
                                                  const OrtKeyValuePairs *const *, size_t,
                                                  const OrtSessionOptions *session, const OrtLogger *logger,
                                                  OrtEp **provider) noexcept {
        *provider = nullptr;
        return guarded(logger, [&] {
            refuseAfterFork();
            watchForFork();
            const Options options(session);
            *provider = new Provider(options, static_cast<Factory *>(self)->devices_.open(options), logger);
        });
    }

    const OrtLogger *logger_;
    Devices devices_;
};

} // namespace
} // namespace provider

EXPORT OrtStatus *CreateEpFactories(const char *, const OrtApiBase *base, const OrtLogger *logger,
                                    OrtEpFactory **factories, size_t capacity, size_t *count) noexcept {
    *count = 0;
    const OrtApi *api = base->GetApi(ORT_API_VERSION);
    if (!api) {
        return base->GetApi(1)->CreateStatus(ORT_FAIL,
                                             "this ONNX Runtime is older than the headers that libwebnn's "
                                             "provider was built with");
    }
    Ort::InitApi(api);
    return provider::guarded(logger, [&] {
        if (capacity == 0) provider::fail("there is no room for a factory", ORT_INVALID_ARGUMENT);
        factories[0] = new provider::Factory(logger);
        *count = 1;
    });
}

EXPORT OrtStatus *ReleaseEpFactory(OrtEpFactory *factory) noexcept {
    if (!provider::isForked) delete static_cast<provider::Factory *>(factory);
    return nullptr;
}
