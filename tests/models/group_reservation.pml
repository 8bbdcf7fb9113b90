/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* reserve_group() in src/amd/devlib/enqueue/pipe.cl, twice in a row. The first wave
 * passes each reservation to the others through one word of local memory.
 *
 * FAULT_ONE_BARRIER is AMD's 2014 library, in which the first wave may overwrite
 * the word before the others have read it.
 */

#define WAVES 3

byte scratch, arrived;
bit phase;

inline barrier() {
   atomic {
      my_phase = phase;
      arrived++;
      if
      :: arrived == WAVES -> arrived = 0; phase = !phase
      :: else
      fi
   }
   phase != my_phase
}

active [WAVES] proctype wave()
{
   byte reservation;
   bit my_phase;

   for (reservation : 1 .. 2) {
      if
      :: _pid == 0 -> scratch = reservation
      :: else
      fi;
      barrier();
      assert(scratch == reservation);
#ifndef FAULT_ONE_BARRIER
      barrier()
#endif
   }
}
