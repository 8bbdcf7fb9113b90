/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Runs the programs of random-commands.h, with a thread for each queue and one for the user
 * events, and checks every value and status. The queues take turns at the platform's devices.
 */

//! also DEVENQ_BUDGET_US=10000 +navi21

#include <pthread.h>

#include "random-commands.h"

static const char *const source =
   "kernel void mix(global uint *dst, global const uint *src)\n"
   "{\n"
   "   dst[get_global_id(0)] = dst[get_global_id(0)] * 3 + src[0] + src[get_global_id(0)];\n"
   "}\n"
   "kernel void stir(global uint *dst, uint steps)\n"
   "{\n"
   "   uint word = dst[get_global_id(0)];\n"
   "   for (uint step = 0; step < steps; step++)\n"
   "      word = (word ^ word >> 7) * 9 + step;\n"
   "   dst[get_global_id(0)] = word;\n"
   "}\n"
   "kernel void grow(global uint *dst, uint links)\n"
   "{\n"
   "   const size_t first = get_global_offset(0), count = get_global_size(0);\n"
   "   dst[get_global_id(0)] = dst[get_global_id(0)] * 5 + links;\n"
   "   if (links && get_global_id(0) == first)\n"
   "      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL,\n"
   "                     ndrange_1D(first, count, count), ^{ grow(dst, links - 1); });\n"
   "}\n"
   "kernel void doomed(global uint *dst)\n"
   "{\n"
   "   dst[get_global_id(0)]++;\n"
   "   clk_event_t event = create_user_event();\n"
   "   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), 1, &event,\n"
   "                  NULL, ^{ dst[0] = 0; });\n"
   "   set_user_event_status(event, -77);\n"
   "}\n";

static struct test t;
static struct {
   cl_command_queue queue;
   cl_kernel kernels[DOOMED_TREE + 1];
} lanes[QUEUES];

static unsigned seed;
static struct program program;
static cl_mem buffers[BUFFERS];
static cl_uint *svm[BUFFERS];        /* what a buffer is made over, or NULL */
static cl_uint (*host_words)[WORDS]; /* of each read or write */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static cl_event events[COMMANDS];
static uint64_t enqueued, called_back;

#define EXPECT(index, condition)                                                                   \
   ((condition) ? (void)0                                                                          \
                : test_fail("seed %u, command %u of kind %d: %s is false", seed,                   \
                            (unsigned)(index), program.commands[index].kind, #condition))

static void
add_to(uint64_t *set, unsigned index)
{
   pthread_mutex_lock(&lock);
   EXPECT(index, !(*set & BIT(index)));
   *set |= BIT(index);
   pthread_cond_broadcast(&changed);
   pthread_mutex_unlock(&lock);
}

static void
await(const uint64_t *set, uint64_t members)
{
   pthread_mutex_lock(&lock);
   while (members & ~*set)
      pthread_cond_wait(&changed, &lock);
   pthread_mutex_unlock(&lock);
}

static void CL_CALLBACK
on_end(cl_event event, cl_int status, void *data)
{
   const struct command *c = data;
   const unsigned index = c - program.commands;

   EXPECT(index, status == c->status && test_status(event) == status);
   for (unsigned i = 0; i < index; i++)
      EXPECT(index, !(c->follows & BIT(i)) || test_status(events[i]) == program.commands[i].status);
   if (c->kind == READ)
      EXPECT(index, !memcmp(host_words[index], c->words, sizeof(c->words)));
   add_to(&called_back, index);
}

/* Shared virtual memory is used through its own calls, and at times through its buffer. */
static cl_uint *
as_svm(const struct command *c, unsigned buffer)
{
   return c->value % 5 ? svm[buffer] : NULL;
}

static void
set_memory(const struct command *c, cl_kernel kernel, cl_uint index, unsigned buffer)
{
   if (as_svm(c, buffer))
      CHECK_CL(clSetKernelArgSVMPointer(kernel, index, svm[buffer]));
   else
      test_set_arg(kernel, index, buffers[buffer]);
}

static cl_int
enqueue_kernel(const struct command *c, cl_uint num_waits, const cl_event *waits, cl_event *event)
{
   cl_kernel kernel = lanes[c->queue].kernels[c->kind];
   const size_t first = c->first, count = c->count, one = 1;
   const cl_uint links = links_of(c), steps = steps_of(c);

   set_memory(c, kernel, 0, c->dst);
   if (c->kind == KERNEL)
      set_memory(c, kernel, 1, c->src);
   if (c->kind == TREE)
      test_set_arg(kernel, 1, links);
   if (c->kind == LONG_KERNEL)
      test_set_arg(kernel, 1, steps);
   return clEnqueueNDRangeKernel(lanes[c->queue].queue, kernel, 1, &first, &count,
                                 c->kind == LONG_KERNEL ? &one : NULL, num_waits, waits, event);
}

static cl_int
unmap(const struct command *c, void *words, const cl_event *wait, cl_event *event)
{
   cl_command_queue queue = lanes[c->queue].queue;

   return as_svm(c, c->dst)
             ? clEnqueueSVMUnmap(queue, words, wait != NULL, wait, event)
             : clEnqueueUnmapMemObject(queue, buffers[c->dst], words, wait != NULL, wait, event);
}

/* Its event is the unmap's, or the map's if that is to fail. */
static cl_int
map_and_unmap(const struct command *c, cl_uint num_waits, const cl_event *waits, cl_event *event)
{
   const unsigned index = c - program.commands;
   const size_t size_B = c->count * sizeof(cl_uint);
   const bool reads = c->value % 4, waits_in_call = c->runs && c->value % 3;
   cl_command_queue queue = lanes[c->queue].queue;
   const cl_map_flags flags = reads ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_WRITE_INVALIDATE_REGION;
   cl_uint *words;
   cl_event mapped;

   if (as_svm(c, c->dst)) {
      words = &svm[c->dst][c->first];
      CHECK_CL(
         clEnqueueSVMMap(queue, waits_in_call, flags, words, size_B, num_waits, waits, &mapped));
   } else {
      words =
         clEnqueueMapBuffer(queue, buffers[c->dst], waits_in_call, flags,
                            c->first * sizeof(cl_uint), size_B, num_waits, waits, &mapped, NULL);
   }
   EXPECT(index, words);

   if (!c->runs) {
      *event = mapped;
      return unmap(c, words, &mapped, NULL);
   }

   EXPECT(index, test_wait(mapped) == CL_COMPLETE);
   EXPECT(index, !reads || !memcmp(words, &c->words[c->first], size_B));
   for (unsigned i = 0; i < c->count; i++)
      words[i] = c->value;
   return unmap(c, words, NULL, event);
}

static cl_int
copy_column(const struct command *c, cl_uint num_waits, const cl_event *waits, cl_event *event)
{
   const size_t word_B = sizeof(cl_uint), row_B = COLUMNS * word_B, row = c->first / COLUMNS;
   const size_t from[] = {c->first % COLUMNS * word_B, row, 0};
   const size_t to[] = {(c->first + 1) % COLUMNS * word_B, row, 0};
   const size_t region[] = {word_B, (c->count + COLUMNS - 1) / COLUMNS, 1};

   return clEnqueueCopyBufferRect(lanes[c->queue].queue, buffers[c->src], buffers[c->dst], from, to,
                                  region, row_B, 0, row_B, 0, num_waits, waits, event);
}

static cl_int
enqueue(const struct command *c, cl_uint num_waits, const cl_event *waits, cl_event *event)
{
   cl_command_queue queue = lanes[c->queue].queue;
   cl_mem dst = buffers[c->dst], src = buffers[c->src];
   const size_t offset = c->first * sizeof(cl_uint), size_B = c->count * sizeof(cl_uint);
   cl_uint *words = &host_words[c->source < 0 ? c - program.commands : c->source][c->first];
   cl_uint *to = c->kind == READ ? words : as_svm(c, c->dst) ? &svm[c->dst][c->first] : NULL;
   cl_uint *from = c->kind == WRITE ? words : as_svm(c, c->src) ? &svm[c->src][c->first] : NULL;

   if ((c->kind == READ || c->kind == WRITE || c->kind == COPY) && to && from)
      return clEnqueueSVMMemcpy(queue, c->blocks, to, from, size_B, num_waits, waits, event);
   if (c->kind == FILL && to)
      return clEnqueueSVMMemFill(queue, to, &c->value, sizeof(*to), size_B, num_waits, waits,
                                 event);

   switch (c->kind) {
   case READ:
      return clEnqueueReadBuffer(queue, src, c->blocks, offset, size_B, words, num_waits, waits,
                                 event);
   case WRITE:
      return clEnqueueWriteBuffer(queue, dst, c->blocks, offset, size_B, words, num_waits, waits,
                                  event);
   case COPY:
      return clEnqueueCopyBuffer(queue, src, dst, offset, offset, size_B, num_waits, waits, event);
   case STRIDED_COPY:
      return copy_column(c, num_waits, waits, event);
   case FILL:
      return clEnqueueFillBuffer(queue, dst, &c->value, sizeof(c->value), offset, size_B, num_waits,
                                 waits, event);
   case MAP:
      return map_and_unmap(c, num_waits, waits, event);
   case MIGRATE:
      return clEnqueueMigrateMemObjects(queue, 1, &src, c->value % 2 * CL_MIGRATE_MEM_OBJECT_HOST,
                                        num_waits, waits, event);
   case MARKER:
      return clEnqueueMarkerWithWaitList(queue, num_waits, waits, event);
   case BARRIER:
      return clEnqueueBarrierWithWaitList(queue, num_waits, waits, event);
   default:
      return enqueue_kernel(c, num_waits, waits, event);
   }
}

static void *
feed_queue(void *queue)
{
   for (unsigned index = 0; index < COMMANDS; index++) {
      struct command *c = &program.commands[index];
      cl_event waits[COMMANDS];
      cl_uint num_waits = 0;

      if (c->kind == USER_EVENT || lanes[c->queue].queue != queue)
         continue;

      await(&enqueued, c->listed);
      for (unsigned i = 0; i < index; i++) {
         if (c->listed & BIT(i))
            waits[num_waits++] = events[i];
      }

      EXPECT(index, enqueue(c, num_waits, num_waits ? waits : NULL, &events[index]) == CL_SUCCESS);
      EXPECT(index, !c->blocks || c->kind == MAP || test_status(events[index]) == CL_COMPLETE);
      CHECK_CL(clSetEventCallback(events[index], CL_COMPLETE, on_end, c));
      add_to(&enqueued, index);
      if (c->flushes)
         CHECK_CL(clFlush(queue));
   }
   return NULL;
}

/* One buffer of each kind. Two are parts of one, and two are over each kind of SVM. */
static void
create_buffers(void)
{
   static _Alignas(4096) cl_uint pages[2][1024];
   cl_uint words[BUFFERS][WORDS];
   const size_t size_B = sizeof(words[0]);

   for (unsigned i = 0; i < BUFFERS * WORDS; i++)
      words[i / WORDS][i % WORDS] = first_word(i / WORDS, i % WORDS);

   buffers[0] = clCreateBuffer(t.context, CL_MEM_COPY_HOST_PTR, size_B, words[0], NULL);
   buffers[1] = clCreateBuffer(t.context, CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, size_B,
                               words[1], NULL);
   for (unsigned i = 0; i < 2; i++) {
      void *own = memcpy(&pages[i][i], words[2 + i], size_B);
      buffers[2 + i] = clCreateBuffer(t.context, CL_MEM_USE_HOST_PTR, size_B, own, NULL);
   }

   cl_uint both[2][1024] = {{0}};
   for (unsigned i = 0; i < 2; i++)
      memcpy(both[i], words[4 + i], size_B);

   cl_mem whole = clCreateBuffer(t.context, CL_MEM_COPY_HOST_PTR, sizeof(both), both, NULL);
   for (unsigned i = 0; i < 2; i++) {
      const cl_buffer_region part = {i * sizeof(both[0]), size_B};
      buffers[4 + i] = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &part, NULL);
   }
   CHECK_CL(clReleaseMemObject(whole));

   for (unsigned i = 6; i < BUFFERS; i++) {
      svm[i] = clSVMAlloc(t.context, i % 2 ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0, size_B, 0);
      CHECK_CL(
         clEnqueueSVMMemcpy(lanes[0].queue, CL_TRUE, svm[i], words[i], size_B, 0, NULL, NULL));
      buffers[i] = clCreateBuffer(t.context, CL_MEM_USE_HOST_PTR, size_B, svm[i], NULL);
   }
}

static void
run_program(void)
{
   static cl_uint plain_words[COMMANDS][WORDS];
   pthread_t threads[QUEUES];

   /* In every other program, the host's side of reads and writes is fine-grained memory. */
   void *fine_words =
      seed % 2 ? clSVMAlloc(t.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof(plain_words), 0) : NULL;
   host_words = seed % 2 ? fine_words : plain_words;

   generate(&program, seed);
   create_buffers();
   enqueued = called_back = 0;

   for (unsigned i = 0; i < COMMANDS; i++) {
      struct command *c = &program.commands[i];

      for (unsigned j = 0; j < WORDS; j++)
         host_words[i][j] = c->value + j;
      if (c->kind == USER_EVENT) {
         events[i] = clCreateUserEvent(t.context, NULL);
         CHECK_CL(clSetEventCallback(events[i], CL_COMPLETE, on_end, c));
         enqueued |= BIT(i);
      }
   }

   for (unsigned i = 0; i < QUEUES; i++)
      CHECK(!pthread_create(&threads[i], NULL, feed_queue, lanes[i].queue));
   for (unsigned i = 0; i < COMMANDS; i++) {
      const struct command *c = &program.commands[i];

      if (c->kind == USER_EVENT) {
         await(&enqueued, c->set_at < COMMANDS - 1 ? BIT(c->set_at + 1) - 1 : UINT64_MAX);
         CHECK_CL(clSetUserEventStatus(events[i], c->status));
      }
   }
   for (unsigned i = 0; i < QUEUES; i++) {
      CHECK(!pthread_join(threads[i], NULL));
      CHECK_CL(clFinish(lanes[i].queue));
   }

   await(&called_back, UINT64_MAX);
   for (unsigned i = 0; i < COMMANDS; i++)
      CHECK_CL(clReleaseEvent(events[i]));

   for (unsigned i = 0; i < BUFFERS; i++) {
      cl_uint words[WORDS];

      CHECK_CL(clEnqueueReadBuffer(lanes[i % QUEUES].queue, buffers[i], CL_TRUE, 0, sizeof(words),
                                   words, 0, NULL, NULL));
      if (memcmp(words, program.memory[i], sizeof(words)) != 0)
         test_fail("seed %u: buffer %u ends with the wrong values", seed, i);
      CHECK_CL(clReleaseMemObject(buffers[i]));
      clSVMFree(t.context, svm[i]);
   }
   clSVMFree(t.context, fine_words);
}

int
main(void)
{
   static const char *const names[] = {
      [KERNEL] = "mix", [LONG_KERNEL] = "stir", [TREE] = "grow", [DOOMED_TREE] = "doomed"};
   cl_device_id devices[QUEUES];
   cl_command_queue device_queues[QUEUES];
   cl_uint num_devices;

   /* So that the longer trees yield and the long launches are cut, with other commands behind them.
    */
   setenv("DEVENQ_BUDGET_US", "50", false);
   setenv("DEVENQ_CUT_US", "100", false);

   CHECK_CL(clGetPlatformIDs(1, &t.platform, NULL));
   CHECK_CL(clGetDeviceIDs(t.platform, CL_DEVICE_TYPE_ALL, QUEUES, devices, &num_devices));
   num_devices = num_devices < QUEUES ? num_devices : QUEUES;
   t.context = clCreateContext(NULL, num_devices, devices, NULL, NULL, NULL);
   cl_program built = test_source(&t, source);
   CHECK_CL(clBuildProgram(built, 0, NULL, "-cl-std=CL2.0", NULL, NULL));

   for (unsigned i = 0; i < QUEUES; i++) {
      const cl_queue_properties properties[] = {
         CL_QUEUE_PROPERTIES,
         (i == QUEUES - 1 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0) |
            (i ? 0 : CL_QUEUE_PROFILING_ENABLE),
         0,
      };

      t.device = devices[i % num_devices];
      device_queues[i] = test_device_queue(&t, 16384, true);
      lanes[i].queue = clCreateCommandQueueWithProperties(t.context, t.device, properties, NULL);
      for (unsigned kind = 0; kind < ARRAY_SIZE(names); kind++)
         lanes[i].kernels[kind] = test_kernel(built, names[kind]);
   }

   const unsigned count = test_setting("DEVENQ_TEST_PROGRAMS", 10);
   for (unsigned i = 0; i < count; i++) {
      seed = test_setting("DEVENQ_TEST_SEED", 0) * count + i;
      run_program();
   }

   for (unsigned i = 0; i < QUEUES; i++) {
      for (unsigned kind = 0; kind < ARRAY_SIZE(names); kind++)
         CHECK_CL(clReleaseKernel(lanes[i].kernels[kind]));
      TEST_RELEASE(clReleaseCommandQueue, lanes[i].queue, device_queues[i]);
   }
   CHECK_CL(clReleaseProgram(built));
   CHECK_CL(clReleaseContext(t.context));
   return test_pass();
}
