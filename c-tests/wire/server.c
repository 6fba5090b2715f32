/* Serves one client on its standard input, with the adapter that the argument names. Exits with 0 if the
 * client leaves in good order, and has left nothing behind. */
#include "harness.h"
#include "socket_transport.h"

static WNNAdapter adapter_named(const char *name) {
    for (size_t i = 0; i < wnnInstanceGetAdapterCount(instance); i++) {
        WNNAdapter adapter = wnnInstanceGetAdapter(instance, i);
        WNNAdapterInfo info = WNN_ADAPTER_INFO_INIT;
        OK(wnnAdapterGetInfo(adapter, &info));
        if (equals(info.name, name)) return adapter;
        wnnAdapterRelease(adapter);
    }
    return NULL;
}

int main(int argc, char **argv) {
    instance = wnnCreateInstance(NULL);
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.adapter = argc > 1 ? adapter_named(argv[1]) : NULL;
    context = wnnInstanceCreateContext(instance, &options);
    WNNWireTransport transport = socket_transport(0);
    WNNWireServer server = wnnContextCreateWireServer(context, &transport, NULL);
    OK(wnnWireServerServe(server, WNN_TIMEOUT_INFINITE));
    await_idle(0);
    CHECK(memory_usage().bufferSize == 0);
    wnnWireServerRelease(server), wnnAdapterRelease(options.adapter);
    wnnContextRelease(context), wnnInstanceRelease(instance);
    return EXIT_SUCCESS;
}
