/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* usage: devenq-tree-search [LOW HIGH]
 *
 * Builds a search tree of ordinary pointers in shared virtual memory, has the device count its
 * keys from LOW to HIGH (see tree_search.clcpp), and checks the count on the CPU. The kernel is
 * C++ for OpenCL, loaded as SPIR-V. It is plain OpenCL: cc tree_search.c -lOpenCL
 */

#define CL_TARGET_OPENCL_VERSION 210

#include <string.h>

#include "example.h"

const char example_name[] = "devenq-tree-search";

extern const char module[], module_end[];
__asm__(".pushsection .rodata; module: .incbin \"tree_search.spv\"; module_end: .popsection");

#define NODES 20000
#define KEYS  1000000

/* These two are as in tree_search.clcpp. */
struct node {
   struct node *left, *right;
   cl_int key;
};

struct totals {
   cl_int matches, visits, failures;
};

static bool
has_svm_and_spirv(cl_device_id device)
{
   cl_device_svm_capabilities svm = 0;
   char il[256] = "";

   clGetDeviceInfo(device, CL_DEVICE_SVM_CAPABILITIES, sizeof(svm), &svm, NULL);
   clGetDeviceInfo(device, CL_DEVICE_IL_VERSION, sizeof(il), il, NULL);
   return svm && strstr(il, "SPIR-V");
}

/* Returns how many of the keys are in the range. The first node is the root. */
static int
plant(struct node *nodes, int low, int high)
{
   unsigned random = 1;
   int matches = 0;

   for (int i = 0; i < NODES; i++) {
      random = random * 1664525 + 1013904223;
      nodes[i] = (struct node){.key = (random >> 8) % KEYS};
      matches += low <= nodes[i].key && nodes[i].key <= high;

      struct node *root = i ? nodes : NULL, **link = &root;
      while (*link)
         link = nodes[i].key < (*link)->key ? &(*link)->left : &(*link)->right;
      *link = &nodes[i];
   }
   return matches;
}

static cl_kernel
load_kernel(cl_context context)
{
   cl_int error;
   cl_program program =
      clCreateProgramWithIL(context, module, (size_t)module_end - (size_t)module, &error);

   check(error, "load the module");
   check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), "build the module");

   cl_kernel kernel = clCreateKernel(program, "search", &error);
   check(error, "create the kernel");
   clReleaseProgram(program);
   return kernel;
}

static int
read_number(const char *text, cl_int *number)
{
   char *end;
   const long long value = strtoll(text, &end, 10);

   *number = value;
   return end != text && !*end && value == *number;
}

int
main(int argc, char **argv)
{
   cl_int low = 250000, high = 500000;

   if (argc != 1 && (argc != 3 || !read_number(argv[1], &low) || !read_number(argv[2], &high))) {
      const int asked = !strcmp(argv[1], "--help");
      fputs("usage: devenq-tree-search [LOW HIGH]\n", asked ? stdout : stderr);
      return asked ? EXIT_SUCCESS : EXIT_FAILURE;
   }

   cl_device_id device = find_device(has_svm_and_spirv, "SVM, device queues and SPIR-V");
   const struct queues queues = create_queues(device, 0);
   cl_context context = queues.context;
   cl_command_queue queue = queues.host;

   /* The host may touch coarse-grained memory only while it is mapped. */
   struct node *nodes = clSVMAlloc(context, CL_MEM_READ_ONLY, NODES * sizeof(*nodes), 0);
   struct totals *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, sizeof(*shared), 0), totals = {0};
   check(nodes && shared ? CL_SUCCESS : CL_OUT_OF_RESOURCES, "allocate shared memory");
   check(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, nodes,
                         NODES * sizeof(*nodes), 0, NULL, NULL),
         "map the tree");
   const int expected = plant(nodes, low, high);
   check(clEnqueueSVMUnmap(queue, nodes, 0, NULL, NULL), "unmap the tree");
   check(clEnqueueSVMMemcpy(queue, CL_FALSE, shared, &totals, sizeof(totals), 0, NULL, NULL),
         "clear the totals");

   cl_kernel kernel = load_kernel(context);
   cl_event searched;
   check(clSetKernelArgSVMPointer(kernel, 0, nodes), "set the tree");
   check(clSetKernelArg(kernel, 1, sizeof(low), &low), "set the range");
   check(clSetKernelArg(kernel, 2, sizeof(high), &high), "set the range");
   check(clSetKernelArgSVMPointer(kernel, 3, shared), "set the totals");
   check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, &searched),
         "launch the search");
   check(clEnqueueSVMMemcpy(queue, CL_TRUE, &totals, shared, sizeof(totals), 1, &searched, NULL),
         "search");

   clSVMFree(context, nodes);
   clSVMFree(context, shared);
   clReleaseEvent(searched);
   clReleaseKernel(kernel);
   release_queues(queues);

   printf("%d keys are from %d to %d. The device visited %d of %d nodes.\n", totals.matches, low,
          high, totals.visits, NODES);
   if (totals.matches == expected && !totals.failures)
      return EXIT_SUCCESS;

   fprintf(stderr, "devenq-tree-search: the CPU counts %d, and %d enqueues failed\n", expected,
           totals.failures);
   return EXIT_FAILURE;
}
