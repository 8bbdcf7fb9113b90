/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The device library's pipe_ring.h and pipe_tickets.h, with each atomic as one step,
 * under sequential consistency. A process is the work-item that acts for a wave or a
 * group. The counters are bytes that start just short of wrapping.
 *
 * Define one scenario, and at most one FAULT_*, which must make a check fail.
 */

#define WRITE 0
#define READ  1

#define ORIGIN 254
#define SLOTS  4

#if defined(BOTH_ENDS) || defined(BOTH_ENDS_MIXED) || defined(TICKETS_BETWEEN)
#define CAPACITY 2
#define ONE_END  false
#else
#define CAPACITY 4
#define ONE_END  true
#endif

#define BYTE(x)        ((x) & 255)
#define MINUS(a, b)    (BYTE((a) - (b) + 128) - 128)
#define FIT(room)      ((room) >= wanted -> wanted : ((room) < unit -> 0 : (room) - (room) % unit))
#define HEAD(e)        (closed[e] -> frozen[e] : open_head[e])
#define SEEN_HEAD      (was_closed -> was_frozen : was_open_head)
#define HEAD_UNCHANGED (closed[e] == was_closed && frozen[e] == was_frozen && \
                        open_head[e] == was_open_head)

byte demand[2] = ORIGIN, committed[2] = ORIGIN, tail[2] = ORIGIN, largest[2] = 1;

/* The three fields of the head's word. */
byte open_head[2] = ORIGIN, frozen[2];
bool closed[2];

/* The ticket counter's two halves, and the gate's. A state has 5 low bits here. */
#define OPEN(low)        (turn << 5 | (low))
#define CLOSED(low)      (128 | turn << 5 | (low) & 31)
#define IS_OPEN(state)   (((state) & 224) == OPEN(0))
#define IS_CLOSED(state) (((state) & 224) == CLOSED(0))
#define MAX_WANTED       3
#define TRUE_TICKETS(e)  (state[e] & 128 -> tickets[e] - ((tickets[e] - state[e]) & 31) : tickets[e])
#define TICKET_LIMIT     (tickets[1 - e] + tail[1 - e] + (e == WRITE -> CAPACITY : 0))

byte tickets[2] = ORIGIN, state[2] = 1, gate[2], gate_base[2];

/* The host sets this between launches. */
byte turn;

/* What the checks know, and the protocol does not. */
mtype = {FREE, WRITING, STORED, READING};
mtype slot[SLOTS] = FREE;
byte in_use, granted[2], smallest_refused[2] = 255;

inline load_head() {
   atomic { was_closed = closed[e]; was_frozen = frozen[e]; was_open_head = open_head[e] }
}

inline forget_head() {
   atomic { was_closed = false; was_frozen = 0; was_open_head = 0 }
}

inline move_slots(from, to) {
   for (i : 0 .. count - 1) {
      assert(slot[(base + position + i) % SLOTS] == from);
      slot[(base + position + i) % SLOTS] = to
   }
   i = 0
}

#ifdef FAULT_TRUST_DEMAND
#define REFUSAL_HOLDS true
#else
#define REFUSAL_HOLDS (unit >= largest[e])
#endif

inline claim_closed() {
   load_head();
   do
   :: atomic {
         position = SEEN_HEAD;
         count = FIT(MINUS(limit, position));
         if
         :: count == 0 -> break
         :: count > 0 && HEAD_UNCHANGED ->
            closed[e] = true; frozen[e] = BYTE(position + count); open_head[e] = 0;
            break
         :: else -> load_head()
         fi
      }
   od
}

inline reopen() {
   load_head();
   if
#ifdef FAULT_EARLY_REOPEN
   :: was_closed ->
#else
   :: was_closed && demand[e] == was_frozen ->
#endif
      d_step {
         if
         :: HEAD_UNCHANGED -> closed[e] = false; open_head[e] = was_frozen; frozen[e] = 0
         :: else
         fi
      }
   :: else
   fi;
   forget_head()
}

inline claim() {
   /* The ticket counts hold still by now. */
   atomic { base = BYTE(TRUE_TICKETS(e)); limit = BYTE(TICKET_LIMIT - base) }
   if
   :: skip /* the pipe is roomy, so there is no look */
   :: MINUS(limit, demand[e]) < unit ->
      if
      :: REFUSAL_HOLDS -> goto claimed
      :: else
      fi;
      if
      :: MINUS(limit, HEAD(e)) < unit -> goto claimed
      :: else
      fi
   fi;

   largest[e] = (unit > largest[e] -> unit : largest[e]);
   d_step { count = FIT(MINUS(limit, demand[e])); demand[e] = BYTE(demand[e] + wanted) }

   slow = count < wanted && !REFUSAL_HOLDS;
   d_step {
      if
      :: !slow && count > 0 ->
         position = open_head[e]; open_head[e] = BYTE(position + count); slow = closed[e]
      :: else
      fi
   }

   if
   :: slow || count < wanted ->
      if
      :: slow -> claim_closed()
      :: else
      fi;
      demand[e] = BYTE(demand[e] - (wanted - count));
      reopen()
   :: else
   fi;
claimed:
   atomic { limit = 0; slow = false }
}

#ifdef FAULT_ANY_UNIT
#define SUITS(state) IS_OPEN(state)
#else
#define SUITS(state) ((state) == OPEN(unit))
#endif

#define TICKETS_UNCHANGED (tickets[e] == seen && state[e] == seen_state)

inline load_tickets() {
   atomic { seen = tickets[e]; seen_state = state[e] }
}

inline shut_gate() {
   d_step { gate[e] = CLOSED(0); gate_base[e] = 0 }
}

inline open_tickets() {
   base = tail[e];
   load_tickets();
   if
   :: (seen_state & 96) != OPEN(0) && MINUS(TICKET_LIMIT, base + seen) >= unit ->
      if
      :: atomic { TICKETS_UNCHANGED -> state[e] = OPEN(unit); seen_state = OPEN(unit) };
         d_step { gate[e] = OPEN(unit); gate_base[e] = base }
      :: atomic { !TICKETS_UNCHANGED -> seen_state = state[e] }
      fi
   :: else
   fi
}

inline take_tickets() {
   atomic { seen_state = gate[e]; base = gate_base[e] }
   if
   :: !SUITS(seen_state) && !IS_CLOSED(seen_state) -> open_tickets()
   :: else
   fi;

   if
   :: SUITS(seen_state) ->
      d_step {
         position = tickets[e];
         count = (state[e] & 128 -> 0 : FIT(MINUS(TICKET_LIMIT, base + position)));
         tickets[e] = BYTE(position + wanted);
         seen = 0
      }
      if
      :: count < wanted ->
#ifndef FAULT_NO_TAKE_BACK
         tickets[e] = BYTE(tickets[e] - (wanted - count));
#endif
         shut_gate()
      :: else
      fi
   :: else
   fi;
   atomic { seen = 0; seen_state = 0; by_ticket = count > 0 }
}

/* pipe_tickets_refuse(). A refusal sets `by_ticket`, with a count of 0. */
inline refuse_or_close() {
   atomic { base = 0; position = 0; load_tickets() }
   if
   :: !IS_CLOSED(seen_state) -> base = tail[e]; load_tickets()
   :: else
   fi;

   do
   :: IS_CLOSED(seen_state) -> break
   :: else ->
      d_step {
         position = seen;
#ifndef FAULT_KEEP_EXCESS
         do
         :: MINUS(base + position, TICKET_LIMIT) > 0 ->
            assert(IS_OPEN(seen_state));
            position = BYTE(position - (seen_state & 31))
         :: else -> break
         od;
#endif
         by_ticket = MINUS(TICKET_LIMIT, base + position) < unit
      }
      if
      :: by_ticket -> break
      :: else -> shut_gate()
      fi;
      if
      :: atomic { TICKETS_UNCHANGED -> state[e] = CLOSED(position) }; break
      :: atomic { !TICKETS_UNCHANGED -> load_tickets() }
      fi
   od;
   atomic { seen = 0; seen_state = 0; base = 0; position = 0 }
}

inline commit() {
   d_step {
      committed[e] = BYTE(committed[e] + count); seen = committed[e];
      slow = MINUS(position + count, seen) <= 0; count = 0; position = 0
   }
   do
   :: !slow -> break /* the span ends beyond what is committed */
#ifdef FAULT_PUBLISH_OUT_OF_ORDER
   :: true ->
#else
   :: HEAD(e) == seen ->
#endif
      tail[e] = seen;
      if
#ifdef FAULT_NO_SECOND_LOOK
      :: break
#else
      :: atomic { committed[e] == seen -> break }
      :: atomic { committed[e] != seen -> seen = committed[e] }
#endif
      fi
#ifndef FAULT_PUBLISH_OUT_OF_ORDER
   :: HEAD(e) != seen -> break
#endif
   od;
   atomic { seen = 0; slow = false }
}

/* AMD's 2014 library: a reader that finds the pipe drained, or asks for one
 * packet more than it holds, takes both ends back to the start.
 */
inline reset_if(condition) {
#ifdef FAULT_RESET
   if
   :: e == READ && (condition) ->
      d_step {
         for (i : WRITE .. READ) {
            demand[i] = ORIGIN; open_head[i] = ORIGIN; committed[i] = ORIGIN; tail[i] = ORIGIN
         }
         i = 0
      }
   :: else
   fi
#else
   skip
#endif
}

proctype user(bit e; byte unit; byte wanted)
{
   byte limit, base, position, count, seen, seen_state, was_frozen, was_open_head, i;
   bool slow, was_closed, by_ticket;

   if
   :: turn && wanted <= MAX_WANTED -> take_tickets()
   :: else
   fi;
   if
   :: turn && !by_ticket -> refuse_or_close()
#ifndef FAULT_GATE_STAYS_OPEN
   :: !turn && !(gate[e] & 128) -> shut_gate()
#endif
   :: else
   fi;
   if
   :: !by_ticket -> claim()
   :: else
   fi;
   atomic {
      granted[e] = granted[e] + count;
      if
      :: count < wanted && unit < smallest_refused[e] -> smallest_refused[e] = unit
      :: else
      fi;

      /* Nobody else has these slots, a reader's are committed, and the capacity holds. */
      if
      :: e == WRITE -> move_slots(FREE, WRITING); in_use = in_use + count; assert(in_use <= CAPACITY)
      :: e == READ -> move_slots(STORED, READING)
      fi
   }

   if
   :: count > 0 ->
      atomic {
         if
         :: e == WRITE -> move_slots(WRITING, STORED)
         :: e == READ -> move_slots(READING, FREE); in_use = in_use - count
         fi;
         base = 0
      }
      if
      :: !by_ticket -> commit()
      :: else
      fi;
      reset_if(tail[READ] == tail[WRITE])
   :: else -> reset_if(MINUS(tail[WRITE], tail[READ]) + 1 == unit)
   fi
}

/* Once all have left, the counters agree, the head is open, and no packet is lost. */
inline settle() {
   _nr_pr == 1;
   d_step {
      for (end : WRITE .. READ) {
         assert(!closed[end] && demand[end] == open_head[end]);
         assert(committed[end] == open_head[end] && tail[end] == open_head[end]);
         assert(BYTE(TRUE_TICKETS(end)) == tickets[end])
      }
      assert(MINUS(tail[WRITE] + tickets[WRITE], tail[READ] + tickets[READ]) ==
             granted[WRITE] - granted[READ]);

      /* While only one end ran, whatever was refused would still not fit. */
      assert(!ONE_END || smallest_refused[WRITE] > CAPACITY - in_use);
      assert(!ONE_END || smallest_refused[READ] > in_use);
      smallest_refused[WRITE] = 255;
      smallest_refused[READ] = 255
   }
}

init
{
   byte end;

#if defined(WAVES)
   atomic { run user(WRITE, 1, 2); run user(WRITE, 1, 3); run user(WRITE, 1, 1) }
   settle();
   atomic { run user(READ, 1, 3); run user(READ, 1, 2); run user(READ, 1, 1) }
#elif defined(MIXED_WRITERS)
   atomic { run user(WRITE, 3, 3); run user(WRITE, 2, 2); run user(WRITE, 1, 2) }
#elif defined(MIXED_READERS)
   run user(WRITE, 1, 3);
   settle();
   atomic { run user(READ, 4, 4); run user(READ, 2, 4); run user(READ, 1, 1) }
#elif defined(BOTH_ENDS)
   atomic { run user(WRITE, 1, 2); run user(WRITE, 1, 1); run user(READ, 1, 1); run user(READ, 1, 2) }
#elif defined(BOTH_ENDS_MIXED)
   run user(WRITE, 1, 1);
   settle();
   atomic { run user(WRITE, 2, 2); run user(WRITE, 1, 2); run user(READ, 1, 1); run user(READ, 2, 2) }
#elif defined(TICKETS)
   atomic { turn = 1; run user(WRITE, 1, 2); run user(WRITE, 1, 3); run user(WRITE, 1, 1) }
   settle();
   atomic { turn = 2; run user(READ, 3, 3); run user(READ, 3, 3); run user(READ, 3, 3) }
#elif defined(TICKETS_MIXED)
   atomic { turn = 1; run user(WRITE, 3, 3); run user(WRITE, 3, 3); run user(WRITE, 1, 1) }
   settle();
   atomic { turn = 2; run user(READ, 1, 4); run user(READ, 1, 1) }
   settle();
   atomic { turn = 3; run user(WRITE, 2, 2); run user(WRITE, 1, 3) }
#elif defined(TICKETS_BETWEEN)
   /* A turn comes round again, after a launch that had both ends. */
   atomic { turn = 1; run user(WRITE, 1, 1) }
   settle();
#ifndef FAULT_TURN_WITH_BOTH_ENDS
   turn = 0;
#endif
   atomic { run user(WRITE, 1, 1); run user(READ, 1, 2) }
   settle();
   atomic { turn = 1; run user(WRITE, 1, 1); run user(WRITE, 1, 2) }
   settle();
   atomic { turn = 2; run user(READ, 1, 1); run user(READ, 2, 2) }
#elif defined(TICKETS_SAME_TURN)
   /* Whatever one launch leaves in the counter and the gate, the next takes for its own. */
   atomic { turn = 1; run user(WRITE, 1, 1); run user(WRITE, 2, 2) }
   settle();
   atomic { run user(WRITE, 1, 2); run user(WRITE, 1, 1) }
   settle();
   atomic { run user(READ, 2, 2); run user(READ, 2, 2) }
   settle();
   atomic { run user(WRITE, 1, 3); run user(WRITE, 2, 2) }
#endif
   settle()
}
