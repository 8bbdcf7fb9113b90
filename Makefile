# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

BUILD ?= build
MESON_OPTIONS ?=

# The simulated GPUs and seeds of our piglit profile, and more options for tests/run.
GPUS ?= polaris10 vega10 raven navi21 navi31
SEEDS ?= 0
TEST_OPTIONS ?=

# Prefer the Meson that scripts/setup unpacks on Debian 12, LLVM 19, and the
# system's Python, which is the one that has Mako.
UNPACKED := $(CURDIR)/subprojects/packagecache/meson/usr
export PATH := $(UNPACKED)/bin:/usr/lib/llvm-19/bin:/usr/bin:$(PATH)
export PYTHONPATH := $(UNPACKED)/lib/python3/dist-packages

.PHONY: all configure demo test test-full lint refresh-patches clean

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
test-full: TEST_OPTIONS += --all-stock
test-full: test

lint: all
	@scripts/setup lint
	@scripts/lint $(BUILD) $(FILES)

refresh-patches:
	scripts/mesa-tree refresh $(PATCH)

clean:
	rm -rf $(BUILD)
