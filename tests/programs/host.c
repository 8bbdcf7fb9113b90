/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Runs generated programs on the host, with a coroutine for each work-item.
 *
 * The arguments are the number of groups and their size. Each program prints two lines of
 * results: one for such groups, and one for work-items that each have shared memory to
 * themselves, which is how a packed child runs.
 */

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

#include "host.h"

#define MAX_LANES 128
#define STRUCT_B  128
#define STACK_B   (256 << 10)

static struct {
   host_program *program;
   uint first_id, number, size, lane;
   ucontext_t scheduler, lanes[MAX_LANES];

   /* The line of the barrier at which each lane waits, or 0 once it has returned. */
   int lines[MAX_LANES];
   uint results[MAX_LANES];
} group;

static ulong
bits_of(struct type type, wide a)
{
   return (ulong)a & ~0ul >> (64 - type.bits);
}

static wide
saturate(struct type type, wide a)
{
   const wide most = ((wide)1 << (type.bits - type.is_signed)) - 1;
   return host_min(type, host_max(type, a, type.is_signed ? -most - 1 : 0), most);
}

wide
host_clz(struct type type, wide a)
{
   return a ? __builtin_clzl(bits_of(type, a)) - (64 - type.bits) : type.bits;
}

wide
host_popcount(struct type type, wide a)
{
   return __builtin_popcountl(bits_of(type, a));
}

wide
host_min(struct type type, wide a, wide b)
{
   return a < b ? a : b;
}

wide
host_max(struct type type, wide a, wide b)
{
   return a > b ? a : b;
}

wide
host_rotate(struct type type, wide a, wide b)
{
   const unsigned __int128 shifted = (unsigned __int128)bits_of(type, a) << (b & (type.bits - 1));
   return bits_of(type, shifted | shifted >> type.bits);
}

wide
host_mul_hi(struct type type, wide a, wide b)
{
   return bits_of(type, (unsigned __int128)a * b >> type.bits);
}

wide
host_hadd(struct type type, wide a, wide b)
{
   return (a + b) >> 1;
}

wide
host_add_sat(struct type type, wide a, wide b)
{
   return saturate(type, a + b);
}

wide
host_sub_sat(struct type type, wide a, wide b)
{
   return saturate(type, a - b);
}

void
host_barrier(int line)
{
   if (group.size > 1) {
      group.lines[group.lane] = line;
      swapcontext(&group.lanes[group.lane], &group.scheduler);
   }
}

static void
run_lane(void)
{
   static _Alignas(16) char globals[MAX_LANES * STRUCT_B], locals[MAX_LANES * STRUCT_B];
   const uint lane = group.lane;

   group.results[lane] =
      group.program(group.first_id + lane, group.number, lane, group.size, globals, locals);
   group.lines[lane] = 0;
}

static void
run_group(void)
{
   static _Alignas(16) char stacks[MAX_LANES][STACK_B];

   for (uint i = 0; i < group.size; i++) {
      getcontext(&group.lanes[i]);
      group.lanes[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = STACK_B};
      group.lanes[i].uc_link = &group.scheduler;
      makecontext(&group.lanes[i], run_lane, 0);
   }

   do {
      for (group.lane = 0; group.lane < group.size; group.lane++) {
         swapcontext(&group.scheduler, &group.lanes[group.lane]);
         if (group.lines[group.lane] != group.lines[0])
            errx(EXIT_FAILURE, "the work-items of a group do not reach the same barrier");
      }
   } while (group.lines[0]);

   for (uint i = 0; i < group.size; i++)
      printf("%d ", (int)group.results[i]);
}

int
main(int argc, char **argv)
{
   const uint size = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
   if (!size || size > MAX_LANES)
      errx(EXIT_FAILURE, "usage: host GROUPS SIZE, where SIZE is at most %d", MAX_LANES);

   const uint num_items = strtoul(argv[1], NULL, 10) * size;
   for (host_program *const *program = host_programs; *program; program++) {
      for (int is_alone = 0; is_alone < 2; is_alone++) {
         group.program = *program;
         group.size = is_alone ? 1 : size;
         for (group.first_id = 0; group.first_id < num_items; group.first_id += group.size) {
            group.number = group.first_id / size;
            run_group();
         }
         putchar('\n');
      }
   }
   return EXIT_SUCCESS;
}
