/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Right programs that look like wrong ones. None may draw a report. */

//! queue default 1048576
//! pipe p 4 256

//! launch same_values 256 128
//! expect 0 : 7 1 2
//! launch own_parts 16 16
//! expect 16 : 0 1 2 3 0x07060504 0x0b0a0908
//! clear
//! launch lock 64 1
//! expect 1 : 64
//! clear
//! launch last_group 256 64
//! expect 1 : 256
//! clear
//! launch float_sum 128 64
//! expect 0 : 0x43000000
//! launch sub_group_exchange 32 32
//! clear
//! launch partly_set 4 4
//! expect 0 x4 : 47
//! clear
//! launch odd_pointers 1 1
//! expect 0 : 5 6 7
//! clear
//! launch ordered_children 4 2
//! expect 8 : 4 4 10 11 12
//! clear
//! launch deep_chain 1 1
//! expect 0 : 3000 3000
//! clear
//! launch through_pipe 128 64 p p
//! expect 0 : 128
//! launch empty_range 1 1

/* NOLINTBEGIN(clang-analyzer-*): These use values that only look unset. */

#define ZERO out[1000]

kernel void
same_values(global int *out)
{
   local int group;

   out[0] = 7;
   group = get_group_id(0) + 1;
   out[group] = group;
}

kernel void
own_parts(global int *out)
{
   const int id = get_global_id(0);
   global int4 *vector = (global int4 *)out + 4;

   if (id == 0)
      vector->x = 0;
   else if (id == 1)
      vector->y += 1;
   else if (id == 2)
      vector->zw = vector->zw + (int2)(2, 3);
   else if (id >= 4)
      ((global char *)(out + 19))[id] = id;
}

kernel void
lock(global int *out)
{
   global atomic_int *word = (global atomic_int *)out;

   while (atomic_exchange_explicit(word, 1, memory_order_acquire, memory_scope_device))
      ;
   out[1]++;
   atomic_store_explicit(word, 0, memory_order_release, memory_scope_device);
}

/* The last group to finish reads what all have written. Only fences give that order. */
kernel void
last_group(global int *out)
{
   local int is_last;

   out[16 + get_global_id(0)] = 1;
   work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
   if (get_local_id(0) == 0)
      is_last = atomic_inc(out) == (int)get_num_groups(0) - 1;
   work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_scope_device);

   for (size_t i = get_local_id(0); is_last && i < get_global_size(0); i += get_local_size(0))
      atomic_add(out + 1, out[16 + i]);
}

kernel void
float_sum(global int *out)
{
   for (int old = *out, seen; (seen = atomic_cmpxchg(out, old, as_int(as_float(old) + 1))) != old;)
      old = seen;
   out[1 + get_global_id(0)] = *(volatile global int *)out;
}

kernel void
sub_group_exchange(global int *out)
{
   local int tile[32];
   int first;

   tile[get_local_id(0)] = get_local_id(0);
   sub_group_barrier(CLK_LOCAL_MEM_FENCE);
   if (get_local_id(0) == 0)
      first = 1;
   out[get_local_id(0)] = tile[get_local_id(0) ^ 1] + work_group_broadcast(first, 0);
}

struct padded {
   char tag;
   int value;
   short tail;
};

struct padded
bump(struct padded padded)
{
   padded.value++;
   return padded;
}

kernel void
partly_set(global int *out)
{
   const int id = get_global_id(0);
   local struct padded shared[4];
   struct padded padded;
   union {
      uint word;
      uchar bytes[4];
   } parts;
   float4 color;
   int maybe, exponent, array[4];

   padded.tag = 1;
   padded.value = 2;
   shared[id].tag = 3;
   shared[id].value = 4;
   parts.bytes[1] = 5;
   color.xy = 36;
   array[ZERO] = 7;
   frexp(200.0f, &exponent);
   if (ZERO)
      maybe = 1;

   const struct padded from_local = shared[id];
   ((global struct padded *)out)[8 + id] = bump(padded);
   ((global struct padded *)out)[16 + id] = from_local;
   out[id] = bump(padded).tag + from_local.value + (parts.word >> 8 & 0xff) + sqrt(color).y +
             array[ZERO] + exponent + (ZERO ? maybe : 16) + select(0, array[ZERO + 1], ZERO) +
             (maybe & ZERO);
}

kernel void
odd_pointers(global int *out)
{
   global int *from_one = out - 1, *end = out + (1 << 21);
   int own[2], *volatile past = own + 2;

   past[-1] = 7;
   out[2] = own[1];
   TASK(^{
      from_one[1] = 5;
      out[1] = 6 + end[-1];
   });
}

kernel void
ordered_children(global int *out)
{
   const queue_t queue = get_default_queue();

   out[get_global_id(0)] = 1;
   if (get_global_id(0) != 2)
      return;

   out[10] = 9;
   clk_event_t first, user = create_user_event(), marker;
   enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), 0, NULL, &first,
                  ^{ TASK(^{ out[10]++; }); });
   enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP, ndrange_1D(1),
                  ^{ out[9] = 2 * (out[2] + out[3]); });
   TASK(^{ out[8] = out[0] + out[1] + out[2] + out[3]; });

   enqueue_marker(queue, 1, &first, &marker);
   TASK(1, &marker, NULL, ^{
      out[11] = out[10] + 1;
      set_user_event_status(user, CL_COMPLETE);
      release_event(user);
   });
   TASK(1, &user, NULL, ^{ out[12] = out[11] + 1; });
   release_event(first);
   release_event(marker);
}

/* Each link reads what the root and the link before it wrote, and has an event of its own. */
void
link(global int *out, clk_event_t *done)
{
   TASK(0, NULL, done, ^{
      clk_event_t next;

      if (++out[0] < out[2]) {
         link(out, &next);
         release_event(next);
      }
   });
}

kernel void
deep_chain(global int *out)
{
   clk_event_t done;

   out[2] = 3000;
   link(out, &done);
   TASK(1, &done, NULL, ^{ out[1] = out[0]; });
   release_event(done);
}

kernel void
through_pipe(global int *out, write_only pipe int to, read_only pipe int from)
{
   int index = 1 + get_global_id(0);

   out[index] = 1;
   const reserve_id_t id = work_group_reserve_write_pipe(to, get_local_size(0));
   write_pipe(to, id, get_local_size(0) - 1 - get_local_id(0), &index);
   work_group_commit_write_pipe(to, id);
   work_group_barrier(CLK_GLOBAL_MEM_FENCE);

   while (!read_pipe(from, &index))
      atomic_add(out, out[index]);
}

kernel void
empty_range(global int *out)
{
   ENQUEUE(ndrange_1D(ZERO), ^{ out[0] = 1; });
}

/* NOLINTEND(clang-analyzer-*) */
