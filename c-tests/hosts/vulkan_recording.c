/* Recording into the command buffers of a strict engine, under validation. */
#include <pthread.h>
#include <stdint.h>

#include "consume.comp.h"
#include "host.h"
#include "no_threads.h"
#include "produce.comp.h"
#include "strict_engine.h"

enum { LENGTH = 64, BYTES = LENGTH * sizeof(float), SLICES = 3, IN_FLIGHT = 3, FRAMES = 12 };

static WNNQueue queue;

static void set_up_with(bool labels) {
    WNNInstanceThreads none = WNN_INSTANCE_THREADS_INIT;
    wnnContextRelease(context);
    wnnInstanceRelease(instance);
    counts = (Counts){0};
    forbid_threads();
    instance =
        wnnCreateInstance(&(WNNInstanceDescriptor){.nextInChain = &none.chain, .quietErrors = WNN_TRUE});
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.debugLabels = labels;
    CHECK((context = strict_context(instance, &options, false)) != NULL);
    queue = wnnContextGetQueue(context, 0);
}

static void set_up(void) {
    set_up_with(false);
}

/* The handles of tensors and graphs may outlive it. */
static void tear_down(void) {
    wnnQueueRelease(queue);
    OK(wnnContextDestroy(context));
    CHECK(counts.live_buffers == 0);
    CHECK(allow_threads() == 0);
}

static void retire(WNNTicket ticket, WNNTicketOutcome outcome) {
    OK(wnnTicketRetire(ticket, outcome));
    wnnTicketRelease(ticket);
}

/* Each of its `layers` products moves the elements one place down, and doubles them. */
static WNNGraph rotations(int layers, uint32_t slices) {
    static float weights[LENGTH][LENGTH];
    for (int i = 0; i < LENGTH; i++) weights[(i + 1) % LENGTH][i] = 2;
    WNNOperandDescriptor type = {
        .dataType = WNNOperandDataType_Float32, .rank = 2, .shape = (uint32_t[]){LENGTH, LENGTH}};
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x[16] = {wnnGraphBuilderConstant(builder, &type, weights, sizeof weights),
                        input(builder, "x", WNNOperandDataType_Float32, LENGTH)};
    x[2] = wnnGraphBuilderReshape(builder, x[1], 2, (uint32_t[]){1, LENGTH}, NULL);
    for (int i = 2; i < layers + 2; i++) x[i + 1] = wnnGraphBuilderMatmul(builder, x[i], x[0], NULL);
    x[layers + 3] = wnnGraphBuilderReshape(builder, x[layers + 2], 1, (uint32_t[]){LENGTH}, NULL);
    WNNGraph graph =
        wnnGraphBuilderBuild(builder, 1, &(WNNNamedOperand){NULL, WNN_STRING("y"), x[layers + 3]},
                             &(WNNBuildOptions){.sliceCount = slices});
    CHECK(graph != NULL);
    for (size_t i = 0; i < COUNT(x); i++) wnnOperandRelease(x[i]);
    wnnGraphBuilderRelease(builder);
    return graph;
}

static WNNExecution create_execution(WNNGraph graph, WNNTensor x, WNNTensor y, WNNProfile profile) {
    WNNNamedTensor in = {NULL, WNN_STRING("x"), x}, out = {NULL, WNN_STRING("y"), y};
    WNNExecutionDescriptor descriptor = {.graph = graph, 1, &in, 1, &out, .profile = profile};
    return wnnContextCreateExecution(context, &descriptor);
}

static WNNTicket record_slice(VkCommandBuffer commands, WNNExecution execution) {
    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    OK(wnnCommandEncoderPushDebugGroup(encoder, WNN_STRING("network")));
    OK(wnnCommandEncoderDispatchSlice(encoder, execution));
    OK(wnnCommandEncoderPopDebugGroup(encoder));
    WNNCommandBuffer slice = end_pass(encoder);
    WNNTicket ticket = strict_record(queue, commands, slice);
    CHECK(ticket != NULL);
    wnnCommandBufferRelease(slice);
    return ticket;
}

/* The engine draws the input in the first of every three frames, and consumes the output in each. */
static void a_sliced_network_runs_between_the_engines_shaders(void) {
    set_up_with(true);
    VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    Kernel produce = engine_kernel(&engine, produce_comp, sizeof produce_comp, storage),
           consume = engine_kernel(&engine, consume_comp, sizeof consume_comp, storage);
    Buffer drawn = engine_buffer(&engine, BYTES, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT),
           screen = engine_buffer(&engine, FRAMES * BYTES, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    WNNBuffer imported = wnnContextImportVulkanBuffer(context, &drawn.lent);
    WNNTensor x = view(imported, 0, WNNOperandDataType_Float32, LENGTH), y = floats("y", LENGTH);
    WNNGraph graph = rotations(6, SLICES);
    WNNProfile profile = wnnContextCreateProfile(context, &(WNNProfileDescriptor){.graph = graph});
    WNNExecution execution = create_execution(graph, x, y, profile);
    VkDescriptorBufferInfo in[] = {{drawn.handle, 0, BYTES}, {drawn.handle, 0, BYTES}},
                           out[] = {{(VkBuffer)wnnTensorGetVulkanBuffer(y), wnnTensorGetOffset(y), BYTES},
                                    {screen.handle, 0, VK_WHOLE_SIZE}};
    OK(wnnContextFlush(context));
    for (int purpose = WNNMemoryPurpose_Buffer; purpose <= WNNMemoryPurpose_Scratch; purpose++)
        CHECK(counts.buffers[purpose] > 0);

    Counts before = counts, warm = counts;
    Frame frames[IN_FLIGHT];
    WNNTicket tickets[IN_FLIGHT];
    for (int number = 0; number < FRAMES + IN_FLIGHT; number++) {
        int slot = number % IN_FLIGHT;
        if (number >= IN_FLIGHT) {
            frame_await(frames[slot]);
            frame_free(frames[slot]);
            retire(tickets[slot], WNNTicketOutcome_Completed);
        }
        if (number == SLICES) warm = counts;
        if (number >= FRAMES) continue;

        VkCommandBuffer commands = (frames[slot] = frame_begin()).commands;
        if (number % SLICES == 0) engine_dispatch(&engine, commands, produce, in, (float)number, 1, 1);
        tickets[slot] = record_slice(commands, execution);
        engine_dispatch(&engine, commands, consume, out, (float)number, 1, 1);
        engine_barrier(commands);
        VK(vkEndCommandBuffer(commands));
        frame_submit(frames[slot]);
        OK(wnnInstanceProcessEvents(instance));
    }
    size_t steps = wnnGraphGetStepCount(graph);
    CHECK(counts.queue_uses == before.queue_uses && counts.waits == before.waits);
    CHECK(counts.allocations == warm.allocations &&
          memcmp(counts.buffers, warm.buffers, sizeof warm.buffers) == 0);
    CHECK(counts.dispatches - before.dispatches == (int)steps * FRAMES / SLICES);
    CHECK(counts.labels - before.labels >= FRAMES + (int)steps * FRAMES / SLICES);
    const float(*shown)[LENGTH] = (const float(*)[LENGTH])screen.data;
    for (int number = SLICES - 1; number < FRAMES; number += SLICES) {
        for (int i = 0; i < LENGTH; i++)
            CHECK(shown[number][i] == 64 * (number - (SLICES - 1) - (i + 6) % LENGTH) + 0.5f);
    }
    WNNStepTime times[32];
    OK(wnnContextReadProfile(context, profile, steps, times));
    CHECK(times[steps - 1].endNS > times[0].startNS);

    wnnExecutionRelease(execution), wnnProfileRelease(profile), wnnGraphRelease(graph);
    wnnTensorRelease(x), wnnTensorRelease(y), wnnBufferRelease(imported);
    tear_down();
    engine_free_buffer(&engine, drawn), engine_free_buffer(&engine, screen);
    engine_free_kernel(&engine, produce), engine_free_kernel(&engine, consume);
}

/* How many barriers the library records for dispatches from `tensors[from[i]]` to `tensors[to[i]]`. */
static int count_barriers(WNNGraph graph, const WNNTensor *tensors, const char *from, const char *to) {
    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    for (; *from; from++, to++) OK(record(encoder, graph, tensors[*from - 'a'], tensors[*to - 'a']));
    WNNCommandBuffer commands = end_pass(encoder);
    Frame frame = frame_begin();
    int before = counts.barriers;
    WNNTicket ticket = strict_record(queue, frame.commands, commands);
    frame_finish(frame);
    retire(ticket, WNNTicketOutcome_Completed);
    wnnCommandBufferRelease(commands);
    return counts.barriers - before;
}

static void barriers_stand_only_between_dependent_steps(void) {
    set_up();
    WNNGraph graph = linear_graph(context, 4, 2, 1);
    WNNBuffer arena = buffer("arena", 1024);
    WNNTensor tensors[4];
    for (int i = 0; i < 4; i++) tensors[i] = view(arena, 256 * i, WNNOperandDataType_Float32, 4);
    OK(wnnContextFlush(context));
    /* The first is the one that opens every recording. */
    CHECK(count_barriers(graph, tensors, "aaa", "bcd") == 1);
    CHECK(count_barriers(graph, tensors, "abc", "bcd") == 3);
    HOLDS(tensors[3], 7, 7, 7, 7);
    CHECK(count_barriers(graph, tensors, "ac", "ba") == 2);
    CHECK(count_barriers(graph, tensors, "ac", "bb") == 2);

    WNNGraph chain = rotations(10, 1);
    WNNTensor ends[] = {floats("x", LENGTH), floats("y", LENGTH)};
    OK(wnnContextWriteTensor(context, ends[0], (float[LENGTH]){[10] = 1}, BYTES));
    OK(wnnContextFlush(context));
    CHECK(count_barriers(chain, ends, "a", "b") == (int)wnnGraphGetStepCount(chain));
    HOLDS(ends[1], [0] = 1024, [LENGTH - 1] = 0);
    wnnGraphRelease(chain), wnnTensorRelease(ends[0]), wnnTensorRelease(ends[1]);
    for (int i = 0; i < 4; i++) wnnTensorRelease(tensors[i]);
    wnnBufferRelease(arena), wnnGraphRelease(graph);
    tear_down();
}

static void a_recording_can_be_submitted_again_after_its_objects_are_released(void) {
    set_up();
    WNNGraph graph = linear_graph(context, 4, 1, 1);
    WNNTensor x = floats("x", 4), y = floats("y", 4);
    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    OK(record(encoder, graph, x, y));
    OK(wnnCommandEncoderCopyTensor(encoder, y, x));
    OK(wnnCommandEncoderClearTensor(encoder, y));
    WNNCommandBuffer commands = end_pass(encoder);
    OK(wnnContextFlush(context));
    Frame frame = frame_begin();
    WNNTicket ticket = strict_record(queue, frame.commands, commands);
    VK(vkEndCommandBuffer(frame.commands));
    OK(wnnTensorDestroy(y));
    OK(wnnGraphDestroy(graph));
    wnnCommandBufferRelease(commands), wnnTensorRelease(y), wnnGraphRelease(graph);

    int live = counts.live_buffers;
    for (int i = 0; i < 3; i++) frame_submit(frame), frame_await(frame);
    retire(ticket, WNNTicketOutcome_Submitted);
    HOLDS(x, 3, 3, 3, 3);
    CHECK(counts.live_buffers < live);
    frame_free(frame);
    wnnTensorRelease(x);
    tear_down();
}

static void a_dropped_recording_starts_its_execution_over(void) {
    set_up();
    WNNGraph graph = rotations(3, SLICES);
    WNNTensor x = floats("x", LENGTH), y = floats("y", LENGTH);
    WNNExecution execution = create_execution(graph, x, y, NULL);
    float values[LENGTH] = {[3] = 1};
    OK(wnnContextWriteTensor(context, x, values, BYTES));
    OK(wnnContextFlush(context));
    Frame frame = frame_begin();
    WNNTicket tickets[SLICES] = {record_slice(frame.commands, execution)};
    frame_free(frame);
    retire(tickets[0], WNNTicketOutcome_Abandoned);
    CHECK(wnnExecutionGetNextStep(execution) == 0);

    frame = frame_begin();
    for (int i = 0; i < SLICES; i++) tickets[i] = record_slice(frame.commands, execution);
    frame_finish(frame);
    for (int i = 0; i < SLICES; i++) retire(tickets[i], WNNTicketOutcome_Completed);
    HOLDS(y, [0] = 8, [LENGTH - 1] = 0);
    wnnExecutionRelease(execution), wnnGraphRelease(graph), wnnTensorRelease(x), wnnTensorRelease(y);
    tear_down();
}

static void destroying_the_context_waits_for_a_recording_that_is_not_retired(void) {
    set_up();
    WNNGraph graph = slow_graph();
    WNNTensor x = floats("x", 4), y = floats("y", 4);
    WNNCommandBuffer commands = pass(graph, x, y);
    OK(wnnContextFlush(context));
    Frame frame = frame_begin();
    WNNTicket ticket = strict_record(queue, frame.commands, commands);
    VK(vkEndCommandBuffer(frame.commands));
    frame_submit(frame);
    tear_down();
    CHECK(vkGetFenceStatus(engine.device, frame.fence) == VK_SUCCESS);
    frame_free(frame);
    retire(ticket, WNNTicketOutcome_Completed);
    wnnCommandBufferRelease(commands), wnnGraphRelease(graph), wnnTensorRelease(x), wnnTensorRelease(y);
}

typedef struct Worker {
    pthread_t thread;
    VkCommandPool pool;
    VkCommandBuffer commands;
    WNNTensor x, y;
    WNNGraph graph;
    WNNTicket tickets[50];
} Worker;

static void *record_many(void *argument) {
    Worker *worker = argument;
    for (size_t i = 0; i < COUNT(worker->tickets); i++) {
        WNNCommandBuffer commands = pass(worker->graph, worker->x, worker->y);
        CHECK((worker->tickets[i] = strict_record(queue, worker->commands, commands)) != NULL);
        wnnCommandBufferRelease(commands);
    }
    return NULL;
}

static void threads_record_at_once(void) {
    set_up();
    WNNGraph graph = rotations(3, 1);
    CHECK(allow_threads() == 0);
    Worker workers[4];
    for (int i = 0; i < 4; i++) {
        Worker *it = &workers[i];
        *it = (Worker){.x = floats("x", LENGTH), .y = floats("y", LENGTH), .graph = graph};
        OK(wnnContextWriteTensor(context, it->x, (float[LENGTH]){[3] = (float)i}, BYTES));
        Engine own_pool = engine;
        VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
        VK(vkCreateCommandPool(engine.device, &pool, NULL, &own_pool.commands));
        it->pool = own_pool.commands;
        it->commands = engine_begin(&own_pool);
    }
    OK(wnnContextFlush(context));
    int queue_uses = counts.queue_uses;
    for (int i = 0; i < 4; i++)
        CHECK(pthread_create(&workers[i].thread, NULL, record_many, &workers[i]) == 0);
    for (int i = 0; i < 4; i++) pthread_join(workers[i].thread, NULL);
    CHECK(counts.queue_uses == queue_uses);
    for (int i = 4; i-- > 0;) engine_submit(&engine, workers[i].commands, NO_MOMENT, NO_MOMENT);
    for (int i = 0; i < 4; i++) {
        Worker *it = &workers[i];
        HOLDS(it->y, [0] = 8.0f * i, [LENGTH - 1] = 0);
        for (size_t j = 0; j < COUNT(it->tickets); j++) retire(it->tickets[j], WNNTicketOutcome_Completed);
        vkDestroyCommandPool(engine.device, it->pool, NULL);
        wnnTensorRelease(it->x), wnnTensorRelease(it->y);
    }
    wnnGraphRelease(graph);
    tear_down();
}

static void sizes_may_differ_within_one_command_buffer(void) {
    set_up();
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNDimension length = {.name = WNN_STRING("length"), .maxSize = 8};
    WNNOperand in = wnnGraphBuilderDynamicInput(
        builder, WNN_STRING("x"),
        &(WNNDynamicOperandDescriptor){.dataType = WNNOperandDataType_Float32, .rank = 1, .shape = &length});
    WNNOperand sum = wnnGraphBuilderReduceSum(builder, in, &(WNNReduceOptions){.keepDimensions = WNN_TRUE});
    wnnOperandRelease(in);
    WNNGraph graph = finish(builder, sum);
    WNNTensor x[] = {floats("", 2), floats("", 5)}, y[] = {floats("", 1), floats("", 1)};
    WRITE(x[0], 1, 2);
    WRITE(x[1], 1, 2, 3, 4, 5);
    WNNCommandBuffer passes[] = {pass(graph, x[0], y[0]), pass(graph, x[1], y[1])};
    OK(wnnContextFlush(context));
    int queue_uses = counts.queue_uses;
    Frame frame = frame_begin();
    WNNTicket ticket = wnnQueueRecordVulkanCommands(queue, frame.commands, 2, passes);
    frame_finish(frame);
    retire(ticket, WNNTicketOutcome_Completed);
    CHECK(counts.queue_uses == queue_uses);
    HOLDS(y[0], 3);
    HOLDS(y[1], 15);
    for (int i = 0; i < 2; i++)
        wnnCommandBufferRelease(passes[i]), wnnTensorRelease(x[i]), wnnTensorRelease(y[i]);
    wnnGraphRelease(graph);
    tear_down();
}

static void conversions_are_recorded_and_a_storage_image_needs_no_buffer(void) {
    set_up();
    VkImageUsageFlags copied = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    Image images[] = {
        engine_image(&engine, VK_FORMAT_R32_SFLOAT, 4, 1, 1, copied | VK_IMAGE_USAGE_SAMPLED_BIT),
        engine_image(&engine, VK_FORMAT_R32_SFLOAT, 4, 1, 1, copied | VK_IMAGE_USAGE_STORAGE_BIT),
        engine_image(&engine, VK_FORMAT_R32_SFLOAT, 4, 1, 1, copied)};
    float written[4] = {1, -2, 3, 0.5f}, read[4];
    engine_write_image(&engine, images[0], written, sizeof written);
    WNNTensorDescriptor type = {
        .dataType = WNNOperandDataType_Float32, .rank = 3, .shape = (uint32_t[]){1, 1, 4}};
    WNNTensor tensor = wnnContextCreateTensor(context, &type);
    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    for (int i = 0; i < 3; i++) {
        WNNConversionDescriptor descriptor = {
            .texture = wnnContextImportVulkanImage(context, &images[i].lent), .tensor = tensor};
        if (i > 0) descriptor.direction = WNNConversionDirection_TensorToTexture;
        WNNConversion conversion = wnnContextCreateConversion(context, &descriptor);
        OK(wnnCommandEncoderConvert(encoder, conversion));
        wnnConversionRelease(conversion), wnnTextureRelease(descriptor.texture);
    }
    WNNCommandBuffer commands = end_pass(encoder);
    OK(wnnContextFlush(context));
    int queue_uses = counts.queue_uses;
    Frame frame = frame_begin();
    WNNTicket ticket = strict_record(queue, frame.commands, commands);
    frame_finish(frame);
    retire(ticket, WNNTicketOutcome_Completed);
    CHECK(counts.queue_uses == queue_uses && counts.copies_to_images == 1);
    for (int i = 1; i < 3; i++) {
        engine_read_image(&engine, images[i], read, sizeof read);
        CHECK(memcmp(read, written, sizeof read) == 0);
    }
    wnnCommandBufferRelease(commands), wnnTensorRelease(tensor);
    tear_down();
    for (int i = 0; i < 3; i++) engine_free_image(&engine, images[i]);
}

static void submitting_again_allocates_nothing(void) {
    set_up();
    WNNGraph graph = rotations(4, 1);
    WNNTensor x = floats("x", LENGTH), y = floats("y", LENGTH);
    WNNCommandBuffer commands = pass(graph, x, y);
    OK(submit(0, commands));
    Counts warm = counts;
    for (int i = 0; i < 200; i++) {
        OK(submit(0, commands));
        if (i % 50 == 0) await_idle(0);
    }
    CHECK(counts.allocations == warm.allocations &&
          memcmp(counts.buffers, warm.buffers, sizeof warm.buffers) == 0);
    wnnCommandBufferRelease(commands), wnnGraphRelease(graph), wnnTensorRelease(x), wnnTensorRelease(y);
    tear_down();
}

static void a_refused_recording_leaves_no_command(void) {
    set_up();
    WNNGraph graph = linear_graph(context, 4, 2, 0);
    WNNTensor x = floats("x", 4), y = floats("y", 4);
    WNNCommandBuffer commands = pass(graph, x, y);
    OK(wnnContextFlush(context));
    WRITE(x, 1, 2, 3, 4);
    Frame frame = frame_begin();
    Counts before = counts;
    REFUSED(strict_record(queue, frame.commands, commands), InvalidStateError, "[x]", "flush");
    REFUSED(wnnQueueRecordVulkanCommands(queue, NULL, 0, NULL), TypeError, "VkCommandBuffer is null");
    CHECK(memcmp(&counts, &before, sizeof counts) == 0);
    is_out_of_memory = true;
    REFUSED(wnnContextCreateBuffer(context, &(WNNBufferDescriptor){.label = WNN_STRING("more"), .size = 4}),
            OutOfMemory, "[more]", "allocator");
    is_out_of_memory = false;

    OK(wnnContextFlush(context));
    WNNTicket ticket = strict_record(queue, frame.commands, commands);
    frame_finish(frame);
    retire(ticket, WNNTicketOutcome_Completed);
    HOLDS(y, 2, 4, 6, 8);
    WNNSubmitVulkanSemaphores semaphores = WNN_SUBMIT_VULKAN_SEMAPHORES_INIT;
    semaphores.signalCount = 1;
    semaphores.signals = &(WNNVulkanSemaphore){NULL, 1, 1};
    FAILS(wnnQueueSubmit(queue, &(WNNSubmitDescriptor){.nextInChain = &semaphores.chain}), TypeError,
          "timelineSemaphore");
    wnnCommandBufferRelease(commands), wnnGraphRelease(graph), wnnTensorRelease(x), wnnTensorRelease(y);
    tear_down();
}

int main(int argc, char **argv) {
    static const Test tests[] = {
        TEST(a_sliced_network_runs_between_the_engines_shaders),
        TEST(barriers_stand_only_between_dependent_steps),
        TEST(a_recording_can_be_submitted_again_after_its_objects_are_released),
        TEST(a_dropped_recording_starts_its_execution_over),
        TEST(destroying_the_context_waits_for_a_recording_that_is_not_retired),
        TEST(threads_record_at_once),
        TEST(sizes_may_differ_within_one_command_buffer),
        TEST(conversions_are_recorded_and_a_storage_image_needs_no_buffer),
        TEST(submitting_again_allocates_nothing),
        TEST(a_refused_recording_leaves_no_command),
    };
    strict_open();
    int status = run_tests(tests, COUNT(tests), argc, argv);
    return engine_close(&engine) ? status : EXIT_FAILURE;
}
