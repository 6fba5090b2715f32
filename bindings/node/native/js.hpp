// JavaScript values, over Node-API.
//
// Any call of Node-API may fail, since a worker can be terminated between two of them. Here that is always
// an exception, which ends at the boundary. node-addon-api aborts the process in some of those cases.

#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

#include <node_api.h>

#include "generated/enums.hpp"
#include "library.hpp"

namespace js {

using Bytes = std::vector<uint8_t>;

// Throws a Failure unless the call succeeded.
void check(napi_status status);

// What an opaque value holds. It goes when the value is collected or released.
struct Resource {
    virtual ~Resource() = default;
};

// A value that is valid until the current call from JavaScript, or the current task of the Mailbox, returns.
struct Value {
    napi_env env;
    napi_value raw;

    napi_valuetype type() const;
    bool isUndefined() const { return type() == napi_undefined; }
    Value operator[](const char *name) const;
    std::vector<Value> items() const;
    double number() const;
    bool boolean() const;
    std::string string() const;
    // The contents of a Uint8Array.
    std::span<uint8_t> bytes() const;

    template <class Enum> Enum enumerator() const {
        const std::string name = string();
        for (const auto &entry : enumerators(Enum{})) {
            if (entry.name == name) return entry.value;
        }
        throw Failure{WNNStatus_TypeError, "'" + name + "' is not a value of the enum"};
    }

    // The resource in a value from wrap().
    template <class Type> Type &as() const {
        auto *typed = dynamic_cast<Type *>(resource());
        if (!typed) throw Failure{WNNStatus_InvalidStateError, "the object has been released"};
        return *typed;
    }

    // Tells the garbage collector that collecting this value from wrap() frees so many more bytes.
    void addWeight(uint64_t bytes) const;
    // Drops the resource now.
    void release() const;
    void call(const std::vector<napi_value> &arguments) const;

  private:
    Resource *resource() const;
};

// The arguments of a call from JavaScript.
struct Call {
    napi_env env;
    std::vector<napi_value> arguments;

    Value operator[](size_t index) const;
};

// A function for JavaScript. A null result is `undefined`, and a Failure is thrown as made by make().
struct Export {
    const char *name;
    napi_value (*function)(const Call &);
};

// An object with a method for each of `exports`, which must be static.
napi_value methods(napi_env env, std::span<const Export> exports);

napi_value wrap(napi_env env, std::unique_ptr<Resource> resource, uint64_t weight = 0);
napi_value undefined(napi_env env);
napi_value array(napi_env env, const std::vector<napi_value> &items);
napi_value object(napi_env env, std::initializer_list<std::pair<const char *, napi_value>> properties);

napi_value make(napi_env env, double number);
napi_value make(napi_env env, std::string_view string);
// An ArrayBuffer with a copy.
napi_value make(napi_env env, const Bytes &bytes);
// An Error with a `status`.
napi_value make(napi_env env, const Failure &failure);

template <class Enum>
    requires std::is_enum_v<Enum>
napi_value make(napi_env env, Enum value) {
    for (const auto &entry : enumerators(value)) {
        if (entry.value == value) return make(env, entry.name);
    }
    return undefined(env);
}

template <class Item> napi_value make(napi_env env, const std::vector<Item> &items) {
    std::vector<napi_value> values;
    for (const Item &item : items) values.push_back(make(env, item));
    return array(env, values);
}

inline napi_value make(napi_env env, WNNShape shape) {
    return make(env, std::vector<uint32_t>(shape.sizes, shape.sizes + shape.rank));
}

} // namespace js
