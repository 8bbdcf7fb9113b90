/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Shared virtual memory, on one GPU and on two. */

//! also +polaris10 +navi31

#include "test.h"

#define NODES 40
#define INTS  5000

struct node {
   struct node *next, *self;
   cl_int value;
};

static const char *const source =
   "struct node { global struct node *next, *self; int value; };\n"
   "void visit(global struct node *node)\n"
   "{\n"
   "   node->value = node->value * 2 + (node->self == node);\n"
   "   global struct node *next = node->next;\n"
   "   if (next)\n"
   "      enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ visit(next); });\n"
   "}\n"
   "kernel void walk(global struct node *first) { visit(first); }\n"
   "kernel void send(write_only pipe ulong p, global int *data)\n"
   "{\n"
   "   const ulong address = (ulong)data;\n"
   "   write_pipe(p, &address);\n"
   "}\n"
   "kernel void receive(read_only pipe ulong p)\n"
   "{\n"
   "   ulong address;\n"
   "   if (!read_pipe(p, &address))\n"
   "      *(global int *)address = 77;\n"
   "}\n"
   "kernel void locate(global ulong *p) { *p = (ulong)p; }\n";

static cl_context context;
static cl_command_queue queues[2]; /* of the first device and of the last */
static cl_program program;

static void *
allocate(size_t size_B)
{
   void *pointer = clSVMAlloc(context, CL_MEM_READ_WRITE, size_B, 0);
   CHECK(pointer);
   return pointer;
}

static void
run(cl_command_queue queue, cl_kernel kernel)
{
   CHECK_EQ(test_wait(test_launch(queue, kernel, 1, 1)), CL_COMPLETE);
}

static cl_int
read_int(const cl_int *pointer)
{
   cl_int value;

   CHECK_CL(clEnqueueSVMMemcpy(queues[0], CL_TRUE, &value, pointer, sizeof(value), 0, NULL, NULL));
   return value;
}

/* Each node is an allocation, and is reached by a descendant. Only with two devices must the
 * kernel be told of them.
 */
static void
check_list(bool is_told)
{
   struct node *nodes[NODES + 1] = {NULL};

   for (int i = NODES - 1; i >= 0; i--) {
      nodes[i] = allocate(sizeof(struct node));
      CHECK_CL(clEnqueueSVMMap(queues[0], CL_TRUE, CL_MAP_WRITE, nodes[i], sizeof(struct node), 0,
                               NULL, NULL));
      *nodes[i] = (struct node){nodes[i + 1], nodes[i], i};
      CHECK_CL(clEnqueueSVMUnmap(queues[0], nodes[i], 0, NULL, NULL));
   }

   cl_kernel walk = test_kernel(program, "walk");
   CHECK_CL(clSetKernelArgSVMPointer(walk, 0, nodes[0]));
   if (is_told)
      CHECK_CL(
         clSetKernelExecInfo(walk, CL_KERNEL_EXEC_INFO_SVM_PTRS, NODES * sizeof(void *), nodes));

   cl_kernel clone = clCloneKernel(walk, NULL);
   run(queues[0], walk);
   run(queues[1], clone);
   for (int i = 0; i < NODES; i++)
      CHECK_EQ(read_int(&nodes[i]->value), 4 * i + 3);

   CHECK_CL(clEnqueueSVMFree(queues[0], NODES, (void **)nodes, NULL, NULL, 0, NULL, NULL));
   CHECK_CL(clFinish(queues[0]));
   CHECK_EQ(clEnqueueSVMMap(queues[0], CL_TRUE, CL_MAP_READ, nodes[0], 1, 0, NULL, NULL),
            CL_INVALID_VALUE);
   TEST_RELEASE(clReleaseKernel, walk, clone);
}

static void
check_packet(cl_int *data)
{
   cl_mem pipe = clCreatePipe(context, 0, sizeof(cl_ulong), 4, NULL, NULL);
   cl_kernel send = TEST_KERNEL(program, "send", pipe),
             receive = TEST_KERNEL(program, "receive", pipe);

   CHECK_CL(clSetKernelArgSVMPointer(send, 1, data + 3000));
   CHECK_CL(clSetKernelExecInfo(receive, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(data), &data));
   run(queues[0], send);
   run(queues[1], receive);
   CHECK_EQ(read_int(data + 3000), 77);

   CHECK_EQ(clSetKernelArgSVMPointer(send, 0, data), CL_INVALID_ARG_VALUE);
   CHECK_EQ(clSetKernelArgSVMPointer(send, 2, data), CL_INVALID_ARG_INDEX);
   TEST_RELEASE(clReleaseKernel, send, receive);
   CHECK_CL(clReleaseMemObject(pipe));
}

/* The commands queue up behind a user event, and each must see what the one before it did. */
static void
check_transfers(cl_int *data)
{
   cl_command_queue queue = queues[1];
   cl_event gate = clCreateUserEvent(context, NULL);
   const cl_int pattern[] = {5, 6};
   cl_int first[2], second[2];

   CHECK_CL(clEnqueueSVMMemFill(queue, data, pattern, sizeof(pattern), INTS * sizeof(cl_int), 1,
                                &gate, NULL));
   CHECK_CL(clEnqueueSVMMemcpy(queue, CL_FALSE, first, data + 1, sizeof(first), 0, NULL, NULL));
   CHECK_CL(clEnqueueSVMMemcpy(queue, CL_FALSE, second, first, sizeof(first), 0, NULL, NULL));
   CHECK_CL(clEnqueueSVMMemcpy(queue, CL_FALSE, data + 10, second, sizeof(first), 0, NULL, NULL));
   CHECK_CL(
      clEnqueueSVMMemcpy(queue, CL_FALSE, data + 4000, data + 10, sizeof(first), 0, NULL, NULL));
   CHECK_CL(clEnqueueSVMMigrateMem(queue, 1, (const void *[]){data}, NULL, 0, 0, NULL, NULL));
   CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
   CHECK_CL(
      clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, data + 3999, 4 * sizeof(cl_int), 0, NULL, NULL));
   CHECK(!memcmp(data + 3999, (cl_int[]){6, 6, 5, 5}, 4 * sizeof(cl_int)));
   CHECK_CL(clEnqueueSVMUnmap(queue, data + 3999, 0, NULL, NULL));
   CHECK_CL(clFinish(queue));
   CHECK_CL(clReleaseEvent(gate));
}

static void
check_refusals(cl_int *data)
{
   cl_command_queue queue = queues[0];
   const cl_int pattern = 0;

   CHECK(!clSVMAlloc(context, CL_MEM_READ_WRITE, 0, 0));
   CHECK(!clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE_MAX, 0));
   CHECK(!clSVMAlloc(context, CL_MEM_READ_WRITE, 4, 3));
   CHECK(!clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 4, 0));
   clSVMFree(context, NULL);
   clSVMFree(context, data + 1);

   CHECK_EQ(clEnqueueSVMMemcpy(queue, CL_TRUE, data, data + 1, 8, 0, NULL, NULL),
            CL_MEM_COPY_OVERLAP);
   CHECK_EQ(clEnqueueSVMMemcpy(queue, CL_TRUE, NULL, data, 8, 0, NULL, NULL), CL_INVALID_VALUE);
   CHECK_EQ(clEnqueueSVMMemcpy(queue, CL_TRUE, data + INTS - 1, data, 8, 0, NULL, NULL),
            CL_INVALID_VALUE);
   CHECK_EQ(clEnqueueSVMMemFill(queue, data, &pattern, 4, 6, 0, NULL, NULL), CL_INVALID_VALUE);
   CHECK_EQ(clEnqueueSVMMemFill(queue, data, &pattern, 3, 6, 0, NULL, NULL), CL_INVALID_VALUE);
   CHECK_EQ(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, data, SIZE_MAX, 0, NULL, NULL),
            CL_INVALID_VALUE);
   CHECK_EQ(clEnqueueSVMUnmap(queue, data, 0, NULL, NULL), CL_INVALID_VALUE);
   CHECK_EQ(clEnqueueSVMFree(queue, 1, NULL, NULL, NULL, 0, NULL, NULL), CL_INVALID_VALUE);
}

static void CL_CALLBACK
free_and_count(cl_command_queue queue, cl_uint count, void **pointers, void *freed)
{
   clSVMFree(context, pointers[0]);
   *(cl_uint *)freed += count;
}

/* A buffer over the memory has its address, and keeps it after it has been freed. */
static void
check_buffer(cl_int *data)
{
   cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 8192, data + 1024, NULL);
   const cl_buffer_region region = {4096, 8};
   cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
   cl_kernel locate = TEST_KERNEL(program, "locate", part);
   cl_uint freed = 0;
   cl_int *address;

   CHECK(TEST_INFO(clGetMemObjectInfo, part, CL_MEM_USES_SVM_POINTER, cl_bool));
   run(queues[1], locate);
   CHECK_EQ(read_int(data + 2048), (cl_int)(size_t)(data + 2048));

   CHECK_CL(
      clEnqueueSVMFree(queues[0], 1, (void *[]){data}, free_and_count, &freed, 0, NULL, NULL));
   CHECK_CL(clEnqueueReadBuffer(queues[0], buffer, CL_TRUE, 4096, sizeof(address), &address, 0,
                                NULL, NULL));
   CHECK_EQ(freed, 1);
   CHECK(address == data + 2048);

   CHECK_CL(clReleaseKernel(locate));
   TEST_RELEASE(clReleaseMemObject, part, buffer);
}

int
main(void)
{
   struct test t = test_open(), ends[2];
   cl_device_id devices[2];
   cl_command_queue device_queues[2];
   cl_uint count;

   CHECK_CL(clGetDeviceIDs(t.platform, CL_DEVICE_TYPE_GPU, 2, devices, &count));
   context = clCreateContext(NULL, count, devices, NULL, NULL, NULL);
   for (unsigned i = 0; i < 2; i++) {
      cl_device_id device = devices[i * (count - 1)];

      queues[i] = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
      ends[i] = (struct test){t.platform, device, context, queues[i]};
      device_queues[i] = test_device_queue(&ends[i], 16384, true);
   }
   program = test_build(&ends[0], source, "-cl-std=CL2.0");

   cl_int *data = allocate(INTS * sizeof(cl_int));
   check_list(true);
   if (count == 1)
      check_list(false);
   check_transfers(data);
   check_packet(data);
   check_refusals(data);
   check_buffer(data);

   /* The context frees what is left. */
   allocate(1 << 20);
   CHECK_CL(clReleaseProgram(program));
   TEST_RELEASE(clReleaseCommandQueue, queues[0], queues[1], device_queues[0], device_queues[1]);
   CHECK_CL(clReleaseContext(context));
   test_close(&t);
   return test_pass();
}
