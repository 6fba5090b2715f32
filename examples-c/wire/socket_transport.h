/* The wire on a POSIX stream socket. */
#ifndef SOCKET_TRANSPORT_H
#define SOCKET_TRANSPORT_H

#include <webnn.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It takes the socket over, and closes it when the library is done with it. */
WNNWireTransport socket_transport(int socket);

#ifdef __cplusplus
}
#endif

#endif
