/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

/* host_queue.c: workloads of launches and copies from the host. */
void run_short_launches(unsigned count, unsigned unused);
void run_clock_cost(unsigned num_groups, unsigned steps);
void run_strided(unsigned size, unsigned unused);
