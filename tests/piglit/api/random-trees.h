/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The plan of a random launch tree and the record of its run, in C and OpenCL C. */

#define MAX_NODES   160
#define MAX_WAITS   5
#define MAX_ITEMS   150 /* of one node */
#define MAX_TRAFFIC 2   /* the packets that one work-item writes, and that it reads */
#define MAX_PACKETS (MAX_NODES * MAX_ITEMS * MAX_TRAFFIC)

/* Node 0 is the host's launch, so nothing refers to it. */
#define NO_NODE 0

enum kind {
   KERNEL,
   MARKER,
   GATE, /* a user event, which a descendant of an earlier sibling sets */
};

enum style {
   ONE_BY_ONE,
   ITEM_RESERVATION,
   GROUP_RESERVATION,
};

/* Besides its children, a kernel may have a crowd: descendants that are not nodes, and have no
 * events. */
enum crowd {
   NO_CROWD,
   GROWING, /* a binary tree of crowd_size levels, whose last nodes each have CROWD_LEAVES */
   POLLERS, /* crowd_size commands that enqueue themselves again until an older chain has ended */
   LOCKERS, /* crowd_size commands that each take one lock */
};

#define CROWD_LEAVES 12
#define MAX_TURNS    1000

/* Nodes are numbered depth first. A family is the children that one work-item of
 * their parent enqueues, and a node waits only for its elders in the family.
 */
struct node {
   int kind;
   int first_child, next_sibling;
   int enqueuer; /* the parent's work-item */
   int queue;
   int items, group_size;
   int num_waits, waits[MAX_WAITS];
   int opens;  /* the gate that this node sets */
   int status; /* what a gate is set to */
   int writes, reads, style;
   int crowd, crowd_size;
   int is_task; /* its block has no work-group function, so it may be packed or run in place */
};

struct packet {
   int node, item, serial;
};

/* Times come from a counter that every work-item advances. */
struct record {
   int clock;
   int num_errors;
   struct {
      int items, id_sum;
      int first_inverted, last; /* the first is taken from INT_MAX, so that 0 is never */
      int crowd_count, crowd_last;
      int flag; /* the end of the pollers' chain, or the lock */
   } nodes[MAX_NODES];
   int times_read[MAX_PACKETS];
   int num_written;
   struct packet written[MAX_PACKETS];
};
