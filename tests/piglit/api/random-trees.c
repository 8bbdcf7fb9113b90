/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Random launch trees, with event graphs and pipe traffic, against a sequential
 * model of what must run, exactly once, and after what.
 *
 * Each seed stands for DEVENQ_TEST_TREES trees of its own. The variants check the same trees
 * against the same model, with each of the scheduler's optimisations turned off.
 */

//! also DEVENQ_DEBUG=nopack DEVENQ_DEBUG=noinplace DEVENQ_DEBUG=norelay AMDGPU_SIM_STALE=all
//! also DEVENQ_DEBUG=nodefer DEVENQ_DEBUG=nogrowth

#include "random-trees.h"

#include <limits.h>

#include "test.h"

static unsigned tree_seed;
static unsigned short random_state[3];
static struct node nodes[MAX_NODES];
static int num_nodes;
static struct record record;

#define REQUIRE(n, condition)                                                                      \
   ((condition) ? (void)0 : test_fail("tree %u, node %d: %s is false", tree_seed, n, #condition))

static int
below(int limit)
{
   return nrand48(random_state) % limit;
}

static int
max(int a, int b)
{
   return a > b ? a : b;
}

/* The children that one work-item enqueues, as far as they have been planned. */
struct family {
   int enqueuer;
   int *link; /* where the parent's next child goes */
   int size, members[16];
};

static int
add_node(struct family *family, enum kind kind)
{
   const int n = num_nodes++;

   nodes[n] = (struct node){.kind = kind, .enqueuer = family->enqueuer, .queue = below(2)};
   if (kind != GATE && family->size)
      nodes[n].num_waits = kind == MARKER || below(3) ? 1 + below(MAX_WAITS) : 0;
   for (int i = 0; i < nodes[n].num_waits; i++)
      nodes[n].waits[i] = family->members[below(family->size)];

   *family->link = n;
   family->link = &nodes[n].next_sibling;
   family->members[family->size++] = n;
   return n;
}

/* Has some kernel under `elder`, or that one itself, set a new gate. */
static void
add_gate(struct family *family, int elder, bool may_fail)
{
   const int opener = elder + below(num_nodes - elder);

   if (nodes[opener].kind == KERNEL && nodes[opener].opens == NO_NODE) {
      const int gate = add_node(family, GATE);
      nodes[opener].opens = gate;
      nodes[gate].status = may_fail && !below(4) ? -1 - below(9) : CL_COMPLETE;
   }
}

/* Plans kernel n, with descendants that are numbered below `limit`. */
static void
grow(int n, int limit, bool may_fail)
{
   struct node *node = &nodes[n];
   struct family family = {.link = &node->first_child};

   node->items = (n ? 1 : 4) + below(below(3) ? 6 : MAX_ITEMS - 3);
   node->group_size = 1 + below(below(2) ? 8 : 256);
   node->writes = below(MAX_TRAFFIC + 1);
   node->reads = below(MAX_TRAFFIC + 1);
   node->is_task = below(4) < (int)(tree_seed / 2 % 4) + 1;
   node->style = below(node->is_task ? 2 : 3);
   node->crowd = below(8) ? NO_CROWD : GROWING + below(3);
   node->crowd_size = 1 + below(node->crowd == GROWING ? 8 : 40);

   for (; family.enqueuer < node->items; family.enqueuer += 1 + below(2)) {
      family.size = 0;

      for (int left = 1 + below(7); left && num_nodes < limit; left--) {
         if (family.size && !below(5)) {
            add_node(&family, MARKER);
            continue;
         }

         const int child = add_node(&family, KERNEL);
         grow(child, num_nodes + below(below(3) ? 1 : 1 + (limit - num_nodes) / 2), may_fail);
         if (num_nodes < limit && !below(3))
            add_gate(&family, child, may_fail);
      }
   }
}

/* A point in the run: the latest clock value, and the latest packet written. */
struct moment {
   int time, packet;
};

/* What the model says of a node's event. */
static struct outcome {
   bool succeeds;
   struct moment not_before;
} outcomes[MAX_NODES];

static struct {
   int first, last, count;
} packets_of[MAX_NODES];

static int expected_reads;

static struct moment
later(struct moment a, struct moment b)
{
   return (struct moment){max(a.time, b.time), max(a.packet, b.packet)};
}

static void
index_packets(void)
{
   static int next_serial[MAX_NODES][MAX_ITEMS];

   memset(next_serial, 0, sizeof(next_serial));
   memset(packets_of, 0, sizeof(packets_of));

   for (int i = 0; i < record.num_written; i++) {
      const struct packet p = record.written[i];

      REQUIRE(p.node, p.node >= 0 && p.node < num_nodes);
      REQUIRE(p.node, p.item >= 0 && p.item < nodes[p.node].items);
      REQUIRE(p.node, p.serial == next_serial[p.node][p.item]++ && p.serial < nodes[p.node].writes);

      if (!packets_of[p.node].count++)
         packets_of[p.node].first = i + 1;
      packets_of[p.node].last = i + 1;
   }
}

/* Checks that kernel n ran whole, and after `start`. Returns when it ended. */
static struct moment
check_ran(int n, struct moment start)
{
   const struct node *node = &nodes[n];

   REQUIRE(n, record.nodes[n].items == node->items);
   REQUIRE(n, record.nodes[n].id_sum == node->items * (node->items - 1) / 2);
   REQUIRE(n, INT_MAX - record.nodes[n].first_inverted > start.time);
   REQUIRE(n, packets_of[n].count == node->items * node->writes);
   REQUIRE(n, !node->writes || packets_of[n].first > start.packet);

   expected_reads += node->items * node->reads;
   return later(start, (struct moment){record.nodes[n].last, packets_of[n].last});
}

static int
count_crowd(const struct node *node)
{
   if (node->crowd == GROWING)
      return CROWD_LEAVES << (node->crowd_size - 1);
   return node->crowd == NO_CROWD ? 0 : node->crowd_size;
}

/* Runs the model on a command and its descendants. It may start after `start`,
 * if it is enqueued at all. An event that fails and one that is never set are alike.
 */
static void
check_command(int n, bool enqueued, struct moment start)
{
   const struct node *node = &nodes[n];
   bool runs = enqueued;

   for (int i = 0; i < node->num_waits; i++) {
      runs &= outcomes[node->waits[i]].succeeds;
      start = later(start, outcomes[node->waits[i]].not_before);
   }

   struct outcome outcome = {runs, start};
   if (runs && node->kind == KERNEL)
      outcome.not_before = check_ran(n, start);
   else
      REQUIRE(n, record.nodes[n].items == 0 && packets_of[n].count == 0);

   if (node->opens != NO_NODE)
      outcomes[node->opens] = (struct outcome){runs && nodes[node->opens].status == 0, start};

   const struct moment end = outcome.not_before;
   REQUIRE(n, record.nodes[n].crowd_count == (runs ? count_crowd(node) : 0));
   outcome.not_before = later(end, (struct moment){record.nodes[n].crowd_last, 0});

   for (int child = node->first_child; child != NO_NODE; child = nodes[child].next_sibling) {
      if (nodes[child].kind == GATE)
         continue;

      check_command(child, runs, end);
      outcome.succeeds &= outcomes[child].succeeds;
      outcome.not_before = later(outcome.not_before, outcomes[child].not_before);
   }
   outcomes[n] = outcome;
}

static void
check_record(cl_int status)
{
   expected_reads = 0;
   REQUIRE(0, record.num_errors == 0);
   index_packets();
   check_command(0, true, (struct moment){0, 0});
   REQUIRE(0, (status == CL_COMPLETE) == outcomes[0].succeeds);

   for (int i = 0; i < MAX_PACKETS; i++)
      REQUIRE(0, record.times_read[i] == (i < expected_reads));
}

/* The pipes hold exactly what a run of the whole plan needs. */
static void
run_plan(struct test *t, cl_program program, cl_command_queue other)
{
   int writes = 0, reads = 0;
   for (int n = 0; n < num_nodes; n++) {
      writes += nodes[n].items * nodes[n].writes;
      reads += nodes[n].items * nodes[n].reads;
   }

   cl_mem results = test_buffer(t, sizeof(record)), plan = test_buffer(t, sizeof(nodes));
   cl_mem events = test_buffer(t, MAX_NODES * sizeof(cl_ulong));
   cl_mem output = test_pipe(t, sizeof(struct packet), max(writes, 1));
   cl_mem input = test_pipe(t, sizeof(cl_int), max(reads, 1));
   cl_kernel fill = TEST_KERNEL(program, "fill", input);
   cl_kernel root = TEST_KERNEL(program, "root", results, plan, events, other, output, input);
   cl_kernel drain = TEST_KERNEL(program, "drain", results, output);

   CHECK_CL(clEnqueueWriteBuffer(t->queue, plan, CL_TRUE, 0, sizeof(nodes), nodes, 0, NULL, NULL));
   test_run(t, fill, 64, 64);
   const cl_int status =
      test_wait(test_launch(t->queue, root, nodes[0].items, nodes[0].group_size));
   test_run(t, drain, 64, 64);
   test_read(t, results, 0, sizeof(record) / sizeof(cl_int), (cl_int *)&record);
   check_record(status);

   TEST_RELEASE(clReleaseKernel, fill, root, drain);
   TEST_RELEASE(clReleaseMemObject, results, plan, events, output, input);
}

int
main(void)
{
   const unsigned count = test_setting("DEVENQ_TEST_TREES", 8);
   const unsigned first = test_setting("DEVENQ_TEST_SEED", 0) * count;
   struct test t = test_open();

   cl_command_queue queue = test_device_queue(&t, MAX_NODES * 128, true);
   cl_command_queue other = test_device_queue(&t, 32768, false);
   char *header = test_read_file(TEST_DIR "/api/random-trees.h");
   char *kernels = test_read_file(TEST_DIR "/api/random-trees.cl"), *source;

   CHECK(asprintf(&source, "%s%s", header, kernels) > 0);
   cl_program program = test_build(&t, source, "-cl-std=CL2.0");

   for (tree_seed = first; tree_seed < first + count; tree_seed++) {
      memcpy(random_state, (unsigned short[]){0x330e, tree_seed, tree_seed >> 16}, 6);
      num_nodes = 1;
      nodes[0] = (struct node){.kind = KERNEL};
      grow(0, MAX_NODES, tree_seed % 2);
      run_plan(&t, program, other);
   }

   free(source);
   free(kernels);
   free(header);
   CHECK_CL(clReleaseProgram(program));
   TEST_RELEASE(clReleaseCommandQueue, queue, other);
   test_close(&t);
   return test_pass();
}
