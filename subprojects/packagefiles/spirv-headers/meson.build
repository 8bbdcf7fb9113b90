# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

project('spirv-headers')

inc_spirv_headers = include_directories('include')
registry = meson.current_source_dir() / 'include/spirv'
