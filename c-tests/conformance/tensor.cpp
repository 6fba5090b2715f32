#include "tensor.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <sstream>

namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

constexpr DataType dataTypes[] = {
    {"float32", WNNOperandDataType_Float32, DataType::Float, 32},
    {"float16", WNNOperandDataType_Float16, DataType::Float, 16},
    {"int32", WNNOperandDataType_Int32, DataType::Signed, 32},
    {"uint32", WNNOperandDataType_Uint32, DataType::Unsigned, 32},
    {"int64", WNNOperandDataType_Int64, DataType::Signed, 64},
    {"uint64", WNNOperandDataType_Uint64, DataType::Unsigned, 64},
    {"int8", WNNOperandDataType_Int8, DataType::Signed, 8},
    {"uint8", WNNOperandDataType_Uint8, DataType::Unsigned, 8},
    {"int4", WNNOperandDataType_Int4, DataType::Signed, 4},
    {"uint4", WNNOperandDataType_Uint4, DataType::Unsigned, 4},
};

uint64_t signBit(const DataType &type) {
    return uint64_t{1} << (type.bits - 1);
}

uint64_t allBits(const DataType &type) {
    return signBit(type) | (signBit(type) - 1);
}

uint64_t halfBits(double value) {
    const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
    if (std::isnan(value)) return 0x7e00;
    if (std::abs(value) >= 65520) return sign | 0x7c00;
    // Subnormals are spaced like the lowest normals, and a significand that rounds up carries over.
    const int exponent = std::max(std::ilogb(value), -14);
    const double significand = std::nearbyint(std::ldexp(std::abs(value), 10 - exponent));
    return sign | ((uint64_t(exponent + 14) << 10) + uint64_t(significand));
}

double floatValue(const DataType &type, uint64_t bits) {
    if (type.bits == 32) {
        const auto word = uint32_t(bits);
        float value;
        std::memcpy(&value, &word, sizeof value);
        return value;
    }
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const double special = fraction ? std::nan("") : infinity;
    const double finite = std::ldexp(exponent ? 1024 + fraction : fraction, std::max(exponent, 1) - 25);
    return (bits & 0x8000 ? -1 : 1) * (exponent == 31 ? special : finite);
}

// The bit pattern of one element of a case.
uint64_t parseBits(const DataType &type, const Json &json) {
    if (type.kind == DataType::Float) {
        if (type.bits == 16) return halfBits(parseFloat(json));
        const auto value = float(parseFloat(json));
        uint32_t word;
        std::memcpy(&word, &value, sizeof word);
        return word;
    }
    const std::string digits = json.is_string() ? json.get<std::string>() : json.dump();
    const bool negative = digits[0] == '-';
    const char *end = digits.data() + digits.size();
    uint64_t size = 0;
    const auto parsed = std::from_chars(digits.data() + negative, end, size);
    const uint64_t limit = type.kind == DataType::Signed ? signBit(type) - !negative
                           : negative                    ? 0
                                                         : allBits(type);
    if (parsed.ec != std::errc() || parsed.ptr != end || size > limit) {
        throw Failure(digits + " is no " + type.name);
    }
    return (negative ? 0 - size : size) & allBits(type);
}

uint64_t load(const DataType &type, const Bytes &bytes, uint64_t index) {
    uint64_t bits = 0;
    std::memcpy(&bits, &bytes[index * type.bits / 8], (type.bits + 7) / 8);
    return bits >> (index * type.bits % 8) & allBits(type);
}

std::string format(const DataType &type, uint64_t bits) {
    if (type.kind == DataType::Unsigned) return std::to_string(bits);
    if (type.kind == DataType::Signed) return std::to_string(int64_t((bits ^ signBit(type)) - signBit(type)));
    std::ostringstream stream;
    stream.precision(9);
    stream << floatValue(type, bits);
    return stream.str();
}

// The Web Platform Tests' distance in units in the last place, except that only NaN is near NaN.
double ulpDistance(const DataType &type, uint64_t a, uint64_t b) {
    const uint64_t sign = signBit(type);
    if (type.kind == DataType::Float) {
        const double x = floatValue(type, a), y = floatValue(type, b);
        if (std::isnan(x) || std::isnan(y)) return std::isnan(x) && std::isnan(y) ? 0 : infinity;
        if (x == y) return 0;
        if (type.bits == 32 && (a ^ b) & sign) return double((a & ~sign) + (b & ~sign));
    } else if (type.kind == DataType::Signed) {
        a ^= sign;
        b ^= sign;
    }
    return double(std::max(a, b) - std::min(a, b));
}

double absoluteDistance(double a, double b) {
    return a == b ? 0 : std::isnan(a - b) ? infinity : std::abs(a - b);
}

const Json &elementsOf(const Descriptor &descriptor, const Json &tensor) {
    const Json &data = tensor.at("data");
    if (!data.is_array() || data.size() != descriptor.elementCount()) {
        throw Failure("the data of " + tensor.at("name").dump() + " does not fill its shape");
    }
    return data;
}

std::string describe(const char *type, const std::vector<uint32_t> &shape) {
    return type + Json(shape).dump();
}

} // namespace

const DataType &DataType::named(const std::string &name) {
    for (const DataType &type : dataTypes) {
        if (name == type.name) return type;
    }
    throw Failure("there is no data type " + name);
}

Descriptor::Descriptor(const Json &json) : type(&DataType::named(json.at("dataType"))) {
    for (const Json &size : json.at("shape"))
        shape.push_back(uint32_t(parseBits(DataType::named("uint32"), size)));
}

uint64_t Descriptor::elementCount() const {
    // Far above any limit, and low enough to be multiplied by a width.
    constexpr uint64_t most = uint64_t{1} << 56;
    uint64_t count = 1;
    for (uint32_t size : shape) count = size && count > most / size ? most : count * size;
    return count;
}

uint64_t Descriptor::byteLength() const {
    return (elementCount() * type->bits + 7) / 8;
}

WNNOperandDescriptor Descriptor::forOperand() const {
    return {nullptr, type->value, shape.size(), shape.data()};
}

void Descriptor::skipIfTooLarge(const Device &device) const {
    if (byteLength() <= device.maxTensorByteLength) return;
    throw Skip(describe(type->name, shape) + " takes " + std::to_string(byteLength()) +
               " bytes, and maxTensorByteLength is " + std::to_string(device.maxTensorByteLength));
}

void Descriptor::requireSameAs(WNNOperand operand) const {
    const WNNShape sizes = wnnOperandGetShape(operand);
    const char *name = "?";
    for (const DataType &each : dataTypes) {
        if (each.value == wnnOperandGetDataType(operand)) name = each.name;
    }
    const std::string actual = describe(name, {sizes.sizes, sizes.sizes + sizes.rank});
    const std::string expected = describe(type->name, shape);
    if (actual != expected) throw Failure("a result is " + actual + ", not " + expected);
}

double parseFloat(const Json &json) {
    return json.is_string() ? std::stod(json.get<std::string>()) : json.get<double>();
}

Bytes encode(const Descriptor &descriptor, const Json &tensor) {
    const DataType &type = *descriptor.type;
    const Json *data = tensor.contains("fill") ? nullptr : &elementsOf(descriptor, tensor);
    const uint64_t fill = data ? 0 : parseBits(type, tensor["fill"]), count = descriptor.elementCount();
    Bytes bytes(descriptor.byteLength());
    for (uint64_t index = 0; index < count; index++) {
        const uint64_t bits = data ? parseBits(type, (*data)[index]) : fill;
        if (type.bits == 4) {
            bytes[index / 2] |= uint8_t(bits << index % 2 * 4);
        } else {
            std::memcpy(&bytes[index * type.bits / 8], &bits, type.bits / 8);
        }
    }
    return bytes;
}

void compare(const Descriptor &descriptor, const Bytes &actual, const Json &expected, const Json &tolerance) {
    const DataType &type = *descriptor.type;
    const std::string metric = tolerance.at("metric");
    if (metric != "ULP" && metric != "ATOL") throw Failure("there is no metric " + metric);
    const bool absolute = metric == "ATOL" && type.kind == DataType::Float;
    const double limit = tolerance.at("value");
    const Bytes wanted = encode(descriptor, expected);
    const Json *data = expected.contains("fill") ? nullptr : &expected["data"];
    const auto source = [&](uint64_t index) -> const Json & {
        return data ? (*data)[index] : expected["fill"];
    };

    const uint64_t count = descriptor.elementCount();
    uint64_t wrong = 0, worst = 0;
    double greatest = 0;
    for (uint64_t index = 0; index < count; index++) {
        const uint64_t bits = load(type, actual, index);
        const double distance = absolute ? absoluteDistance(floatValue(type, bits), parseFloat(source(index)))
                                         : ulpDistance(type, bits, load(type, wanted, index));
        wrong += distance > limit;
        if (distance > greatest) {
            greatest = distance;
            worst = index;
        }
    }
    if (wrong == 0) return;
    std::ostringstream message;
    message << expected.at("name").get<std::string>() << '[' << worst << "] is "
            << format(type, load(type, actual, worst)) << ", not " << source(worst) << ": " << metric
            << " distance " << greatest << ", tolerance " << limit << " (" << wrong << " of " << count
            << " elements are wrong)";
    throw Failure(message.str());
}
