/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The resident kernel, which does the command processor's part: it runs the scheduler, runs the
 * launches that the scheduler recorded, waits for them, and goes round again. It has one thread
 * block on each multiprocessor, and each block runs as many children's groups at once as fit. The
 * last block to end a round runs the scheduler for the next.
 */

#include "resident.h"
#include "scheduler/scheduler.cl"

#define MAX_SLOTS (RESIDENT_LANES / DEVENQ_SHAPE_LANES(0))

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

/* Says that a round has begun. Its workers are the thread blocks from first_worker on. */
union start {
   struct {
      ushort serial;
      ushort slot;
      ushort first_worker;
      ushort num_workers; /* or 0 if the tree is done */
   };
   ulong bits;
};

static uint
count_workers(global struct resident *r, uint slot)
{
   uint num_groups = 0;

   do {
      num_groups += r->records[slot].num_groups;
   } while (r->records[slot++].exit == DEVENQ_NEXT_RECORD);
   return devenq_min(num_groups, REGISTERS(nctaid).x);
}

/* Groups are dealt out to the workers, and each worker deals its share to its slots. */
static DEVENQ_INLINE void
run_dispatch(global const struct devenq_dispatch *dispatch, uint kernel_index, uint shape,
             uint num_groups, uint first, uint num_workers, local uchar *scratch)
{
   const uint id = REGISTERS(tid).x;
   const uint slot = id / DEVENQ_SHAPE_LANES(0) >> shape;
   const uint num_slots =
      shape ? devenq_min(MAX_SLOTS >> shape, DEVENQ_NVPTX_BARRIERS - 1u) : MAX_SLOTS;

   for (uint number = first + slot * num_workers; slot < num_slots && number < num_groups;
        number += num_slots * num_workers) {
      struct devenq_nvptx_group group = {
         .local_id = (uint3)(id & (DEVENQ_SHAPE_LANES(shape) - 1), 0, 0),
         .group_id = (uint3)(number, 0, 0),
         .barrier = 1 + slot,
         .scratch = scratch + slot * DEVENQ_GROUP_SCRATCH_B,
      };

      devenq_run_block(kernel_index, dispatch, &group);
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
   run_dispatch(dispatch, DEVENQ_TASK_KERNEL, shape ? __builtin_ctz(MAX_SLOTS) : 0, num_groups,
                first, num_workers, scratch);
}

/* Returns how the round goes on. */
static enum devenq_exit
run_round(global struct resident *r, union start start, uint worker, local uchar *scratch)
{
   for (uint slot = start.slot, first = worker;; slot++) {
      const struct devenq_record record = r->records[slot];
      global const struct devenq_dispatch *dispatch = &devenq_setup(r->tree)->dispatches[slot];

      if (record.kernel_index == DEVENQ_TASK_KERNEL) {
         run_tasks(dispatch, record.shape, record.num_groups, first, start.num_workers, scratch);
      } else {
         run_dispatch(dispatch, record.kernel_index, record.shape, record.num_groups, first,
                      start.num_workers, scratch);
      }

      block_barrier();
      if (record.exit != DEVENQ_NEXT_RECORD)
         return record.exit;
      first =
         (first + start.num_workers - record.num_groups % start.num_workers) % start.num_workers;
   }
}

/* Runs the scheduler unless a relay has filled a slot, and tells any other workers to begin. */
static union start
begin_round(global struct resident *r, enum devenq_exit exit, ushort serial)
{
   const bool is_first = REGISTERS(tid).x == 0;
   const ulong cycle = cycles();
   uint slot = exit - DEVENQ_EXIT_RELAY;

   if (exit < DEVENQ_EXIT_RELAY || !r->records[slot].num_groups) {
      /* Without the first barrier, the scheduler could fill the slot before all had looked at it.
       */
      if (exit >= DEVENQ_EXIT_RELAY)
         block_barrier();
      if (REGISTERS(tid).x < DEVENQ_SCHEDULER_LANES)
         run_scheduler(r->tree);
      block_barrier();
      slot = 0;
   }

   const uint num_workers = count_workers(r, slot);
   const union start start = {{serial + (num_workers != 1), slot, REGISTERS(ctaid).x, num_workers}};

   if (is_first && num_workers != 1) {
      /* Pairs with wait_for_round(). */
      devenq_fence(memory_order_release, memory_scope_device);
      devenq_store(&r->start, start.bits);
   }
   if (is_first) {
      devenq_fetch_add(&r->num_rounds, 1);
      devenq_fetch_add(&r->scheduler_cycles, cycles() - cycle);
   }
   return start;
}

static uint
worker_number(union start start)
{
   const uint block = REGISTERS(ctaid).x;

   return block - start.first_worker + (block < start.first_worker ? REGISTERS(nctaid).x : 0);
}

/* A thread block sits out the rounds that are too small for it. */
static union start
wait_for_round(global struct resident *r, ushort serial)
{
   union start start;

   for (;; serial = start.serial) {
      start.bits = devenq_load(&r->start);
      if (start.serial != serial &&
          (!start.num_workers || worker_number(start) < start.num_workers))
         break;
   }

   devenq_fence(memory_order_acquire, memory_scope_device);
   return start;
}

static bool
is_last_to_end(global struct resident *r, uint num_workers)
{
   /* The fences order each worker's stores before the loads of the last. */
   devenq_fence(memory_order_release, memory_scope_device);
   if (devenq_fetch_add(&r->num_ended, 1) + 1 != num_workers)
      return false;

   devenq_fence(memory_order_acquire, memory_scope_device);
   devenq_store(&r->num_ended, 0);
   return true;
}

kernel void
devenq_resident(global struct resident *r)
{
   local uchar scratch[MAX_SLOTS * DEVENQ_GROUP_SCRATCH_B] __attribute__((aligned(16)));
   local ulong shared_start;
   local bool is_last;

   const bool is_first = REGISTERS(tid).x == 0;
   bool schedules = REGISTERS(ctaid).x == 0;
   enum devenq_exit exit = DEVENQ_EXIT_LOOP;
   union start start = {0};

   /* NOLINTBEGIN(clang-analyzer-core.*): the first thread sets the local variables. */
   for (;;) {
      if (schedules) {
         start = begin_round(r, exit, start.serial);
      } else {
         if (is_first)
            shared_start = wait_for_round(r, start.serial).bits;
         block_barrier();
         start.bits = shared_start;
      }
      if (!start.num_workers)
         break;

      exit = run_round(r, start, worker_number(start), scratch);
      if (start.num_workers > 1) {
         if (is_first)
            is_last = is_last_to_end(r, start.num_workers);
         block_barrier();
         schedules = is_last;
      }
   }
   /* NOLINTEND(clang-analyzer-core.*) */
}

/* The first contents of a tree come from the host's memory, as they do by DMA on a Radeon. */
kernel void
devenq_copy_setup(global uint4 *to, global const uint4 *from)
{
   const uint i = REGISTERS(ctaid).x * REGISTERS(ntid).x + REGISTERS(tid).x;

   to[i] = from[i];
}
