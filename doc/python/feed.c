/* Decode and filter a video on the caller's CUDA context and stream, for feed.py. */

#include <ffnvcodec/dynlink_cuda.h>

#include <libavcodec/avcodec.h>
#include <libavfilter/avfilter.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavformat/avformat.h>
#include <libavutil/hwcontext.h>
#include <libavutil/hwcontext_cuda.h>
#include <libavutil/imgutils.h>
#include <libavutil/mem.h>
#include <libavutil/pixdesc.h>

typedef struct Feed {
    AVFormatContext *demuxer;
    AVStream *video;
    AVPacket *packet;
    AVCodecContext *decoder;
    char *filters;
    AVFilterGraph *graph;
    AVFilterContext *source, *sink;
} Feed;

typedef struct Plane {
    void *address;
    int pitch, rows, row_size, sample_size;
} Plane;

void feed_close(Feed *feed)
{
    if (!feed)
        return;
    avfilter_graph_free(&feed->graph);
    avcodec_free_context(&feed->decoder);
    av_packet_free(&feed->packet);
    avformat_close_input(&feed->demuxer);
    av_free(feed->filters);
    av_free(feed);
}

/** Call feed_close() also if this fails. */
int feed_open(Feed **result, const char *path, const char *filters, CUcontext context,
              CUstream stream)
{
    Feed *feed = *result = av_mallocz(sizeof(*feed));
    const AVCodec *codec;
    int ret;

    if (!feed || !(feed->filters = av_strdup(filters)) || !(feed->packet = av_packet_alloc()))
        return AVERROR(ENOMEM);
    if ((ret = avformat_open_input(&feed->demuxer, path, NULL, NULL)) < 0 ||
        (ret = avformat_find_stream_info(feed->demuxer, NULL)) < 0 ||
        (ret = av_find_best_stream(feed->demuxer, AVMEDIA_TYPE_VIDEO, -1, -1, &codec, 0)) < 0)
        return ret;
    feed->video = feed->demuxer->streams[ret];

    if (!(feed->decoder = avcodec_alloc_context3(codec)))
        return AVERROR(ENOMEM);
    if ((ret = avcodec_parameters_to_context(feed->decoder, feed->video->codecpar)) < 0 ||
        (ret = av_hwdevice_ctx_set_cuda(&feed->decoder->hw_device_ctx, context, stream, 0)) < 0)
        return ret;
    return avcodec_open2(feed->decoder, codec, NULL);
}

static int decode(Feed *feed, AVFrame *frame)
{
    int ret;

    while ((ret = avcodec_receive_frame(feed->decoder, frame)) == AVERROR(EAGAIN)) {
        ret = av_read_frame(feed->demuxer, feed->packet);
        if (ret == AVERROR_EOF)
            ret = avcodec_send_packet(feed->decoder, NULL);
        else if (ret >= 0 && feed->packet->stream_index == feed->video->index)
            ret = avcodec_send_packet(feed->decoder, feed->packet);
        av_packet_unref(feed->packet);
        if (ret < 0)
            return ret;
    }
    if (ret >= 0 && frame->format != AV_PIX_FMT_CUDA) {
        av_log(feed->decoder, AV_LOG_ERROR, "NVDEC cannot decode this video\n");
        return AVERROR(ENOSYS);
    }
    frame->pts = frame->best_effort_timestamp;
    return ret;
}

static int open_graph(Feed *feed, const AVFrame *frame)
{
    AVBufferSrcParameters *par = av_buffersrc_parameters_alloc();
    AVFilterInOut *input = NULL, *output = NULL;
    int ret = AVERROR(ENOMEM);

    if (!par || !(feed->graph = avfilter_graph_alloc()) ||
        !(feed->source = avfilter_graph_alloc_filter(feed->graph, avfilter_get_by_name("buffer"), NULL)))
        goto end;
    par->format        = frame->format;
    par->width         = frame->width;
    par->height        = frame->height;
    par->color_space   = frame->colorspace;
    par->color_range   = frame->color_range;
    par->time_base     = feed->video->time_base;
    par->hw_frames_ctx = frame->hw_frames_ctx;

    if ((ret = av_buffersrc_parameters_set(feed->source, par)) < 0 ||
        (ret = avfilter_init_dict(feed->source, NULL)) < 0 ||
        (ret = avfilter_graph_create_filter(&feed->sink, avfilter_get_by_name("buffersink"),
                                            NULL, NULL, NULL, feed->graph)) < 0 ||
        (ret = avfilter_graph_parse2(feed->graph, feed->filters, &input, &output)) < 0)
        goto end;
    if (!input || input->next || !output || output->next) {
        av_log(NULL, AV_LOG_ERROR, "The filters must have one input and one output\n");
        ret = AVERROR(EINVAL);
        goto end;
    }
    if ((ret = avfilter_link(feed->source, 0, input->filter_ctx, input->pad_idx)) < 0 ||
        (ret = avfilter_link(output->filter_ctx, output->pad_idx, feed->sink, 0)) < 0 ||
        (ret = avfilter_graph_config(feed->graph, NULL)) < 0)
        goto end;
    if (av_buffersink_get_format(feed->sink) != AV_PIX_FMT_CUDA) {
        av_log(NULL, AV_LOG_ERROR, "The filters must leave the frames on the GPU\n");
        ret = AVERROR(EINVAL);
    }

end:
    avfilter_inout_free(&input);
    avfilter_inout_free(&output);
    av_free(par);
    return ret;
}

static int describe(const AVFrame *frame, Plane planes[4])
{
    const AVHWFramesContext *pool  = (const AVHWFramesContext *)frame->hw_frames_ctx->data;
    const AVPixFmtDescriptor *desc = av_pix_fmt_desc_get(pool->sw_format);
    int count = av_pix_fmt_count_planes(pool->sw_format);

    for (int i = 0; i < count; i++)
        planes[i] = (Plane){
            .address     = frame->data[i],
            .pitch       = frame->linesize[i],
            .rows        = AV_CEIL_RSHIFT(frame->height, i == 1 || i == 2 ? desc->log2_chroma_h : 0),
            .row_size    = av_image_get_linesize(pool->sw_format, frame->width, i),
            .sample_size = (desc->comp[0].depth + 7) / 8,
        };
    return count;
}

/** Return the next frame's number of planes, 0 at the end, or an error. */
int feed_next(Feed *feed, AVFrame *frame, Plane planes[4])
{
    for (;;) {
        int ret = feed->sink ? av_buffersink_get_frame(feed->sink, frame) : AVERROR(EAGAIN);

        if (ret >= 0)
            return describe(frame, planes);
        if (ret != AVERROR(EAGAIN))
            return ret == AVERROR_EOF ? 0 : ret;

        ret = decode(feed, frame);
        if (ret == AVERROR_EOF && feed->sink)
            ret = av_buffersrc_add_frame(feed->source, NULL);
        else if (ret >= 0 && (feed->sink || (ret = open_graph(feed, frame)) >= 0))
            ret = av_buffersrc_add_frame(feed->source, frame);
        if (ret < 0)
            return ret;
    }
}
