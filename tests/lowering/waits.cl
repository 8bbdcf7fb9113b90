/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

// Which blocks may share a wave with other children. See block_facts.c.

#define BLOCK(name, ...)                                                                           \
   kernel void name(global int *out, global int *lock, global uint *first, int n)                  \
   {                                                                                               \
      enqueue_kernel(get_default_queue(), 0, ndrange_1D(2), ^{ __VA_ARGS__; });                    \
   }

#define LOCK   ((global atomic_int *)lock)
#define UNLOCK out[0]++, atomic_xchg(lock, 0)

// clang-format off

//! math task
BLOCK(math, float4 v = vload4(0, (global float *)out);
            v = fma(v, native_exp2(v), clamp(v, 0.0f, 1.0f)) + dot(v, v) + convert_float4_rtz(n + (int4)1);
            vstore_half4_rte(v, 0, (global half *)out);
            out[9] = mad24(n, n, popcount(n)) + convert_uchar_sat(n) + get_sub_group_size())

//! printing task
BLOCK(printing, printf("%d\n", n))

//! edges task
BLOCK(edges, for (uint e = first[n]; e < first[n + 1]; e++) {
                if (lock[first[e]] < 0 && atomic_cmpxchg(lock + first[e], -1, n) < 0)
                   out[1 + atomic_inc(out)] = e;
             })

//! counted_finds task
BLOCK(counted_finds, int found = 0;
                     for (int i = get_local_id(0); i < n; i += get_local_size(0))
                        found += atomic_min(lock + i, n) > n;
                     out[0] = found)

//! list task
BLOCK(list, for (uint i = n; i; i = first[i]) atomic_inc(out))

//! sub_group_mask kernel
BLOCK(sub_group_mask, out[0] = get_sub_group_lt_mask().x)
//! vote kernel
BLOCK(vote, out[0] = sub_group_any(n))
//! fenced kernel
BLOCK(fenced, out[0] = 1; mem_fence(CLK_GLOBAL_MEM_FENCE); out[1] = 1)
//! narrow_scope kernel
BLOCK(narrow_scope, atomic_store_explicit(LOCK, 1, memory_order_release, memory_scope_work_group))

//! exchange kernel
BLOCK(exchange, while (atomic_exchange(LOCK, 1)) for (int i = 0; i < 4; i++) atomic_inc(out + 1); UNLOCK)

//! from_variable kernel
BLOCK(from_variable, while (atomic_cmpxchg(lock, n, 1) != n) {} UNLOCK)

//! from_masked_load kernel
BLOCK(from_masked_load, int free; do free = *lock & ~1; while (atomic_cmpxchg(lock, free, free | 1) != free);
                        UNLOCK)

//! expected_again kernel
BLOCK(expected_again, int seen; do seen = 0; while (!atomic_compare_exchange_weak(LOCK, &seen, 1)); UNLOCK)

//! ticket kernel
BLOCK(ticket, const int mine = atomic_inc(lock); while (atomic_load(LOCK + 1) != mine) {}
              out[0]++; atomic_inc(lock + 1))

//! inner_tries kernel
BLOCK(inner_tries, for (bool done = false; !done;) {
                      for (int i = 0; i < 4; i++)
                         if (!atomic_or(lock + i, 1)) { UNLOCK; done = true; }
                   })

//! with_gotos kernel
BLOCK(with_gotos, if (n) goto try; wait: atomic_inc(out + 1); try: if (atomic_xchg(lock, 1)) goto wait; UNLOCK)

//! bounded kernel
BLOCK(bounded, for (int i = 0; i < 1000; i++) if (!atomic_cmpxchg(lock, 0, 1)) { UNLOCK; break; })

//! bounded_by_flag kernel
BLOCK(bounded_by_flag, bool mine = false;
                       for (int i = 0; i < n; i++) if (!mine) mine = !atomic_xchg(lock + i % 2, 1);
                       if (mine) UNLOCK)

//! every_lap kernel
BLOCK(every_lap, int mine = 0; for (int i = 0; i < n; i++) mine |= !atomic_xchg(lock, 1); if (mine) UNLOCK)

//! flag_in_memory kernel
BLOCK(flag_in_memory, while (!first[n]) out[n] = !atomic_xchg(lock, 1); UNLOCK)

//! bounded_flag_in_memory kernel
BLOCK(bounded_flag_in_memory, for (int i = 0; i < n; i++) if (!out[n]) out[n] = !atomic_xchg(lock, 1); UNLOCK)

//! read_back kernel
BLOCK(read_back, while (*lock != n) atomic_cmpxchg(lock, 0, n); UNLOCK)

// clang-format on

//! draining task
kernel void
draining(global int *out, read_only pipe int p)
{
   enqueue_kernel(get_default_queue(), 0, ndrange_1D(2), ^{
      int sum = 0, packet;
      for (int i = 0; i < 100; i++)
         sum += read_pipe(p, &packet) ? 0 : packet;
      out[0] = sum;
   });
}

//! awaiting_packet kernel
kernel void
awaiting_packet(global int *out, read_only pipe int p)
{
   enqueue_kernel(get_default_queue(), 0, ndrange_1D(2), ^{
      int packet = 0;
      while (!packet)
         read_pipe(p, &packet);
      out[0] = packet;
   });
}
