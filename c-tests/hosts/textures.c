/* Conversions between textures and tensors, checked against the CPU for each format. */
#include <math.h>

#include "texels.h"

enum { WIDTH = 13, HEIGHT = 6, CHANNELS = 6, ARENA = 8192 };

static const float matrix[20] = {0.5f,  0.25f, 0,    0,      0.1f, 0, 0.75f, -0.125f, 0,    0.2f,
                                 0.25f, 0,     0.5f, 0.125f, 0,    0, 0,     0,       0.5f, 0.25f};

/* A tensor of two images with six channels, and how it is converted. */
typedef struct Case {
    Format element; /* the format whose first channel is stored like an element */
    uint32_t offset, width, height, depth;
    WNNRegion region;
    WNNConversionDescriptor options;
    WNNRegion window; /* of the tensor; without a width, there is none */
    bool clamps;      /* such a case is only read */
} Case;

static const Case cases[] = {
    {R32F, 0, WIDTH, HEIGHT, 1, {0, 0, WIDTH, HEIGHT}, {.channelCount = 4}, {0}, false},
    {R32F,
     260,
     5,
     9,
     2,
     {2, 1, 9, 4},
     {.layout = WNNInputOperandLayout_Nhwc,
      .batchIndex = 1,
      .channelOffset = 2,
      .channelCount = 3,
      .channelOrder = WNNChannelOrder_BGRA,
      .colorMatrixCount = 20,
      .colorMatrix = matrix},
     {0},
     false},
    {RG16F,
     4,
     7,
     3,
     1,
     {1, 0, 11, 5},
     {.channelOffset = 1, .channelCount = 2, .srgb = WNNSrgbMode_Decode},
     {0},
     false},
    {RG16F,
     0,
     5,
     3,
     1,
     {0, 0, WIDTH, HEIGHT},
     {.layout = WNNInputOperandLayout_Nhwc,
      .channelOffset = 5,
      .channelCount = 1,
      .filter = WNNFilterMode_Nearest},
     {0},
     false},
    {R8,
     12,
     17,
     5,
     1,
     {3, 2, 6, 3},
     {.batchIndex = 1,
      .channelOffset = 1,
      .channelCount = 4,
      .srgb = WNNSrgbMode_Encode,
      .colorMatrixCount = 20,
      .colorMatrix = matrix},
     {0},
     false},
    {R32F, 0, 16, 8, 1, {0, 0, WIDTH, HEIGHT}, {.channelCount = 3}, {2, 1, WIDTH, HEIGHT}, false},
    {R8,
     4,
     9,
     7,
     1,
     {1, 1, 10, 3},
     {.layout = WNNInputOperandLayout_Nhwc, .channelCount = 2},
     {3, 0, 5, 6},
     false},
    {RG16F, 0, 16, 8, 1, {0, 0, WIDTH, HEIGHT}, {.channelCount = 4}, {1, 1, WIDTH, HEIGHT}, true},
    {R32F, 0, 9, 7, 1, {8, 3, 8, 8}, {.channelCount = 1}, {2, 1, 6, 5}, true},
};

/* The case in hand. */
static Case now;
static Format format;
static uint8_t texels[WIDTH * HEIGHT * 16], arena[ARENA];

static bool is_srgb(void) {
    return format == RGBA8_SRGB || format == BGRA8_SRGB;
}

static size_t element_size(void) {
    return now.element == R32F ? 4 : now.element == R8 ? 1 : 2;
}

static uint8_t *element(uint8_t *bytes, uint32_t channel, uint32_t x, uint32_t y) {
    uint32_t pixels = now.width * now.height, pixel = y * now.width + x;
    channel += now.options.channelOffset;
    uint32_t index = now.options.layout == WNNInputOperandLayout_Nhwc ? pixel * CHANNELS + channel
                                                                      : channel * pixels + pixel;
    return bytes + now.offset + (now.options.batchIndex * pixels * CHANNELS + index) * element_size();
}

static uint8_t *texel(uint8_t *bytes, uint32_t x, uint32_t y) {
    size_t row = (size_t)fmin(now.region.y + y, HEIGHT - 1),
           column = (size_t)fmin(now.region.x + x, WIDTH - 1);
    return bytes + (row * WIDTH + column) * texel_size(format);
}

static Color from_texture(uint32_t x, uint32_t y) {
    return apply_srgb(is_srgb() ? WNNSrgbMode_Decode : WNNSrgbMode_Keep,
                      stored_color(format, texel(texels, x, y)));
}

static Color from_tensor(uint32_t x, uint32_t y) {
    Color color = {{0, 0, 0, 1}};
    for (uint32_t i = 0; i < now.options.channelCount; i++) {
        color.channels[i] =
            stored_color(now.element, element(arena, i, now.window.x + x, now.window.y + y)).channels[0];
    }
    return color;
}

/* The colour at (u, v), from 0 to 1, of an image of this size. */
static Color sample(Color (*load)(uint32_t, uint32_t), uint32_t width, uint32_t height, double u, double v) {
    if (now.options.filter == WNNFilterMode_Nearest)
        return load((uint32_t)(u * width + 1e-9), (uint32_t)(v * height + 1e-9));
    double x = fmin(fmax(u * width - 0.5, 0), width - 1), y = fmin(fmax(v * height - 0.5, 0), height - 1);
    Color sum = {{0}};
    for (uint32_t at = 0; at < width * height; at++) {
        double weight = fmax(1 - fabs(at % width - x), 0) * fmax(1 - fabs(at / width - y), 0);
        for (int i = 0; i < 4 && weight > 0; i++)
            sum.channels[i] += weight * load(at % width, at / width).channels[i];
    }
    return sum;
}

static Color reorder(Color color) {
    double *c = color.channels;
    return now.options.channelOrder == WNNChannelOrder_BGRA ? (Color){{c[2], c[1], c[0], c[3]}} : color;
}

static Color transform(Color color) {
    Color result = color;
    for (int row = 0; row < 4 && now.options.colorMatrix; row++) {
        result.channels[row] = matrix[5 * row + 4];
        for (int i = 0; i < 4; i++) result.channels[row] += matrix[5 * row + i] * color.channels[i];
    }
    return result;
}

/* `actual` was stored in the format `as`, so it may be off by that format's rounding. */
static void check_value(double actual, double expected, Format as, int channel, bool through_srgb_format) {
    bool is_half = as == RGBA16F || as == RG16F || as == R16F;
    bool is_unorm = !is_half && as != RGBA32F && as != R32F && as != RG11B10F;
    double levels = as != RGB10A2 ? 255 : channel < 3 ? 1023 : 3;
    double tolerance = is_unorm ? 0.51 / levels : (is_half ? 1e-3 : 1e-5) * fmax(fabs(expected), 1);
    if (as == RG11B10F) {
        expected = fmax(expected, 0);
        tolerance = 1e-5 + expected * (channel < 2 ? 0.57 / 64 : 0.54 / 32);
    }
    /* Devices may decode sRGB with an error of half a step of the encoded value. */
    if (through_srgb_format) tolerance += 5e-3 * fmax(fabs(expected), 1);
    if (is_unorm) expected = fmin(fmax(expected, 0), 1);
    if (fabs(actual - expected) > tolerance) {
        fprintf(stderr, "format %d, a tensor %u wide: %g, not %g\n", format, now.width, actual, expected);
    }
    CHECK(fabs(actual - expected) <= tolerance);
}

static void run(WNNConversion conversion, uint32_t queue) {
    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    OK(wnnCommandEncoderConvert(encoder, conversion));
    wnnConversionRelease(conversion);
    WNNCommandBuffer commands = end_pass(encoder);
    OK(submit(queue, commands));
    wnnCommandBufferRelease(commands);
}

/* Converts random contents, and gives back those of both sides afterwards. */
static void convert(WNNConversionDirection direction, uint8_t *new_texels, uint8_t *new_arena) {
    size_t size = WIDTH * HEIGHT * texel_size(format);
    bool reads = direction == WNNConversionDirection_TextureToTensor;
    HostImage *image = host_create_image(
        (ImageDescription){format, WIDTH, HEIGHT, now.depth, reads || now.depth > 1, true, size});
    fill_texels(format, texels, size, format);
    fill_texels(now.element, arena, ARENA, now.width);
    host_write_image(image, texels);
    WNNBuffer parent = buffer("arena", ARENA);
    OK(wnnContextWriteBuffer(context, parent, 0, arena, ARENA));

    uint32_t nchw[] = {2, CHANNELS, now.height, now.width}, nhwc[] = {2, now.height, now.width, CHANNELS};
    WNNBufferViewDescriptor type = {.rank = 4,
                                    .shape = now.options.layout == WNNInputOperandLayout_Nhwc ? nhwc : nchw,
                                    .offset = now.offset};
    type.dataType = now.element == R32F ? WNNOperandDataType_Float32
                    : now.element == R8 ? WNNOperandDataType_Uint8
                                        : WNNOperandDataType_Float16;
    WNNConversionDescriptor descriptor = now.options;
    descriptor.direction = direction;
    descriptor.region = &now.region;
    WNNConversionWindow window = {{.sType = WNNSType_ConversionWindow}, &now.window, now.clamps};
    if (now.window.width) descriptor.nextInChain = &window.chain;
    if (!now.window.width) now.window = (WNNRegion){0, 0, now.width, now.height};
    descriptor.texture = host_import_image(image);
    descriptor.tensor = wnnBufferCreateView(parent, &type);
    CHECK(wnnTextureGetWidth(descriptor.texture) == WIDTH &&
          wnnTextureGetHeight(descriptor.texture) == HEIGHT);
    run(wnnContextCreateConversion(context, &descriptor), 0);
    wnnTextureRelease(descriptor.texture);
    wnnTensorRelease(descriptor.tensor);

    host_read_image(image, new_texels);
    OK(wnnContextReadBuffer(context, parent, 0, new_arena, ARENA));
    wnnBufferRelease(parent);
    host_free_image(image);
}

/* Each check puts back what should have changed, so that all the rest can be compared. */
static void check_tensor(uint8_t *new_arena) {
    for (uint32_t at = 0; at < now.width * now.height; at++) {
        uint32_t x = at % now.width, y = at / now.width;
        double u = (x + 0.5 - now.window.x) / now.window.width,
               v = (y + 0.5 - now.window.y) / now.window.height;
        if (!now.clamps && (u < 0 || u > 1 || v < 0 || v > 1)) continue;
        u = fmin(fmax(u, 0.5 / now.window.width), 1 - 0.5 / now.window.width);
        v = fmin(fmax(v, 0.5 / now.window.height), 1 - 0.5 / now.window.height);
        Color color = sample(from_texture, now.region.width, now.region.height, u, v);
        color = transform(reorder(apply_srgb(now.options.srgb, color)));
        for (uint32_t i = 0; i < now.options.channelCount; i++) {
            uint8_t *stored = element(new_arena, i, x, y);
            check_value(stored_color(now.element, stored).channels[0], color.channels[i], now.element, 0,
                        is_srgb());
            memcpy(stored, element(arena, i, x, y), element_size());
        }
    }
}

static void check_texture(uint8_t *new_texels) {
    for (uint32_t at = 0; at < now.region.width * now.region.height; at++) {
        uint32_t x = at % now.region.width, y = at / now.region.width;
        Color color = sample(from_tensor, now.window.width, now.window.height, (x + 0.5) / now.region.width,
                             (y + 0.5) / now.region.height);
        color = apply_srgb(is_srgb() ? WNNSrgbMode_Encode : WNNSrgbMode_Keep,
                           apply_srgb(now.options.srgb, reorder(transform(color))));
        Color stored = stored_color(format, texel(new_texels, x, y));
        for (int i = 0; i < channel_count(format); i++) {
            check_value(stored.channels[i], color.channels[i], format, i, false);
        }
        memcpy(texel(new_texels, x, y), texel(texels, x, y), texel_size(format));
    }
}

static void check_all(WNNConversionDirection direction, Format end) {
    static uint8_t new_texels[sizeof texels], new_arena[ARENA];
    use_host();
    for (format = 0; format < end; format++) {
        for (size_t i = 0; i < COUNT(cases); i++) {
            now = cases[i];
            if (now.clamps && direction == WNNConversionDirection_TensorToTexture) continue;
            convert(direction, new_texels, new_arena);
            direction == WNNConversionDirection_TextureToTensor ? check_tensor(new_arena)
                                                                : check_texture(new_texels);
            CHECK(memcmp(new_arena, arena, ARENA) == 0);
            CHECK(memcmp(new_texels, texels, WIDTH * HEIGHT * texel_size(format)) == 0);
        }
    }
}

static void every_float_format_can_be_read(void) {
    check_all(WNNConversionDirection_TextureToTensor, R32UINT);
}

static void the_output_formats_can_be_written(void) {
    check_all(WNNConversionDirection_TensorToTexture, DEPTH16);
}

static void storage_images_can_be_written(void) {
    host_prefers_storage = true;
    check_all(WNNConversionDirection_TensorToTexture, DEPTH16);
    host_prefers_storage = false;
}

static WNNTensor image_tensor(uint32_t queue) {
    WNNTensorDescriptor type = {.dataType = WNNOperandDataType_Float32,
                                .rank = 3,
                                .shape = (uint32_t[]){1, 1, 4},
                                .readable = WNN_TRUE,
                                .queueIndex = queue};
    return wnnContextCreateTensor(context, &type);
}

static void what_cannot_be_converted_is_refused(void) {
    static WNNConversionWindow too_large = {{.sType = WNNSType_ConversionWindow}, &cases[0].region, false};
    static WNNConversionWindow clamped = {{.sType = WNNSType_ConversionWindow}, NULL, true};
    static const struct {
        ImageDescription image;
        WNNConversionDescriptor options;
        WNNStatus status;
        const char *cause;
    } refusals[] = {
        {{R32UINT, 4, 1, 1, true, true, 16}, {0}, WNNStatus_NotSupportedError, "cannot be read as"},
        {{R32F, 4, 1, 1, false, true, 16},
         {0},
         WNNStatus_TypeError,
         "[picture] needs the usage of a sampled texture"},
        {{R32F, 4, 1, 1, false, false, 16}, {0}, WNNStatus_TypeError, "[picture] needs the usage"},
        {{R32F, 4, 1, 1, true, false, 16},
         {.direction = WNNConversionDirection_TensorToTexture},
         WNNStatus_TypeError,
         "copy destination"},
        {{DEPTH16, 4, 1, 1, true, true, 8},
         {.direction = WNNConversionDirection_TensorToTexture},
         WNNStatus_NotSupportedError,
         "cannot be written"},
        {{R32F, 3, 1, 1, true, true, 12}, {.region = &cases[0].region}, WNNStatus_TypeError, "not inside"},
        {{R32F, 4, 1, 1, true, true, 16}, {.channelOffset = 1}, WNNStatus_TypeError, "channels from 1"},
        {{R32F, 4, 1, 1, true, true, 16}, {.batchIndex = 1}, WNNStatus_TypeError, "batch index"},
        {{R32F, 4, 1, 1, true, true, 16},
         {.nextInChain = &too_large.chain},
         WNNStatus_TypeError,
         "not inside the [4, 1]"},
        {{R32F, 4, 1, 1, true, true, 16},
         {.nextInChain = &clamped.chain, .direction = WNNConversionDirection_TensorToTexture},
         WNNStatus_TypeError,
         "can clamp"},
        {{R32F, 4, 1, 1, true, true, 16},
         {.colorMatrixCount = 16, .colorMatrix = matrix},
         WNNStatus_TypeError,
         "not 20"},
    };
    use_host();
    for (size_t i = 0; i < COUNT(refusals); i++) {
#ifdef _WIN32
        /* Direct3D has no such texture: every colour texture there can be sampled and copied to. */
        if (!refusals[i].image.sampled || !refusals[i].image.copied_to) continue;
#endif
        HostImage *image = host_create_image(refusals[i].image);
        WNNConversionDescriptor descriptor = refusals[i].options;
        descriptor.tensor = image_tensor(0);
        descriptor.texture = host_import_image(image);
        CHECK(!descriptor.texture || !wnnContextCreateConversion(context, &descriptor));
        check_error(wnnGetLastError(), refusals[i].status, (const char *[]){refusals[i].cause, NULL},
                    __FILE__, __LINE__);
        wnnTextureRelease(descriptor.texture);
        wnnTensorRelease(descriptor.tensor);
        host_free_image(image);
    }
}

static void a_texture_belongs_to_one_queue_until_it_is_destroyed(void) {
    use_host();
    HostImage *image = host_create_image((ImageDescription){R32F, 4, 1, 1, true, true, 16});
    host_write_image(image, (float[]){1, -2, 3, INFINITY});
    WNNConversionDescriptor descriptor = {.texture = host_import_image(image), .tensor = image_tensor(1)};
    WNNConversion conversion = wnnContextCreateConversion(context, &descriptor);
    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    OK(wnnCommandEncoderConvert(encoder, conversion));
    WNNCommandBuffer commands = end_pass(encoder);
    FAILS(submit(1, commands), InvalidStateError, "texture [picture]", "belongs to queue 0");

    WNNQueue first = wnnContextGetQueue(context, 0), second = wnnContextGetQueue(context, 1);
    WNNSubmitTransfer transfer = {.texture = descriptor.texture, .destination = second};
    OK(wnnQueueSubmit(first,
                      &(WNNSubmitDescriptor){.transferCount = 1, .transfers = &transfer, .signalValue = 1}));
    OK(wnnQueueWait(second, first, 1));
    run(conversion, 1);
    OK(wnnTextureDestroy(descriptor.texture));
    HOLDS(descriptor.tensor, 1, -2, 3, INFINITY);
    FAILS(submit(1, commands), TypeError, "texture [picture] is destroyed");

    wnnCommandBufferRelease(commands);
    wnnQueueRelease(first);
    wnnQueueRelease(second);
    wnnTextureRelease(descriptor.texture);
    wnnTensorRelease(descriptor.tensor);
    host_free_image(image);
}

int main(int argc, char **argv) {
    static const Test tests[] = {
        TEST(every_float_format_can_be_read),
        TEST(the_output_formats_can_be_written),
        TEST(storage_images_can_be_written),
        TEST(what_cannot_be_converted_is_refused),
        TEST(a_texture_belongs_to_one_queue_until_it_is_destroyed),
    };
    return run_host_tests(tests, COUNT(tests), argc, argv);
}
