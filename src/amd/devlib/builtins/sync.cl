/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Fences and barriers. libclc's only wait for memory operations to finish, which
 * binds neither the optimiser nor the caches.
 *
 * A fence on any address space is a fence on all of them.
 */

#include "builtin.h"
#include "target/target.h"

void OVERLOAD
atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope)
{
   if (!flags)
      return;

   if (order == memory_order_acquire)
      devenq_fence(memory_order_acquire, scope);
   else if (order == memory_order_release)
      devenq_fence(memory_order_release, scope);
   else if (order == memory_order_acq_rel)
      devenq_fence(memory_order_acq_rel, scope);
   else if (order == memory_order_seq_cst)
      devenq_fence(memory_order_seq_cst, scope);
}

void OVERLOAD
mem_fence(cl_mem_fence_flags flags)
{
   atomic_work_item_fence(flags, memory_order_acq_rel, memory_scope_work_group);
}

void OVERLOAD
read_mem_fence(cl_mem_fence_flags flags)
{
   atomic_work_item_fence(flags, memory_order_acquire, memory_scope_work_group);
}

void OVERLOAD
write_mem_fence(cl_mem_fence_flags flags)
{
   atomic_work_item_fence(flags, memory_order_release, memory_scope_work_group);
}

/* Each work-item's release pairs with the acquire of every other in the group. */
void OVERLOAD
work_group_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
   atomic_work_item_fence(flags, memory_order_release, scope);
   devenq_group_barrier();
   atomic_work_item_fence(flags, memory_order_acquire, scope);
}

void OVERLOAD
work_group_barrier(cl_mem_fence_flags flags)
{
   work_group_barrier(flags, memory_scope_work_group);
}

void OVERLOAD
barrier(cl_mem_fence_flags flags)
{
   work_group_barrier(flags);
}

void OVERLOAD
sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
   atomic_work_item_fence(flags, memory_order_release, scope);
   devenq_wave_barrier();
   atomic_work_item_fence(flags, memory_order_acquire, scope);
}

void OVERLOAD
sub_group_barrier(cl_mem_fence_flags flags)
{
   sub_group_barrier(flags, memory_scope_sub_group);
}

/* The lowering puts these two in place of what it finds of libclc's. */
void
__devenq_mem_fence(void)
{
   devenq_fence(memory_order_acq_rel, memory_scope_work_group);
}

void
__devenq_barrier(void)
{
   work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_scope_work_group);
}
