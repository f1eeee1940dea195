/* A libFuzzer target for the readers of calibrations and of rigs: `make fuzz [SECONDS=60]`. */

#include "fuzz_file.h"
#include "libavfilter/remap/files/calibration.h"
#include "libavfilter/remap/files/rig.h"
#include "libavfilter/remap/geometry/view.h"
#include "libavfilter/remap/scene/placement.h"
#include "libavutil/log.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_as_rig(const char *path)
{
    static const RemapPicture picture = { { 320, 120 }, { 1, 1 }, 1, REMAP_BORDER_FILL, 1 };
    static RemapRig rig;
    RemapPlacedCamera placed;

    if (ff_remap_read_rig(&rig, path, NULL) >= 0)
        for (int i = 0; i < rig.nb_cameras; i++)
            ff_remap_place_camera(&placed, &rig, i, &picture, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const RemapCalibration options = {
        .paths      = { as_file(data, size) },
        .camera     = size % 3 == 2 ? "right" : size % 3 ? "1" : NULL,
        .lens.model = size % 2 ? REMAP_MODEL_AUTO : size % REMAP_NB_MODELS,
    };
    RemapCameras modes[REMAP_MAX_MODES];

    av_log_set_level(AV_LOG_QUIET);
    if (ff_remap_read_cameras(modes, &options, NULL) >= 0) {
        RemapViewfinder viewfinder;
        double pos[2];

        ff_remap_viewfinder_init(&viewfinder, modes, &(RemapCanvas){ .type = REMAP_CANVAS_LENS },
                                 &(RemapView){ size % 16 ? -1 : 0.5, 1 },
                                 &(RemapViewSizes){ .src = { 64, 48 }, .dst = { 32, 32 } });
        ff_remap_project(&viewfinder, 3, 4, pos);
        ff_remap_viewfinder_invert(&viewfinder, (int[2]){ 32, 32 }, 1);
        ff_remap_project(&viewfinder, 3, 4, pos);
    }
    try_as_rig(options.paths[REMAP_FILE_CALIBRATION]);
    return 0;
}
