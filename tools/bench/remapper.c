#include "remapper.h"

#include "libavfilter/buffersink.h"
#include "libavfilter/buffersrc.h"
#include "libavutil/hwcontext.h"
#include "libavutil/hwcontext_cuda.h"
#include "libavutil/imgutils.h"
#include "libavutil/mem.h"
#include "libavutil/pixdesc.h"

#define TRY(call) do { if ((ret = (call)) < 0) return ret; } while (0)

static struct {
    AVBufferRef *device;
    AVFilterGraph *graph;
    AVFilterContext *sources[3], *sink;
    AVFrame *inputs[3], *output, *host;
    int nb_live;    /* the inputs that are fed for each frame */
} r;

static int make_frame(AVFrame **frame, enum AVPixelFormat format, int w, int h, const void *packed)
{
    uint8_t *data[4];
    int linesize[4], ret;

    if (!(*frame = av_frame_alloc()))
        return AVERROR(ENOMEM);
    (*frame)->format = format;
    (*frame)->width  = w;
    (*frame)->height = h;
    (*frame)->pts    = 0;
    TRY(av_frame_get_buffer(*frame, 0));
    TRY(av_image_fill_arrays(data, linesize, packed, format, w, h, 1));
    av_image_copy2((*frame)->data, (*frame)->linesize, data, linesize, format, w, h);
    return 0;
}

static int move_to_gpu(AVFrame *source)
{
    AVHWFramesContext *frames;
    int ret;

    av_frame_unref(r.output);
    av_frame_unref(r.host);
    av_frame_move_ref(r.host, source);
    if (!(r.output->hw_frames_ctx = av_hwframe_ctx_alloc(r.device)))
        return AVERROR(ENOMEM);
    frames = (AVHWFramesContext *)r.output->hw_frames_ctx->data;
    frames->format    = AV_PIX_FMT_CUDA;
    frames->sw_format = r.host->format;
    frames->width     = r.host->width;
    frames->height    = r.host->height;
    TRY(av_hwframe_ctx_init(r.output->hw_frames_ctx));
    TRY(av_hwframe_get_buffer(r.output->hw_frames_ctx, source, 0));
    source->pts = 0;
    return av_hwframe_transfer_data(source, r.host, 0);
}

static int add_source(AVFilterContext *filter, int i)
{
    AVBufferSrcParameters *par = av_buffersrc_parameters_alloc();
    int ret = AVERROR(ENOMEM);

    r.sources[i] = avfilter_graph_alloc_filter(r.graph, avfilter_get_by_name("buffer"), NULL);
    if (par && r.sources[i]) {
        par->format        = r.inputs[i]->format;
        par->width         = r.inputs[i]->width;
        par->height        = r.inputs[i]->height;
        par->hw_frames_ctx = r.inputs[i]->hw_frames_ctx;
        par->time_base     = (AVRational){ 1, 25 };
        ret = av_buffersrc_parameters_set(r.sources[i], par);
    }
    av_free(par);
    TRY(ret);
    TRY(avfilter_init_dict(r.sources[i], NULL));
    return avfilter_link(r.sources[i], 0, filter, i);
}

static int add_filters(const char *chain, int nb_inputs)
{
    AVFilterInOut *inputs = NULL, *outputs = NULL;
    AVFilterContext *first, *last;
    int ret;

    TRY(avfilter_graph_parse2(r.graph, chain, &inputs, &outputs));
    first = inputs->filter_ctx;
    last  = outputs->filter_ctx;
    avfilter_inout_free(&inputs);
    avfilter_inout_free(&outputs);

    for (int i = 0; i < nb_inputs; i++)
        TRY(add_source(first, i));
    TRY(avfilter_graph_create_filter(&r.sink, avfilter_get_by_name("buffersink"), NULL, NULL, NULL,
                                     r.graph));
    return avfilter_link(last, 0, r.sink, 0);
}

int remapper_open(CUcontext ctx, CUstream stream, const char *chain,
                  const char *format, int src_w, int src_h, const uint8_t *picture,
                  int w, int h, const float *x, const float *y, int live_maps)
{
    const int nb_inputs = x ? 3 : 1;
    int ret;

    r.nb_live = live_maps ? 3 : 1;
    if (!(r.graph = avfilter_graph_alloc()) || !(r.output = av_frame_alloc()) ||
        !(r.host = av_frame_alloc()))
        return AVERROR(ENOMEM);
    TRY(make_frame(&r.inputs[0], av_get_pix_fmt(format), src_w, src_h, picture));
    for (int i = 1; i < nb_inputs; i++)
        TRY(make_frame(&r.inputs[i], AV_PIX_FMT_GRAYF32, w, h, i == 1 ? x : y));
    if (ctx) {
        TRY(av_hwdevice_ctx_set_cuda(&r.device, ctx, stream, 0));
        for (int i = 0; i < r.nb_live; i++)
            TRY(move_to_gpu(r.inputs[i]));
    }
    r.inputs[0]->chroma_location = AVCHROMA_LOC_CENTER;

    TRY(add_filters(chain, nb_inputs));
    avfilter_graph_set_auto_convert(r.graph, AVFILTER_AUTO_CONVERT_NONE);
    TRY(avfilter_graph_config(r.graph, NULL));

    for (int i = r.nb_live; i < nb_inputs; i++) {
        TRY(av_buffersrc_add_frame(r.sources[i], r.inputs[i]));
        TRY(av_buffersrc_add_frame(r.sources[i], NULL));
    }
    return 0;
}

int remapper_run(void)
{
    int ret;

    av_frame_unref(r.output);
    for (int i = 0; i < r.nb_live; i++) {
        TRY(av_buffersrc_write_frame(r.sources[i], r.inputs[i]));
        r.inputs[i]->pts++;
    }
    return av_buffersink_get_frame(r.sink, r.output);
}

int remapper_command(const char *name, const char *value)
{
    return avfilter_graph_send_command(r.graph, "all", name, value, NULL, 0, AVFILTER_CMD_FLAG_ONE);
}

const char *remapper_output(int *w, int *h)
{
    const AVBufferRef *frames = av_buffersink_get_hw_frames_ctx(r.sink);

    *w = av_buffersink_get_w(r.sink);
    *h = av_buffersink_get_h(r.sink);
    return av_get_pix_fmt_name(frames ? ((AVHWFramesContext *)frames->data)->sw_format
                                      : av_buffersink_get_format(r.sink));
}

int remapper_read(uint8_t *picture, int size)
{
    const AVFrame *frame = r.device ? r.host : r.output;
    int ret;

    av_frame_unref(r.host);
    if (r.device)
        TRY(av_hwframe_transfer_data(r.host, r.output, 0));
    return av_image_copy_to_buffer(picture, size, (const uint8_t *const *)frame->data,
                                   frame->linesize, frame->format, frame->width, frame->height, 1);
}

void remapper_close(void)
{
    avfilter_graph_free(&r.graph);
    for (int i = 0; i < 3; i++)
        av_frame_free(&r.inputs[i]);
    av_frame_free(&r.output);
    av_frame_free(&r.host);
    av_buffer_unref(&r.device);
}
