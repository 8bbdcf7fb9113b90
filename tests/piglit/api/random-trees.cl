/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Carries out a plan from random-trees.c, and records what happens. */

/* The host puts the header in front of this file. */
#ifndef MAX_NODES
#include "random-trees.h"
#endif

struct context {
   global const struct node *nodes;
   global struct record *record;
   global clk_event_t *events;
   queue_t queues[2];
};

#define PIPES write_only pipe struct packet output, read_only pipe int input

void
require(struct context c, bool condition)
{
   if (!condition)
      atomic_inc(&c.record->num_errors);
}

void
write_packets(struct context c, int n, bool is_task, write_only pipe struct packet output)
{
   const int count = c.nodes[n].writes, style = c.nodes[n].style;
   const int first = style == GROUP_RESERVATION ? count * get_local_id(0) : 0;
   reserve_id_t id = CLK_NULL_RESERVE_ID;

   if (!is_task && style == GROUP_RESERVATION)
      id = work_group_reserve_write_pipe(output, count * get_local_size(0));
   else if (style == ITEM_RESERVATION)
      id = reserve_write_pipe(output, count);

   for (int i = 0; i < count; i++) {
      struct packet packet = {n, get_global_id(0), i};
      require(c, 0 == (style == ONE_BY_ONE ? write_pipe(output, &packet)
                                           : write_pipe(output, id, first + i, &packet)));
   }

   if (!is_task && style == GROUP_RESERVATION)
      work_group_commit_write_pipe(output, id);
   else if (style == ITEM_RESERVATION)
      commit_write_pipe(output, id);
}

void
read_packets(struct context c, int n, read_only pipe int input)
{
   for (int i = 0, previous = -1, value = 0; i < c.nodes[n].reads; i++, previous = value) {
      require(c, read_pipe(input, &value) == 0 && value > previous);
      atomic_inc(&c.record->times_read[value]);
   }
}

/* The next of this work-item's family, starting from n. */
int
mine_from(struct context c, int n)
{
   while (n != NO_NODE && c.nodes[n].enqueuer != (int)get_global_id(0))
      n = c.nodes[n].next_sibling;
   return n;
}

#define for_each_in_family(child, c, parent)                                                       \
   for (int child = mine_from(c, c.nodes[parent].first_child); child != NO_NODE;                   \
        child = mine_from(c, c.nodes[child].next_sibling))

#define TASK(...)                                                                                  \
   require(c, enqueue_kernel(c.queues[0], CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1),            \
                             __VA_ARGS__) == CLK_SUCCESS)

void
count_in_crowd(struct context c, int n)
{
   atomic_inc(&c.record->nodes[n].crowd_count);
   atomic_max(&c.record->nodes[n].crowd_last, atomic_inc(&c.record->clock) + 1);
}

void
grow_crowd(struct context c, int n, int levels)
{
   for (int i = 0; i < (levels > 1 ? 2 : CROWD_LEAVES); i++) {
      TASK(^{
         if (levels > 1)
            grow_crowd(c, n, levels - 1);
         else
            count_in_crowd(c, n);
      });
   }
}

void
raise_flag(struct context c, int n, int links)
{
   if (links)
      TASK(^{ raise_flag(c, n, links - 1); });
   else
      atomic_inc(&c.record->nodes[n].flag);
}

void
poll(struct context c, int n, int turn)
{
   if (atomic_or(&c.record->nodes[n].flag, 0))
      count_in_crowd(c, n);
   else if (turn < MAX_TURNS)
      TASK(^{ poll(c, n, turn + 1); });
}

/* The count is right only if the lock keeps the others out between its load and its store. */
void
take_lock(struct context c, int n)
{
   global atomic_int *lock = (global atomic_int *)&c.record->nodes[n].flag;

   while (atomic_exchange(lock, 1)) {}
   c.record->nodes[n].crowd_count++;
   c.record->nodes[n].crowd_last = atomic_inc(&c.record->clock) + 1;
   atomic_store(lock, 0);
}

void
start_crowd(struct context c, int n)
{
   const int crowd = c.nodes[n].crowd, size = c.nodes[n].crowd_size;

   if (crowd == GROWING)
      grow_crowd(c, n, size);
   if (crowd == POLLERS)
      raise_flag(c, n, 3);

   for (int i = 0; crowd == POLLERS && i < size; i++)
      TASK(^{ poll(c, n, 0); });
   for (int i = 0; crowd == LOCKERS && i < size; i++)
      TASK(^{ take_lock(c, n); });
}

void run_node(struct context c, int n, bool is_task, PIPES);

void
enqueue_node(struct context c, int n, PIPES)
{
   global const struct node *node = &c.nodes[n];
   const queue_t queue = c.queues[node->queue];
   clk_event_t waits[MAX_WAITS];

   for (int i = 0; i < node->num_waits; i++)
      waits[i] = c.events[node->waits[i]];

   if (node->kind == GATE) {
      /* The second reference is for the node that sets it. */
      c.events[n] = create_user_event();
      retain_event(c.events[n]);
   } else if (node->kind == MARKER) {
      require(c, enqueue_marker(queue, node->num_waits, waits, &c.events[n]) == CLK_SUCCESS);
   } else {
      /* The last of all its siblings goes without an event. */
      clk_event_t *list = node->num_waits ? waits : NULL;
      clk_event_t *event = node->next_sibling != NO_NODE ? &c.events[n] : NULL;
      const ndrange_t range = ndrange_1D(node->items, node->group_size);
      void (^task)(void) = ^{ run_node(c, n, true, output, input); };
      void (^other)(void) = ^{ run_node(c, n, false, output, input); };

#define ENQUEUE(block)                                                                             \
   enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, range, node->num_waits, list, event, block)

      require(c, (node->is_task ? ENQUEUE(task) : ENQUEUE(other)) == CLK_SUCCESS);
   }
}

void
run_node(struct context c, int n, bool is_task, PIPES)
{
   const int now = atomic_inc(&c.record->clock) + 1, gate = c.nodes[n].opens;

   atomic_inc(&c.record->nodes[n].items);
   atomic_max(&c.record->nodes[n].first_inverted, INT_MAX - now);
   atomic_max(&c.record->nodes[n].last, now);
   atomic_add(&c.record->nodes[n].id_sum, get_global_id(0));

   write_packets(c, n, is_task, output);
   read_packets(c, n, input);

   if (gate != NO_NODE && get_global_id(0) == 0) {
      set_user_event_status(c.events[gate], c.nodes[gate].status);
      release_event(c.events[gate]);
   }

   if (c.nodes[n].crowd && get_global_id(0) == 0)
      TASK(^{ start_crowd(c, n); });

   for_each_in_family (child, c, n)
      enqueue_node(c, child, output, input);

   for_each_in_family (child, c, n) {
      if (c.nodes[child].kind != KERNEL || c.nodes[child].next_sibling != NO_NODE)
         release_event(c.events[child]);
   }
}

kernel void
root(global struct record *record, global const struct node *nodes, global void *events,
     queue_t other, PIPES)
{
   run_node((struct context){nodes, record, events, {get_default_queue(), other}}, 0, false, output,
            input);
}

/* One work-group fills the pipe with the numbers from 0. */
kernel void
fill(write_only pipe int numbers)
{
   const int count = get_pipe_max_packets(numbers);
   const reserve_id_t id = work_group_reserve_write_pipe(numbers, count);

   for (int i = get_local_id(0); i < count; i += get_local_size(0))
      write_pipe(numbers, id, i, &i);
   work_group_commit_write_pipe(numbers, id);
}

/* One work-group copies out all that was written, in order. */
kernel void
drain(global struct record *record, read_only pipe struct packet packets)
{
   const int count = get_pipe_num_packets(packets);
   const reserve_id_t id = work_group_reserve_read_pipe(packets, count);

   for (int i = get_local_id(0); i < count; i += get_local_size(0))
      read_pipe(packets, id, i, &record->written[i]);
   record->num_written = count;
   work_group_commit_read_pipe(packets, id);
}
