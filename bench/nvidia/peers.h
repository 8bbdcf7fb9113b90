/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "workloads/workloads.h"

/* Makes CUDA's pool of pending launches large enough for this many. */
void allow_pending_launches(unsigned num_launches);

void run_cdp_search(unsigned num_vertices, unsigned seed);
void run_cdp_grid_search(unsigned side, unsigned unused);
void run_cdp_demo(unsigned width, unsigned max_dwell);
