#include "filter.h"

#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_vulkan.h>

/* Of the features that FFmpeg enables, those that take no extension to use. */
static WNNVulkanFeatures enabled_features(const AVVulkanDeviceContext *vulkan) {
    WNNVulkanFeatures features = WNNVulkanFeatures_TimelineSemaphore;
    if (vulkan->device_features.features.shaderInt64) features |= WNNVulkanFeatures_ShaderInt64;
    for (const VkBaseInStructure *link = vulkan->device_features.pNext; link; link = link->pNext) {
        if (link->sType != VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES) continue;
        const VkPhysicalDeviceVulkan13Features *v13 = (const VkPhysicalDeviceVulkan13Features *)link;
        if (v13->subgroupSizeControl) features |= WNNVulkanFeatures_SubgroupSizeControl;
        if (v13->shaderIntegerDotProduct) features |= WNNVulkanFeatures_ShaderIntegerDotProduct;
    }
    return features;
}

/* This program has one thread. If FFmpeg had more, `lockQueue` would have to take its lock. */
static WNNContext create_context(WNNInstance instance, const AVVulkanDeviceContext *vulkan) {
    WNNVulkanQueue queue = WNN_VULKAN_QUEUE_INIT;
    for (int i = vulkan->nb_qf; i-- > 0;) {
        if (vulkan->qf[i].flags & VK_QUEUE_COMPUTE_BIT) queue.familyIndex = (uint32_t)vulkan->qf[i].idx;
    }
    WNNVulkanQueueAccess access = WNN_VULKAN_QUEUE_ACCESS_INIT;
    access.createFlags = vulkan->queue_flags;

    WNNVulkanDeviceDescriptor lent = WNN_VULKAN_DEVICE_DESCRIPTOR_INIT;
    lent.nextInChain = &access.chain;
    lent.adapter.getInstanceProcAddr = (WNNVulkanGetInstanceProcAddr)vulkan->get_proc_addr;
    lent.adapter.instance = vulkan->inst;
    lent.adapter.apiVersion = VK_API_VERSION_1_3;
    lent.adapter.physicalDevice = vulkan->phys_dev;
    lent.device = vulkan->act_dev;
    lent.enabledFeatures = enabled_features(vulkan);
    lent.queueCount = 1;
    lent.queues = &queue;
    return wnnInstanceCreateVulkanContext(instance, &lent, NULL);
}

/* Free sizes of the model become the video's. Where they are fixed, the conversion resizes. */
static WNNGraph build(WNNContext context, WNNModel model, int width, int height) {
    WNNModelPortInfo port = WNN_MODEL_PORT_INFO_INIT;
    if (wnnModelGetInput(model, 0, &port) != WNNStatus_Success) return NULL;
    uint32_t shape[] = {1, 3, (uint32_t)height, (uint32_t)width};
    for (size_t axis = 2; axis < 4 && axis < port.shape.rank; axis++) {
        if (port.shape.sizes[axis]) shape[axis] = port.shape.sizes[axis];
    }
    WNNImportOptions options = WNN_IMPORT_OPTIONS_INIT;
    options.inputCount = 1;
    options.inputs = &(WNNModelInput){.name = port.name, .rank = 4, .shape = shape};
    return wnnContextBuildModel(context, model, &options, NULL);
}

static WNNNamedTensor tensor_for(WNNContext context, const WNNPortInfo *port) {
    WNNTensorDescriptor descriptor = {
        .dataType = port->dataType, .rank = port->shape.rank, .shape = port->shape.sizes};
    return (WNNNamedTensor){.name = port->name, .tensor = wnnContextCreateTensor(context, &descriptor)};
}

bool filter_open(Filter *filter, AVBufferRef *device, const char *model_path, int width, int height) {
    *filter = (Filter){.instance = wnnCreateInstance(NULL)};
    filter->context = create_context(filter->instance, ((AVHWDeviceContext *)device->data)->hwctx);
    WNNModel model = wnnInstanceLoadOnnxFile(filter->instance, (WNNStringView){model_path, WNN_STRLEN}, NULL);
    if (filter->context && model) filter->graph = build(filter->context, model, width, height);
    wnnModelRelease(model);
    if (!filter->graph) return false;

    WNNPortInfo input = WNN_PORT_INFO_INIT, output = WNN_PORT_INFO_INIT;
    wnnGraphGetInput(filter->graph, 0, &input);
    wnnGraphGetOutput(filter->graph, 0, &output);
    if (output.shape.rank != 4 || output.shape.sizes[1] != 3) {
        av_log(NULL, AV_LOG_ERROR, "The model's output is not an RGB image\n");
        return false;
    }
    filter->input = tensor_for(filter->context, &input);
    filter->output = tensor_for(filter->context, &output);
    filter->height = (int)output.shape.sizes[2];
    filter->width = (int)output.shape.sizes[3];
    return filter->input.tensor && filter->output.tensor;
}

void filter_close(Filter *filter) {
    if (filter->context) wnnContextDestroy(filter->context);
    wnnTensorRelease(filter->input.tensor);
    wnnTensorRelease(filter->output.tensor);
    wnnGraphRelease(filter->graph);
    wnnContextRelease(filter->context);
    wnnInstanceRelease(filter->instance);
}

static WNNConversionYcbcr encoding_of(const AVFrame *frame) {
    WNNConversionYcbcr ycbcr = WNN_CONVERSION_YCBCR_INIT;
    if (frame->colorspace == AVCOL_SPC_BT470BG || frame->colorspace == AVCOL_SPC_SMPTE170M)
        ycbcr.model = WNNColorModel_Bt601;
    if (frame->colorspace == AVCOL_SPC_BT2020_NCL) ycbcr.model = WNNColorModel_Bt2020;
    if (frame->color_range == AVCOL_RANGE_JPEG) ycbcr.range = WNNColorRange_Full;
    if (frame->chroma_location == AVCHROMA_LOC_CENTER) ycbcr.siting = WNNChromaSiting_Center;
    if (frame->chroma_location == AVCHROMA_LOC_TOPLEFT) ycbcr.siting = WNNChromaSiting_TopLeft;
    return ycbcr;
}

static void release_frame(void *frame, void *unused) {
    (void)unused;
    av_frame_free(&(AVFrame *){frame});
}

/* The texture holds a reference to the frame until the library's work on it is done. */
static WNNTexture import_frame(WNNContext context, const AVFrame *frame) {
    const AVHWFramesContext *pool = (AVHWFramesContext *)frame->hw_frames_ctx->data;
    const AVVkFrame *images = (AVVkFrame *)frame->data[0];
    /* Where the driver has no images of two planes, FFmpeg makes two. */
    WNNVulkanChromaImage chroma = WNN_VULKAN_CHROMA_IMAGE_INIT;
    chroma.image = (uint64_t)images->img[1];

    WNNVulkanImageDescriptor lent = WNN_VULKAN_IMAGE_DESCRIPTOR_INIT;
    lent.nextInChain = chroma.image ? &chroma.chain : NULL;
    lent.image = (uint64_t)images->img[0];
    lent.format = VK_FORMAT_G8_B8R8_2PLANE_420_UNORM;
    lent.width = (uint32_t)pool->width;
    lent.height = (uint32_t)pool->height;
    lent.usage = ((AVVulkanFramesContext *)pool->hwctx)->usage;
    lent.layoutBefore = images->layout[0];
    lent.layoutAfter = VK_IMAGE_LAYOUT_GENERAL;
    lent.releaseCallbackInfo = (WNNReleaseCallbackInfo){NULL, release_frame, av_frame_clone(frame), NULL};
    return wnnContextImportVulkanImage(context, &lent);
}

static void convert(WNNContext context, WNNCommandEncoder encoder, const AVFrame *frame, WNNTensor tensor,
                    WNNConversionDirection direction) {
    WNNConversionYcbcr ycbcr = encoding_of(frame);
    WNNRegion picture = {0, 0, (uint32_t)frame->width, (uint32_t)frame->height};
    WNNConversionDescriptor descriptor = {.nextInChain = &ycbcr.chain,
                                          .texture = import_frame(context, frame),
                                          .tensor = tensor,
                                          .direction = direction,
                                          .region = &picture};
    WNNConversion conversion = wnnContextCreateConversion(context, &descriptor);
    wnnCommandEncoderConvert(encoder, conversion);
    wnnConversionRelease(conversion);
    wnnTextureRelease(descriptor.texture);
}

bool filter_run(Filter *filter, AVFrame *source, AVFrame *destination) {
    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(filter->context, NULL);
    convert(filter->context, encoder, source, filter->input.tensor, WNNConversionDirection_TextureToTensor);
    wnnCommandEncoderDispatch(encoder, filter->graph, 1, &filter->input, 1, &filter->output, NULL);
    convert(filter->context, encoder, destination, filter->output.tensor,
            WNNConversionDirection_TensorToTexture);
    WNNCommandBuffer pass = wnnCommandEncoderFinish(encoder, NULL);
    wnnCommandEncoderRelease(encoder);
    if (!pass) return false;

    /* Whoever uses an image of FFmpeg's waits for its semaphore, signals the next value, and notes its
     * layout. */
    WNNVulkanSemaphore waits[4], signals[4];
    size_t count = 0;
    for (int side = 0; side < 2; side++) {
        AVVkFrame *images = (AVVkFrame *)(side ? destination : source)->data[0];
        for (int i = 0; i < 2 && images->img[i]; i++, count++) {
            waits[count] = (WNNVulkanSemaphore){NULL, (uint64_t)images->sem[i], images->sem_value[i]};
            signals[count] = (WNNVulkanSemaphore){NULL, (uint64_t)images->sem[i], ++images->sem_value[i]};
            images->layout[i] = VK_IMAGE_LAYOUT_GENERAL;
            images->access[i] = VK_ACCESS_2_MEMORY_WRITE_BIT;
        }
    }
    WNNSubmitVulkanSemaphores semaphores = {
        {.sType = WNNSType_SubmitVulkanSemaphores}, count, waits, count, signals};
    WNNSubmitDescriptor submit = {
        .nextInChain = &semaphores.chain, .commandBufferCount = 1, .commandBuffers = &pass};
    WNNQueue queue = wnnContextGetQueue(filter->context, 0);
    WNNStatus status = wnnQueueSubmit(queue, &submit);
    wnnQueueRelease(queue);
    wnnCommandBufferRelease(pass);
    return status == WNNStatus_Success;
}
