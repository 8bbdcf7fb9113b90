/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Stands in for both the scheduler and the children while the loop is probed. */

#include "abi/probe.h"

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void
devenq_probe(struct devenq_probe_arguments arguments)
{
   const uint number = arguments.probe->num_runs++;
   if (number >= DEVENQ_PROBE_RUNS)
      return;

   global struct devenq_probe_run *run = &arguments.probe->runs[number];

   run->name = arguments.name;
   if (run->slot)
      *run->slot = run->packets;
}
