/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Launch trees with events. A child adds 1 only if its turn has come. */

#define WIDTH 64
#define WAITS 64

#define SPAWN(num_waits, waits, event, block)                                                      \
   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(WIDTH, WIDTH),    \
                  num_waits, waits, event, block)

void
take_turn(global int *data, int turn)
{
   data[get_local_id(0)] += data[get_local_id(0)] == turn;
}

/* One work-item enqueues all the links, each behind the event of the last. */
kernel void
event_chain(global int *data, int num_links)
{
   clk_event_t last;

   SPAWN(0, NULL, &last, ^{ take_turn(data, 0); });
   for (int i = 1; i < num_links; i++) {
      clk_event_t next;

      SPAWN(1, &last, &next, ^{ take_turn(data, i); });
      release_event(last);
      last = next;
   }
   release_event(last);
}

void
nest(global int *data, int turn, int num_turns)
{
   take_turn(data, turn);
   if (get_local_id(0) == 0 && turn + 1 < num_turns) {
      clk_event_t event;

      SPAWN(0, NULL, &event, ^{ nest(data, turn + 1, num_turns); });
      release_event(event);
   }
}

/* Each link enqueues the next, with an event. The last waits until all have unwound. */
kernel void
nested_chain(global int *data, int num_links)
{
   take_turn(data, 0);
   if (get_local_id(0) == 0) {
      clk_event_t event;

      SPAWN(0, NULL, &event, ^{ nest(data, 1, num_links - 1); });
      SPAWN(1, &event, NULL, ^{ take_turn(data, num_links - 1); });
      release_event(event);
   }
}

/* Each work-item has WAITS children, a marker that waits for them, and a child behind that. */
kernel void
markers(global int *data)
{
   global int *rows = data + get_global_id(0) * WAITS * WIDTH;
   clk_event_t events[WAITS], marker;

   for (int i = 0; i < WAITS; i++)
      SPAWN(0, NULL, &events[i], ^{ take_turn(rows + i * WIDTH, 0); });

   enqueue_marker(get_default_queue(), WAITS, events, &marker);
   SPAWN(1, &marker, NULL, ^{
      for (int i = 0; i < WAITS; i++)
         take_turn(rows + i * WIDTH, 1);
   });

   release_event(marker);
   for (int i = 0; i < WAITS; i++)
      release_event(events[i]);
}
