# What the tests run on. The Makefile runs this in parallel, so that one folder is
# compiled while the next is configured.

TOOL := python3 -B tools/main.py

EXAMPLES := $(basename $(wildcard doc/examples/*.c))
CLIPS    := $(addprefix tests/data/cuda-,h264.mp4 hevc10.mp4 resizing.h264)
PROGRAMS := $(basename $(wildcard tests/cuda/*-test.c))
UNITS    := $(addprefix libavfilter/tests/remap_,lens map mesh) libavutil/tests/vulkan_cuda
FATE     := $(addprefix tests/,audiomatch base64 tiny_psnr tiny_ssim)

UNITS += libavutil/tests/drm_fence libavcodec/tests/exr libavdevice/tests/v4l2_dmabuf

all: simulator fate-programs check-plain venv

simulator: check testbed
	@$(MAKE) -C tests/cudasim

# Test modules run side by side, and every worker imports them all. So what two of them need,
# or one needs on import, is not left for them to make.
check: export LSAN_OPTIONS = suppressions=$(CURDIR)/tests/lsan-suppressions.txt:print_suppressions=0
check: prepare-check
	@$(MAKE) -C build/$@ -f Makefile -f ../../tests/support/cells.mak \
	    ffmpeg tests/cells tests/pixfmts.mak $(EXAMPLES) $(PROGRAMS) $(CLIPS)

# Only one module runs these, but the make of another would read their half-written .d files.
fate-programs: check
	@$(MAKE) -C build/check checkasm $(UNITS) $(FATE)

# Only the slow tests need this.
check-threads: prepare-check-threads
	@$(MAKE) -C build/$@ ffmpeg $(FATE) $(patsubst %,tests/cuda/%-test,dmabuf pipeline threads)

check-plain: prepare-check-plain
	@$(MAKE) -C build/$@ all doc/examples/cuda_v4l2_remap $(patsubst %,tests/cuda/%-test,dmabuf image)

venv:
	@$(MAKE) build/venv/ready

# The tool runs one command at a time. Two at once would leave a job slot idle.
testbed: prepare-check
	@$(TOOL) testbed

prepare-check-plain: testbed
prepare-check-threads: prepare-check-plain
prepare-check prepare-check-threads prepare-check-plain:
	@$(TOOL) prepare $(@:prepare-%=%)

.PHONY: all simulator check check-threads check-plain fate-programs venv testbed \
        prepare-check prepare-check-threads prepare-check-plain
