/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "code.h"
#include "command.h"

size_t devenq_output_size_B(void);

/* Returns an empty buffer for a launch's printf calls and traps, or NULL. */
struct pipe_resource *devenq_output_create(struct pipe_context *ctx);

/* Prints what the buffer holds, and leaves it empty. Returns true if a work-item has trapped,
 * which the application has then been told. So it is of dropped output, if `has_overflowed` is not
 * yet set.
 */
bool devenq_output_take(struct pipe_resource *buffer, struct devenq_host_queue *queue,
                        const struct devenq_entry *entry, bool *has_overflowed);
