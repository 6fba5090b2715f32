#include "onnx_file.h"

#include "harness.h"

static Message join(Message a, Message b) {
    CHECK(a.size + b.size < sizeof a.bytes);
    memcpy(a.bytes + a.size, b.bytes, b.size);
    a.size += b.size;
    return a;
}

static Message number(int tag, int value) {
    return (Message){2, {(unsigned char)(tag << 3), (unsigned char)value}};
}

static Message data(int tag, const void *bytes, size_t size) {
    Message field = {2 + size, {(unsigned char)(tag << 3 | 2), (unsigned char)size}};
    CHECK(field.size < sizeof field.bytes);
    memcpy(field.bytes + 2, bytes, size);
    return field;
}

static Message text(int tag, const char *value) {
    return data(tag, value, strlen(value));
}

static Message nested(int tag, Message message) {
    return data(tag, message.bytes, message.size);
}

/* float32[length] */
static Message port(int tag, const char *name) {
    Message shape = nested(2, nested(1, text(2, "length")));
    return nested(tag, join(text(1, name), nested(2, nested(1, join(number(1, 1), shape)))));
}

/* `more` is the rest of its graph. */
static Message model(const char *operator, Message more) {
    Message node = join(join(text(1, "x"), text(1, "w")), join(text(2, "y"), text(4, operator)));
    Message graph = join(join(nested(1, node), port(11, "x")), join(more, port(12, "y")));
    Message property = nested(14, join(text(1, "k"), text(2, "v")));
    return join(join(number(1, 8), nested(7, graph)), join(nested(8, number(2, 17)), property));
}

Message onnx_file_without_weight(const char *operator) {
    return model(operator, (Message){0});
}

Message onnx_file(const char *operator) {
    const float three = 3;
    Message weight =
        join(join(number(1, 1), number(2, 1)), join(text(8, "w"), data(9, &three, sizeof three)));
    /* As an input that has an initializer, "w" is optional. */
    Message single = nested(1, join(number(1, 1), nested(2, nested(1, number(1, 1)))));
    Message optional = nested(11, join(text(1, "w"), nested(2, single)));
    return model(operator, join(nested(5, weight), optional));
}
