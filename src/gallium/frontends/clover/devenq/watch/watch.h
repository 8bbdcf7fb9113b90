/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The watcher: the library behind `devenq-run --check` and `--profile`.
 *
 *    the compiler   describes a program in tables, and puts notes in it   devlib/abi/notes.h
 *    the runtime    says where code, buffers and SVM are                  runtime/watcher.h
 *    the simulator  shows the waves                                       sim/isa/sim_watcher.h
 *
 * It is the only part that knows both OpenCL and the simulator. This header has what its two tools
 * share. It leaves the lack of host memory to end the process, as the simulator does.
 */

#pragma once

#include <stdio.h>
#include <string.h>

#include "amd/sim/isa/sim_watcher.h"
#include "runtime/watcher.h"
#include "util/hash_table.h"
#include "util/list.h"
#include "util/macros.h"
#include "util/ralloc.h"
#include "util/simple_mtx.h"

struct devenq_watch_options {
   bool is_json;
   bool reports_same_values;
};

extern struct devenq_watch_options devenq_watch_options;

/* Guards all that the watcher has, but for the counts of a profile. */
extern simple_mtx_t devenq_watch_lock;

/* A program on one GPU, or a copy of the scheduler. It is a ralloc context, and is kept to the end.
 */
struct devenq_watched_code {
   struct list_head link;
   unsigned pci_bus;
   uint64_t address, size_B;
   bool is_removed, is_scheduler;

   struct devenq_notes notes;
   unsigned num_kernels;

   /* The checker's. For each place, a number that all places on the same source line share. */
   uint32_t *line_numbers;

   struct devenq_code_profile *profile;
};

/* watch.c */

/* Returns a stream for one message. Ending it writes all of that at once. */
FILE *devenq_begin_message(void);
void devenq_end_message(FILE *stream);

/* source.c */

/* Where each of a file's lines starts, as #line directives number them, or NULL for one that they
 * skip. */
struct devenq_lines {
   const char **starts;
   unsigned count;
};

struct devenq_lines devenq_lines_of(void *mem_ctx, const struct devenq_notes *notes, unsigned file);

/* Returns a line's text without its indentation, or "" if that is not known. */
const char *devenq_line_text(void *mem_ctx, const struct devenq_notes *notes, unsigned file,
                             unsigned line);

/* Returns "FILE:LINE". */
const char *devenq_place_name(void *mem_ctx, const struct devenq_notes *notes, unsigned place);

/* Returns "kernel 'NAME'", or "the block at FILE:LINE". */
const char *devenq_routine_name(void *mem_ctx, const struct devenq_watched_code *code,
                                unsigned routine);

/* What each tool does. The lock is held for the last two, and the others take it themselves. */
struct devenq_tool {
   struct devenq_watcher runtime; /* without the hooks for code */
   struct sim_watcher simulator;
   void (*add_code)(struct devenq_watched_code *code, const struct devenq_watched_upload *upload);
   void (*finish)(void);
};

extern const struct devenq_tool devenq_checker, devenq_profiler;

/* All the code that there has been, the latest first. */
extern struct list_head devenq_watched_codes;
