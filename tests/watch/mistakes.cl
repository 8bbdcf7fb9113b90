/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Wrong programs. A comment of "!" and a mistake marks each line that a report must name, with a
 * part of the report's message if one follows a colon. "!!" marks the other side of such a report.
 */

//! queue default 65536
//! pipe p 4 64

//! launch local_overrun 64 64
//! launch local_argument_overrun 64 64 local:255
//! launch private_overruns 2 2
//! launch chosen_overrun 2 2
//! launch variable_overruns 1 1
//! launch built_in_overruns 64 64
//! launch member_overrun 1 1
//! launch child_overruns 1 1
//! expect 2000 : 1
//! clear
//! launch lanes_race 4 4
//! launch waves_race 128 128
//! launch wrong_fence 128 128
//! launch groups_race 2 1
//! launch narrow_scope 2 1
//! launch cleared_by_one_group 16 8
//! launch relaxed_flag 2 2
//! launch missing_wait 64 64
//! launch parent_and_child 1 1
//! launch other_group_and_child 2 1
//! launch siblings_race 1 1
//! clear
//! launch early_return 128 128
//! launch two_barriers 128 128
//! launch uneven_loop 128 128
//! launch partial_functions 64 64
//! launch partial_sub_group 8 8
//! clear
//! launch unset_values 2 2
//! launch unset_local 64 64
//! launch reservations 1 1 p
//! launch events 1 1
//! launch-fails refusal 1 1
//! launch captures 1 1

/* NOLINTBEGIN(clang-analyzer-*): These programs are wrong on purpose. */

/* The buffer has 2^21 ints, and this one of them stays zero. */
#define END  (1 << 21)
#define ZERO out[1000]

kernel void
local_overrun(global int *out)
{
   local short first[64], second[64];
   const int id = get_local_id(0);

   first[id] = second[id] = 1;
   barrier(CLK_LOCAL_MEM_FENCE);
   out[id] = first[id] + second[id - 1]; /* ! out-of-bounds: offset -2 of local variable 'second' */
}

kernel void
local_argument_overrun(global int *out, local int *tile)
{
   tile[get_local_id(0)] = 1; /* ! out-of-bounds: 252 of local argument 'tile', which has 255 */
}

int
pick(const int *values, int index)
{
   return values[index]; /* ! out-of-bounds: offset 12 of private variable 'three' */
}

kernel void
private_overruns(global int *out)
{
   const int three[] = {1, 2, get_global_id(0)};
   char bytes[5] = {0};

   bytes[5 + ZERO] = 1; /* ! out-of-bounds: write of 1 byte at offset 5 of private variable */
   out[get_global_id(0)] = pick(three, 3) + bytes[ZERO];
}

kernel void
chosen_overrun(global int *out)
{
   local int shared[2];
   int own[4];
   int *volatile either = get_local_id(0) ? own : (int *)shared;

   either[2] = 1; /* ! out-of-bounds: offset 8 of local variable 'shared' */
}

global int counters[3], beside[3];
constant int table[] = {1, 2};

kernel void
variable_overruns(global int *out)
{
   counters[3 + ZERO] = beside[ZERO];  /* ! out-of-bounds: 12 of program variable 'counters' */
   out[0] = table[2 + ZERO];           /* ! out-of-bounds: offset 8 of constant 'table' */
   *(global int *)(size_t)ZERO = 1;    /* ! out-of-bounds: null pointer */
   ((global int *)(size_t)table)[0]++; /* ! read-only: constant 'table' */
}

struct pair {
   int a, b[8];
};

kernel void
built_in_overruns(global int *out)
{
   local int tile[63];
   global int *last = out + END - 1;

   atomic_inc(last + 1);            /* ! out-of-bounds: offset 8388608 of buffer 'out' */
   vstore4((int4)0, 0, last);       /* ! out-of-bounds: write */
   frexp(1.0f, last + 1 - END - 1); /* ! out-of-bounds: offset -4 */
   *(global struct pair *)out = *(global struct pair *)last; /* ! out-of-bounds: read of 36 bytes */

   event_t copied = async_work_group_copy(tile, out, 64, 0); /* ! out-of-bounds: 'tile' */
   wait_group_events(1, &copied);
}

kernel void
member_overrun(global int *out)
{
   struct {
      short digits[2];
      int rest;
   } number = {{1, 2}, 3};

   out[0] = number.digits[2 + ZERO]; /* ! out-of-bounds: offset 4 of member array 'digits' */
}

void
grandchild(global int *out)
{
   out[END] = 1; /* ! out-of-bounds: offset 8388608 of buffer 'out' */
   out[2000] = 1;
}

kernel void
child_overruns(global int *out)
{
   TASK(^{
      /* The grandchild has an offset, which its report must show. */
      ENQUEUE(ndrange_1D(7, 1, 1), ^{ grandchild(out); });
   });
   TASK(^(local void *bytes) { ((local char *)bytes)[3] = 1; }, 3u); /* ! out-of-bounds: has 3 */
}

kernel void
lanes_race(global int *out)
{
   out[get_global_id(0) / 2] = get_global_id(0); /* ! data-race: offset 0 of buffer 'out' */
}

kernel void
waves_race(global int *out)
{
   local int word;

   if (get_local_id(0) == 0)
      word = 1; /* ! data-race: local variable 'word' */
   if (get_local_id(0) == 127)
      word = 2; /* !! */
}

kernel void
wrong_fence(global int *out)
{
   out[get_local_id(0)] = 5; /* !! */
   barrier(CLK_LOCAL_MEM_FENCE);
   out[128 + get_local_id(0)] = out[127 - get_local_id(0)]; /* ! data-race: no barrier */
}

kernel void
groups_race(global int *out)
{
   out[get_group_id(0)] = 9; /* !! */
   barrier(CLK_GLOBAL_MEM_FENCE);
   out[2 + get_group_id(0)] = out[1 - get_group_id(0)]; /* ! data-race: the two groups */
}

kernel void
narrow_scope(global atomic_int *out)
{
   const memory_scope scope = memory_scope_work_group;

   atomic_fetch_add_explicit(out, 1, memory_order_relaxed, scope); /* ! data-race: scope */
}

kernel void
cleared_by_one_group(global int *out)
{
   if (get_global_id(0) == 0)
      out[0] = 0; /* !! */
   barrier(CLK_GLOBAL_MEM_FENCE);
   atomic_inc(out); /* ! data-race: the two groups */
}

kernel void
relaxed_flag(global int *out)
{
   if (get_global_id(0) == 0)
      out[300] = 1; /* !! */
   atomic_inc(out + 301);
   if (get_global_id(0) == 1 && atomic_or(out + 301, 0) == 2)
      out[302] = out[300]; /* ! data-race */
}

kernel void
missing_wait(global int *out)
{
   local int tile[64];

   event_t copied = async_work_group_copy(tile, out, 64, 0); /* !! */
   out[64 + get_local_id(0)] = tile[get_local_id(0)];        /* ! data-race: 'tile' */
   wait_group_events(1, &copied);
}

kernel void
parent_and_child(global int *out)
{
   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{
      out[1] = out[0]; /* ! data-race: the two kernels */
   });
   out[0] = 77; /* !! */
}

kernel void
other_group_and_child(global int *out)
{
   out[get_group_id(0)] = 78; /* !! */
   if (get_group_id(0) == 0) {
      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP, ndrange_1D(1), ^{
         out[2] = out[0];
         out[3] = out[1]; /* ! data-race: offset 4 */
      });
   }
}

kernel void
siblings_race(global int *out)
{
   TASK(^{ out[0] = 1; }); /* ! data-race: the two kernels */
   TASK(^{ out[0] = 2; }); /* !! */
}

kernel void
early_return(global int *out)
{
   if (get_local_id(0) >= 64)
      return;
   barrier(CLK_LOCAL_MEM_FENCE); /* ! divergence: only 64 of the 128 */
}

kernel void
two_barriers(global int *out)
{
   if (get_local_id(0) < 64)
      barrier(CLK_LOCAL_MEM_FENCE); /* ! divergence: only 64 of the 128 */
   else
      barrier(CLK_GLOBAL_MEM_FENCE); /* !! */
}

kernel void
uneven_loop(global int *out)
{
   for (int i = get_local_id(0); i < 200; i += 128)
      barrier(CLK_LOCAL_MEM_FENCE); /* ! divergence: only 72 of the 128 */
}

kernel void
partial_functions(global int *out)
{
   if (get_local_id(0) % 2)
      out[get_local_id(0)] = work_group_reduce_add(1); /* ! divergence: work_group_reduce_add */
}

kernel void
partial_sub_group(global int *out)
{
   if (get_local_id(0))
      sub_group_barrier(CLK_LOCAL_MEM_FENCE); /* ! divergence: 7 of the 8 work-items of a sub */
}

kernel void
unset_values(global int *out)
{
   const int id = get_global_id(0);
   int index;    /* !! */
   float4 color; /* !! */
   struct pair pair, copy;
   int array[4];

   if (id)
      index = 3;
   color.xyz = id;
   array[ZERO] = 1;
   const int element = array[ZERO + 2]; /* !! */

   out[id] = out[500 + index];  /* ! unset-value: an address depends on private variable 'index' */
   out[2 + id] = sqrt(color).w; /* ! unset-value: a result depends on private variable 'color' */
   if (element + 1 > 5) /* ! unset-value: a branch depends on offset 8 of private variable */
      out[4 + id] = 1;
   if (!id)
      printf("%.0d", index); /* ! unset-value: a result */
   copy = pair;
   ((global struct pair *)out)[10 + id] = copy; /* ! unset-value: a result */
}

kernel void
unset_local(global int *out)
{
   local int count;
   local uchar bytes[4];

   if (get_local_id(0) < 3)
      bytes[get_local_id(0)] = 1;
   atomic_inc(&count);
   barrier(CLK_LOCAL_MEM_FENCE);

   out[get_local_id(0)] = count; /* ! unset-value: local variable 'count' */
   out[64 + get_local_id(0)] = *(local int *)bytes >> 24; /* ! unset-value: offset 3 of local */
}

kernel void
reservations(global int *out, write_only pipe int p)
{
   const int value = 1;
   const reserve_id_t first = reserve_write_pipe(p, 1); /* !! */

   write_pipe(p, first, 1, &value); /* ! bad-reservation: packet 1 is beyond a reservation of 1 */
   write_pipe(p, first, 0, &value);
   commit_write_pipe(p, first);         /* !! */
   write_pipe(p, first, 0, &value);     /* ! bad-reservation: after its commit */
   work_group_reserve_write_pipe(p, 2); /* ! uncommitted-reservation */
}

kernel void
events(global int *out)
{
   clk_event_t done;

   TASK(0, NULL, &done, ^{});
   retain_event(done);
   release_event(done);
   release_event(done);                    /* !! */
   TASK(1, &done, NULL, ^{ out[0] = 1; }); /* ! released-event */
}

kernel void
refusal(global int *out)
{
   ENQUEUE(ndrange_1D(4096, 4096), ^{ out[0] = 1; }); /* ! refused-enqueue: CLK_INVALID_NDRANGE */
}

kernel void
captures(global int *out)
{
   local int shared[2];
   int own[2] = {0};
   int *const pointers[] = {own + 1, shared, out};
   int *first = pointers[ZERO], *second = pointers[ZERO + 1];

   TASK(^{ out[0] = !first; });  /* ! captured-pointer: private variable 'own' */
   TASK(^{ out[1] = !second; }); /* ! captured-pointer: local variable 'shared' */
}

/* NOLINTEND(clang-analyzer-*) */
