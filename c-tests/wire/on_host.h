/* For tests that run in a client whose server is on a host's device. `image` is any number but 0 that
 * identifies an image of the host. */
#ifndef ON_HOST_H
#define ON_HOST_H

#include "harness.h"

extern WNNContext host, client;

/* Unlike a local one, a client's submit has not yet reached the host's queue when it returns. */
void await_client(void);

/* Takes over `texture`, which the host has imported. */
void lend_image(uint64_t image, WNNTexture texture);
WNNTexture borrow_image(uint64_t image);
/* Does nothing to an image that is not lent. */
void revoke_image(uint64_t image);

#endif
