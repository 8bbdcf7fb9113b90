/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Small children share waves, and each keeps its own range, ids, captures and events. */

//! also DEVENQ_SAFE_MODE=1 DEVENQ_DEBUG=nopack
//! queue default 1048576

//! launch sizes 4096 64
//! expect 0 x4096 : 0
//! expect 4096 x4096 : 1

//! clear
//! launch ranges 120 8
//! expect 0 x120 : 0
//! expect 4096 x120 : 1

//! clear
//! launch-fails gates 256 64
//! expect 0 x128 : 3 0

//! clear
//! launch grouped 140 1
//! expect 0 x20 : 1 3 6 10 15 21 28

//! clear
//! launch locked 100 4
//! launch locked_by_expected 100 4
//! launch locked_in_turn 100 4
//! launch locked_with_few_tries 2 2
//! expect 0 : 0 302

//! clear
//! launch masks 64 64
//! expect 0 x64 : 1 3

/* Each work-item adds its share of a total, and the last one to arrive checks that. */
void
arrive(global int *out, int child, bool is_right)
{
   const int count = get_global_size(0) * get_global_size(1) * get_global_size(2);

   if (!is_right)
      out[child] = 1;
   if (atomic_add(out + 8192 + child, 1 << get_global_linear_id()) +
          (1 << get_global_linear_id()) ==
       (1 << count) - 1)
      out[4096 + child]++;
}

kernel void
sizes(global int *out)
{
   const int child = get_global_id(0);
   const uint size = 1 + child % 7;

   ENQUEUE(ndrange_1D(size), ^{
      arrive(out, child,
             get_global_size(0) == size && get_local_size(0) == size && get_work_dim() == 1 &&
                get_local_id(0) == get_global_id(0) && get_sub_group_size() == size &&
                get_sub_group_local_id() == get_local_id(0));
   });
}

bool
has_place(uint dim, size_t offset, size_t size, size_t local_size)
{
   const size_t id = get_global_id(dim) - offset, group = id / local_size;

   return id < size && get_global_offset(dim) == offset && get_global_size(dim) == size &&
          get_group_id(dim) == group && get_local_id(dim) == id % local_size &&
          get_enqueued_local_size(dim) == local_size &&
          get_local_size(dim) == min(local_size, size - group * local_size) &&
          get_num_groups(dim) == (size + local_size - 1) / local_size;
}

kernel void
ranges(global int *out)
{
   const int child = get_global_id(0);
   const size_t x = 1 + child % 5, y = 1 + child % 3, z = 1 + child / 60, width = 1 + child % 4;
   const size_t offset[] = {child, 1ul << 40, 7}, size[] = {x, y, z}, local_size[] = {width, 2, 1};

   ENQUEUE(ndrange_3D(offset, size, local_size), ^{
      const size_t linear_id = get_local_id(1) * get_local_size(0) + get_local_id(0);

      arrive(out, child,
             has_place(0, child, x, width) && has_place(1, 1ul << 40, y, 2) &&
                has_place(2, 7, z, 1) && get_work_dim() == 3 && get_local_linear_id() == linear_id);
   });
}

/* Every other child has a descendant that fails, and that must stop no neighbour's successor. */
kernel void
gates(global int *out)
{
   const int id = get_global_id(0);
   clk_event_t first;

   TASK(0, NULL, &first, ^{
      clk_event_t gate = create_user_event();

      TASK(1, &gate, NULL, ^{ out[id] += 1; });
      set_user_event_status(gate, id % 2 ? -1 : CL_COMPLETE);
      release_event(gate);
   });
   TASK(1, &first, NULL, ^{ out[id] += 2 * out[id]; });
   release_event(first);
}

kernel void
grouped(global int *out)
{
   const int child = get_global_id(0);

   ENQUEUE(ndrange_1D(1 + child % 7),
           ^{ out[child] = work_group_reduce_add((int)get_local_id(0) + 1); });
}

/* As lanes of one wave, the child that has the lock would wait for those that want it. */
kernel void
locked(global int *out)
{
   TASK(^{
      while (atomic_cmpxchg(out, 0, 1)) {}
      atomic_xchg(out + 1, atomic_add(out + 1, 0) + 1);
      atomic_xchg(out, 0);
   });
}

kernel void
locked_by_expected(global int *out)
{
   TASK(^{
      int seen;
      do {
         seen = 0;
         atomic_compare_exchange_strong((global atomic_int *)out, &seen, 1);
      } while (seen);
      atomic_xchg(out + 1, atomic_add(out + 1, 0) + 1);
      atomic_xchg(out, 0);
   });
}

kernel void
locked_in_turn(global int *out)
{
   const int unlocked = out[9];

   TASK(^{
      while (atomic_cmpxchg(out, unlocked, 1) != unlocked) {
         for (int i = 0; i < 3; i++)
            atomic_or(out + 2, 0);
      }
      atomic_inc(out + 1);
      atomic_xchg(out, 0);
   });
}

/* The holder needs only a few instructions, unless it has to stay in the loop with the other. */
kernel void
locked_with_few_tries(global int *out)
{
   TASK(^{
      bool has_lock = false;

      for (int i = 0; i < 20000 && !has_lock; i++)
         has_lock = !atomic_xchg(out, 1);
      if (has_lock) {
         atomic_inc(out + 1);
         atomic_xchg(out, 0);
      }
   });
}

kernel void
masks(global int *out)
{
   global int *pair = out + 2 * get_global_id(0);

   ENQUEUE(ndrange_1D(2), ^{ pair[get_local_id(0)] = get_sub_group_le_mask().x; });
}
