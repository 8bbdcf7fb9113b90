/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The resident kernel, which does the command processor's part: it runs the
 * scheduler, waits, runs the dispatches that the scheduler recorded, waits, and
 * goes round again. It has one thread block on each multiprocessor. Block 0 runs
 * the scheduler, and each block runs as many children's groups at once as fit.
 */

#define DEVENQ_EMIT_HEADER "emit_records.h"

#include "resident.h"
#include "scheduler/scheduler.cl"

#define LANES      DEVENQ_SCHEDULER_LANES
#define MAX_SLOTS  (LANES / DEVENQ_SHAPE_LANES(0))
#define NO_WORKERS UINT_MAX /* the tree is done */

/* compile.c defines this one, and has each host kernel call the next. */
void devenq_run_block(uint block, const struct devenq_dispatch *dispatch,
                      struct devenq_nvptx_group *group);

#define REGISTERS(name)                                                                            \
   (uint3)(__nvvm_read_ptx_sreg_##name##_x(), __nvvm_read_ptx_sreg_##name##_y(),                   \
           __nvvm_read_ptx_sreg_##name##_z())

void
devenq_describe_hardware_group(struct devenq_nvptx_group *group, local void *scratch)
{
   const uint3 size = REGISTERS(ntid), range = size * REGISTERS(nctaid);

   *group = (struct devenq_nvptx_group){
      .local_id = REGISTERS(tid),
      .group_id = REGISTERS(ctaid),
      .scratch = scratch,
      .sizes = {.local_size = {size.x, size.y, size.z}, .global_size = {range.x, range.y, range.z}},
      .offset.work_dim = range.y > 1 ? 2 : 1,
   };
}

/* Clang's built-in is a `long long`, which has 128 bits in OpenCL C. */
ulong cycles(void) __asm("llvm.nvvm.read.ptx.sreg.clock64");

static void
block_barrier(void)
{
   __nvvm_barrier_sync(0);
}

static uint
count_workers(global struct resident *r)
{
   uint num_groups = 0;

   for (uint i = 0; i < r->records.count; i++)
      num_groups += r->records.list[i].num_groups;
   return devenq_min(num_groups, REGISTERS(nctaid).x - r->first_worker);
}

/* Groups are dealt out to the workers, and each worker deals its share to its slots. */
static inline void
run_dispatch(const struct devenq_dispatch *dispatch, struct devenq_record record, uint first,
             uint num_workers, local uchar *scratch)
{
   const uint id = REGISTERS(tid).x, shape = record.shape;
   const uint slot = id / DEVENQ_SHAPE_LANES(0) >> shape;
   const uint num_slots =
      shape ? devenq_min(MAX_SLOTS >> shape, DEVENQ_NVPTX_BARRIERS - 1u) : MAX_SLOTS;

   for (uint number = first + slot * num_workers; slot < num_slots && number < record.num_groups;
        number += num_slots * num_workers) {
      struct devenq_nvptx_group group = {
         .local_id = (uint3)(id & (DEVENQ_SHAPE_LANES(shape) - 1), 0, 0),
         .group_id = (uint3)(number, 0, 0),
         .barrier = 1 + slot,
         .scratch = scratch + slot * DEVENQ_GROUP_SCRATCH_B,
      };

      devenq_run_block(record.kernel_index, dispatch, &group);
      __nvvm_bar_warp_sync(~0u);
   }
}

/* On a Radeon the scheduler and the task kernel have registers of their own. Inlined, they would
 * make the other blocks spill.
 */
static __attribute__((noinline)) void
run_scheduler(global struct devenq_tree *tree)
{
   devenq_scheduler(tree);
}

static __attribute__((noinline)) void
run_tasks(global const struct devenq_dispatch *dispatch, uint shape, uint num_groups, uint first,
          uint num_workers, local uchar *scratch)
{
   /* The group that runs rounds in place is a whole thread block, and so all the slots. */
   const struct devenq_record record = {DEVENQ_TASK_KERNEL, shape ? __builtin_ctz(MAX_SLOTS) : 0,
                                        num_groups};
   run_dispatch(dispatch, record, first, num_workers, scratch);
}

static void
run_dispatches(global struct resident *r, uint worker, uint num_workers, local uchar *scratch)
{
   const uint count = r->records.count;

   for (uint i = 0, first = worker; i < count; i++) {
      const struct devenq_record record = r->records.list[i];
      global const struct devenq_dispatch *dispatch = &r->tree.dispatches[i];

      if (record.kernel_index == DEVENQ_TASK_KERNEL)
         run_tasks(dispatch, record.shape, record.num_groups, first, num_workers, scratch);
      else
         run_dispatch(dispatch, record, first, num_workers, scratch);

      block_barrier();
      if (i + 1 < count)
         first = (first + num_workers - record.num_groups % num_workers) % num_workers;
   }
}

static void
start_round(global struct resident *r, uint round, uint num_workers)
{
   /* Pairs with wait_for_round(). */
   devenq_fence(memory_order_release, memory_scope_device);
   devenq_store(&r->start, (ulong)round << 32 | num_workers);
}

/* A worker sits out the rounds that are too small for it. */
static ulong
wait_for_round(global struct resident *r, uint worker, ulong last)
{
   ulong start;

   do {
      start = devenq_load(&r->start);
   } while (start == last || (uint)start <= worker);

   devenq_fence(memory_order_acquire, memory_scope_device);
   return start;
}

static void
finish_round(global struct resident *r)
{
   /* Pairs with wait_for_workers(). */
   devenq_fence(memory_order_release, memory_scope_device);
   devenq_fetch_add(&r->finished, 1);
}

static void
wait_for_workers(global struct resident *r, uint total)
{
   while (devenq_load(&r->finished) != total) {}
   devenq_fence(memory_order_acquire, memory_scope_device);
}

kernel void
devenq_resident(global struct resident *r)
{
   local uchar scratch[MAX_SLOTS * DEVENQ_GROUP_SCRATCH_B] __attribute__((aligned(16)));
   local ulong start;

   const bool is_first = REGISTERS(tid).x == 0, schedules = REGISTERS(ctaid).x == 0;
   const uint first_worker = r->first_worker, worker = REGISTERS(ctaid).x - first_worker;
   const ulong first_cycle = cycles();
   ulong scheduler_cycles = 0;
   uint round = 0, finished = 0;

   if (is_first)
      start = 0;

   for (;;) {
      uint num_workers, num_others = 0;

      if (schedules) {
         const ulong cycle = cycles();

         run_scheduler(&r->tree);
         block_barrier();

         round++;
         num_workers = r->records.again ? count_workers(r) : NO_WORKERS;
         num_others = num_workers - !first_worker;
         if (is_first && num_others)
            start_round(r, round, num_workers);
         scheduler_cycles += cycles() - cycle;
      } else {
         if (is_first)
            start = wait_for_round(r, worker, start);
         block_barrier();
         num_workers = start; /* NOLINT(clang-analyzer-core.*): the first thread set it */
      }

      if (num_workers == NO_WORKERS)
         break;
      if (worker < num_workers)
         run_dispatches(r, worker, num_workers, scratch);

      if (!schedules && is_first)
         finish_round(r);
      if (num_others) {
         if (is_first)
            wait_for_workers(r, finished += num_others);
         block_barrier();
      }
   }

   if (schedules && is_first) {
      r->num_rounds = round;
      r->scheduler_cycles = scheduler_cycles;
      r->all_cycles = cycles() - first_cycle;
   }
}
