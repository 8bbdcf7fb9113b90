/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Enqueues that failed on the device, in words. */

#pragma once

#include "util/u_dynarray.h"

/* `status` is a CLK_* code. */
const char *devenq_failure_reason(int status);

/* Adds one to a list of failures, in which those of one call and reason share an element. */
void devenq_count_failure(struct util_dynarray *failures, const char *call, unsigned line,
                          int status);
void devenq_print_failures(const struct util_dynarray *failures, const char *kernel);
