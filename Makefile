# Patches FFmpeg under build/ and drives its build. Any target that is not
# defined here (install, examples, fate-*, clean...) is FFmpeg's own.

TOOL := python3 -B tools/main.py
JOBS  = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell getconf _NPROCESSORS_ONLN))

# The tests name one of their own builds here.
FOLDER := default

export PATH := /usr/lib/ccache:$(PATH)

OWN       := all check check-patches config demo fuzz gpu-check refresh series simulator tree
OWN       += rebase rebase-abort
OWN       += bench check-one support
OWN       += check-full dist package wheel wheel-steps windows
OWN       += gpu-bundle gpu-programs
FORWARDED := $(filter-out $(OWN) build/%,$(MAKECMDGOALS))

# FFmpeg's make runs in another folder.
ABSOLUTE := $(foreach v,DESTDIR SAMPLES,$(if $(filter-out /% ~%,$(firstword $($(v)))),$(v)='$(CURDIR)/$($(v))'))

all:
	@tools/packages.sh --check configure
	@$(TOOL) prepare $(FOLDER)
	@$(MAKE) $(JOBS) -C build/$(FOLDER)
	@for p in ffmpeg ffplay ffprobe; do \
	    if [ -e build/default/$$p ]; then ln -sf build/default/$$p $$p; fi; \
	done
	@ln -sf python/remap-calibration remap-calibration

$(FORWARDED):
	@tools/packages.sh --check configure
	@$(TOOL) prepare $(FOLDER)
	@$(MAKE) $(JOBS) -C build/$(FOLDER) -f Makefile -f ../../tools/shipping/install.mak $@ $(ABSOLUTE)

demo:
	@tools/packages.sh demo
	@$(if $(filter default,$(FOLDER)),$(TOOL) prepare-demo)
	@$(MAKE) all
	@PYTHONPATH=tools python3 -B -m demo $(FOLDER)

simulator:
	@tools/packages.sh check
	@$(MAKE) $(JOBS) -f tests/builds.mak simulator

check:
	@tools/packages.sh check
	@$(MAKE) $(JOBS) -f tests/builds.mak all
	@build/venv/bin/python -B -m pytest -n auto --dist loadfile --no-loadscope-reorder $(PYTEST_FLAGS)

# These build all of FFmpeg in several folders, which may share their objects in ccache.
check-full check-patches: export CCACHE_NOHASHDIR = 1

check-full:
	@tools/packages.sh check-full
	@$(MAKE) simulator build/venv/ready
	@PYTHONPATH=tools:tests/full build/venv/bin/python -B -m pytest -p resume -vv \
	    $(or $(STEPS:%=tests/full/test_%.py),tests/full) $(PYTEST_FLAGS)

check-one: simulator build/venv/ready
	@build/venv/bin/python -B -m pytest -m '' -k '$(or $(MATCH),$(error say which tests, as in MATCH=remap-random))'

support: simulator build/venv/ready
	@PYTHONPATH=tools build/venv/bin/python -B tests/support_page.py

check-patches:
	@tools/packages.sh check-patches
	@$(MAKE) simulator
	@PYTHONPATH=tools python3 -B -m patching.verify

bench: build/venv/ready
	@tools/packages.sh build
	@$(TOOL) tree
	@PYTHONPATH=tools build/venv/bin/python -B -m bench

SECONDS    ?= 60
FUZZ_FLAGS  = -g -O1 -w -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
              -D_GNU_SOURCE -I. -I../check
FUZZ_AVUTIL = $(patsubst %,libavutil/%.c,avsscanf avstring base64 bprint error file_open \
                intmath log log2_tab mathematics mem rational reverse time)
fuzz: simulator build/venv/ready
	@mkdir -p build/fuzz/corpus
	@cd tests && PYTHONPATH=../tools ../build/venv/bin/python -Bc 'from test_calibration import FILES; \
	    [open(f"../build/fuzz/corpus/{n}", "w").write(f[0]) for n, f in FILES.items()]'
	@cp tests/stored/rig-* tests/calibrations/*.*ml tests/calibrations/*.json build/fuzz/corpus
	@mkdir -p build/fuzz/motion-corpus && cp tests/stored/motion-* build/fuzz/motion-corpus
	@cd build/ffmpeg && clang $(FUZZ_FLAGS) -o ../fuzz/motion ../../tests/fuzz_motion.c \
	    $(patsubst %,libavfilter/remap/files/%.c,columns csv motion names numbers text) \
	    $(FUZZ_AVUTIL) -lm
	@cd build/ffmpeg && clang $(FUZZ_FLAGS) -o ../fuzz/calibration ../../tests/fuzz_calibration.c \
	    $(patsubst %,libavfilter/remap/%.c,files/* geometry/* plan/outline scene/placement scene/sizes) \
	    $(FUZZ_AVUTIL) -lm $$(pkg-config --cflags --libs libxml-2.0 yaml-0.1)
	@cd build/fuzz && ./calibration -max_total_time=$(SECONDS) -timeout=5 corpus
	@cd build/fuzz && ./motion -max_total_time=$(SECONDS) -timeout=5 motion-corpus

gpu-check:
	@tools/packages.sh configure
	@$(TOOL) gpu
	@$(MAKE) gpu-programs
	@$(TOOL) gpu-check

gpu-programs:
	@tools/packages.sh gpu-check
	@$(TOOL) prepare gpu-check
	@$(MAKE) $(JOBS) -C build/gpu-check all
	@$(TOOL) gpu-tests

gpu-bundle: build/venv/ready
	@PYTHONPATH=tools build/venv/bin/python -B -m bundle.pack

wheel:
	@tools/shipping/system-only $(MAKE) wheel-steps

package wheel-steps windows: KIND = $(@:-steps=)
package wheel-steps windows:
	@tools/packages.sh $(KIND)
	@$(TOOL) prepare-$(KIND)
	@$(MAKE) $(JOBS) -C build/$(KIND)
	@$(TOOL) $(KIND)

build/venv/ready: tests/requirements.txt
	@python3 -m venv --clear build/venv
	@build/venv/bin/pip install -q -r $<
	@touch $@

config:
	@$(TOOL) reconfigure

dist tree refresh series rebase rebase-abort:
	@tools/packages.sh --check configure
	@$(TOOL) $@

MAKEFLAGS += --no-print-directory
.PHONY: $(OWN) $(FORWARDED)
.NOTPARALLEL:
