/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A producer on one host queue and a consumer on another stream many times a
 * pipe's capacity through it, with no event between them.
 */

//! also DEVENQ_DEBUG=sharedpipes

#include "test.h"

#define ITEMS   128
#define PACKETS 12

/* The consumer counts all packets, and each producer's that come in order. Neither
 * kernel waits: the host launches them again.
 */
static const char *const source =
   "kernel void produce(global int *sent, write_only pipe int2 p, int packets)\n"
   "{\n"
   "   int2 packet = (int2)(get_global_id(0), sent[get_global_id(0)]);\n"
   "   while (packet.y < packets && write_pipe(p, &packet) == 0)\n"
   "      packet.y++;\n"
   "   sent[packet.x] = packet.y;\n"
   "}\n"
   "kernel void consume(global int *seen, read_only pipe int2 p)\n"
   "{\n"
   "   for (int2 packet; read_pipe(p, &packet) == 0; seen[0]++)\n"
   "      seen[1 + packet.x] += packet.y == seen[1 + packet.x];\n"
   "}\n";

int
main(void)
{
   struct test t = test_open();
   cl_command_queue producer = clCreateCommandQueueWithProperties(t.context, t.device, NULL, NULL);
   cl_program program = test_build(&t, source, "-cl-std=CL2.0");
   cl_mem pipe = test_pipe(&t, sizeof(cl_int2), 100);
   cl_mem sent = test_buffer(&t, ITEMS * sizeof(cl_int));
   cl_mem seen = test_buffer(&t, (1 + ITEMS) * sizeof(cl_int));
   cl_kernel produce = TEST_KERNEL(program, "produce", sent, pipe);
   cl_kernel consume = TEST_KERNEL(program, "consume", seen, pipe);
   const cl_int packets = PACKETS;
   cl_int counts[1 + ITEMS] = {0};

   test_set_arg(produce, 2, packets);
   for (int round = 0; counts[0] < ITEMS * PACKETS; round++) {
      cl_event produced = test_launch(producer, produce, ITEMS, 32);

      CHECK(round < ITEMS * PACKETS);
      CHECK_CL(clFlush(producer));
      test_run(&t, consume, 1, 1);
      CHECK_EQ(test_wait(produced), CL_COMPLETE);
      test_read(&t, seen, 0, 1 + ITEMS, counts);
   }

   CHECK_EQ(counts[0], ITEMS * PACKETS);
   for (int i = 1; i <= ITEMS; i++)
      CHECK_EQ(counts[i], PACKETS);

   TEST_RELEASE(clReleaseKernel, produce, consume);
   TEST_RELEASE(clReleaseMemObject, pipe, sent, seen);
   CHECK_CL(clReleaseProgram(program));
   CHECK_CL(clReleaseCommandQueue(producer));
   test_close(&t);
   return test_pass();
}
