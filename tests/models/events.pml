/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* src/amd/devlib/enqueue/event.cl and scheduler/events.h, with each atomic as one step.
 * Within a step of the scheduler, each item of each list is a process. A command that has run
 * reports that, and stack.pml checks how kernels come to do so.
 *
 * The root enqueues PARENT, which returns an event and enqueues CHILD; MARKER,
 * which waits for a user event and returns another; and LAST, which waits for
 * both returned events. The root, PARENT or CHILD sets the user event, to either
 * kind of status, and any of them may be the one to release each event.
 *
 * Define at most one FAULT_*, which must make a check fail.
 */

#define NONE 9

#define PARENT       0
#define CHILD        1
#define MARKER       2
#define LAST         3
#define NUM_COMMANDS 4

#define PARENT_DONE 0
#define MARKER_DONE 1
#define USER        2
#define NUM_EVENTS  3

#define NUM_WAITS(c) (c == LAST -> 2 : (c == MARKER -> 1 : 0))
#define WAITED(c, n) (c == MARKER -> USER : (n == 0 -> MARKER_DONE : PARENT_DONE))

#ifdef FAULT_EVENT_NOT_ATTACHED
#define SCOPE(c) NONE
#else
#define SCOPE(c) (c == LAST -> NONE : (c == MARKER -> MARKER_DONE : PARENT_DONE))
#endif

mtype = {INCOMPLETE, COMPLETE, FAILED};

mtype status[NUM_EVENTS] = INCOMPLETE, error[NUM_EVENTS] = COMPLETE;
byte holds[NUM_EVENTS], pending[NUM_EVENTS] = 1, first_waiter[NUM_EVENTS] = NONE;
byte next_waiter[NUM_COMMANDS], num_passed[NUM_COMMANDS];

/* The lists, as sets. */
bool submitted[NUM_COMMANDS], running[NUM_COMMANDS], released[NUM_COMMANDS];
bool was_set[NUM_EVENTS], dropped[NUM_EVENTS], fired[NUM_EVENTS];

/* What the checks know, and the protocol does not. */
bool referenced[NUM_EVENTS] = true, freed[NUM_EVENTS], ran[NUM_COMMANDS], finished[NUM_COMMANDS];
mtype user_status = INCOMPLETE;

inline drop_hold(e) {
   atomic { assert(!freed[e]); holds[e]--; freed[e] = holds[e] == 0 }
}

inline finish(c, outcome) {
   atomic { assert(!finished[c]); finished[c] = true; scope = SCOPE(c) }
   if
   :: scope != NONE ->
      if
      :: outcome == FAILED -> error[scope] = FAILED
      :: else
      fi;
      atomic { assert(!freed[scope]); pending[scope]--; is_last = pending[scope] == 0 }
      if
      :: is_last -> status[scope] = error[scope]; fired[scope] = true
      :: else
      fi
   :: else
   fi
}

inline advance(c) {
   do
   :: num_passed[c] < NUM_WAITS(c) ->
      atomic {
         waited = WAITED(c, num_passed[c]);
         assert(!freed[waited]);
         seen = (seen == COMPLETE -> status[waited] : seen)
      }
      if
      :: seen == INCOMPLETE ->
         atomic { next_waiter[c] = first_waiter[waited]; first_waiter[waited] = c }
         break
      :: else ->
#ifndef FAULT_WAITS_HOLD_NOTHING
         drop_hold(waited);
#endif
         num_passed[c]++
      fi
   :: else ->
      if
      :: seen == FAILED || c == MARKER -> finish(c, seen)
      :: else -> released[c] = true
      fi;
      break
   od
}

#define LOCALS byte scope, waited; bool is_last; mtype seen

proctype new_command(byte command) { LOCALS; seen = COMPLETE; advance(command) }
proctype retire(byte command) { LOCALS; finish(command, COMPLETE) }
proctype drop(byte event) { drop_hold(event) }

proctype complete(byte event)
{
   LOCALS;
   byte waiter, command, num_waiters;

   waiter = first_waiter[event];
   do
   :: waiter == NONE -> break
   :: else ->
      atomic {
         command = waiter; waiter = next_waiter[command];
         num_passed[command]++; num_waiters++; seen = status[event]
      }
      advance(command)
   od;

#ifndef FAULT_WAITS_HOLD_NOTHING
   do
   :: num_waiters -> drop_hold(event); num_waiters--
   :: else -> break
   od;
#endif

#ifndef FAULT_ONE_REFERENCE
   if
   :: event != USER -> drop_hold(event)
   :: else
   fi
#endif
}

/* What a kernel may do with the events that it has, and must if it is the last to have them. */
inline use_events(must) {
   if
   :: user_status == INCOMPLETE ->
      if
      :: user_status = COMPLETE
      :: user_status = FAILED
      fi;
      assert(!freed[USER]);
      status[USER] = user_status;
      was_set[USER] = first_waiter[USER] != NONE
   :: user_status != INCOMPLETE || !must
   fi;

   for (i : 0 .. NUM_EVENTS - 1) {
      if
      :: referenced[i] && (i != USER || user_status != INCOMPLETE) ->
         assert(!freed[i]);
         referenced[i] = false;
         dropped[i] = true
      :: !referenced[i] || !must
      fi
   }
}

inline admit() {
   for (i : 0 .. NUM_COMMANDS - 1) {
      if
#ifndef FAULT_WAITS_HOLD_NOTHING
      :: submitted[i] && i == MARKER -> holds[USER]++
      :: submitted[i] && i == LAST -> holds[MARKER_DONE]++; holds[PARENT_DONE]++
#endif
      :: else
      fi
   }
}

#define START(list, count, process) \
   for (i : 0 .. count - 1) { \
      if \
      :: list[i] -> list[i] = false; process \
      :: else \
      fi \
   }

inline run_child() {
   assert(!ran[i]);
   ran[i] = true;
   running[i] = true;
   busy = true;
   if
   :: i == PARENT && SCOPE(CHILD) != NONE -> submitted[CHILD] = true; pending[SCOPE(CHILD)]++
   :: else -> submitted[CHILD] = submitted[CHILD] || i == PARENT
   fi;
   assert(i != LAST || (finished[PARENT] && finished[CHILD] && user_status == COMPLETE))
}

init
{
   byte i;
   bool busy = true;

   atomic {
      holds[USER] = 1;
#ifdef FAULT_ONE_REFERENCE
      holds[PARENT_DONE] = 1; holds[MARKER_DONE] = 1;
#else
      holds[PARENT_DONE] = 2; holds[MARKER_DONE] = 2;
#endif
      submitted[PARENT] = true; submitted[MARKER] = true; submitted[LAST] = true;
      use_events(false)
   }

   do
   :: busy ->
      atomic {
         admit();
         START(submitted, NUM_COMMANDS, run new_command(i));
         START(running, NUM_COMMANDS, run retire(i));
         START(dropped, NUM_EVENTS, run drop(i));
         START(was_set, NUM_EVENTS, fired[i] = true)
      }

      do
      :: _nr_pr == 1 && (fired[0] || fired[1] || fired[2]) ->
         atomic { START(fired, NUM_EVENTS, run complete(i)) }
      :: _nr_pr == 1 && !(fired[0] || fired[1] || fired[2]) -> break
      od;

      atomic {
         busy = false;
         START(released, NUM_COMMANDS, run_child());
         if
         :: running[PARENT] || running[CHILD] -> use_events(running[CHILD])
         :: else
         fi
      }
   :: else -> break
   od;

   /* Everything ended, LAST ran unless it should not, and no event is left. */
   for (i : 0 .. NUM_COMMANDS - 1) { assert(finished[i]) }
   for (i : 0 .. NUM_EVENTS - 1) { assert(freed[i]) }
   assert(ran[LAST] == (user_status == COMPLETE))
}
