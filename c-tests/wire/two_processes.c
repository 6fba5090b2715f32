/* The linker puts this in place of wnnInstanceCreateContext(), so that each context of a test is the client
 * of another process. */
#include <sys/wait.h>
#include <unistd.h>

#include "remote.h"
#include "socket_transport.h"

static bool has_connected;

static void close_and_reap(void *socket, void *server) {
    int status;
    close((int)(intptr_t)socket);
    CHECK(waitpid((pid_t)(intptr_t)server, &status, 0) > 0);
    CHECK(status == 0 || !has_connected);
}

WNNContext __wrap_wnnInstanceCreateContext(WNNInstance owner, const WNNContextOptions *options) {
    char name[256] = "";
    if (options && options->adapter) {
        WNNAdapterInfo info = WNN_ADAPTER_INFO_INIT;
        OK(wnnAdapterGetInfo(options->adapter, &info));
        snprintf(name, sizeof name, "%.*s", (int)info.name.length, info.name.data);
    }
    pid_t server;
    WNNWireTransport transport = socket_transport(start_server(name[0] ? name : NULL, &server));
    transport.releaseCallbackInfo.callback = close_and_reap;
    transport.releaseCallbackInfo.userdata2 = (void *)(intptr_t)server;
    /* If the options are refused, the server sees no client. */
    has_connected = false;
    WNNContext made = wnnInstanceCreateWireContext(owner, &transport, options);
    has_connected = true;
    return made;
}
