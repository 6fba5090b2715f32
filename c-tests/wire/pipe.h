/* A client and its server in one process, on any system. */
#ifndef PIPE_H
#define PIPE_H

#include "harness.h"

/* The bytes on their way in one direction. Read it under shared_lock(). */
typedef struct Stream {
    unsigned char bytes[1 << 16];
    size_t size;
    /* How often bytes were sent, and how many in all. */
    size_t sends, total;
    /* While it is set, the receiver gets nothing. */
    bool is_held;
    bool is_closed;
} Stream;

typedef struct Pipe {
    Stream requests, replies;
    WNNWireServer server;
    Thread *thread;
    /* What wnnWireServerServe() has ended with. */
    Completion end;
} Pipe;

/* Creates a server on `host`, and a thread that serves. */
Pipe *pipe_open(WNNContext host, const WNNWireServerOptions *options);

/* One end of the two streams. Its release closes both. */
WNNWireTransport pipe_transport(Stream *outgoing, Stream *incoming);

WNNContext pipe_connect(Pipe *pipe, const WNNContextOptions *options);

/* Waits until the server has ended, frees the pipe, and returns how it ended. The client must be gone. */
Completion pipe_close(Pipe *pipe);

#endif
