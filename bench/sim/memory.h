/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

/* memory.c: workloads of the host's memory objects. */
void run_placement(unsigned num_launches, unsigned unused);
void run_map_time(unsigned count, unsigned unused);
void run_svm_time(unsigned count, unsigned unused);
