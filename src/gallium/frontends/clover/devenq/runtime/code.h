/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "pipe/p_state.h"

#include "device.h"
#include "pace.h"

/* A kernel on one device. */
struct devenq_entry {
   struct devenq_code *code;
   const struct devenq_kernel *kernel;
   struct pipe_native_kernel_info needs;

   struct devenq_kernel_pace pace; /* under the code's lock */
};

/* A program on one device. It is a ralloc context, which owns the arrays. */
struct devenq_code {
   struct pipe_reference reference;
   struct devenq_device *dev;
   const struct devenq_program *program;
   struct devenq_entry *entries; /* in the order of the program's kernels */

   simple_mtx_t lock;
   void *elf; /* until it has been uploaded, after which the next three never change */
   size_t elf_B;
   struct pipe_native_program *native;
   struct pipe_resource *globals;       /* the program-scope variables, or NULL */
   struct devenq_watched_code *watched; /* or NULL */
};

/* Does nothing after it has once succeeded. Returns false if memory is short. */
bool devenq_code_upload(struct devenq_code *code);

struct devenq_kernel_pace devenq_entry_pace(struct devenq_entry *entry);
void devenq_entry_learn(struct devenq_entry *entry, const struct devenq_timing *timing);
