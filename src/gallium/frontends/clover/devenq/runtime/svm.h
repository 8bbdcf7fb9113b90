/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "util/u_dynarray.h"

#include "buffer.h"

/* Appends references to the allocations that a launch may reach, as struct devenq_buffer *.
 * Returns false if memory is short.
 */
bool devenq_svm_collect(const struct devenq_launch_info *info, struct util_dynarray *allocations);
