/* Renders frames from a photo, runs ResNet-18 on the render target over eight frames at a time, and blends
 * what the network looked at back into the frame. Nothing is read back until the last frame is saved. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

#include "blend.comp.h"
#include "engine.h"
#include "photo.h"
#include "resnet18.h"

enum { SIDE = 384, SLICES = 8, FRAMES = 2 * SLICES, IN_FLIGHT = 3, CELLS = 7 };

static const uint32_t image_shape[] = {1, 3, RESNET18_SIZE, RESNET18_SIZE},
                      heat_shape[] = {1, 1, CELLS, CELLS};
static uint8_t pixels[SIDE * SIDE * 4];
static Engine engine;

/* The class activation map of the likeliest class, from 0 to 1. */
static WNNGraph build(WNNContext context, const Safetensors *weights) {
    WNNOperandDescriptor type = {.dataType = WNNOperandDataType_Float32, .rank = 4, .shape = image_shape};
    WNNGraphBuilder builder = wnnContextCreateGraphBuilder(context, NULL);
    WNNOperand x[9] = {wnnGraphBuilderInput(builder, WNN_STRING("image"), &type)};
    ResNet18 network = resnet18(builder, weights, x[0]);
    x[1] = wnnGraphBuilderArgMax(builder, network.logits, 1, NULL);
    x[2] = wnnGraphBuilderGather(builder, network.classifier, x[1], NULL);
    x[3] = wnnGraphBuilderReshape(builder, network.features, 2, (uint32_t[]){512, CELLS * CELLS}, NULL);
    x[4] = wnnGraphBuilderMatmul(builder, x[2], x[3], NULL);
    x[5] = wnnGraphBuilderRelu(builder, x[4], NULL);
    x[6] = wnnGraphBuilderReduceMax(builder, x[5], NULL);
    x[7] = wnnGraphBuilderDiv(builder, x[5], x[6], NULL);
    x[8] = wnnGraphBuilderReshape(builder, x[7], 4, heat_shape, NULL);

    WNNBuildOptions options = {.sliceCount = SLICES, .externalScratch = WNN_TRUE};
    WNNGraph graph =
        wnnGraphBuilderBuild(builder, 1, &(WNNNamedOperand){NULL, WNN_STRING("heat"), x[8]}, &options);
    for (int i = 0; i < 9; i++) wnnOperandRelease(x[i]);
    resnet18_release(network);
    wnnGraphBuilderRelease(builder);
    return graph;
}

/* Creates the tensor that `descriptor` converts to or from `image`. */
static WNNConversion connect(WNNContext context, Image image, const uint32_t *shape,
                             WNNConversionDescriptor descriptor, WNNTensor *tensor) {
    WNNTensorDescriptor type = {.dataType = WNNOperandDataType_Float32, .rank = 4, .shape = shape};
    descriptor.tensor = *tensor = wnnContextCreateTensor(context, &type);
    descriptor.texture = wnnContextImportVulkanImage(context, &image.lent);
    WNNConversion conversion = wnnContextCreateConversion(context, &descriptor);
    wnnTextureRelease(descriptor.texture);
    return conversion;
}

/* One pass for each frame of an inference: the first reads the frame, and the last writes the heat map. */
static void record(WNNContext context, WNNGraph graph, Image target, Image heat,
                   WNNCommandBuffer passes[SLICES]) {
    /* From blue and clear to red and opaque, by way of a bilinear enlargement. */
    static const float colors[] = {1.6f, 0, 0, 0, 0, -0.8f, 0, 0, 0, 0.8f,
                                   -2,   0, 0, 0, 1, 0.7f,  0, 0, 0, 0.3f};
    WNNNamedTensor input = {.name = WNN_STRING("image")}, output = {.name = WNN_STRING("heat")};
    WNNConversion read = connect(context, target, image_shape, WNN_CONVERSION_DESCRIPTOR_INIT, &input.tensor);
    WNNConversionDescriptor colorize = {
        .direction = WNNConversionDirection_TensorToTexture, .colorMatrixCount = 20, .colorMatrix = colors};
    WNNConversion write = connect(context, heat, heat_shape, colorize, &output.tensor);
    WNNExecutionDescriptor descriptor = {
        .graph = graph, .inputCount = 1, .inputs = &input, .outputCount = 1, .outputs = &output};
    WNNExecution execution = wnnContextCreateExecution(context, &descriptor);

    for (int slice = 0; slice < SLICES; slice++) {
        WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
        if (slice == 0) wnnCommandEncoderConvert(encoder, read);
        wnnCommandEncoderDispatchSlice(encoder, execution);
        if (slice == SLICES - 1) wnnCommandEncoderConvert(encoder, write);
        passes[slice] = wnnCommandEncoderFinish(encoder, NULL);
        wnnCommandEncoderRelease(encoder);
    }
    wnnExecutionRelease(execution);
    wnnConversionRelease(read);
    wnnConversionRelease(write);
    wnnTensorRelease(input.tensor);
    wnnTensorRelease(output.tensor);
}

/* The camera backs away from the photo until it sees all of it. */
static void render(Image photo, Image target, int frame) {
    int margin = frame < SLICES ? 12 * (SLICES - frame) : 0;
    VkImageBlit view = {photo.part,
                        {{margin, margin, 0}, {SIDE - margin, SIDE - margin, 1}},
                        target.part,
                        {{0, 0, 0}, {SIDE, SIDE, 1}}};
    VkCommandBuffer commands = engine_begin(&engine);
    VkImageLayout from = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, to = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    if (frame == 0) engine_move(commands, photo, VK_IMAGE_LAYOUT_GENERAL, from);
    engine_move(commands, target, VK_IMAGE_LAYOUT_UNDEFINED, to);
    vkCmdBlitImage(commands, photo.handle, from, target.handle, to, 1, &view, VK_FILTER_LINEAR);
    engine_move(commands, target, to, VK_IMAGE_LAYOUT_GENERAL);
    engine_submit(&engine, commands, NO_MOMENT, NO_MOMENT);
}

static VkDescriptorImageInfo storage_view(Image image) {
    VkDescriptorImageInfo binding = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkImageViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                  .image = image.handle,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = image.lent.format,
                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    VK(vkCreateImageView(engine.device, &info, NULL, &binding.imageView));
    return binding;
}

/* All work goes to one queue, where the order of submission is all that the library needs. */
static void run_frames(WNNContext context, WNNGraph graph, Image photo, Image target, Image heat) {
    WNNQueue queue = wnnContextGetQueue(context, 0);
    WNNCommandBuffer passes[SLICES];
    record(context, graph, target, heat, passes);
    Kernel blend = engine_kernel(&engine, blend_comp, sizeof blend_comp, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE);
    VkDescriptorImageInfo bindings[] = {storage_view(heat), storage_view(target)};
    VkSemaphore shown = engine_timeline(&engine);

    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame >= IN_FLIGHT) engine_await(&engine, (Moment){shown, frame + 1 - IN_FLIGHT});
        render(photo, target, frame);
        wnnQueueSubmit(queue, &(WNNSubmitDescriptor){.commandBufferCount = 1,
                                                     .commandBuffers = &passes[frame % SLICES]});
        VkCommandBuffer commands = engine_begin(&engine);
        if (frame >= SLICES - 1)
            engine_dispatch(&engine, commands, blend, bindings, 0.6f, SIDE / 8, SIDE / 8);
        engine_submit(&engine, commands, NO_MOMENT, (Moment){shown, frame + 1});
    }

    engine_await(&engine, (Moment){shown, FRAMES});
    vkDestroySemaphore(engine.device, shown, NULL);
    for (int i = 0; i < 2; i++) vkDestroyImageView(engine.device, bindings[i].imageView, NULL);
    engine_free_kernel(&engine, blend);
    for (int slice = 0; slice < SLICES; slice++) wnnCommandBufferRelease(passes[slice]);
    wnnQueueRelease(queue);
}

static Image create_image(VkImageUsageFlags usage) {
    usage |= VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    return engine_image(&engine, VK_FORMAT_R8G8B8A8_UNORM, SIDE, SIDE, 1, usage);
}

int main(int argc, char **argv) {
    if (argc < 4) {
        fprintf(stderr, "usage: %s WEIGHTS.safetensors PHOTO RESULT.png [--validate] [--minimal]\n", argv[0]);
        return 2;
    }
    static uint8_t rgb[SIDE * SIDE * 3];
    Safetensors weights;
    if (!photo_load(argv[2], SIDE, rgb) || !safetensors_load(&weights, argv[1])) return EXIT_FAILURE;
    for (int i = 0; i < SIDE * SIDE * 4; i++) pixels[i] = i % 4 < 3 ? rgb[i / 4 * 3 + i % 4] : 255;

    engine_open(&engine, engine_options(argc, argv));
    Image photo = create_image(0), heat = create_image(VK_IMAGE_USAGE_STORAGE_BIT);
    Image target = create_image(VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_SAMPLED_BIT);
    engine_write_image(&engine, photo, pixels, sizeof pixels);

    WNNInstance instance = wnnCreateInstance(NULL);
    WNNContext context = wnnInstanceCreateVulkanContext(instance, &engine.lent, NULL);
    WNNGraph graph = context ? build(context, &weights) : NULL;
    if (graph) run_frames(context, graph, photo, target, heat);
    bool succeeded = wnnGetLastError().status == WNNStatus_Success; /* The log has any cause. */
    wnnGraphRelease(graph);
    wnnContextDestroy(context);
    wnnContextRelease(context);
    wnnInstanceRelease(instance);
    safetensors_free(&weights);

    engine_read_image(&engine, target, pixels, sizeof pixels);
    if (succeeded && !stbi_write_png(argv[3], SIDE, SIDE, 4, pixels, 0)) {
        perror(argv[3]);
        succeeded = false;
    }
    engine_free_image(&engine, photo);
    engine_free_image(&engine, target);
    engine_free_image(&engine, heat);
    return engine_close(&engine) && succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
