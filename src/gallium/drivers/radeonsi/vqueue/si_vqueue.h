/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The one call that the rest of radeonsi makes to vqueue. */

#pragma once

struct si_screen;

/* Sets pipe_screen::device_enqueue if the chip can do it. */
void si_vqueue_init_screen(struct si_screen *sscreen);
