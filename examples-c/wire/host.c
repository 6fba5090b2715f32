/* Runs an untrusted ONNX model in each frame, in a child process that has no access to the device. If the
 * child dies, the host goes on with a new one: try `pkill -n wire-plugin`.
 *
 *     build/wire-host build/wire-plugin MODEL.onnx [FRAMES [SIZE]]
 *
 * The model has one float32 input and one float32 output, of at most 4 MiB each. SIZE is that of its free
 * dimensions.
 */
#include <stdio.h>
#include <stdlib.h>

#include "sandbox.h"

enum { FLOATS = 1 << 20, MAX_FAILURES_IN_A_ROW = 3 };

int main(int argc, char **argv) {
    if (argc < 3 || argc > 5) {
        fprintf(stderr, "usage: %s PLUGIN MODEL.onnx [FRAMES [SIZE]]\n", argv[0]);
        return 2;
    }
    char *const plugin[] = {argv[1], argv[2], argc > 4 ? argv[4] : "1", NULL};
    int frames = argc > 3 ? atoi(argv[3]) : 100;

    /* Errors are logged to stderr. A context on the engine's own device serves just as well. */
    WNNInstance instance = wnnCreateInstance(NULL);
    WNNContext context = wnnInstanceCreateContext(instance, NULL);
    if (!context) return EXIT_FAILURE;
    static float pixels[FLOATS];
    WNNBufferDescriptor descriptor = {.size = sizeof pixels, .readable = WNN_TRUE, .writable = WNN_TRUE};
    WNNBuffer input = wnnContextCreateBuffer(context, &descriptor);
    WNNBuffer output = wnnContextCreateBuffer(context, &descriptor);

    Sandbox sandbox;
    bool is_running = sandbox_start(&sandbox, context, input, output, plugin);
    for (int frame = 0, failures = 0; is_running && frame < frames; frame++) {
        for (int i = 0; i < FLOATS; i++) pixels[i] = (float)((frame + i) % 8) / 8;
        wnnContextWriteBuffer(context, input, 0, pixels, sizeof pixels);
        if (sandbox_run_frame(&sandbox)) {
            float first[3] = {0};
            wnnContextReadBuffer(context, output, 0, first, sizeof first);
            printf("frame %d: %g %g %g\n", frame, first[0], first[1], first[2]);
            failures = 0;
        } else {
            printf("frame %d: the plug-in is gone\n", frame);
            is_running = ++failures < MAX_FAILURES_IN_A_ROW;
            if (!is_running) break;
            sandbox_stop(&sandbox);
            is_running = sandbox_start(&sandbox, context, input, output, plugin);
        }
    }
    if (!is_running) fprintf(stderr, "%s cannot run %s\n", plugin[0], plugin[1]);

    sandbox_stop(&sandbox);
    wnnBufferRelease(input);
    wnnBufferRelease(output);
    wnnContextRelease(context);
    wnnInstanceRelease(instance);
    return is_running ? EXIT_SUCCESS : EXIT_FAILURE;
}
