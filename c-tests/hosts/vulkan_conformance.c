/* The linker puts these in place of the library's functions, so that wnn-conformance records each case into a
 * command buffer of the strict engine. */
#include <stdlib.h>
#include <unistd.h>

#include "no_threads.h"
#include "strict_engine.h"

WNNInstance __real_wnnCreateInstance(const WNNInstanceDescriptor *descriptor);

static void close_engine(void) {
    if (allow_threads() != 0 || counts.live_buffers != 0 || !engine_close(&engine)) _exit(EXIT_FAILURE);
}

WNNInstance __wrap_wnnCreateInstance(const WNNInstanceDescriptor *descriptor) {
    strict_open();
    atexit(close_engine);
    forbid_threads();
    WNNInstanceThreads none = WNN_INSTANCE_THREADS_INIT;
    WNNInstanceDescriptor threadless = descriptor ? *descriptor : WNN_INSTANCE_DESCRIPTOR_INIT;
    threadless.nextInChain = &none.chain;
    return __real_wnnCreateInstance(&threadless);
}

WNNContext __wrap_wnnInstanceCreateContext(WNNInstance instance, const WNNContextOptions *options) {
    return strict_context(instance, options, false);
}

WNNStatus __wrap_wnnContextDispatch(WNNContext context, WNNGraph graph, size_t input_count,
                                    const WNNNamedTensor *inputs, size_t output_count,
                                    const WNNNamedTensor *outputs, const WNNDispatchOptions *options) {
    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    wnnCommandEncoderDispatch(encoder, graph, input_count, inputs, output_count, outputs, options);
    WNNCommandBuffer pass = wnnCommandEncoderFinish(encoder, NULL);
    WNNQueue queue = wnnContextGetQueue(context, 0);
    wnnContextFlush(context);

    int queue_uses = counts.queue_uses;
    Frame frame = frame_begin();
    WNNTicket ticket = strict_record(queue, frame.commands, pass);
    frame_finish(frame);
    WNNStatus status = wnnTicketRetire(ticket, WNNTicketOutcome_Completed);
    if (counts.queue_uses != queue_uses) abort();

    wnnTicketRelease(ticket), wnnQueueRelease(queue);
    wnnCommandBufferRelease(pass), wnnCommandEncoderRelease(encoder);
    return status;
}
