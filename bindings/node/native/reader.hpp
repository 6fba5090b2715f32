// Turns values that have been through Web IDL's conversions into the arguments of C functions.

#pragma once

#include "addon.hpp"

// It owns the strings and arrays that its results point to. `undefined` leaves a target at its default.
class Reader {
  public:
    template <class Target> void read(js::Value value, Target &target) {
        if (!value.isUndefined()) convert(value, target);
    }

    template <class Item> void read(js::Value value, size_t &count, const Item *&items) {
        if (value.isUndefined()) return;
        const std::vector<js::Value> values = value.items();
        // One more, since a null pointer would make an empty array absent.
        std::vector<Item> &converted = keep(std::vector<Item>(values.size() + 1));
        for (size_t index = 0; index < values.size(); index++) convert(values[index], converted[index]);
        count = values.size();
        items = converted.data();
    }

    // For an array that may be given as a count alone.
    template <class Item> void readCountOrArray(js::Value value, size_t &count, const Item *&items) {
        if (value.type() == napi_number) return convert(value, count);
        read(value, count, items);
    }

    // The data type and the shape, into any struct that has them.
    template <class Descriptor> void readDescriptor(js::Value value, Descriptor &descriptor) {
        read(value["dataType"], descriptor.dataType);
        read(value["shape"], descriptor.rank, descriptor.shape);
    }

  private:
    template <class Number>
        requires std::is_arithmetic_v<Number>
    void convert(js::Value value, Number &number) {
        // WNNBool is a number too.
        number = static_cast<Number>(value.type() == napi_boolean ? value.boolean() : value.number());
    }

    template <class Enum>
        requires std::is_enum_v<Enum>
    void convert(js::Value value, Enum &enumerator) {
        enumerator = value.enumerator<Enum>();
    }

    void convert(js::Value value, WNNStringView &string) { string = view(keep(value.string())); }

    void convert(js::Value value, WNNOperand &operand) {
        operand = value["handle"].as<Operand>().handle.get();
    }

    void convert(js::Value value, WNNNumber &number) {
        if (value.type() != napi_bigint) {
            number = WNN_DOUBLE(value.number());
            return;
        }
        bool isSigned = false, isUnsigned = false;
        js::check(napi_get_value_bigint_int64(value.env, value.raw, &number.asInt64, &isSigned));
        js::check(napi_get_value_bigint_uint64(value.env, value.raw, &number.asUint64, &isUnsigned));
        number = isSigned ? WNN_INT64(number.asInt64) : WNN_UINT64(number.asUint64);
    }

    template <class Kept> Kept &keep(Kept value) {
        const auto owner = std::make_shared<Kept>(std::move(value));
        kept.push_back(owner);
        return *owner;
    }

    std::vector<std::shared_ptr<void>> kept;
};

// These take over the result of a builder's call, and throw if it is invalid.
napi_value makeOperand(napi_env env, WNNOperand operand);
napi_value makeOperand(napi_env env, WNNOperandList operands);

inline WNNGraphBuilder builderOf(const js::Call &call) {
    return call[0].as<Builder>().handle.get();
}
