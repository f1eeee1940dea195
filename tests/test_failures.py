"""Fail each driver call, and each allocation, in turn. See cudasim/sweep.c."""

import pytest

from harness import SIMULATOR, run, slow

# nvdec unmaps in the destructor of a buffer.
NVDEC = "quiet=cuvidUnmapVideoFrame64"
# So does a mapping, which waits instead if it cannot order the streams.
MAPPED = f"{NVDEC},cuCtxPushCurrent_v2,cuCtxPopCurrent_v2,cuEventCreate,cuEventRecord,"
MAPPED += "cuStreamWaitEvent,cuEventDestroy_v2"

FILTERS = {
    "bilateral": "bilateral_cuda",
    "bwdif": "bwdif_cuda=send_field",
    "chromakey": "chromakey_cuda",
    "colorspace": "colorspace_cuda=pc",
    "libvmaf": "scale_cuda=format=yuv420p,split,libvmaf_cuda",
    "overlay": "split,overlay_cuda",
    "pad": "pad_cuda=iw+4:ih+4",
    "remap": "nullsrc=s=40x20:d=0.04,format=grayf32,geq=X,split[x][y];[in][x][y]remap_cuda",
    "lens": "remap_cuda=camera_matrix=50|50|30|15:interp=cubic",
    "moving": "remap_cuda=camera_matrix=50|50|30|15:size=8x4:yaw_expr=n",
    "moving-rig": "remap_cuda=model=dfisheye:fov=200:size=8x4:antialias=0:yaw_expr=n",
    "rig": "split,remap_cuda=model=dfisheye:fov=200:inputs=2:size=8x4:match_color=1",
    "tensor": "remap_cuda=size=8x4:fit=letterbox:out_format=gbrpf32",
    "scale": "scale_cuda=48:24",
    "thumbnail": "thumbnail_cuda=2",
    "transfers": "hwdownload,format=nv12,vflip,hwupload",
    "transpose": "transpose_cuda",
    # Enough textures for some to be destroyed in mid-stream.
    "textures": "yadif_cuda=send_field,thumbnail_cuda=8",
    "yadif": "yadif_cuda=send_field",
}
CASES = {name: [NVDEC, f"filters={graph}"] for name, graph in FILTERS.items()} | {
    "nvdec": [NVDEC],
    # A bit depth that cannot be asked about counts as unsupported.
    "cuvid": ["decoder=h264_cuvid", "quiet=cuvidGetDecoderCaps"],
    "nvenc": [NVDEC, "encoder=h264_nvenc"],
    "own context": [NVDEC, "create=stream=1,keep_current=1"],
    "primary context": [NVDEC, "create=primary_ctx=1"],
    "two streams": [MAPPED, "second=1", "filters=split[a][b];[b]hwmap[c];[a][c]overlay_cuda"],
}
LONGEST = ("libvmaf", "scale", "textures")


@pytest.mark.parametrize("case", [slow(case) if case in LONGEST else case for case in CASES])
@pytest.mark.parametrize("what", ["calls", "allocations"])
def test_every_failure_is_reported_and_cleaned_up(clips, what, case):
    # The sweep counts the leaks of each trial itself.
    done = run(SIMULATOR / "sweep", what, clips["tiny"], CASES[case], ASAN_OPTIONS="detect_leaks=0")
    assert int(done.stdout.split()[0]) > 50
