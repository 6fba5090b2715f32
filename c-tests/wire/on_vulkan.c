/* As on_host.c, for the test of video frames, which calls the Vulkan engine itself. */
#include "on_host.h"
#include "vulkan_host.h"

WNNTexture __real_wnnContextImportVulkanImage(WNNContext owner, const WNNVulkanImageDescriptor *descriptor);
void __real_engine_read_image(Engine *owner, Image image, void *texels, size_t size);
void __real_engine_free_image(Engine *owner, Image image);

WNNTexture __wrap_wnnContextImportVulkanImage(WNNContext owner, const WNNVulkanImageDescriptor *descriptor) {
    CHECK(owner == client);
    lend_image(descriptor->image, __real_wnnContextImportVulkanImage(host, descriptor));
    return borrow_image(descriptor->image);
}

void __wrap_engine_read_image(Engine *owner, Image image, void *texels, size_t size) {
    await_client();
    __real_engine_read_image(owner, image, texels, size);
}

void __wrap_engine_free_image(Engine *owner, Image image) {
    revoke_image(image.lent.image);
    __real_engine_free_image(owner, image);
}
