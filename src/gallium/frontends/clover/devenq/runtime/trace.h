/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "code.h"

/* Turns one tree's records into trace events and messages. It is a ralloc context, which the
 * name and the code must outlive.
 */
struct devenq_tree_trace *devenq_trace_create(const char *name, const struct devenq_code *code);

/* Takes the records of the tree's last submission. */
void devenq_trace_add(struct devenq_tree_trace *trace,
                      const struct pipe_launch_tree_result *result);
