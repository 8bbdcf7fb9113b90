/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

// The bounds on what a block makes, and which blocks have one dimension. See block_facts.c.

#define QUEUE get_default_queue()

// A command that is quick to compile.
#define COMMAND enqueue_marker(QUEUE, 0, NULL, NULL)

#define RANGED(name, range, ...)                                                                   \
   kernel void name(global int *out, int n)                                                        \
   {                                                                                               \
      enqueue_kernel(QUEUE, 0, range, ^{ __VA_ARGS__; });                                          \
   }
#define BLOCK(name, ...) RANGED(name, ndrange_1D(256, 64), __VA_ARGS__)

void
spawn(clk_event_t *event)
{
   enqueue_kernel(QUEUE, 0, ndrange_1D(1), 0, NULL, event, ^{});
}

bool
is_first(void)
{
   return !get_local_linear_id();
}

// clang-format off

//! leaf commands 0+0 events 0+0 1D
BLOCK(leaf, out[0] = 1)

//! kinds commands 3+0 events 3+0
BLOCK(kinds, clk_event_t a = create_user_event(), b, c;
             spawn(NULL); spawn(&b); enqueue_marker(QUEUE, 1, &a, &c))

//! branches commands 4+0
BLOCK(branches, COMMAND; if (out[0]) { COMMAND; out[1]++; COMMAND; COMMAND; } else COMMAND)

//! first commands 1+1
BLOCK(first, COMMAND; if (get_local_id(0) != 0) return; COMMAND)

//! first_by_function commands 0+2
BLOCK(first_by_function, if (out[0] && is_first() && out[1]) { COMMAND; COMMAND; })

//! first_of_both commands 0+1
BLOCK(first_of_both, int x = get_global_id(0), y = get_global_id(1); if (!x && !y) COMMAND)

//! flag commands 0+1
BLOCK(flag, bool go = false; if (get_global_linear_id() == 300) go = atomic_inc(out);
            out[1]++; if (go) COMMAND)

//! few commands 0+5
BLOCK(few, int id = get_local_id(0); if (id <= 2) COMMAND; if (id >= 5 && id < 7) COMMAND)

//! either commands 0+2
BLOCK(either, int id = get_local_id(0); if (id == 3 || id == 12) COMMAND)

//! cases commands 0+5
BLOCK(cases, switch (get_local_id(0)) { case 0: COMMAND; case 9: COMMAND; break;
                                        case 40: out[0]++; COMMAND; out[1]++; COMMAND; break;
                                        default: out[2]++; })

//! last commands 0+2
BLOCK(last, if (get_local_id(0) == get_local_size(0) - 1) COMMAND;
            if (get_global_id(0) == n - 1) COMMAND)

// Many work-items of a row can pass each of these tests.
//! not_few commands 7+0
BLOCK(not_few, if (get_local_id(1) == 0) COMMAND;
               if (get_local_id(0) != 0) COMMAND;
               if ((uchar)get_local_id(0) == 0) COMMAND;
               if (get_local_id(0) % 4 == 0) COMMAND;
               if (get_local_id(0) == 0 || n) COMMAND;
               if (get_local_id(0) == out[get_global_id(0)]) COMMAND;
               if (get_local_id(0) < n) COMMAND)

// With an offset, a whole row can have ids that are negative as ints.
//! int_ids commands 0+2
BLOCK(int_ids, if ((int)get_global_id(0) < 2) COMMAND)
//! huge_ids commands 1+3 events 0+0 1D
RANGED(huge_ids, ndrange_1D(n, 64, 64), if ((int)get_global_id(0) < 2) COMMAND;
                                        if (get_global_id(0) < 3) COMMAND)

//! chosen_trips commands 8+0
BLOCK(chosen_trips, for (int i = 0; i < (n ? 2 : 8); i++) COMMAND)

//! guarded_trips commands 2+0
BLOCK(guarded_trips, for (int i = 0; n && i < 2; i++) COMMAND)

//! limited_trips commands 5+0
BLOCK(limited_trips, for (int i = 0; i < min(n, 5); i++) COMMAND)

//! nested commands 0+40
BLOCK(nested, if (is_first()) for (int i = 0; i < 40; i += 4) {
                                 int j = 0;
                                 do COMMAND; while (++j < 3);
                                 if (out[i]) continue;
                                 COMMAND;
                              })

//! any_trips commands 1+0+more events 1+0
BLOCK(any_trips, clk_event_t event; spawn(&event); for (int i = 0; i < n; i++) COMMAND)

//! too_many commands 0+0+more
BLOCK(too_many, for (int i = 0; i < 300; i++) {
                   if (out[i]) break;
                   for (int j = 0; j < 300 && out[j]; j++) COMMAND;
                })

// The cycle has two ways in. What follows it is still counted.
//! tangled commands 2+0 events 0+0+more
BLOCK(tangled, COMMAND; if (n) goto b;
               a: if (atomic_inc(out)) { COMMAND; return; } if (out[3]) create_user_event();
               b: if (atomic_dec(out + 1)) goto a)

// clang-format on

//! kept 1D
kernel void
kept(global int *out, int n)
{
   ndrange_t range = ndrange_1D(4);
   if (n)
      range = ndrange_1D(n, 4);
   enqueue_kernel(QUEUE, 0, range, ^{ out[0] = 1; });
}

//! replaced any
kernel void
replaced(global int *out, int n)
{
   const size_t sizes[] = {4, 4};
   ndrange_t range = ndrange_1D(4);
   if (n)
      range = ndrange_2D(sizes);
   enqueue_kernel(QUEUE, 0, range, ^{ out[0] = 1; });
}
