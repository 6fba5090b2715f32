/* Contexts whose servers are child processes. */
#ifndef REMOTE_H
#define REMOTE_H

#include <sys/types.h>

#include "harness.h"

/* Starts server.c, and returns the socket to it. `adapter` is a name, or NULL. */
int start_server(const char *adapter, pid_t *server);

#endif
