# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

subdir('lower')
