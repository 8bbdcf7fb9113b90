/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Reads the clock on behalf of the next command, which cannot do so itself. */

#include "slice.h"

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void
devenq_gate(void)
{
   if (is_skipped(own_slice()))
      stop_job(own_slice(), false);
}
