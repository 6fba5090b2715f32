#include "remote.h"

#include <spawn.h>
#include <sys/socket.h>
#include <unistd.h>

extern char **environ;

int start_server(const char *adapter, pid_t *server) {
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], 0);
    char *const arguments[] = {SERVER_PROGRAM, (char *)adapter, NULL};
    CHECK(posix_spawn(server, SERVER_PROGRAM, &actions, NULL, arguments, environ) == 0);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    return ends[0];
}
