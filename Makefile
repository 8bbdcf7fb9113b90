# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

BUILD ?= build
MESON_OPTIONS ?=
PREFIX ?= /usr/local

# The ICD loader reads only /etc, where an install for one user cannot write.
ICD_DIR ?= $(if $(filter /usr /usr/local,$(PREFIX)),,$(PREFIX))/etc/OpenCL/vendors

# The simulated GPUs and seeds of our piglit profile, and more options for tests/run.
GPUS ?= polaris10 vega10 raven navi21 navi31 gfx1150
SEEDS ?= 0
TEST_OPTIONS ?=

# The GPUs on which only `make test-full` runs our profile.
MORE_GPUS ?= stoney polaris12 raven2 renoir vangogh raphael_mendocino navi48

# Prefer the Meson that scripts/setup unpacks on Debian 12, the LLVM that it installs
# for Mesa, and the system's Python, which is the one that has Mako.
UNPACKED := $(CURDIR)/subprojects/packagecache/meson/usr
export PATH := $(UNPACKED)/bin:/usr/lib/llvm-19/bin:/usr/lib/llvm-21/bin:/usr/bin:$(PATH)
export PYTHONPATH := $(UNPACKED)/lib/python3/dist-packages

# Left to itself, Meson gives Mesa the newest LLVM that it knows, which may be our compiler's.
export LLVM_CONFIG ?= llvm-config

.PHONY: all configure demo test test-full bench bench-nvidia lint install uninstall deb mesa-patch refresh-patches clean

all: configure
	ninja -C $(BUILD)

configure:
	@scripts/setup build
	@scripts/mesa-tree apply
	@test -e $(BUILD)/build.ninja || meson setup $(BUILD) $(MESON_OPTIONS)

demo: all
	$(BUILD)/devenq-run $(BUILD)/examples/devenq-mandelbrot $(BUILD)/mandelbrot.png

test: all
	@scripts/setup test
	@tests/run --build $(BUILD) --gpus $(GPUS) --seeds $(SEEDS) $(TEST_OPTIONS)

test-full: SEEDS = $(shell seq 0 19)
test-full: export DEVENQ_TEST_TREES = 50
test-full: export DEVENQ_TEST_PROGRAMS = 50
test-full: TEST_OPTIONS += --all-stock --checked
test-full: test
	@scripts/setup test-full
	tests/run --build $(BUILD) --suites piglit --gpus $(MORE_GPUS)
	tests/check/run $(BUILD) $(GPUS) $(MORE_GPUS) navi10
	cd $(BUILD) && $(CURDIR)/tests/applications/check
	tests/programs/run.py 40-439 --build $(BUILD)
	tests/programs/run.py 440-639 --build $(BUILD) --check
	tests/fuzz/run $(BUILD)
	tests/sanitize/run address,undefined
	tests/sanitize/run thread

bench: all
	@scripts/setup bench
	$(MAKE) BUILD=$(BUILD)-stock MESON_OPTIONS=-Ddevenq=false
	bench/sim/run $(BUILD) --stock $(BUILD)-stock --rocm

bench-nvidia: configure
	ninja -C $(BUILD) bench/nvidia/bench-nvidia
	bench/nvidia/run $(BUILD)/bench/nvidia $(BUILD)/nvidia.json

lint: all
	@scripts/setup lint
	@scripts/lint $(BUILD) $(FILES)

install: all
	scripts/install install $(BUILD) '$(PREFIX)' '$(ICD_DIR)'

uninstall:
	scripts/install uninstall $(BUILD) '$(PREFIX)' '$(ICD_DIR)'

deb:
	@scripts/setup build
	@scripts/setup deb
	mkdir -p $(BUILD)
	debian/rules clean
	DEB_DIR='$(BUILD)' DEB_RULES_REQUIRES_ROOT=no debian/rules binary
	debian/rules clean

mesa-patch: configure
	scripts/export-series $(BUILD)/mesa-patch

refresh-patches:
	scripts/mesa-tree refresh $(PATCH)

clean:
	rm -rf $(BUILD)
