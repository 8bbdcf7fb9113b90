/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* src/amd/devlib/enqueue/stack.h and child.h: waves push commands on the open stack at the same
 * time, and then each adds what it did to its scope's count. A rank's count wraps at 16, so that a
 * few refused claims could take it round.
 *
 * Define at most one FAULT_*, which must make a check fail.
 */

#define LIMIT 4
#define WRAP  16

byte top_count, top_units;
byte first_unit[LIMIT], num_units[LIMIT];

/* Each of the two commands that are running has one wave with its first work-item. */
#define NUM_RUNNING 2
byte pending = NUM_RUNNING, num_reports;
bool completed;

proctype wave(byte lanes, units, tries; bool is_first)
{
   byte count, before, lane, enqueued;
   bool is_zero;

   do
   :: tries == 0 -> break
   :: else ->
      atomic {
         count = top_count; before = top_units; tries--;
         top_count = (top_count + lanes) % WRAP; top_units = top_units + lanes * units
      }

      for (lane : 0 .. lanes - 1) {
         if
         :: count + lane >= LIMIT ->
#ifdef FAULT_NO_TAKE_BACK
            skip
#else
            atomic { top_count--; top_units = top_units - units }
#endif
         :: else ->
            atomic {
               assert(!num_units[count + lane]);
               first_unit[count + lane] = before + lane * units;
               num_units[count + lane] = units;
               enqueued++
            }
         fi
      }
   od;

   if
   :: enqueued != is_first -> atomic { pending = pending + enqueued - is_first; is_zero = !pending }
   :: else
   fi;

   if
   :: is_zero ->
#ifdef FAULT_ZERO_COMPLETES
      completed = true
#else
      pending++; num_reports++
#endif
   :: else
   fi
}

init
{
   byte i, units;

   atomic {
      run wave(1, 1, 0, true);
      if
      :: run wave(1, 2, 0, true)
      :: run wave(2, 3, 1, true)
      fi;
      if
      :: run wave(1, 2, 1, false); run wave(3, 1, 2, false)
      :: skip
      fi
   }
   _nr_pr == 1;

   /* The top is exact, and the units of the accepted commands follow on from each other. */
   for (i : 0 .. LIMIT - 1) {
      assert((i < top_count) == (num_units[i] != 0));
      assert(!num_units[i] || first_unit[i] == units);
      units = units + num_units[i]
   }
   assert(top_count <= LIMIT && top_units == units);

   /* The scheduler takes out what was reported. The scope is complete just if it has no commands. */
   assert(num_reports <= 1);
   pending = pending - num_reports;
   completed = completed || (num_reports && !pending);
   assert(pending == top_count && completed == !top_count)
}
