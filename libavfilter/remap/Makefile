clean::
	$(RM) $(CLEANSUFFIXES:%=libavfilter/remap/%) $(CLEANSUFFIXES:%=libavfilter/remap/*/%)

# The output is to be the same on every processor.
libavfilter/remap/%.o: CFLAGS += $(CFLAGS_NO_FMA)

# These are written for the vectorizer. configure leaves it on only from GCC 13 on.
REMAP_VECTORIZED = $(addprefix libavfilter/remap/,compile/mask.o compile/mix.o cpu/miniature.o)
ifneq ($(ARCH_X86)$(ARCH_AARCH64),)
$(REMAP_VECTORIZED): CFLAGS := $(filter-out -fno-tree-vectorize,$(CFLAGS)) $(CFLAGS_NO_FMA)
endif

REMAP_SHARED += remap/plan/mix_grid.o
REMAP_SHARED += remap/plan/outline.o
REMAP_SHARED += remap/plan/plan.o

REMAP_SHARED += remap/geometry/chart.o
REMAP_SHARED += remap/geometry/lens.o
REMAP_SHARED += remap/geometry/models.o
REMAP_SHARED += remap/geometry/projection.o
REMAP_SHARED += remap/geometry/rim.o
REMAP_SHARED += remap/geometry/stereo.o
REMAP_SHARED += remap/geometry/view.o

REMAP_SHARED += remap/compile/compiler.o
REMAP_SHARED += remap/compile/dsp.o
REMAP_SHARED += remap/compile/fit.o
REMAP_SHARED += remap/compile/map.o
REMAP_SHARED += remap/compile/mapper.o
REMAP_SHARED += remap/compile/mesh.o
REMAP_SHARED += remap/compile/mesh_tiles.o
REMAP_SHARED += remap/compile/mesh_shrink.o
REMAP_SHARED += remap/compile/resize.o
REMAP_SHARED += remap/compile/mask.o
REMAP_SHARED += remap/compile/mix.o
REMAP_SHARED += remap/compile/project.o
REMAP_SHARED += remap/compile/surface.o

REMAP_SHARED += remap/files/affixes.o
REMAP_SHARED += remap/files/calibration.o
REMAP_SHARED += remap/files/camera.o
REMAP_SHARED += remap/files/columns.o
REMAP_SHARED += remap/files/conventions.o
REMAP_SHARED += remap/files/converter.o
REMAP_SHARED += remap/files/csv.o
REMAP_SHARED += remap/files/distortion.o
REMAP_SHARED += remap/files/document.o
REMAP_SHARED += remap/files/keys.o
REMAP_SHARED += remap/files/lens_options.o
REMAP_SHARED += remap/files/matrices.o
REMAP_SHARED += remap/files/motion.o
REMAP_SHARED += remap/files/names.o
REMAP_SHARED += remap/files/nodes.o
REMAP_SHARED += remap/files/numbers.o
REMAP_SHARED += remap/files/picture.o
REMAP_SHARED += remap/files/rig.o
REMAP_SHARED += remap/files/search.o
REMAP_SHARED += remap/files/strays.o
REMAP_SHARED += remap/files/text.o
REMAP_SHARED += remap/files/tidy.o

REMAP_SHARED += remap/scene/aspect.o
REMAP_SHARED += remap/scene/boxes.o
REMAP_SHARED += remap/scene/cameras.o
REMAP_SHARED += remap/scene/color.o
REMAP_SHARED += remap/scene/conversion.o
REMAP_SHARED += remap/scene/coverage.o
REMAP_SHARED += remap/scene/export.o
REMAP_SHARED += remap/scene/framing.o
REMAP_SHARED += remap/scene/maps.o
REMAP_SHARED += remap/scene/placement.o
REMAP_SHARED += remap/scene/probes.o
REMAP_SHARED += remap/scene/rig_view.o
REMAP_SHARED += remap/scene/rims.o
REMAP_SHARED += remap/scene/scene.o
REMAP_SHARED += remap/scene/sizes.o
REMAP_SHARED += remap/scene/steering.o

REMAP_SHARED += remap/filter/eyes.o
REMAP_SHARED += remap/filter/filter.o
REMAP_SHARED += remap/filter/formats.o
REMAP_SHARED += remap/filter/history.o
REMAP_SHARED += remap/filter/turns.o
REMAP_SHARED += remap/filter/inputs.o
REMAP_SHARED += remap/filter/resolve.o
REMAP_SHARED += remap/filter/resolve_cameras.o
REMAP_SHARED += remap/filter/resolve_cells.o
REMAP_SHARED += remap/filter/resolve_tags.o
REMAP_SHARED += remap/filter/sync.o
REMAP_SHARED += remap/filter/tags.o
REMAP_SHARED += remap/filter/target.o
REMAP_SHARED += remap/filter/warn.o
REMAP_SHARED += remap/filter/warn_cameras.o

OBJS-$(CONFIG_REMAP_FILTER) += $(REMAP_SHARED)
OBJS-$(CONFIG_REMAP_FILTER) += remap/cpu/blend.o
OBJS-$(CONFIG_REMAP_FILTER) += remap/cpu/color_dsp.o
OBJS-$(CONFIG_REMAP_FILTER) += remap/cpu/convert.o
OBJS-$(CONFIG_REMAP_FILTER) += remap/cpu/dsp.o
OBJS-$(CONFIG_REMAP_FILTER) += remap/cpu/engine.o
OBJS-$(CONFIG_REMAP_FILTER) += remap/cpu/fields.o
OBJS-$(CONFIG_REMAP_FILTER) += remap/cpu/gains.o
OBJS-$(CONFIG_REMAP_FILTER) += remap/cpu/packed.o
OBJS-$(CONFIG_REMAP_FILTER) += remap/cpu/render.o
OBJS-$(CONFIG_REMAP_FILTER) += remap/cpu/resize.o
OBJS-$(CONFIG_REMAP_FILTER) += remap/cpu/band.o
OBJS-$(CONFIG_REMAP_FILTER) += remap/cpu/resize_dsp.o
OBJS-$(CONFIG_REMAP_FILTER) += remap/cpu/shrink.o
OBJS-$(CONFIG_REMAP_FILTER) += remap/cpu/miniature.o
OBJS-$(CONFIG_REMAP_FILTER) += remap/cpu/reduced.o
OBJS-$(CONFIG_REMAP_FILTER) += remap/cpu/clamped.o
OBJS-$(CONFIG_REMAP_FILTER) += remap/cpu/tile.o
OBJS-$(CONFIG_REMAP_FILTER) += remap/cpu/tint.o

# A kernel that renders is compiled for each format of the source and each method.
REMAP_FORMATS  = planar8 planar16 semiplanar8 semiplanar16 packed422 rgb32
remap_variants = $(foreach method,$(2),$(REMAP_FORMATS:%=$(1)_%_$(method)))

REMAP_MODULES  = $(call remap_variants,direct,near linear cubic lanczos)
REMAP_MODULES += $(call remap_variants,staged,near linear cubic lanczos)
REMAP_MODULES += $(call remap_variants,averaged,linear cubic lanczos)
REMAP_MODULES += $(call remap_variants,resized,any)
REMAP_MODULES += survey
REMAP_MODULES += meter
REMAP_MODULES += tint
REMAP_MODULES += mesh mix
REMAP_MODULES += maps
REMAP_MODULES += fields
REMAP_PTX      = $(REMAP_MODULES:%=remap/cuda/remap_%.ptx)

define REMAP_KERNEL_RULES
libavfilter/remap/cuda/remap_$(1)_%.ptx: NVCCFLAGS += \
    $$(join -DFORMAT= -DMETHOD=,$$(wordlist 3,4,$$(subst _, ,$$(basename $$(@F)))))
libavfilter/remap/cuda/remap_$(1)_%.ptx: libavfilter/remap/cuda/$(1).cu
	$$(COMPILE_NVCC)
endef
$(foreach kernel,direct staged averaged,$(eval $(call REMAP_KERNEL_RULES,$(kernel))))
$(eval $(call REMAP_KERNEL_RULES,resized))

OBJS-$(CONFIG_REMAP_CUDA_FILTER) += $(REMAP_SHARED) $(REMAP_PTX:%=%.o)
OBJS-$(CONFIG_REMAP_CUDA_FILTER) += remap/cuda/compiler.o
OBJS-$(CONFIG_REMAP_CUDA_FILTER) += remap/cuda/derive.o
OBJS-$(CONFIG_REMAP_CUDA_FILTER) += remap/cuda/describe.o
OBJS-$(CONFIG_REMAP_CUDA_FILTER) += remap/cuda/device.o
OBJS-$(CONFIG_REMAP_CUDA_FILTER) += remap/cuda/engine.o
OBJS-$(CONFIG_REMAP_CUDA_FILTER) += remap/cuda/fields.o
OBJS-$(CONFIG_REMAP_CUDA_FILTER) += remap/cuda/fit.o
OBJS-$(CONFIG_REMAP_CUDA_FILTER) += remap/cuda/modules.o
OBJS-$(CONFIG_REMAP_CUDA_FILTER) += remap/cuda/sources.o
OBJS-$(CONFIG_REMAP_CUDA_FILTER) += remap/cuda/tint.o

$(REMAP_PTX:%=libavfilter/%): $(wildcard $(addprefix $(SRC_PATH)/libavfilter/remap/,plan/*.h compile/*.h cuda/*h)) \
                              | libavfilter/remap/cuda/
