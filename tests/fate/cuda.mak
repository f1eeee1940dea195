CUDA_TESTUTILS := tests/cuda/app.o tests/cuda/capture.o tests/cuda/pipeline.o
CUDA_TESTPROGS := $(patsubst $(SRC_PATH)/%.c,%$(EXESUF),$(wildcard $(SRC_PATH)/tests/cuda/*-test.c))
CUDA_TESTOBJS  := $(CUDA_TESTUTILS) $(CUDA_TESTPROGS:%$(EXESUF)=%.o)
OUTDIRS        += tests/cuda

-include $(wildcard $(CUDA_TESTOBJS:.o=.d))

$(CUDA_TESTOBJS): | tests/cuda
$(CUDA_TESTOBJS): CFLAGS += -Umain

$(CUDA_TESTPROGS): %$(EXESUF): %.o $(CUDA_TESTUTILS) $(FF_DEP_LIBS)
	$(call LINK,$(LDFLAGS) $(LDEXEFLAGS) $(LD_O) $(filter %.o,$^) $(FF_EXTRALIBS) $(ELIBS))

# The clips have B-frames and a cropped height. They are compared with their
# own software decoding, so the version of the encoder does not matter.
CUDA_H264      := tests/data/cuda-h264.mp4
CUDA_HEVC10    := tests/data/cuda-hevc10.mp4
CUDA_RESIZING  := tests/data/cuda-resizing.h264
CUDA_CLIPS     := $(CUDA_H264) $(CUDA_HEVC10) $(CUDA_RESIZING)
CUDA_CLIP_DEPS := FFMPEG LAVFI_INDEV TESTSRC2_FILTER FORMAT_FILTER MP4_MUXER MOV_DEMUXER \
                  H264_MUXER H264_DEMUXER H264_PARSER FILE_PROTOCOL PIPE_PROTOCOL \
                  LIBX264_ENCODER LIBX265_ENCODER H264_DECODER HEVC_DECODER

$(CUDA_H264):   ENCODE = -vf format=yuv420p   -c:v libx264
$(CUDA_HEVC10): ENCODE = -vf format=yuv420p10 -c:v libx265 -x265-params log-level=error
$(CUDA_CLIPS): TAG = GEN
$(CUDA_CLIPS): | ffmpeg$(PROGSSUF)$(EXESUF) tests/data

$(CUDA_RESIZING):
	$(M)for size in 208x150 320x180 96x64; do \
	    $(TARGET_EXEC) $(TARGET_PATH)/ffmpeg$(PROGSSUF)$(EXESUF) -nostdin -v error \
	        -f lavfi -i testsrc2=s=$$size:d=0.4 -c:v libx264 -bf 3 -f h264 - || exit; \
	done >$@.tmp && mv $@.tmp $@

$(CUDA_H264) $(CUDA_HEVC10):
	$(M)$(TARGET_EXEC) $(TARGET_PATH)/ffmpeg$(PROGSSUF)$(EXESUF) -nostdin -v error \
	    -f lavfi -i testsrc2=s=208x150:d=1.2 $(ENCODE) -bf 3 -g 12 -y $(TARGET_PATH)/$@

# $(call CUDA_TEST, name, program, arguments, components) defines fate-cuda-name.
define CUDA_TEST_RULES
FATE_CUDA-$$(call ALLYES, CUDA AVFILTER AVFORMAT $(4)) += fate-cuda-$(1)
fate-cuda-$(1): tests/cuda/$(2)-test$(EXESUF) $(if $(filter LIBX264_ENCODER,$(4)),$(CUDA_CLIPS))
fate-cuda-$(1): CMD = run tests/cuda/$(2)-test$(EXESUF) $(3)
fate-cuda-$(1): CMP = null
endef
CUDA_TEST = $(eval $(call CUDA_TEST_RULES,$(strip $(1)),$(strip $(2)),$(3),$(4)))

testclean::
	$(RM) $(addprefix tests/cuda/,$(CLEANSUFFIXES) *-test$(EXESUF))
