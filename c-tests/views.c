/* Buffers, and typed views of them. */
#include "harness.h"

enum { SIZE = 1024, GUARD = 0xA5 };

static WNNGraph identity_graph(WNNOperandDataType type, uint32_t length) {
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x = input(builder, "x", type, length), y = wnnGraphBuilderIdentity(builder, x, NULL);
    wnnOperandRelease(x);
    return finish(builder, y);
}

/* The buffer holds `data` in the view at `offset`, and its guard bytes everywhere outside of it. */
static void check_only_the_view_changed(WNNBuffer memory, size_t offset, const uint8_t *data, size_t size) {
    uint8_t actual[SIZE];
    OK(wnnContextReadBuffer(context, memory, 0, actual, SIZE));
    CHECK(memcmp(actual + offset, data, size) == 0);
    for (size_t i = 0; i < SIZE; i++)
        CHECK(actual[i] == GUARD || (i >= offset && i < offset + (size + 3) / 4 * 4));
}

static void bytes_around_a_view_stay_untouched(void) {
    static const uint32_t lengths[] = {1, 3, 13};
    static const size_t offsets[] = {4, 12, 256, 260};
    uint8_t guards[SIZE], data[104], zeros[104] = {0};
    memset(guards, GUARD, SIZE);
    WNNBuffer source = buffer("source", SIZE), target = buffer("target", SIZE);

    for (int type = WNNOperandDataType_Float32; type <= WNNOperandDataType_Uint4; type++) {
        for (size_t l = 0; l < COUNT(lengths); l++) {
            WNNGraph graph = identity_graph(type, lengths[l]);
            for (size_t o = 0; o < COUNT(offsets); o++) {
                WNNTensor x = view(source, offsets[(o + l) % COUNT(offsets)], type, lengths[l]);
                WNNTensor y = view(target, offsets[o], type, lengths[l]);
                size_t size = wnnTensorGetByteLength(y);
                for (size_t i = 0; i < size; i++) data[i] = (uint8_t)(1 + i + o);
                if (type >= WNNOperandDataType_Int4) data[size - 1] &= 0x0f;
                OK(wnnContextWriteTensor(context, x, data, size));

                for (int writer = 0; writer < 4; writer++) {
                    OK(wnnContextWriteBuffer(context, target, 0, guards, SIZE));
                    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
                    if (writer == 0) OK(wnnContextWriteTensor(context, y, data, size));
                    if (writer == 1) OK(record(encoder, graph, x, y));
                    if (writer == 2) OK(wnnCommandEncoderCopyTensor(encoder, x, y));
                    if (writer == 3) OK(wnnCommandEncoderClearTensor(encoder, y));
                    WNNCommandBuffer commands = end_pass(encoder);
                    OK(submit(0, commands));
                    wnnCommandBufferRelease(commands);
                    check_only_the_view_changed(target, offsets[o], writer == 3 ? zeros : data, size);
                }
                wnnTensorRelease(x), wnnTensorRelease(y);
            }
            wnnGraphRelease(graph);
        }
    }
    wnnBufferRelease(source), wnnBufferRelease(target);
}

static void one_buffer_holds_inputs_and_outputs_unless_they_overlap(void) {
    WNNGraph add = add_graph(2), twice = linear_graph(context, 2, 2, 0);
    WNNBuffer memory = buffer("arena", SIZE);
    OK(wnnContextWriteBuffer(context, memory, 0, (float[]){1, 2, 3}, 12));
    WNNTensor first = view(memory, 0, WNNOperandDataType_Float32, 2);
    WNNTensor shifted = view(memory, 4, WNNOperandDataType_Float32, 2);
    WNNTensor far = view(memory, 256, WNNOperandDataType_Float32, 2);

    WNNNamedTensor in[] = {{NULL, WNN_STRING("a"), first}, {NULL, WNN_STRING("b"), shifted}};
    OK(wnnContextDispatch(context, add, 2, in, 1, &(WNNNamedTensor){NULL, WNN_STRING("y"), far}, NULL));
    HOLDS(far, 3, 5);
    FAILS(dispatch(twice, first, shifted), TypeError, "overlap", "arena");
    HOLDS(shifted, 2, 3);

    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    OK(wnnCommandEncoderCopyTensor(encoder, far, shifted));
    WNNCommandBuffer commands = end_pass(encoder);
    OK(submit(0, commands));
    HOLDS(first, 1, 3);

    /* A view ends alone, and a buffer with its views. */
    OK(wnnTensorDestroy(shifted));
    HOLDS(first, 1, 3);
    OK(wnnBufferDestroy(memory));
    FAILS(dispatch(twice, first, far), TypeError, "destroyed");
    wnnTensorRelease(first), wnnTensorRelease(shifted), wnnTensorRelease(far), wnnBufferRelease(memory);
    wnnCommandBufferRelease(commands), wnnGraphRelease(add), wnnGraphRelease(twice);
}

static void ranges_are_checked(void) {
    WNNBuffer memory = buffer("small", 16);
    float data[4] = {0};
    REFUSED(view(memory, 2, WNNOperandDataType_Uint8, 1), TypeError, "multiple of 4");
    REFUSED(view(memory, 8, WNNOperandDataType_Float32, 3), TypeError, "small", "16");
    REFUSED(view(memory, UINT64_MAX - 3, WNNOperandDataType_Float32, 2), TypeError, "small");
    FAILS(wnnContextWriteBuffer(context, memory, 4, data, 16), TypeError, "small", "16");
    FAILS(wnnContextReadBuffer(context, memory, UINT64_MAX - 3, data, 8), TypeError, "small");
    REFUSED(wnnContextCreateBuffer(context, &(WNNBufferDescriptor){.size = UINT64_MAX}), TypeError, "size");

    WNNTensor last = view(memory, 12, WNNOperandDataType_Float32, 1);
    WNNBuffer same = wnnTensorGetBuffer(last);
    Completion read = {0};
    CHECK(wnnTensorGetOffset(last) == 12 && wnnBufferGetSize(same) == 16 &&
          equals(wnnBufferGetLabel(same), "small"));
    CHECK(wnnBufferIsReadable(same) && wnnBufferIsWritable(same));
    WRITE(last, 9);
    await_future(wnnContextReadBufferAsync(context, same, 8, 8, on_read(WNNCallbackMode_WaitAnyOnly, &read)));
    CHECK(read.status == WNNStatus_Success && read.data[0] == 0 && read.data[1] == 9);
    wnnTensorRelease(last), wnnBufferRelease(same), wnnBufferRelease(memory);
}

int main(int argc, char **argv) {
    const Test tests[] = {
        TEST(bytes_around_a_view_stay_untouched),
        TEST(one_buffer_holds_inputs_and_outputs_unless_they_overlap),
        TEST(ranges_are_checked),
    };
    return run_tests(tests, COUNT(tests), argc, argv);
}
