/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#ifndef SIM_SOURCE_H
#define SIM_SOURCE_H

#include "memory/sim_memory.h"

/* Adds the source lines of the instruction at `va` to a report, if the job has them. */
void sim_describe_source(const struct sim_address_space *space, uint64_t va);

#endif
