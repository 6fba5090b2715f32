/* Valid arguments for the functions of the wire. Its clients have their servers on threads. */
#include "arguments.h"
#include "pipe.h"

static void close_pipe(void *pipe) {
    pipe_close(pipe);
}

static Pipe *new_pipe(Call *call) {
    return keep(call, close_pipe, pipe_open(context, NULL));
}

static WNNWireTransport silent_transport(Call *call) {
    return pipe_transport(allocate(call, sizeof(Stream)), allocate(call, sizeof(Stream)));
}

/* The loan is named "x", like every string. */
static void lend(Call *call, WNNWireServer server, bool is_texture) {
    if (is_texture) {
        WNNTexture texture = make_object(call, &type_WNNTexture, "", false);
        OK(wnnWireServerLendTexture(server, &(WNNTextureLoanDescriptor){NULL, WNN_STRING("x"), texture, 0}));
    } else {
        WNNBuffer lent = make_object(call, &type_WNNBuffer, "", false);
        WNNBufferLoanDescriptor loan = {.name = WNN_STRING("x"), .buffer = lent, .size = WNN_WHOLE_SIZE};
        OK(wnnWireServerLendBuffer(server, &loan));
    }
}

static WNNWireServer new_server(Call *call, const char *path) {
    if (MATCHES(path, "wnnWireServerServe.*")) {
        /* Its client has left, so no timeout is too long. */
        Pipe *pipe = new_pipe(call);
        wnnContextRelease(pipe_connect(pipe, NULL));
        while (calls(&pipe->end) == 0) sleep_ms(1);
        return wnnWireServerAddRef(pipe->server), pipe->server;
    }
    WNNWireTransport transport = silent_transport(call);
    WNNWireServer server = wnnContextCreateWireServer(context, &transport, NULL);
    if (MATCHES(path, "wnnWireServerRevokeLoan.*")) lend(call, server, false);
    return server;
}

bool wire_argument(Call *call, const Type *type, const char *path, void *place) {
    if (MATCHES(path, "wnnInstanceCreateWireContext.transport")) {
        Pipe *pipe = new_pipe(call);
        *(WNNWireTransport *)place = pipe_transport(&pipe->requests, &pipe->replies);
    } else if (MATCHES(type->name, "WNNWireTransport")) {
        *(WNNWireTransport *)place = silent_transport(call);
    } else if (MATCHES(type->name, "WNNWireServer")) {
        *(void **)place = new_server(call, path);
    } else if (MATCHES(path, "wnnContextBorrow*.context")) {
        Pipe *pipe = new_pipe(call);
        lend(call, pipe->server, MATCHES(path, "*Texture*"));
        *(void **)place = pipe_connect(pipe, NULL);
    } else {
        return false;
    }
    return true;
}
