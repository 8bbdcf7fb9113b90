/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Makes a generated program valid OpenCL C, and runs it. host.h has the same first macros. */

#define CONSTANT              constant
#define AS(T, ...)            as_##T((__VA_ARGS__))
#define CONVERT(T, ...)       convert_##T(__VA_ARGS__)
#define BUILTIN(T, name, ...) name(__VA_ARGS__)
#define ATOMIC_ADD(p, value)  ATOMIC(add, p, value)
#define ATOMIC_XOR(p, value)  ATOMIC(xor, p, value)
#define ATOMIC(op, p, value)                                                                       \
   atomic_fetch_##op##_explicit((atomic_uint *)(p), value, memory_order_relaxed,                   \
                                memory_scope_device)

/* The size is a constant after inlining, so a packed child is left with no barrier. */
#define BARRIER()                                                                                  \
   if (size > 1)                                                                                   \
   barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

/* The buffer has the results of each form, and after them the memory that programs use. */
#define ITEMS         (GROUPS * GROUP_SIZE)
#define CLOCKS        (out + 4 * ITEMS)
#define STRUCTS(seed) ((global S_##seed *)(out + 8 * ITEMS))

/* Each group is a launch of its own, since it may be smaller than the size compiled for. */
#define RUN_GROUP(seed, form, locals)                                                              \
   const uint lane = get_local_id(0), id = group * GROUP_SIZE + lane;                              \
   out[form * ITEMS + id] =                                                                        \
      program_##seed(id, group, lane, GROUP_SIZE, STRUCTS(seed) + group * GROUP_SIZE, locals)

#define KERNEL(seed, limit)                                                                        \
   kernel __attribute__((reqd_work_group_size(limit, 1, 1))) void kernel_##seed(global uint *out,  \
                                                                                uint group)        \
   {                                                                                               \
      local S_##seed locals[GROUP_SIZE];                                                           \
      RUN_GROUP(seed, 0, locals);                                                                  \
   }

/* Each work-item of the parent enqueues one group. */
#define CHILD(seed, limit)                                                                         \
   ENQUEUE(                                                                                        \
      ndrange_1D(GROUP_SIZE, limit), ^(local void *locals) {                                       \
         const uint group = parent;                                                                \
         RUN_GROUP(seed, 1, (local S_##seed *)locals);                                             \
      }, (uint)(GROUP_SIZE * sizeof(S_##seed)))

/* A packed child has no local memory and no barrier. So each of its work-items runs the program
 * as a group of one, with global memory in place of local.
 */
#define PACKED(seed, limit)                                                                        \
   ENQUEUE(ndrange_1D(PACKED_SIZE), ^{                                                             \
      const uint id = parent * PACKED_SIZE + get_global_id(0);                                     \
      CLOCKS[id] = __builtin_readsteadycounter();                                                  \
      out[2 * ITEMS + id] = program_##seed(id, id / GROUP_SIZE, 0, 1, STRUCTS(seed) + id,          \
                                           STRUCTS(seed) + ITEMS + id);                            \
   })

/* The lanes of a wave read the clock at once. If more work-items than one child has saw the same
 * time, then children shared a wave.
 */
#define CHECK_PACKING                                                                              \
   kernel void check_packing(global uint *out)                                                     \
   {                                                                                               \
      uint count = 0;                                                                              \
      _Pragma("nounroll") for (uint i = 0; i < ITEMS; i++) count += CLOCKS[i] == CLOCKS[0];        \
      out[3 * ITEMS] = count > PACKED_SIZE && count <= 64;                                         \
   }
