#include "wire.hpp"

#include "runner.hpp"

#ifdef _WIN32

WNNWireTransport startServer() {
    throw Failure("--wire needs a POSIX system");
}

#else

#include <sys/socket.h>
#include <unistd.h>

#include "socket_transport.h"

namespace {

bool serve(int socket) {
    const WNNWireTransport transport = socket_transport(socket);
    const WNNContext context = wnnInstanceCreateContext(wnnCreateInstance(nullptr), nullptr);
    WNNWireServerOptions options = WNN_WIRE_SERVER_OPTIONS_INIT;
    options.maxMemorySize = WNN_LIMIT_U64_UNDEFINED;
    const WNNWireServer server =
        context ? wnnContextCreateWireServer(context, &transport, &options) : nullptr;
    return server && wnnWireServerServe(server, WNN_TIMEOUT_INFINITE) == WNNStatus_Success;
}

} // namespace

WNNWireTransport startServer() {
    int ends[2];
    const pid_t child = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 ? fork() : -1;
    if (child < 0) throw Failure("cannot start the server's process");
    close(ends[child == 0 ? 0 : 1]);
    if (child == 0) _exit(serve(ends[1]) ? 0 : 1);
    return socket_transport(ends[0]);
}

#endif
