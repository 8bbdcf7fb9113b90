/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* src/amd/devlib/enqueue/board.h: waves claim wraps to park at the same time, and between
 * rounds the scheduler settles the claims and frees some of what is in use. The counter
 * wraps at 16, so that a few failed claims could take it round.
 *
 * Define at most one FAULT_*, which must make a check fail.
 */

#define CAPACITY 3
#define ROUNDS   3
#define WRAP     16

#define AVAILABLE (num_free + CAPACITY - num_used)

#ifdef FAULT_SHARED_BYTES
#define OFFSETS captures
#else
#define OFFSETS offsets
#endif

byte claimed, num_free, num_used;
byte stack[CAPACITY];
byte submitted[CAPACITY]; /* an index + 1 */
byte captures[CAPACITY], offsets[CAPACITY];

/* What the checks know, and the protocol does not. */
bool in_use[CAPACITY], refused;

proctype wave(byte lanes, enqueues)
{
   byte first, claim, index;

   do
   :: enqueues == 0 -> break
   :: else ->
      atomic { first = claimed; claimed = (claimed + lanes) % WRAP; enqueues-- }

#ifndef FAULT_NO_TAKE_BACK
      if
      :: first + lanes > AVAILABLE -> claimed = AVAILABLE
      :: else
      fi;
#endif

      atomic {
         for (claim : first .. first + lanes - 1) {
            if
            :: claim >= AVAILABLE -> refused = true
            :: else ->
               index = (claim < num_free -> stack[num_free - 1 - claim]
                                          : num_used + claim - num_free);
               assert(!in_use[index] && !submitted[claim]);
               in_use[index] = true;
               submitted[claim] = index + 1;
               captures[index] = 1;
               OFFSETS[index] = 2
            fi
         }
         first = 0; claim = 0; index = 0
      }
   od
}

init
{
   byte round, claims, reused, i, lanes;

   for (round : 1 .. ROUNDS) {
      atomic {
         select (lanes : 1 .. 2);
         run wave(lanes, 1);
         if
         :: run wave(1, 1)
         :: run wave(1, 2); run wave(4, 5)
         fi
      }
      _nr_pr == 1;

      d_step {
         assert(claimed <= AVAILABLE);
         claims = claimed;
         reused = (claims < num_free -> claims : num_free);
         claimed = 0;
         num_used = num_used + claims - reused;
         num_free = num_free - reused;

         /* The scheduler sees just what was accepted, whole, and only a full queue refuses. */
         for (i : 0 .. CAPACITY - 1) {
            assert((i < claims) == (submitted[i] != 0));
            assert(!in_use[i] || (captures[i] == 1 && OFFSETS[i] == 2));
            assert(in_use[i] || !refused);
            submitted[i] = 0
         }
         refused = false; claims = 0; reused = 0; lanes = 0
      }

      /* Some commands have run, and the others still wait. */
      atomic {
         for (i : 0 .. CAPACITY - 1) {
            if
            :: in_use[i] -> in_use[i] = false; stack[num_free] = i; num_free++
            :: skip
            fi
         }
      }
   }
}
