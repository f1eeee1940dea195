# Builds the simulated driver into build/cudasim. `make simulator` runs this once
# build/check holds the libraries.

TOP    := ../..
OUT    := $(TOP)/build/cudasim
TREE   := $(TOP)/build/ffmpeg
FFMPEG := $(TOP)/build/check
NVINC  := $(TOP)/build/ffnvcodec/include
EGL    := $(shell gcc -print-file-name=libEGL.so)
# To build `driver` for another processor, set this prefix of the compilers, OUT and EGL.
# For `windows`, set it to MinGW's, and set OUT.
CROSS  :=

CUDA    := calls capture context copy handles launch lock memory module stream texture
CUDA    += $(basename $(wildcard ptx/*.c))
LINUX   := external gl graphics host_linux
NVCUVID := library nvdec parser picture

CPPFLAGS := -D_GNU_SOURCE -isystem $(NVINC) -MD -MP
# QEMU's user mode spends time and memory on each page that is reserved.
CPPFLAGS += $(if $(CROSS),-DARENA_BITS=34)
# Without tail calls, TSan can tell which locks are taken from here.
CFLAGS   := -std=gnu11 -O2 -fno-optimize-sibling-calls -g -fPIC -Wall -Wextra -Wno-unused-parameter -Werror

# The interpreter's loops must be vectorised, round as they are written, and wrap around.
$(OUT)/ptx/%.o: CFLAGS += -O3 -g1 -fvisibility=hidden -fwrapv -fno-strict-aliasing \
                          -ffp-contract=off -fno-math-errno -fno-trapping-math

LIBAV       := $(foreach lib,avfilter avformat avcodec swscale avutil,$(FFMPEG)/lib$(lib)/lib$(lib).a)
LIBAV_FLAGS  = $(shell sed -n 's/^\(LDFLAGS\|EXTRALIBS-[a-z]*\)=//p' $(FFMPEG)/ffbuild/config.mak)

# State and the leak check must survive FFmpeg's dlclose().
SHARED = -shared -Wl,-z,nodelete,-z,defs,-Bsymbolic-functions,-soname,$(@F)
# See unmodelled.c.
OVERRIDE := -Wl,--allow-multiple-definition

all: driver $(addprefix $(OUT)/,camera.so oldkernel.so cudasim-index repeat rules run-ptx sweep turns)
driver: $(addprefix $(OUT)/,libcuda.so.1 libnvcuvid.so.1 libnvidia-encode.so.1 libEGL.so.1)
windows: $(OUT)/nvcuda.dll

$(OUT)/libcuda.so.1: $(patsubst %,$(OUT)/%.o,$(CUDA) $(LINUX) cuda.stubs)
	$(CROSS)gcc $(SHARED) $(OVERRIDE) -o $@ $^ -lm

# winpthreads has clock_gettime() and nanosleep().
$(OUT)/nvcuda.dll: $(patsubst %,$(OUT)/%.o,$(CUDA) host_windows cuda.stubs)
	$(CROSS)gcc -shared -static $(OVERRIDE) -o $@ $^ -lsynchronization -lwinpthread

$(OUT)/libnvcuvid.so.1: $(NVCUVID:%=$(OUT)/%.o) $(OUT)/cuvid.stubs.o $(OUT)/libcuda.so.1
	$(CROSS)gcc $(SHARED) $(OVERRIDE) -o $@ $^

$(OUT)/libnvidia-encode.so.1: $(OUT)/nvenc.o $(OUT)/libcuda.so.1
	$(CROSS)gcc $(SHARED) -o $@ $^

# It depends on the real one under another name, so that programs find the rest of EGL.
$(OUT)/libEGL.so.1: $(OUT)/egl.o $(OUT)/libcuda.so.1
	$(CROSS)gcc -shared -Wl,-soname,libEGL-real.so.1 -o $(OUT)/stub.so -x c /dev/null
	$(CROSS)gcc $(SHARED) -o $@ $^ -Wl,--no-as-needed $(OUT)/stub.so
	ln -sf $(realpath $(EGL)) $(OUT)/libEGL-real.so.1

$(OUT)/camera.so $(OUT)/oldkernel.so: %.so: %.o
	$(CROSS)gcc -shared -o $@ $^

$(OUT)/rules $(OUT)/run-ptx $(OUT)/turns: %: %.o $(OUT)/libnvcuvid.so.1 $(OUT)/libcuda.so.1
	$(CROSS)gcc -o $@ $^

$(addprefix $(OUT)/,index.o remapper.o repeat.o sweep.o): CPPFLAGS += -isystem $(TREE) -isystem $(FFMPEG)
$(OUT)/cudasim-index: $(OUT)/index.o $(OUT)/picture.o $(LIBAV)
	$(CROSS)gcc -o $@ $^ $(LIBAV_FLAGS)

vpath %.c $(TOP)/tools/bench
$(OUT)/repeat: $(OUT)/repeat.o $(OUT)/remapper.o $(LIBAV)
	$(CROSS)gcc -o $@ $^ $(LIBAV_FLAGS)

$(OUT)/sweep: $(OUT)/sweep.o $(patsubst %,$(FFMPEG)/tests/cuda/%.o,app capture pipeline) $(LIBAV) \
              $(OUT)/libcuda.so.1
	$(CROSS)gcc -o $@ $^ $(LIBAV_FLAGS) $$(nm $< | sed -n 's/.* T __wrap_/-Wl,--wrap=/p')

$(OUT)/%.o: %.c | $(OUT)/ptx
	$(CROSS)gcc $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(OUT)/%.symbols: $(NVINC)/ffnvcodec/dynlink_loader.h | $(OUT)/ptx
	sed -n '/int $*_load_functions/,/^}/s/ *LOAD_SYMBOL(.*"\(.*\)");/SYMBOL(\1)/p' $< >$@

$(OUT)/%.stubs.o: unmodelled.c $(OUT)/%.symbols
	$(CROSS)gcc $(CPPFLAGS) $(CFLAGS) -DSYMBOL_NAMES='"$(OUT)/$*.symbols"' -c -o $@ $<

$(OUT)/ptx:
	mkdir -p $@

-include $(wildcard $(OUT)/*.d $(OUT)/ptx/*.d)

MAKEFLAGS += --no-builtin-rules --silent
.DELETE_ON_ERROR:
.SECONDARY:
