#include "sandbox.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "socket_transport.h"

enum { PATIENCE_SECONDS = 60, SLICE_NS = 1000000 };

/* Returns the host's end of a new socket, or -1. The child's end is above the numbers that it will be moved
 * to. */
static int open_socket(int *childs_end) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) return *childs_end = -1;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    *childs_end = fcntl(ends[1], F_DUPFD_CLOEXEC, FRAME_SOCKET + 1);
    close(ends[1]);
    return ends[0];
}

/* A real host would also take the child's files and system calls away. This one only hides the Vulkan
 * drivers. */
static pid_t spawn(char *const *arguments, int wire_socket, int frame_socket) {
    char *const environment[] = {"VK_DRIVER_FILES=/dev/null", "VK_ICD_FILENAMES=/dev/null", NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, wire_socket, WIRE_SOCKET);
    posix_spawn_file_actions_adddup2(&actions, frame_socket, FRAME_SOCKET);
    pid_t child;
    int error = posix_spawn(&child, arguments[0], &actions, NULL, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    close(wire_socket), close(frame_socket);
    return error ? -1 : child;
}

static bool lend(WNNWireServer server, const char *name, WNNBuffer buffer, WNNLoanAccess access) {
    WNNBufferLoanDescriptor loan = {
        .name = WNN_STRING(name), .buffer = buffer, .size = WNN_WHOLE_SIZE, .access = access};
    return wnnWireServerLendBuffer(server, &loan) == WNNStatus_Success;
}

bool sandbox_start(Sandbox *sandbox, WNNContext context, WNNBuffer input, WNNBuffer output,
                   char *const *arguments) {
    int wire_socket, frame_socket;
    WNNWireTransport transport = socket_transport(open_socket(&wire_socket));
    sandbox->frame_socket = open_socket(&frame_socket);
    fcntl(sandbox->frame_socket, F_SETFL, O_NONBLOCK);
    sandbox->child = spawn(arguments, wire_socket, frame_socket);

    WNNWireServerOptions options = WNN_WIRE_SERVER_OPTIONS_INIT;
    options.label = WNN_STRING("plug-in");
    options.maxMemorySize = 512 << 20;
    sandbox->server = wnnContextCreateWireServer(context, &transport, &options);
    return sandbox->child > 0 && sandbox->server &&
           lend(sandbox->server, "input", input, WNNLoanAccess_ReadOnly) &&
           lend(sandbox->server, "output", output, WNNLoanAccess_Writable);
}

bool sandbox_run_frame(Sandbox *sandbox) {
    char signal = 0;
    send(sandbox->frame_socket, &signal, 1, MSG_NOSIGNAL);
    time_t deadline = time(NULL) + PATIENCE_SECONDS;
    /* The child's commands run only in here, so they never fall among the host's own. */
    while (wnnWireServerServe(sandbox->server, SLICE_NS) == WNNStatus_TimedOut && time(NULL) < deadline) {
        if (recv(sandbox->frame_socket, &signal, 1, 0) == 1) return true;
    }
    return false;
}

void sandbox_stop(Sandbox *sandbox) {
    if (sandbox->child > 0) kill(sandbox->child, SIGKILL), waitpid(sandbox->child, NULL, 0);
    wnnWireServerRelease(sandbox->server);
    close(sandbox->frame_socket);
}
