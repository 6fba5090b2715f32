#include "pipe.h"

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t send_bytes(const void *data, size_t size, uint64_t timeout_ns, void *outgoing, void *unused) {
    Stream *stream = outgoing;
    (void)unused;
    shared_lock();
    size_t count = smaller(size, sizeof stream->bytes - stream->size);
    memcpy(stream->bytes + stream->size, data, count);
    stream->size += count, stream->total += count, stream->sends += count > 0;
    if (stream->is_closed) count = WNN_WIRE_CLOSED;
    shared_unlock();
    if (count == 0 && timeout_ns > 0) sleep_ms(1);
    return count;
}

static size_t receive_bytes(void *data, size_t size, uint64_t timeout_ns, void *unused, void *incoming) {
    Stream *stream = incoming;
    (void)unused;
    shared_lock();
    size_t count = stream->is_held ? 0 : smaller(size, stream->size);
    memcpy(data, stream->bytes, count);
    memmove(stream->bytes, stream->bytes + count, stream->size -= count);
    if (count == 0 && stream->is_closed) count = WNN_WIRE_CLOSED;
    shared_unlock();
    if (count == 0 && timeout_ns > 0) sleep_ms(1);
    return count;
}

static void close_streams(void *outgoing, void *incoming) {
    shared_lock();
    ((Stream *)outgoing)->is_closed = ((Stream *)incoming)->is_closed = true;
    shared_unlock();
}

WNNWireTransport pipe_transport(Stream *outgoing, Stream *incoming) {
    WNNReleaseCallbackInfo release = {NULL, close_streams, outgoing, incoming};
    return (WNNWireTransport){NULL, send_bytes, receive_bytes, outgoing, incoming, release};
}

static void *serve(void *argument) {
    Pipe *pipe = argument;
    WNNStatus status = wnnWireServerServe(pipe->server, WNN_TIMEOUT_INFINITE);
    complete(status, wnnGetLastError().message, &pipe->end, NULL);
    return NULL;
}

Pipe *pipe_open(WNNContext host, const WNNWireServerOptions *options) {
    Pipe *pipe = calloc(1, sizeof *pipe);
    WNNWireTransport transport = pipe_transport(&pipe->replies, &pipe->requests);
    CHECK((pipe->server = wnnContextCreateWireServer(host, &transport, options)) != NULL);
    pipe->thread = thread_start(serve, pipe);
    return pipe;
}

WNNContext pipe_connect(Pipe *pipe, const WNNContextOptions *options) {
    WNNWireTransport transport = pipe_transport(&pipe->requests, &pipe->replies);
    WNNContext client = wnnInstanceCreateWireContext(instance, &transport, options);
    CHECK(client != NULL);
    return client;
}

Completion pipe_close(Pipe *pipe) {
    close_streams(&pipe->requests, &pipe->replies);
    thread_join(pipe->thread);
    wnnWireServerRelease(pipe->server);
    Completion end = pipe->end;
    free(pipe);
    return end;
}
