# Patches FFmpeg under build/ and drives its build. Any target that is not
# defined here (install, examples, fate-*, clean...) is FFmpeg's own.

TOOL := python3 -B tools/main.py
JOBS  = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell getconf _NPROCESSORS_ONLN))

export PATH := $(addsuffix :,$(wildcard /usr/lib/ccache))$(PATH)

OWN       := all config tree refresh series
FORWARDED := $(filter-out $(OWN),$(MAKECMDGOALS))

# FFmpeg's make runs in another folder.
ABSOLUTE := $(foreach v,DESTDIR SAMPLES,$(if $(filter-out /% ~%,$(firstword $($(v)))),$(v)='$(CURDIR)/$($(v))'))

all:
	@tools/packages.sh --check configure
	@$(TOOL) prepare default
	@$(MAKE) $(JOBS) -C build/default
	@for p in ffmpeg ffplay ffprobe; do \
	    if [ -e build/default/$$p ]; then ln -sf build/default/$$p $$p; fi; \
	done

$(FORWARDED):
	@tools/packages.sh --check configure
	@$(TOOL) prepare default
	@$(MAKE) $(JOBS) -C build/default $@ $(ABSOLUTE)

config:
	@$(TOOL) reconfigure

tree refresh series:
	@tools/packages.sh --check configure
	@$(TOOL) $@

MAKEFLAGS += --no-print-directory
.PHONY: $(OWN) $(FORWARDED)
.NOTPARALLEL:
