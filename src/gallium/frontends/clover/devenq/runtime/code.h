/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "pipe/p_state.h"

#include "device.h"

/* A kernel on one device. */
struct devenq_entry {
   struct devenq_code *code;
   const struct devenq_kernel *kernel;
   struct pipe_native_kernel_info needs;

   /* How long its latest timed launch took, and how large that was. Under the code's lock. */
   struct devenq_timing {
      uint64_t ns;
      double items;
   } timing;
};

/* A program on one device. It is a ralloc context, which owns the arrays. */
struct devenq_code {
   struct pipe_reference reference;
   struct devenq_device *dev;
   const struct devenq_program *program;
   struct devenq_entry *entries; /* in the order of the program's kernels */

   simple_mtx_t lock;
   void *elf; /* until it has been uploaded, after which the next two never change */
   size_t elf_B;
   struct pipe_native_program *native;
   struct pipe_resource *globals; /* the program-scope variables, or NULL */
};

/* Does nothing after it has once succeeded. Returns false if memory is short. */
bool devenq_code_upload(struct devenq_code *code);

/* An upper estimate for a launch of that many work-items, or 0 for a kernel never timed. */
double devenq_entry_expected_ns(struct devenq_entry *entry, double items);
void devenq_entry_set_timing(struct devenq_entry *entry, struct devenq_timing timing);
