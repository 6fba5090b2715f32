/* NV12 and P010 against the CPU, kept in two images or, where the driver has them, in one of two planes. */
#include <math.h>

#include "vulkan_host.h"

enum { MAX_WIDTH = 10, MAX_HEIGHT = 6 };

/* The case in hand. `codes` are those of Y, Cb and Cr, of which the last two fill only a quarter. */
static struct {
    uint32_t bits, width, height;
    bool has_planes, is_storage;
    WNNConversionYcbcr ycbcr;
    double codes[3][MAX_HEIGHT][MAX_WIDTH];
    Image planes[2];
} now;

static uint32_t half(uint32_t length) {
    return (length + 1) / 2;
}

static double clamp(double value, double most) {
    return fmin(fmax(value, 0), most);
}

static double span(int channel) {
    if (now.ycbcr.range == WNNColorRange_Full) return (1 << now.bits) - 1;
    return (channel ? 224 : 219) << (now.bits - 8);
}

static double zero(int channel) {
    return (channel ? 128 : now.ycbcr.range == WNNColorRange_Full ? 0 : 16) << (now.bits - 8);
}

/* The weights of red and blue in luma, for each model from BT.709 on. */
static const double *weights(void) {
    static const double all[][2] = {{0.2126, 0.0722}, {0.299, 0.114}, {0.2627, 0.0593}};
    return all[now.ycbcr.model - WNNColorModel_Bt709];
}

static void to_rgb(const double codes[3], double rgb[3]) {
    double y = (codes[0] - zero(0)) / span(0), cb = (codes[1] - zero(1)) / span(1),
           cr = (codes[2] - zero(2)) / span(2);
    if (now.ycbcr.model == WNNColorModel_Raw) {
        rgb[0] = y, rgb[1] = cb + 0.5, rgb[2] = cr + 0.5;
        return;
    }
    double red = weights()[0], blue = weights()[1];
    rgb[0] = y + 2 * (1 - red) * cr;
    rgb[2] = y + 2 * (1 - blue) * cb;
    rgb[1] = (y - red * rgb[0] - blue * rgb[2]) / (1 - red - blue);
}

static double to_code(const double rgb[3], int channel) {
    if (now.ycbcr.model == WNNColorModel_Raw)
        return (rgb[channel] - (channel ? 0.5 : 0)) * span(channel) + zero(channel);
    double red = weights()[0], blue = weights()[1],
           y = red * rgb[0] + (1 - red - blue) * rgb[1] + blue * rgb[2];
    double values[] = {y, (rgb[2] - y) / (2 * (1 - blue)), (rgb[0] - y) / (2 * (1 - red))};
    return values[channel] * span(channel) + zero(channel);
}

/* Where a chroma sample lies along x or y, from the first of its luma samples. */
static double siting(int axis) {
    return now.ycbcr.siting == WNNChromaSiting_Center ||
                   (axis == 1 && now.ycbcr.siting == WNNChromaSiting_Left)
               ? 0.5
               : 0;
}

static double chroma_at(int channel, uint32_t x, uint32_t y) {
    double u = clamp((x - siting(0)) / 2, half(now.width) - 1),
           v = clamp((y - siting(1)) / 2, half(now.height) - 1), sum = 0;
    for (uint32_t row = 0; row < half(now.height); row++) {
        for (uint32_t column = 0; column < half(now.width); column++)
            sum +=
                fmax(1 - fabs(column - u), 0) * fmax(1 - fabs(row - v), 0) * now.codes[channel][row][column];
    }
    return sum;
}

/* Moves `codes` to or from the images. */
static void transfer(bool writes) {
    for (int plane = 0; plane < 2; plane++) {
        uint32_t width = now.planes[plane].size.width, channels = plane + 1,
                 count = width * now.planes[plane].size.height * channels;
        uint16_t words[MAX_WIDTH * MAX_HEIGHT];
        uint8_t *bytes = (uint8_t *)words;
        size_t size = now.bits == 8 ? count : 2 * count;
        if (!writes) engine_read_image(&engine, now.planes[plane], words, size);
        for (uint32_t i = 0; i < count; i++) {
            double *code = &now.codes[plane + i % channels][i / channels / width][i / channels % width];
            if (!writes)
                *code = now.bits == 8 ? bytes[i] : words[i] / 64.0;
            else if (now.bits == 8)
                bytes[i] = (uint8_t)*code;
            else
                words[i] = (uint16_t)(*code * 64);
        }
        if (writes) engine_write_image(&engine, now.planes[plane], words, size);
    }
}

static VkFormat frame_format(void) {
    return now.bits == 8 ? VK_FORMAT_G8_B8R8_2PLANE_420_UNORM
                         : VK_FORMAT_G10X6_B10X6R10X6_2PLANE_420_UNORM_3PACK16;
}

static WNNTexture create_frame(void) {
    VkImageUsageFlags usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                              VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                              (now.is_storage ? VK_IMAGE_USAGE_STORAGE_BIT : 0);
    WNNVulkanChromaImage chroma = WNN_VULKAN_CHROMA_IMAGE_INIT;
    if (now.has_planes) {
        now.planes[0] = now.planes[1] =
            engine_image(&engine, frame_format(), now.width, now.height, 1, usage);
        now.planes[0].part.aspectMask = VK_IMAGE_ASPECT_PLANE_0_BIT;
        now.planes[1].part.aspectMask = VK_IMAGE_ASPECT_PLANE_1_BIT;
        now.planes[1].size = (VkExtent3D){half(now.width), half(now.height), 1};
    } else {
        now.planes[0] = engine_image(&engine, now.bits == 8 ? VK_FORMAT_R8_UNORM : VK_FORMAT_R16_UNORM,
                                     now.width, now.height, 1, usage);
        now.planes[1] = engine_image(&engine, now.bits == 8 ? VK_FORMAT_R8G8_UNORM : VK_FORMAT_R16G16_UNORM,
                                     half(now.width), half(now.height), 1, usage);
        chroma.image = now.planes[1].lent.image;
    }
    WNNVulkanImageDescriptor lent = now.planes[0].lent;
    lent.nextInChain = now.has_planes ? NULL : &chroma.chain;
    lent.format = frame_format();
    return wnnContextImportVulkanImage(context, &lent);
}

static void convert(WNNTexture texture, WNNTensor tensor, WNNConversionDirection direction) {
    WNNConversionDescriptor descriptor = {.nextInChain = &now.ycbcr.chain,
                                          .texture = texture,
                                          .tensor = tensor,
                                          .direction = direction,
                                          .layout = WNNInputOperandLayout_Nhwc};
    WNNConversion conversion = wnnContextCreateConversion(context, &descriptor);
    WNNCommandEncoder encoder = wnnContextCreateCommandEncoder(context, NULL);
    OK(wnnCommandEncoderConvert(encoder, conversion));
    WNNCommandBuffer commands = end_pass(encoder);
    OK(submit(0, commands));
    wnnCommandBufferRelease(commands), wnnConversionRelease(conversion);
}

static void check_reading(WNNTexture texture, WNNTensor tensor) {
    float pixels[MAX_WIDTH * MAX_HEIGHT][3];
    for (uint32_t i = 0; i < 3 * MAX_WIDTH * MAX_HEIGHT; i++)
        now.codes[i % 3][i / 3 % MAX_HEIGHT][i / 3 / MAX_HEIGHT] = (i * i * 37 + i * 11) % (1 << now.bits);
    transfer(true);
    convert(texture, tensor, WNNConversionDirection_TextureToTensor);
    OK(wnnContextReadTensor(context, tensor, pixels, now.width * now.height * sizeof *pixels));
    for (uint32_t at = 0; at < now.width * now.height; at++) {
        uint32_t x = at % now.width, y = at / now.width;
        double rgb[3];
        to_rgb((double[]){now.codes[0][y][x], chroma_at(1, x, y), chroma_at(2, x, y)}, rgb);
        for (int i = 0; i < 3; i++) CHECK(fabs(pixels[at][i] - rgb[i]) < 1e-5);
    }
}

/* The picture is a ramp, so any filter that is centred on a chroma sample gives the ramp's value there. */
static void ramp(double x, double y, double rgb[3]) {
    rgb[0] = 0.05 + 0.09 * x, rgb[1] = 0.9 - 0.04 * x - 0.08 * y, rgb[2] = 0.1 + 0.15 * y;
}

static void check_writing(WNNTexture texture, WNNTensor tensor) {
    float pixels[MAX_WIDTH * MAX_HEIGHT][3];
    double rgb[3];
    for (uint32_t at = 0; at < now.width * now.height; at++) {
        ramp(at % now.width, at / now.width, rgb);
        for (int i = 0; i < 3; i++) pixels[at][i] = (float)rgb[i];
    }
    OK(wnnContextWriteTensor(context, tensor, pixels, now.width * now.height * sizeof *pixels));
    convert(texture, tensor, WNNConversionDirection_TensorToTexture);
    transfer(false);
    for (uint32_t at = 0; at < now.width * now.height; at++) {
        uint32_t x = at % now.width, y = at / now.width;
        ramp(x, y, rgb);
        CHECK(fabs(now.codes[0][y][x] - to_code(rgb, 0)) < 0.51 &&
              now.codes[0][y][x] == floor(now.codes[0][y][x]));
        if (x % 2 || y % 2) continue;
        /* At an edge the filter meets repeated pixels, which moves its centre by up to half a pixel. */
        bool is_inner = x > 0 && y > 0 && x + 1 < now.width && y + 1 < now.height;
        ramp(x + siting(0), y + siting(1), rgb);
        for (int i = 1; i < 3; i++)
            CHECK(fabs(now.codes[i][y / 2][x / 2] - to_code(rgb, i)) <
                  0.51 + (is_inner ? 0 : 0.12 * span(i)));
    }
}

static void check_every_encoding(uint32_t width, uint32_t height, bool has_planes) {
    now.width = width, now.height = height, now.has_planes = has_planes;
    WNNTensorDescriptor type = {.dataType = WNNOperandDataType_Float32,
                                .rank = 3,
                                .shape = (uint32_t[]){height, width, 3},
                                .readable = WNN_TRUE,
                                .writable = WNN_TRUE};
    WNNTensor tensor = wnnContextCreateTensor(context, &type);
    for (int kind = 0; kind < 4; kind++) {
        now.bits = kind % 2 ? 10 : 8, now.is_storage = kind / 2;
        VkFormatProperties support;
        vkGetPhysicalDeviceFormatProperties(engine.physical, frame_format(), &support);
        if (has_planes && !support.optimalTilingFeatures) {
            fprintf(stderr, "the driver has no images of two planes with %u bits\n", now.bits);
            continue;
        }
        WNNTexture texture = create_frame();
        for (uint32_t i = 0; i < 24; i++) {
            now.ycbcr = (WNNConversionYcbcr){
                {.sType = WNNSType_ConversionYcbcr}, 1 + i % 4, 1 + i / 4 % 2, 1 + i / 8};
            check_reading(texture, tensor);
            check_writing(texture, tensor);
        }
        wnnTextureRelease(texture);
        await_idle(0);
        for (int plane = has_planes; plane < 2; plane++) engine_free_image(&engine, now.planes[plane]);
    }
    wnnTensorRelease(tensor);
}

static void frames_in_two_images(void) {
    use_host();
    check_every_encoding(MAX_WIDTH, MAX_HEIGHT, false);
    check_every_encoding(7, 5, false);
}

static void frames_in_one_image(void) {
    use_host();
    check_every_encoding(MAX_WIDTH, MAX_HEIGHT, true);
}

int main(int argc, char **argv) {
    static const Test tests[] = {TEST(frames_in_two_images), TEST(frames_in_one_image)};
    return run_host_tests(tests, COUNT(tests), argc, argv);
}
