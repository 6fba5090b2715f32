/* The life of contexts, graphs and tensors. */
#include "harness.h"

static void objects_are_released_in_any_order(void) {
    enum { OBJECTS = 8 };
    srand(1);
    /* Each object goes first once, and last once. The others are shuffled. */
    for (int round = 0; round < OBJECTS; round++) {
        WNNInstance own_instance = wnnCreateInstance(NULL);
        WNNContext own = wnnInstanceCreateContext(own_instance, NULL);
        WNNGraphBuilder builder = wnnContextCreateGraphBuilder(own, NULL);
        WNNOperand x = input(builder, "x", WNNOperandDataType_Float32, 4);
        WNNGraph graph = linear_graph(own, 4, 2, 0);
        WNNNamedTensor in = {NULL, WNN_STRING("x"), floats_on(own, 0, "", 4)};
        WNNNamedTensor out = {NULL, WNN_STRING("y"), floats_on(own, 0, "", 4)};
        WNNQueue queue = wnnContextGetQueue(own, 0);
        OK(wnnContextDispatch(own, graph, 1, &in, 1, &out, NULL));

        int order[OBJECTS];
        for (int i = 0; i < OBJECTS; i++) order[i] = (round + i) % OBJECTS;
        for (int i = OBJECTS - 2; i > 1; i--) {
            int other = 1 + rand() % i, kept = order[i];
            order[i] = order[other];
            order[other] = kept;
        }
        for (int i = 0; i < OBJECTS; i++) {
            switch (order[i]) {
            case 0: wnnInstanceRelease(own_instance); break;
            case 1: wnnContextRelease(own); break;
            case 2: wnnGraphBuilderRelease(builder); break;
            case 3: CHECK(wnnOperandGetShape(x).sizes[0] == 4), wnnOperandRelease(x); break;
            case 4: CHECK(wnnGraphGetInputCount(graph) == 1), wnnGraphRelease(graph); break;
            case 5: CHECK(wnnTensorGetByteLength(in.tensor) == 16), wnnTensorRelease(in.tensor); break;
            case 6: OK(wnnTensorDestroy(out.tensor)), wnnTensorRelease(out.tensor); break;
            case 7: OK(wnnQueueAwaitWorkDone(queue)), wnnQueueRelease(queue); break;
            }
        }
    }
}

static void a_context_works_after_its_instance_is_released(void) {
    wnnInstanceRelease(instance);
    instance = NULL;
    WNNGraph graph = linear_graph(context, 2, 2, 1);
    WNNTensor x = floats("x", 2), y = floats("y", 2);
    wnnTensorAddRef(y);
    wnnTensorRelease(y);
    WRITE(x, 1, 2);
    OK(dispatch(graph, x, y));
    HOLDS(y, 3, 5);
    wnnGraphRelease(graph), wnnTensorRelease(x), wnnTensorRelease(y);
}

static void a_new_tensor_is_zero_and_knows_itself(void) {
    WNNTensor tensor = floats("mask", 3);
    HOLDS(tensor, 0, 0, 0);
    WNNShape shape = wnnTensorGetShape(tensor);
    CHECK(shape.rank == 1 && shape.sizes[0] == 3 && wnnTensorGetByteLength(tensor) == 12);
    CHECK(equals(wnnTensorGetLabel(tensor), "mask") &&
          wnnTensorGetDataType(tensor) == WNNOperandDataType_Float32);
    CHECK(wnnTensorIsReadable(tensor) && wnnTensorIsWritable(tensor) && !wnnTensorIsConstant(tensor));
    wnnTensorRelease(tensor);
}

static void destroyed_tensors_and_graphs_are_refused(void) {
    WNNGraph graph = linear_graph(context, 1, 2, 0);
    WNNTensor x = floats("x", 1), y = floats("y", 1), gone = floats("gone", 1);
    float value = 0;
    OK(wnnTensorDestroy(gone));
    OK(wnnTensorDestroy(gone));
    FAILS(wnnContextWriteTensor(context, gone, &value, 4), TypeError, "gone", "destroyed");
    FAILS(wnnContextReadTensor(context, gone, &value, 4), TypeError, "gone", "destroyed");
    FAILS(dispatch(graph, gone, y), TypeError, "gone", "destroyed");
    FAILS(dispatch(graph, x, gone), TypeError, "gone", "destroyed");
    CHECK(wnnTensorGetByteLength(gone) == 4);

    /* Work that was submitted goes on. */
    WRITE(x, 4);
    OK(dispatch(graph, x, y));
    OK(wnnGraphDestroy(graph));
    OK(wnnGraphDestroy(graph));
    OK(wnnTensorDestroy(x));
    HOLDS(y, 8);
    WNNTensor other = floats("other", 1);
    FAILS(dispatch(graph, other, y), InvalidStateError, "graph", "destroyed");
    wnnGraphRelease(graph), wnnTensorRelease(x), wnnTensorRelease(y), wnnTensorRelease(gone),
        wnnTensorRelease(other);
}

static void a_destroyed_context_is_inert(void) {
    WNNGraph graph = linear_graph(context, 1, 2, 0);
    WNNTensor x = floats("x", 1), y = floats("y", 1);
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand operand = input(builder, "x", WNNOperandDataType_Float32, 1);
    WNNNamedOperand output = {NULL, WNN_STRING("y"), wnnGraphBuilderAbs(builder, operand, NULL)};
    WNNCommandBuffer commands = pass(graph, x, y);
    CHECK(wnnContextGetLostReason(context) == WNNLostReason_Undefined);
    OK(wnnContextDestroy(context));
    OK(wnnContextDestroy(context));
    CHECK(wnnContextGetLostReason(context) == WNNLostReason_Destroyed);

    float value = 0;
    WNNTensorDescriptor scalar = {.dataType = WNNOperandDataType_Float32};
    REFUSED(wnnContextCreateTensor(context, &scalar), InvalidStateError, "destroyed");
    REFUSED(wnnContextCreateGraphBuilder(context, NULL), InvalidStateError, "destroyed");
    REFUSED(wnnGraphBuilderBuild(builder, 1, &output, NULL), InvalidStateError, "destroyed");
    wnnOperandRelease(wnnGraphBuilderAbs(builder, operand, NULL));
    REPORTED(InvalidStateError, "abs", "destroyed");
    FAILS(wnnContextWriteTensor(context, x, &value, 4), InvalidStateError, "destroyed");
    FAILS(wnnContextReadTensor(context, y, &value, 4), InvalidStateError, "destroyed");
    FAILS(dispatch(graph, x, y), InvalidStateError, "destroyed");
    FAILS(submit(0, commands), InvalidStateError, "destroyed");
    OK(wnnTensorDestroy(x));
    OK(wnnGraphDestroy(graph));
    wnnGraphRelease(graph), wnnTensorRelease(x), wnnTensorRelease(y), wnnCommandBufferRelease(commands);
    wnnOperandRelease(operand), wnnOperandRelease(output.operand), wnnGraphBuilderRelease(builder);
}

/* A read that the device has finished succeeds, so this repeats until it catches one that is pending. */
static void check_pending_read(bool destroys_context) {
    for (int work = 1;; work *= 2) {
        CHECK(work <= 64);
        WNNGraph graph = slow_graph();
        WNNTensor x = floats("x", 4), y = floats("y", 4);
        Completion read = {0};
        WRITE(x, 1, 2, 3, 4);
        for (int i = 0; i < work; i++) OK(dispatch(graph, x, y));
        WNNFuture future = wnnContextReadTensorAsync(context, y, on_read(WNNCallbackMode_WaitAnyOnly, &read));
        OK(destroys_context ? wnnContextDestroy(context) : wnnTensorDestroy(y));
        await_future(future);
        wnnGraphRelease(graph), wnnTensorRelease(x), wnnTensorRelease(y);
        CHECK(read.calls == 1);
        if (read.status != WNNStatus_Success) {
            CHECK(read.status == WNNStatus_InvalidStateError && strstr(read.message, "destroyed"));
            return;
        }
        CHECK(read.data[3] == 4);
        wnnContextRelease(context);
        context = wnnInstanceCreateContext(instance, NULL);
    }
}

static void destroying_a_tensor_fails_its_pending_read(void) {
    check_pending_read(false);
}

static void destroying_a_context_fails_its_pending_read(void) {
    check_pending_read(true);
}

static void wrong_sizes_and_usages_are_refused(void) {
    WNNGraph graph = linear_graph(context, 2, 2, 0);
    WNNTensor x = floats("x", 2), y = floats("y", 2), longer = floats("longer", 3);
    float data[3] = {0};
    WRITE(x, 1, 2);
    FAILS(wnnContextWriteTensor(context, x, data, 12), TypeError, "wnnContextWriteTensor", "12", "8");
    FAILS(wnnContextWriteTensor(context, x, data, 4), TypeError, "4", "8");
    FAILS(wnnContextWriteTensor(context, x, NULL, 8), TypeError, "data is NULL");
    FAILS(wnnContextWriteTensor(context, x, data, SIZE_MAX), TypeError, "more than memory can hold");
    FAILS(wnnContextReadTensor(context, x, data, 4), TypeError, "4", "8");
    FAILS(dispatch(graph, longer, y), TypeError, "longer", "float32[2]", "float32[3]");
    FAILS(dispatch(graph, x, x), TypeError, "both input 'x' and output 'y'");
    FAILS(dispatch(graph, x, NULL), TypeError, "outputs[0]: tensor is NULL");
    WNNNamedTensor in = {NULL, WNN_STRING("z"), x}, out = {NULL, WNN_STRING("y"), y};
    FAILS(wnnContextDispatch(context, graph, 1, &in, 1, &out, NULL), TypeError, "no input 'z'");
    FAILS(wnnContextDispatch(context, graph, 0, NULL, 1, &out, NULL), TypeError, "'x'", "no tensor");
    HOLDS(x, 1, 2);

    WNNTensorDescriptor descriptor = {.dataType = WNNOperandDataType_Float32};
    WNNTensor closed = wnnContextCreateTensor(context, &descriptor);
    FAILS(wnnContextWriteTensor(context, closed, data, 4), TypeError, "writable");
    FAILS(wnnContextReadTensor(context, closed, data, 4), TypeError, "readable");

    descriptor.rank = 2;
    descriptor.shape = (uint32_t[]){3, 0};
    REFUSED(wnnContextCreateTensor(context, &descriptor), TypeError, "0");
    descriptor.shape = (uint32_t[]){1 << 30, 1 << 30};
    REFUSED(wnnContextCreateTensor(context, &descriptor), TypeError, "1073741824");
    descriptor.shape = NULL;
    REFUSED(wnnContextCreateTensor(context, &descriptor), TypeError, "shape is NULL");
    wnnGraphRelease(graph), wnnTensorRelease(x), wnnTensorRelease(y), wnnTensorRelease(longer),
        wnnTensorRelease(closed);
}

static void objects_of_another_context_are_refused(void) {
    WNNContext other = wnnInstanceCreateContext(instance, NULL);
    WNNGraph graph = linear_graph(context, 1, 2, 0), foreign_graph = linear_graph(other, 1, 2, 0);
    WNNTensor x = floats("x", 1), y = floats("y", 1), foreign = floats_on(other, 0, "foreign", 1);
    float value = 0;
    FAILS(wnnContextWriteTensor(context, foreign, &value, 4), TypeError, "foreign", "another context");
    FAILS(wnnContextReadTensor(context, foreign, &value, 4), TypeError, "foreign", "another context");
    FAILS(dispatch(graph, foreign, y), TypeError, "foreign", "another context");
    FAILS(dispatch(foreign_graph, x, y), TypeError, "graph", "another context");

    WNNConstantTensorDescriptor scalar = {.dataType = WNNOperandDataType_Float32};
    WNNTensor constant = wnnContextCreateConstantTensor(other, &scalar, &value, 4);
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    wnnOperandRelease(wnnGraphBuilderConstantTensor(builder, constant));
    REPORTED(TypeError, "another context");

    WNNQueue queue = wnnContextGetQueue(context, 0), foreign_queue = wnnContextGetQueue(other, 0);
    WNNCommandBuffer commands = end_pass(wnnContextCreateCommandEncoder(other, NULL));
    FAILS(submit(0, commands), TypeError, "another context");
    FAILS(wnnQueueWait(queue, foreign_queue, 0), TypeError, "another context");

    wnnCommandBufferRelease(commands), wnnQueueRelease(queue), wnnQueueRelease(foreign_queue);
    wnnGraphBuilderRelease(builder), wnnGraphRelease(graph), wnnGraphRelease(foreign_graph);
    wnnTensorRelease(x), wnnTensorRelease(y), wnnTensorRelease(foreign), wnnTensorRelease(constant);
    wnnContextRelease(other);
}

static void a_constant_tensor_serves_builders_only(void) {
    float data[] = {10, 20};
    WNNConstantTensorDescriptor descriptor = {NULL, WNN_STRING("bias"), WNNOperandDataType_Float32, 1,
                                              (uint32_t[]){2}};
    REFUSED(wnnContextCreateConstantTensor(context, &descriptor, data, 4), TypeError, "4", "8");
    WNNTensor bias = wnnContextCreateConstantTensor(context, &descriptor, data, sizeof data);
    WNNTensor x = floats("x", 2), y = floats("y", 2);
    data[0] = -1;
    CHECK(wnnTensorIsConstant(bias));
    FAILS(wnnContextReadTensor(context, bias, data, sizeof data), TypeError, "bias");
    FAILS(wnnContextWriteTensor(context, bias, data, sizeof data), TypeError, "bias");

    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    wnnOperandRelease(wnnGraphBuilderConstantTensor(builder, x));
    REPORTED(TypeError, "constant");
    WNNOperand a = input(builder, "x", WNNOperandDataType_Float32, 2),
               b = wnnGraphBuilderConstantTensor(builder, bias);
    WNNGraph graph = finish(builder, wnnGraphBuilderAdd(builder, a, b, NULL));
    FAILS(dispatch(graph, bias, y), TypeError, "bias", "constant");
    OK(wnnTensorDestroy(bias));
    WRITE(x, 1, 2);
    OK(dispatch(graph, x, y));
    HOLDS(y, 11, 22);
    wnnOperandRelease(a), wnnOperandRelease(b), wnnGraphRelease(graph);
    wnnTensorRelease(bias), wnnTensorRelease(x), wnnTensorRelease(y);
}

static void adapters_are_listed_and_chosen(void) {
    size_t count = wnnInstanceGetAdapterCount(instance);
    CHECK(count > 0);
    REFUSED(wnnInstanceGetAdapter(instance, count), TypeError, "adapters");
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.label = WNN_STRING("chosen");
    options.adapter = wnnInstanceGetAdapter(instance, count - 1);
    WNNContext chosen = wnnInstanceCreateContext(instance, &options);
    WNNAdapterInfo listed = WNN_ADAPTER_INFO_INIT, used = WNN_ADAPTER_INFO_INIT;
    OK(wnnAdapterGetInfo(options.adapter, &listed));
    OK(wnnContextGetAdapterInfo(chosen, &used));
    CHECK(used.name.length > 0 && used.name.length == listed.name.length);
    CHECK(memcmp(used.name.data, listed.name.data, used.name.length) == 0);
    CHECK(wnnContextIsAccelerated(chosen) == (used.adapterType != WNNAdapterType_Software));
    CHECK(equals(wnnContextGetLabel(chosen), "chosen") && wnnContextGetQueueCount(chosen) == 1);
    wnnContextRelease(chosen), wnnAdapterRelease(options.adapter);
}

int main(int argc, char **argv) {
    const Test tests[] = {
        TEST(objects_are_released_in_any_order),
        TEST(a_context_works_after_its_instance_is_released),
        TEST(a_new_tensor_is_zero_and_knows_itself),
        TEST(destroyed_tensors_and_graphs_are_refused),
        TEST(a_destroyed_context_is_inert),
        TEST(destroying_a_tensor_fails_its_pending_read),
        TEST(destroying_a_context_fails_its_pending_read),
        TEST(wrong_sizes_and_usages_are_refused),
        TEST(objects_of_another_context_are_refused),
        TEST(a_constant_tensor_serves_builders_only),
        TEST(adapters_are_listed_and_chosen),
    };
    return run_tests(tests, COUNT(tests), argc, argv);
}
