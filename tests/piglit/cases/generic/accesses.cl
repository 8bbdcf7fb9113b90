/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Neighbouring lanes use one pointer for global, local and private memory, in
 * ways that no analysis can see through.
 */

//! also unoptimised
//! no-spirv O2

/* The translator to SPIR-V makes a loop over bytes of a memmove. */
//! spirv-cost 160

//! launch scalars 6 6
//! expect 0 : 11..16
//! expect 8 : 11 0 0 14 0 0
//! clear
//! launch structures 9 9
//! expect 0 x9 : 780
//! clear
//! launch overlapping 3 3 20
//! expect 0 x3 : 171
//! clear
//! launch volatile_and_narrow 3 3
//! expect 0 x3 : 1000
//! clear
//! launch atomics 128 128
//! expect 0 : 64 64 -126 -127
//! clear
//! launch atomics_anywhere 3 3
//! expect 0 x3 : 709

struct record {
   int words[40];
};

#define PICK(n, a, b, c) ((n) % 3 == 0 ? (void *)(a) : (n) % 3 == 1 ? (void *)(b) : (void *)(c))

kernel void
scalars(global int *out)
{
   local int shared[6];
   int own[6] = {0};
   const int id = get_local_id(0);
   shared[id] = 0;

   /* The pointer passes through memory, so nothing is known of it. */
   int *volatile slot = PICK(id, out + 8, shared, own);
   slot[id] = 10;
   slot[id] += id + 1;
   out[id] = out[8 + id] + shared[id] + own[id];
}

kernel void
structures(global int *out)
{
   local struct record shared[9][2];
   struct record own[2];
   global struct record(*far)[2] = (global void *)(out + 64);
   const int id = get_local_id(0);

   struct record *from = PICK(id, &far[id][0], &shared[id][0], &own[0]);
   struct record *to = PICK(id / 3, &far[id][1], &shared[id][1], &own[1]);
   for (int i = 0; i < 40; i++)
      from->words[i] = i;
   *to = *from;
   *from = (struct record){0};

   for (int i = 0; i < 40; i++)
      out[id] += to->words[i] + from->words[i];
}

kernel void
overlapping(global int *out, int count)
{
   local int shared[20];
   int own[20];
   int *words = PICK(get_local_id(0), out + 64, shared, own);

   for (int i = 0; i < count; i++)
      words[i] = i;
   __builtin_memmove(words + 1, words, (count - 1) * sizeof(int));
   for (int i = 0; i < count; i++)
      out[get_local_id(0)] += words[i];
}

kernel void
volatile_and_narrow(global int *out)
{
   local long2 shared[2];
   long2 own[2];
   volatile long2 *wide = PICK(get_local_id(0), out + 64, shared, own);
   volatile char *bytes = (volatile char *)wide;

   wide[1] = (long2)(0x100, 700);
   bytes[16] = 44;
   out[get_local_id(0)] = wide[1].x + wide[1].y;
}

kernel void
atomics(global int *out)
{
   local atomic_int shared[2];
   const int id = get_local_id(0);
   if (id < 2)
      atomic_init(&shared[id], 0);
   barrier(CLK_LOCAL_MEM_FENCE);

   atomic_int *counters = id % 2 ? shared : (atomic_int *)(out + 8);
   atomic_fetch_add(&counters[0], 1);
   for (int seen = 0; seen > -id && !atomic_compare_exchange_weak(&counters[1], &seen, -id);)
      continue;
   barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

   if (id < 2) {
      out[id] = atomic_load(&counters[0]);
      out[2 + id] = atomic_load(&counters[1]);
   }
}

/* An atomic is never private, but the compiler cannot know that. */
kernel void
atomics_anywhere(global int *out)
{
   local long shared;
   long own, expected = 7;
   atomic_long *counter = PICK(get_local_id(0), out + 64, &shared, &own);

   atomic_store(counter, 3);
   atomic_fetch_add(counter, 4);
   atomic_compare_exchange_strong(counter, &expected, 9);
   out[get_local_id(0)] = 100 * expected + atomic_load(counter);
}
