/* Filters a video with an ONNX image model inside FFmpeg's own Vulkan device, and writes raw NV12 frames.
 *
 *     build/ffmpeg-filter model.onnx input.mp4 output.nv12 [OPTION=VALUE:...]
 *
 * The options are those of FFmpeg's Vulkan device. Frames are uploaded after decoding and downloaded for the
 * file. In between they stay on the device. */
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/hwcontext.h>
#include <libswscale/swscale.h>

#include "filter.h"

typedef struct Pipeline {
    AVBufferRef *device, *sources, *results; /* the last two are pools of frames */
    SwsContext *interleaver;
    Filter filter;
    FILE *file;
} Pipeline;

static int check(int result, const char *what) {
    if (result >= 0) return result;
    fprintf(stderr, "cannot %s: %s\n", what, av_err2str(result));
    exit(EXIT_FAILURE);
}

static AVBufferRef *create_pool(AVBufferRef *device, int width, int height) {
    AVBufferRef *pool = av_hwframe_ctx_alloc(device);
    AVHWFramesContext *frames = (AVHWFramesContext *)pool->data;
    frames->format = AV_PIX_FMT_VULKAN;
    frames->sw_format = AV_PIX_FMT_NV12;
    frames->width = width;
    frames->height = height;
    check(av_hwframe_ctx_init(pool), "create frames");
    return pool;
}

static AVFrame *take_frame(AVBufferRef *pool, const AVFrame *like) {
    AVFrame *frame = av_frame_alloc();
    check(av_hwframe_get_buffer(pool, frame, 0), "allocate a frame");
    check(av_frame_copy_props(frame, like), "copy a frame's properties");
    return frame;
}

static AVFrame *upload(Pipeline *pipeline, const AVFrame *decoded) {
    AVFrame *source = take_frame(pipeline->sources, decoded), *nv12 = av_frame_alloc();
    check(av_frame_copy_props(nv12, decoded), "copy a frame's properties");
    nv12->format = AV_PIX_FMT_NV12;
    nv12->width = source->width;
    nv12->height = source->height;
    check(sws_scale_frame(pipeline->interleaver, nv12, decoded), "convert to NV12");
    check(av_hwframe_transfer_data(source, nv12, 0), "upload");
    av_frame_free(&nv12);
    return source;
}

static void save(Pipeline *pipeline, const AVFrame *result) {
    AVFrame *nv12 = av_frame_alloc();
    check(av_hwframe_transfer_data(nv12, result, 0), "download");
    for (int plane = 0; plane < 2; plane++) {
        size_t length = (size_t)(plane ? (nv12->width + 1) / 2 * 2 : nv12->width);
        for (int row = 0; row < (nv12->height + plane) >> plane; row++) {
            size_t written =
                fwrite(nv12->data[plane] + row * nv12->linesize[plane], 1, length, pipeline->file);
            check(written == length ? 0 : AVERROR(errno), "write");
        }
    }
    av_frame_free(&nv12);
}

/* A packet of NULL drains the decoder. */
static void decode(Pipeline *pipeline, AVCodecContext *decoder, const AVPacket *packet) {
    check(avcodec_send_packet(decoder, packet), "decode");
    AVFrame *decoded = av_frame_alloc();
    for (int status;
         (status = avcodec_receive_frame(decoder, decoded)) != AVERROR(EAGAIN) && status != AVERROR_EOF;) {
        check(status, "decode");
        AVFrame *source = upload(pipeline, decoded), *result = take_frame(pipeline->results, decoded);
        if (!filter_run(&pipeline->filter, source, result)) exit(EXIT_FAILURE);
        save(pipeline, result);
        av_frame_free(&source);
        av_frame_free(&result);
    }
    av_frame_free(&decoded);
}

int main(int argc, char **argv) {
    if (argc != 4 && argc != 5) {
        fprintf(stderr, "usage: %s MODEL.onnx VIDEO OUTPUT.nv12 [OPTION=VALUE:...]\n", argv[0]);
        return 2;
    }
    AVFormatContext *video = NULL;
    const AVCodec *codec = NULL;
    check(avformat_open_input(&video, argv[2], NULL, NULL), "open the video");
    check(avformat_find_stream_info(video, NULL), "read the video");
    int stream = check(av_find_best_stream(video, AVMEDIA_TYPE_VIDEO, -1, -1, &codec, 0), "find a picture");
    AVCodecContext *decoder = avcodec_alloc_context3(codec);
    check(avcodec_parameters_to_context(decoder, video->streams[stream]->codecpar), "set up the decoder");
    check(avcodec_open2(decoder, codec, NULL), "open the decoder");

    Pipeline pipeline = {.interleaver = sws_alloc_context()};
    AVDictionary *options = NULL;
    check(av_dict_parse_string(&options, argv[4], "=", ":", 0), "read the options");
    check(av_hwdevice_ctx_create(&pipeline.device, AV_HWDEVICE_TYPE_VULKAN, NULL, options, 0), "open Vulkan");
    av_dict_free(&options);
    if (!filter_open(&pipeline.filter, pipeline.device, argv[1], decoder->width, decoder->height)) {
        filter_close(&pipeline.filter);
        return EXIT_FAILURE;
    }
    pipeline.sources = create_pool(pipeline.device, decoder->width, decoder->height);
    pipeline.results = create_pool(pipeline.device, pipeline.filter.width, pipeline.filter.height);
    check((pipeline.file = fopen(argv[3], "wb")) ? 0 : AVERROR(errno), "create the output");

    AVPacket *packet = av_packet_alloc();
    for (int status; (status = av_read_frame(video, packet)) != AVERROR_EOF; av_packet_unref(packet)) {
        check(status, "read the video");
        if (packet->stream_index == stream) decode(&pipeline, decoder, packet);
    }
    decode(&pipeline, decoder, NULL);
    check(fclose(pipeline.file) == 0 ? 0 : AVERROR(errno), "write");
    printf("%lld frames of %dx%d\n", (long long)decoder->frame_num, pipeline.filter.width,
           pipeline.filter.height);

    av_packet_free(&packet);
    filter_close(&pipeline.filter);
    sws_free_context(&pipeline.interleaver);
    av_buffer_unref(&pipeline.sources);
    av_buffer_unref(&pipeline.results);
    av_buffer_unref(&pipeline.device);
    avcodec_free_context(&decoder);
    avformat_close_input(&video);
    return EXIT_SUCCESS;
}
