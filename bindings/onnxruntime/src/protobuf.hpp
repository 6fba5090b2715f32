// Writes protobuf's wire format. The protobuf library would do, but a second copy of it, or of ONNX's
// generated messages, can collide with those in the host process.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace provider {

/// Joining the bytes of two messages merges them: lists grow, and nested messages merge in turn.
class Message {
  public:
    Message &integer(int field, int64_t value) {
        varint(field << 3 | VARINT);
        varint(value);
        return *this;
    }

    Message &real(int field, float value) {
        uint32_t bits;
        std::memcpy(&bits, &value, sizeof bits);
        varint(field << 3 | FIXED32);
        for (int shift = 0; shift < 32; shift += 8) bytes_.push_back(char(bits >> shift));
        return *this;
    }

    /// The caller will append the last `pending` bytes of the field to the finished outermost message.
    Message &text(int field, std::string_view value, size_t pending = 0) {
        varint(field << 3 | DELIMITED);
        varint(value.size() + pending);
        bytes_ += value;
        return *this;
    }

    Message &message(int field, const Message &value, size_t pending = 0) {
        return text(field, value.bytes_, pending);
    }

    Message &merge(const Message &other) {
        bytes_ += other.bytes_;
        return *this;
    }

    const std::string &bytes() const { return bytes_; }

  private:
    enum WireType { VARINT = 0, DELIMITED = 2, FIXED32 = 5 };

    void varint(uint64_t value) {
        for (; value >= 0x80; value >>= 7) bytes_.push_back(char(value | 0x80));
        bytes_.push_back(char(value));
    }

    std::string bytes_;
};

} // namespace provider
