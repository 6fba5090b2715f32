#include "js.hpp"

#include <algorithm>

namespace js {
namespace {

// Calls a function of Node-API whose last parameter receives the result.
template <class Result, class Function, class... Arguments>
Result get(Function function, Arguments... arguments) {
    Result result{};
    check(function(arguments..., &result));
    return result;
}

// What a value from wrap() points to.
struct Slot {
    std::unique_ptr<Resource> resource;
    int64_t weight = 0;

    void setWeight(napi_env env, int64_t bytes) {
        int64_t total = 0;
        napi_adjust_external_memory(env, bytes - std::exchange(weight, bytes), &total);
    }
};

Slot &slotOf(const Value &value) {
    return *static_cast<Slot *>(get<void *>(napi_get_value_external, value.env, value.raw));
}

void collect(napi_env env, void *data, void *) {
    const std::unique_ptr<Slot> slot(static_cast<Slot *>(data));
    slot->setWeight(env, 0);
}

napi_value callExport(napi_env env, napi_callback_info info) {
    size_t count = 0;
    void *data = nullptr;
    check(napi_get_cb_info(env, info, &count, nullptr, nullptr, &data));
    Call call{env, std::vector<napi_value>(count)};
    check(napi_get_cb_info(env, info, &count, call.arguments.data(), nullptr, nullptr));
    return static_cast<const Export *>(data)->function(call);
}

napi_value boundary(napi_env env, napi_callback_info info) noexcept {
    try {
        try {
            return callExport(env, info);
        } catch (...) {
            napi_throw(env, make(env, Failure::current()));
        }
    } catch (...) {
        // An exception is pending already, or the thread is being terminated.
    }
    return nullptr;
}

} // namespace

void check(napi_status status) {
    if (status == napi_ok) return;
    throw Failure{WNNStatus_UnknownError, "a call of Node-API failed with status " + std::to_string(status)};
}

napi_valuetype Value::type() const {
    return get<napi_valuetype>(napi_typeof, env, raw);
}

Value Value::operator[](const char *name) const {
    return {env, get<napi_value>(napi_get_named_property, env, raw, name)};
}

std::vector<Value> Value::items() const {
    std::vector<Value> items(get<uint32_t>(napi_get_array_length, env, raw));
    for (uint32_t index = 0; index < items.size(); index++) {
        items[index] = {env, get<napi_value>(napi_get_element, env, raw, index)};
    }
    return items;
}

double Value::number() const {
    return get<double>(napi_get_value_double, env, raw);
}

bool Value::boolean() const {
    return get<bool>(napi_get_value_bool, env, raw);
}

std::string Value::string() const {
    std::string result(get<size_t>(napi_get_value_string_utf8, env, raw, nullptr, 0), '\0');
    check(napi_get_value_string_utf8(env, raw, result.data(), result.size() + 1, nullptr));
    return result;
}

std::span<uint8_t> Value::bytes() const {
    size_t length = 0;
    void *data = nullptr;
    check(napi_get_typedarray_info(env, raw, nullptr, &length, &data, nullptr, nullptr));
    return {static_cast<uint8_t *>(data), length};
}

Resource *Value::resource() const {
    return slotOf(*this).resource.get();
}

void Value::addWeight(uint64_t bytes) const {
    Slot &slot = slotOf(*this);
    slot.setWeight(env, slot.weight + static_cast<int64_t>(bytes));
}

void Value::release() const {
    Slot &slot = slotOf(*this);
    slot.resource.reset();
    slot.setWeight(env, 0);
}

void Value::call(const std::vector<napi_value> &arguments) const {
    get<napi_value>(napi_call_function, env, undefined(env), raw, arguments.size(), arguments.data());
}

Value Call::operator[](size_t index) const {
    return {env, index < arguments.size() ? arguments[index] : undefined(env)};
}

napi_value methods(napi_env env, std::span<const Export> exports) {
    napi_value result = object(env, {});
    for (const Export &entry : exports) {
        void *data = const_cast<Export *>(&entry);
        auto function =
            get<napi_value>(napi_create_function, env, entry.name, NAPI_AUTO_LENGTH, boundary, data);
        check(napi_set_named_property(env, result, entry.name, function));
    }
    return result;
}

napi_value wrap(napi_env env, std::unique_ptr<Resource> resource, uint64_t weight) {
    auto slot = std::make_unique<Slot>(Slot{std::move(resource)});
    auto value = get<napi_value>(napi_create_external, env, slot.get(), collect, nullptr);
    slot.release()->setWeight(env, static_cast<int64_t>(weight));
    return value;
}

napi_value undefined(napi_env env) {
    return get<napi_value>(napi_get_undefined, env);
}

napi_value array(napi_env env, const std::vector<napi_value> &items) {
    auto result = get<napi_value>(napi_create_array, env);
    for (uint32_t index = 0; index < items.size(); index++) {
        check(napi_set_element(env, result, index, items[index]));
    }
    return result;
}

napi_value object(napi_env env, std::initializer_list<std::pair<const char *, napi_value>> properties) {
    auto result = get<napi_value>(napi_create_object, env);
    for (const auto &[name, value] : properties) check(napi_set_named_property(env, result, name, value));
    return result;
}

napi_value make(napi_env env, double number) {
    return get<napi_value>(napi_create_double, env, number);
}

napi_value make(napi_env env, std::string_view string) {
    return get<napi_value>(napi_create_string_utf8, env, string.data(), string.size());
}

napi_value make(napi_env env, const Bytes &bytes) {
    void *data = nullptr;
    auto buffer = get<napi_value>(napi_create_arraybuffer, env, bytes.size(), &data);
    std::ranges::copy(bytes, static_cast<uint8_t *>(data));
    return buffer;
}

napi_value make(napi_env env, const Failure &failure) {
    auto error = get<napi_value>(napi_create_error, env, nullptr, make(env, failure.message));
    check(napi_set_named_property(env, error, "status", make(env, failure.status)));
    return error;
}

} // namespace js
