/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "device.h"

/* How much is left unmapped after each buffer and each allocation of shared virtual memory. */
#define DEVENQ_GUARD_GAP_B (1 << 20)

/* How far into its storage a buffer starts. This is 0 unless bounds are being checked. */
size_t devenq_guard_offset(size_t size_B);

/* Returns a buffer with no other near it in the address space, or NULL. */
struct pipe_resource *devenq_guarded_buffer_create(struct devenq_device *dev,
                                                   struct pipe_global_buffer info);
