// The handles, strings and errors of webnn.h in C++ terms.

#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include <webnn.h>

template <class Handle> using Shared = std::shared_ptr<std::remove_pointer_t<Handle>>;

inline std::string text(WNNStringView view) {
    return view.length == 0 ? std::string() : std::string(view.data, view.length);
}

inline WNNStringView view(std::string_view text) {
    return {text.data(), text.size()};
}

// An error of the library, which is thrown.
struct Failure {
    WNNStatus status;
    std::string message;

    static Failure of(WNNError error) { return {error.status, text(error.message)}; }

    // The exception that is being handled. Those of the standard library all mean a lack of memory or
    // threads.
    static Failure current() {
        try {
            throw;
        } catch (const Failure &failure) {
            return failure;
        } catch (const std::exception &error) {
            return {WNNStatus_OutOfMemory, std::string("the host has run out of resources: ") + error.what()};
        }
    }
};

inline void require(WNNStatus status) {
    if (status != WNNStatus_Success) throw Failure::of(wnnGetLastError());
}

// Takes over the result of a call, which failed if that is null.
template <class Handle> Shared<Handle> own(Handle handle, void (*release)(Handle)) {
    if (!handle) throw Failure::of(wnnGetLastError());
    return {handle, release};
}
