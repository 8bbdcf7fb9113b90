/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The calls between vqueue and the rest of radeonsi. */

#pragma once

#include <stdbool.h>

struct amd_kernel_code_s;
struct si_context;
struct si_screen;
struct si_shader;

/* In si_compute.c. */
bool si_setup_compute_scratch_buffer(struct si_context *sctx, struct si_shader *shader);
void setup_scratch_rsrc_user_sgprs(struct si_context *sctx,
                                   const struct amd_kernel_code_s *code_object, unsigned user_sgpr);

/* Sets pipe_screen::device_enqueue if the chip can do it. */
void si_vqueue_init_screen(struct si_screen *sscreen);

/* Must come last in a command buffer, as it may chain to another. */
void si_vqueue_end_cs(struct si_context *sctx);

void si_vqueue_destroy_context(struct si_context *sctx);
