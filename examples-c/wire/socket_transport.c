#include "socket_transport.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

static int socket_of(void *userdata) {
    return (int)(intptr_t)userdata;
}

static void wait_for(void *socket, short event, uint64_t timeout_ns) {
    struct pollfd watched = {.fd = socket_of(socket), .events = event};
    if (timeout_ns > 0) poll(&watched, 1, (int)((timeout_ns + 999999) / 1000000));
}

static size_t moved(ssize_t count) {
    if (count > 0) return (size_t)count;
    return count < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : WNN_WIRE_CLOSED;
}

/* Without MSG_NOSIGNAL, the death of the other process would kill this one. */
static size_t send_bytes(const void *data, size_t size, uint64_t timeout_ns, void *socket, void *unused) {
    (void)unused;
    wait_for(socket, POLLOUT, timeout_ns);
    return moved(send(socket_of(socket), data, size, MSG_NOSIGNAL));
}

static size_t receive_bytes(void *data, size_t size, uint64_t timeout_ns, void *socket, void *unused) {
    (void)unused;
    wait_for(socket, POLLIN, timeout_ns);
    return moved(recv(socket_of(socket), data, size, 0));
}

static void close_socket(void *socket, void *unused) {
    (void)unused;
    close(socket_of(socket));
}

WNNWireTransport socket_transport(int socket) {
    fcntl(socket, F_SETFL, O_NONBLOCK);
    WNNWireTransport transport = WNN_WIRE_TRANSPORT_INIT;
    transport.send = send_bytes;
    transport.receive = receive_bytes;
    transport.releaseCallbackInfo.callback = close_socket;
    transport.userdata1 = transport.releaseCallbackInfo.userdata1 = (void *)(intptr_t)socket;
    return transport;
}
