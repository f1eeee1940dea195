/* A libFuzzer target for the reader of motion files: `make fuzz [SECONDS=60]`. */

#include <math.h>
#include <stdint.h>

#include "fuzz_file.h"
#include "libavfilter/remap/files/motion.h"
#include "libavutil/avassert.h"
#include "libavutil/log.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    RemapMotion motion = { 0 };

    av_log_set_level(AV_LOG_QUIET);
    if (ff_remap_motion_read(&motion, as_file(data, size), NULL) >= 0) {
        for (int i = -1; i <= 8; i++) {
            const double time    = motion.start + (motion.end - motion.start) * i / 7;
            const RemapPose pose = ff_remap_motion_at(&motion, time);
            const double *q      = pose.rotation;

            av_assert0(isfinite(pose.yaw + pose.pitch + pose.roll));
            av_assert0(pose.zoom > 0.0099 && pose.zoom < 100.01);
            av_assert0(fabs(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] - 1) < 1e-9);
        }
    }
    ff_remap_motion_free(&motion);
    return 0;
}
