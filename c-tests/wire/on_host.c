/* The linker puts these in place of the functions of host.h, so that a test of a host runs in a client whose
 * server is on that host's device. Its images reach the client as loans. */
#include "on_host.h"

#include "host.h"
#include "pipe.h"

void __real_use_host(void);
bool __real_host_close(void);
WNNTexture __real_host_import_image(HostImage *image);
void __real_host_write_image(HostImage *image, const void *texels);
void __real_host_read_image(HostImage *image, void *texels);
void __real_host_free_image(HostImage *image);

WNNContext host, client;
static Pipe *connection;

static struct {
    uint64_t image;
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

void await_client(void) {
    if (context == client && wnnContextGetLostReason(client) == WNNLostReason_Undefined)
        await_idle(0), await_idle(1);
}

static size_t slot_of(uint64_t image) {
    size_t slot = 0;
    while (slot < COUNT(loans) && loans[slot].image != image) slot++;
    return slot;
}

void lend_image(uint64_t image, WNNTexture texture) {
    size_t slot = slot_of(0);
    CHECK(slot < COUNT(loans));
    loans[slot].image = image, loans[slot].texture = texture;
    snprintf(loans[slot].name, sizeof loans[slot].name, "%zu", slot);
    WNNTextureLoanDescriptor loan = {NULL, WNN_STRING(loans[slot].name), texture, WNNLoanAccess_Writable};
    OK(wnnWireServerLendTexture(connection->server, &loan));
}

WNNTexture borrow_image(uint64_t image) {
    WNNBorrowDescriptor borrowed = {.label = WNN_STRING("picture"),
                                    .name = WNN_STRING(loans[slot_of(image)].name)};
    return wnnContextBorrowTexture(client, &borrowed);
}

void revoke_image(uint64_t image) {
    await_client();
    /* Its round trip shows that the server has seen the client's releases. */
    wnnBufferRelease(buffer("", 4));
    size_t slot = slot_of(image);
    if (slot == COUNT(loans)) return;
    OK(wnnWireServerRevokeLoan(connection->server, WNN_STRING(loans[slot].name)));
    wnnTextureRelease(loans[slot].texture);
    loans[slot].image = 0;
}

WNNTexture __wrap_host_import_image(HostImage *image) {
    if (slot_of((uintptr_t)image) == COUNT(loans)) {
        context = host;
        WNNTexture texture = __real_host_import_image(image);
        context = client;
        if (!texture) return NULL;
        lend_image((uintptr_t)image, texture);
    }
    return borrow_image((uintptr_t)image);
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
    revoke_image((uintptr_t)image);
    __real_host_free_image(image);
}
