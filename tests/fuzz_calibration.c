/* A libFuzzer target for the readers of calibrations and of rigs: `make fuzz [SECONDS=60]`. */

#include "libavfilter/remap/files/calibration.h"
#include "libavfilter/remap/files/rig.h"
#include "libavfilter/remap/geometry/view.h"
#include "libavfilter/remap/scene/placement.h"
#include "libavutil/log.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_as_rig(const RemapNode *root)
{
    static const RemapPicture picture = { { 320, 120 }, { 1, 1 }, 1, REMAP_BORDER_FILL, 1 };
    static RemapRig rig;
    RemapPlacedCamera placed;

    if (ff_remap_find_rig(&rig, root, "no such folder", NULL) >= 0)
        for (int i = 0; i < rig.nb_cameras; i++)
            ff_remap_place_camera(&placed, &rig, i, &picture, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const RemapCalibration options = { .camera = size % 3 == 2 ? "right" : size % 3 ? "1" : NULL };
    RemapDocument doc = { 0 };
    RemapCameras cameras;

    av_log_set_level(AV_LOG_QUIET);
    if (ff_remap_document_parse(&doc, data, size, NULL) >= 0 &&
        ff_remap_find_cameras(&cameras, (const RemapNode *[REMAP_NB_FILES]){ doc.root }, &options, NULL) >= 0) {
        const RemapCanvas canvas = { .type = REMAP_CANVAS_LENS };
        RemapViewfinder viewfinder;
        double pos[2];

        ff_remap_viewfinder_init(&viewfinder, &cameras, &canvas,
                                 &(RemapView){ size % 16 ? -1 : 0.5, 1 },
                                 &(RemapViewSizes){ .src = { 64, 48 }, .dst = { 32, 32 } });
        ff_remap_project(&viewfinder, 3, 4, pos);
        ff_remap_viewfinder_invert(&viewfinder, (int[2]){ 32, 32 }, 1);
        ff_remap_project(&viewfinder, 3, 4, pos);
    }
    try_as_rig(doc.root);
    ff_remap_document_free(&doc);
    return 0;
}
