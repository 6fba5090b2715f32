// What the parts of wnn-conformance share. They see the library only through webnn.h.

#pragma once

#include <webnn.h>

#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

using Json = nlohmann::json;

// Ends a case as failed. So does any other exception, such as one for malformed JSON.
struct Failure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// Ends a case as skipped.
struct Skip : std::runtime_error {
    using std::runtime_error::runtime_error;
};

template <class Handle> using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

inline WNNStringView view(const std::string &text) {
    return {text.data(), text.size()};
}

inline std::string text(WNNStringView view) {
    return view.data ? std::string(view.data, view.length) : "";
}

inline void require(bool succeeded) {
    if (!succeeded) throw Failure(text(wnnGetLastError().message));
}

inline void require(WNNStatus status) {
    require(status == WNNStatus_Success);
}

template <class Handle> Owned<Handle> own(Handle handle, void (*release)(Handle)) {
    require(handle != nullptr);
    return {handle, release};
}

// The context that all cases run on.
struct Device {
    Owned<WNNContext> context;
    uint64_t maxTensorByteLength;
};

// Operands by the names that a case gives them.
using Operands = std::map<std::string, Owned<WNNOperand>>;

// What a call of the builder gave, or why it was refused.
struct Outcome {
    WNNStatus status = WNNStatus_Success;
    std::string message;
    std::vector<Owned<WNNOperand>> operands;

    Outcome() = default;
    explicit Outcome(WNNError error) : status(error.status), message(text(error.message)) {}
    // These two take over the caller's reference.
    explicit Outcome(WNNOperand operand);
    explicit Outcome(WNNOperandList list);

    // Fails the case if the call was refused, and else gives the results the `names` in an array.
    void store(const Json &names, Operands &into) const;
};

// Makes the call `{name, arguments}` of an operator.
Outcome callOperator(WNNGraphBuilder builder, const Json &call, const Operands &operands);

void runConformanceCase(const Device &device, const Json &testCase);
void runValidationCase(const Device &device, const Json &testCase);
