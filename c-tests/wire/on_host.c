/* The linker puts these in place of the functions of host.h, so that a test of a host runs in a client whose
 * server is on that host's device. Its images reach the client as loans. */
#include "host.h"
#include "pipe.h"

void __real_use_host(void);
bool __real_host_close(void);
WNNTexture __real_host_import_image(HostImage *image);
void __real_host_write_image(HostImage *image, const void *texels);
void __real_host_read_image(HostImage *image, void *texels);
void __real_host_free_image(HostImage *image);

static WNNContext host, client;
static Pipe *connection;

static struct {
    HostImage *image;
    WNNTexture texture;
    char name[16];
} loans[64];

static void disconnect(void) {
    if (!connection) return;
    OK(wnnContextDestroy(client));
    CHECK(pipe_close(connection).status == WNNStatus_Success);
    OK(wnnContextDestroy(host));
    wnnContextRelease(client), wnnContextRelease(host);
}

void __wrap_use_host(void) {
    disconnect();
    __real_use_host();
    WNNContextOptions options = WNN_CONTEXT_OPTIONS_INIT;
    options.queueCount = 2;
    options.debugLabels = WNN_TRUE;
    connection = pipe_open(host = context, NULL);
    wnnContextAddRef(context = client = pipe_connect(connection, &options));
}

bool __wrap_host_close(void) {
    disconnect();
    return __real_host_close();
}

/* The server's thread uses the host's queue at any time, and the tests' hosts have no lock for it. */
bool __wrap_host_hold_queue(void) {
    return false;
}

void __wrap_host_resume_queue(void) {}

/* Unlike a local one, a client's submit has not yet reached the host's queue when it returns. */
static void await_client(void) {
    if (context == client && wnnContextGetLostReason(client) == WNNLostReason_Undefined)
        await_idle(0), await_idle(1);
}

WNNTexture __wrap_host_import_image(HostImage *image) {
    size_t slot = 0;
    while (slot < COUNT(loans) && loans[slot].image != image) slot++;
    if (slot == COUNT(loans)) {
        context = host;
        WNNTexture texture = __real_host_import_image(image);
        context = client;
        if (!texture) return NULL;
        for (slot = 0; loans[slot].image; slot++) CHECK(slot + 1 < COUNT(loans));
        loans[slot].image = image, loans[slot].texture = texture;
        snprintf(loans[slot].name, sizeof loans[slot].name, "%zu", slot);
        WNNTextureLoanDescriptor loan = {NULL, WNN_STRING(loans[slot].name), texture, WNNLoanAccess_Writable};
        OK(wnnWireServerLendTexture(connection->server, &loan));
    }
    WNNBorrowDescriptor borrowed = {.label = WNN_STRING("picture"), .name = WNN_STRING(loans[slot].name)};
    return wnnContextBorrowTexture(client, &borrowed);
}

void __wrap_host_write_image(HostImage *image, const void *texels) {
    await_client();
    __real_host_write_image(image, texels);
}

void __wrap_host_read_image(HostImage *image, void *texels) {
    await_client();
    __real_host_read_image(image, texels);
}

void __wrap_host_free_image(HostImage *image) {
    await_client();
    /* Its round trip shows that the server has seen the client's releases. */
    wnnBufferRelease(buffer("", 4));
    for (size_t slot = 0; slot < COUNT(loans); slot++) {
        if (loans[slot].image != image) continue;
        OK(wnnWireServerRevokeLoan(connection->server, WNN_STRING(loans[slot].name)));
        wnnTextureRelease(loans[slot].texture);
        loans[slot].image = NULL;
    }
    __real_host_free_image(image);
}
