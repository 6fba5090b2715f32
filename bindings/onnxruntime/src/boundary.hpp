// Where the provider meets its two libraries. Within it a failure is an exception; ONNX Runtime sees only a
// status.
#pragma once

#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

#include <string>
#include <webnn.hpp>

namespace provider {

/// What ONNX Runtime calls the provider. It has a "WebNNExecutionProvider" of its own, for browsers.
constexpr const char *NAME = "LibwebnnExecutionProvider";

/// The log of the session for which this thread is working, if any.
inline thread_local const OrtLogger *currentLogger = nullptr;

inline void log(OrtLoggingLevel level, const char *message) noexcept {
    if (!currentLogger) return;
    const OrtApi &api = Ort::GetApi();
    api.ReleaseStatus(api.Logger_LogMessage(currentLogger, level, message, ORT_TSTR("libwebnn"), 0, NAME));
}

/// Runs the body of a callback, with its messages going to `logger`.
template <class Body> OrtStatus *guarded(const OrtLogger *logger, Body body) noexcept {
    const OrtLogger *outer = std::exchange(currentLogger, logger);
    OrtStatus *status = nullptr;
    try {
        body();
    } catch (const Ort::Exception &error) {
        status = Ort::GetApi().CreateStatus(error.GetOrtErrorCode(), error.what());
    } catch (const std::exception &error) {
        status = Ort::GetApi().CreateStatus(ORT_EP_FAIL, error.what());
    } catch (...) {
        status = Ort::GetApi().CreateStatus(ORT_EP_FAIL, "an unknown exception");
    }
    currentLogger = outer;
    return status;
}

[[noreturn]] inline void fail(std::string message, OrtErrorCode code = ORT_EP_FAIL) {
    throw Ort::Exception(std::move(message), code);
}

inline void check(const Ort::Status &status) {
    Ort::ThrowOnError(status);
}

inline void check(wnn::Status status) {
    if (status != wnn::Status::Success) fail(wnn::getLastError().message);
}

/// The handle that a call of libwebnn has just returned, unless that failed.
template <class Handle> Handle checked(Handle handle) {
    if (!handle) fail(wnn::getLastError().message);
    return handle;
}

} // namespace provider
