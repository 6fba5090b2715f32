// Tensors as the cases write them, and as the library holds them.

#pragma once

#include "runner.hpp"

using Bytes = std::vector<uint8_t>;

struct DataType {
    enum Kind { Float, Signed, Unsigned };

    const char *name;
    WNNOperandDataType value;
    Kind kind;
    unsigned bits;

    static const DataType &named(const std::string &name);
};

struct Descriptor {
    const DataType *type;
    std::vector<uint32_t> shape;

    // From `{dataType, shape}`.
    explicit Descriptor(const Json &json);

    // Both saturate.
    uint64_t elementCount() const;
    uint64_t byteLength() const;

    // Points into this object.
    WNNOperandDescriptor forOperand() const;

    // These end the case.
    void skipIfTooLarge(const Device &device) const;
    void requireSameAs(WNNOperand operand) const;
};

// A JSON number, or one of "NaN", "Infinity", "-Infinity" and "-0".
double parseFloat(const Json &json);

// The `data` or the `fill` of `tensor`.
Bytes encode(const Descriptor &descriptor, const Json &tensor);

// Fails the case with the worst element, unless all of `actual` are within `tolerance` of `expected`.
void compare(const Descriptor &descriptor, const Bytes &actual, const Json &expected, const Json &tolerance);
