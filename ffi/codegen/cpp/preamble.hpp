// SPDX-License-Identifier: MIT OR Apache-2.0
// Generated from the sources in ffi/ by `make header`.

// libwebnn for C++17. Nothing here throws but for lack of memory, so it works without exceptions.
//
// Each name is that of webnn.h without its prefix, and webnn.h has the documentation.
// - wnnGraphBuilderAdd(builder, a, b, NULL) is builder.add(a, b).
// - A handle holds one reference. get() lends it to C, and adopt() takes one over from C.
// - A struct starts with the defaults and owns its strings and arrays. `label` and `nextInChain` come
//   last, so that {OperandDataType::Float32, {1, 3}} is a descriptor.
// - An array or bytes as an argument is a view of a container, of a braced list or of {pointer, count}.
// - A function with a future takes a mode and any callable in place of the callback info.

#ifndef WEBNN_HPP_
#define WEBNN_HPP_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "webnn.h"

// windows.h and Xlib.h take these names for macros.
#pragma push_macro("max")
#pragma push_macro("min")
#pragma push_macro("None")
#pragma push_macro("Status")
#pragma push_macro("Success")
#undef max
#undef min
#undef None
#undef Status
#undef Success

namespace wnn {

namespace detail {
template <class Container> using Data = decltype(std::data(std::declval<Container &>()));
template <class From, class To> using IfConvertible = std::enable_if_t<std::is_convertible_v<From, To>>;
} // namespace detail

/// A view of an array, for the length of a call.
template <class T> class Span {
  public:
    Span() = default;
    Span(T *data, size_t size) : data_(data), size_(size) {}
    Span(const std::initializer_list<std::remove_const_t<T>> &list) : Span(list.begin(), list.size()) {}
    template <class Container, class = detail::IfConvertible<detail::Data<Container>, T *>>
    Span(Container &&container) : Span(std::data(container), std::size(container)) {}

    T *data() const { return data_; }
    size_t size() const { return size_; }

  private:
    T *data_ = nullptr;
    size_t size_ = 0;
};

/// A view of memory, for the length of a call. `Void` is `void` or `const void`.
template <class Void> class BytesOf {
  public:
    BytesOf(Void *data, size_t size) : data_(data), size_(size) {}
    template <class Container, class = detail::IfConvertible<detail::Data<Container>, Void *>,
              class = std::enable_if_t<!std::is_same_v<std::decay_t<Container>, BytesOf>>>
    BytesOf(Container &&container) : BytesOf(std::data(container), std::size(container) * sizeof *std::data(container)) {
        static_assert(std::is_trivially_copyable_v<std::remove_pointer_t<detail::Data<Container>>>);
    }

    Void *data() const { return data_; }
    size_t size() const { return size_; }

  private:
    Void *data_;
    size_t size_;
};

using Bytes = BytesOf<const void>;
using MutableBytes = BytesOf<void>;

/// An array in a struct. It is absent until it is assigned, and an empty container makes it empty.
template <class T> class List {
  public:
    List() = default;
    List(std::initializer_list<T> list) : items_(list), isPresent_(true) {}
    template <class Container, class = detail::IfConvertible<detail::Data<const Container>, const T *>>
    List(const Container &container)
        : items_(std::data(container), std::data(container) + std::size(container)), isPresent_(true) {}

    bool isPresent() const { return isPresent_; }
    const T *data() const { return items_.data(); }
    size_t size() const { return items_.size(); }
    const T *begin() const { return data(); }
    const T *end() const { return data() + size(); }
    const T &operator[](size_t index) const { return items_[index]; }

  private:
    std::vector<T> items_;
    bool isPresent_ = false;
};

/// The `splits` of GraphBuilder::split() that cut an axis into parts of equal size.
inline Span<const uint32_t> equalParts(size_t count) { return {nullptr, count}; }

using Shape = std::vector<uint32_t>;

/// Any number, kept exactly. It is absent until it is assigned.
struct Number {
    WNNNumber value = WNN_NUMBER_INIT;

    Number() = default;
    template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>> Number(T number) {
        if constexpr (std::is_floating_point_v<T>) {
            value = WNN_DOUBLE(static_cast<double>(number));
        } else if constexpr (std::is_signed_v<T>) {
            value = WNN_INT64(number);
        } else {
            value = WNN_UINT64(number);
        }
    }
};

namespace detail {

/// Holds the C forms of arguments for the length of a call.
class Arena {
  public:
    /// Never null, since C takes that for an absent array.
    template <class Range, class Convert> auto *array(const Range &range, Convert convert) {
        using C = decltype(convert(*range.data()));
        const size_t count = range.size();
        std::shared_ptr<C[]> items(new C[count]);
        for (size_t i = 0; i < count; i++) items.get()[i] = convert(range.data()[i]);
        blocks_.push_back(items);
        return items.get();
    }

    template <class C> C *keep(const C &value) {
        return array(Span<const C>(&value, 1), [](const C &same) { return same; });
    }

  private:
    std::vector<std::shared_ptr<void>> blocks_;
};

template <class C, class Convert> auto copyArray(const C *items, size_t count, Convert convert) {
    std::vector<decltype(convert(*items))> copy;
    for (size_t i = 0; i < count; i++) copy.push_back(convert(items[i]));
    return copy;
}

/// For a temporary that is an argument of the call that uses the address.
template <class C> const C *address(const C &value) { return &value; }

inline WNNStringView toC(std::string_view text, Arena &) { return {text.data(), text.size()}; }
inline WNNNumber toC(const Number &number, Arena &) { return number.value; }
inline WNNShape toC(const Shape &shape, Arena &) { return {shape.size(), shape.data()}; }
inline std::string fromC(WNNStringView text) { return text.data ? std::string(text.data, text.length) : std::string(); }
inline Shape fromC(WNNShape shape) { return Shape(shape.sizes, shape.sizes + shape.rank); }

template <class Derived, class C> class Handle {
  public:
    Handle() = default;
    Handle(std::nullptr_t) {}
    Handle(const Handle &other) : handle_(other.handle_) { Derived::addRef(handle_); }
    Handle(Handle &&other) noexcept : handle_(other.detach()) {}
    ~Handle() { Derived::release(handle_); }

    Handle &operator=(Handle other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }

    /// Takes over a reference that the caller holds.
    static Derived adopt(C handle) {
        Derived object;
        object.handle_ = handle;
        return object;
    }

    /// Gives the reference to the caller, and becomes null.
    [[nodiscard]] C detach() { return std::exchange(handle_, nullptr); }

    C get() const { return handle_; }
    explicit operator bool() const { return handle_ != nullptr; }

  private:
    C handle_ = nullptr;
};

} // namespace detail

/// What a `nextInChain` points to.
struct Extension {
    const Extension *next = nullptr;

    /// The C form of the chain that starts here.
    virtual WNNChainedStruct *link(detail::Arena &arena) const = 0;

  protected:
    Extension() = default;
    Extension(const Extension &) = default;
    Extension &operator=(const Extension &) = default;
    ~Extension() = default;
};
