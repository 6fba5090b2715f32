/* A model that runs in a child process, on two buffers of the host's. */
#ifndef SANDBOX_H
#define SANDBOX_H

#include <stdbool.h>
#include <sys/types.h>
#include <webnn.h>

/* The child's ends of the wire, and of the socket on which the host asks for frames. */
enum { WIRE_SOCKET = 3, FRAME_SOCKET = 4 };

typedef struct Sandbox {
    pid_t child;
    int frame_socket;
    WNNWireServer server;
} Sandbox;

/* Starts the program `arguments[0]`, which may read `input` and write `output`. */
bool sandbox_start(Sandbox *sandbox, WNNContext context, WNNBuffer input, WNNBuffer output,
                   char *const *arguments);

/* Has the child compute `output` from `input`. Returns false if it has died, or has taken more than a minute.
 */
bool sandbox_run_frame(Sandbox *sandbox);

/* Ends the child in whatever state it is, and frees all that it held. */
void sandbox_stop(Sandbox *sandbox);

#endif
