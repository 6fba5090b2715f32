// The other process of `--wire`.
#pragma once

#include <webnn.h>

// Starts a child that serves one client on a device of its own, and returns the transport to it. Call it
// before the process has a second thread.
WNNWireTransport startServer();
