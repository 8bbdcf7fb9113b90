/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the runtime tells the watcher, which is the library behind `devenq-run --check` and
 * `--profile` (../watch). That is preloaded, and defines devenq_get_watcher().
 */

#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "amd/devlib/abi/program.h"

/* Machine code that has been uploaded. The watcher copies what it needs. */
struct devenq_watched_upload {
   unsigned pci_bus; /* of the GPU */
   uint64_t address, size_B;

   const struct devenq_program *program; /* NULL for the scheduler */
   const void *elf;
   size_t elf_B;
};

/* A buffer has all of these, local memory only a size, and any other argument nothing. */
struct devenq_watched_arg {
   uint64_t address, size_B;
   bool is_read_only;
   bool is_svm; /* It has none of those, as the watcher knows each allocation. */
};

struct devenq_watched_code;

/* Any thread may call these. */
struct devenq_watcher {
   enum devenq_watch watch;

   struct devenq_watched_code *(*add_code)(const struct devenq_watched_upload *upload);
   void (*remove_code)(struct devenq_watched_code *code);

   /* Returns the number by which the kernel will name this launch. That is never 0. */
   uint32_t (*begin_launch)(struct devenq_watched_code *code, unsigned kernel,
                            const struct devenq_watched_arg *args, uint64_t globals);
   void (*end_launch)(uint32_t number, bool has_run);

   void (*add_svm)(const void *start, size_t size_B, bool is_read_only);
   void (*free_svm)(const void *start);
};

const struct devenq_watcher *devenq_get_watcher(void);

/* The runtime's way to that. It returns NULL unless a watcher is loaded. */
const struct devenq_watcher *devenq_watcher(void);

struct devenq_argument;
struct devenq_device;
struct pipe_native_program;

/* These do nothing without a watcher. The first then returns NULL. It fills in where the code is.
 */
struct devenq_watched_code *devenq_watch_code(const struct devenq_device *dev,
                                              const struct pipe_native_program *native,
                                              struct devenq_watched_upload upload);
void devenq_unwatch_code(struct devenq_watched_code *code);

/* A buffer has no address until its launch is recorded, so this gives it one that is not 0. */
struct devenq_watched_arg devenq_describe_arg(const struct devenq_argument *arg);
