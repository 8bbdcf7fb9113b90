# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

BUILD ?= build
MESON_OPTIONS ?=

# Prefer the Meson that scripts/setup unpacks on Debian 12, LLVM 19, and the
# system's Python, which is the one that has Mako.
UNPACKED := $(CURDIR)/subprojects/packagecache/meson/usr
export PATH := $(UNPACKED)/bin:/usr/lib/llvm-19/bin:/usr/bin:$(PATH)
export PYTHONPATH := $(UNPACKED)/lib/python3/dist-packages

.PHONY: all configure refresh-patches clean

all: configure
	ninja -C $(BUILD)

configure:
	@scripts/setup build
	@scripts/mesa-tree apply
	@test -e $(BUILD)/build.ninja || meson setup $(BUILD) $(MESON_OPTIONS)

refresh-patches:
	scripts/mesa-tree refresh $(PATCH)

clean:
	rm -rf $(BUILD)
