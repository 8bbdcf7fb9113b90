/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "test.h"

#include <pthread.h>
#include <spawn.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_mutex_t notices_lock = PTHREAD_MUTEX_INITIALIZER;
static char notices[1 << 16];

int
test_pass(void)
{
   puts("PIGLIT: {\"result\": \"pass\"}");
   return EXIT_SUCCESS;
}

void
test_fail(const char *format, ...)
{
   va_list args;

   va_start(args, format);
   vfprintf(stderr, format, args);
   va_end(args);
   fputc('\n', stderr);

   puts("PIGLIT: {\"result\": \"fail\"}");
   fflush(stdout);
   _exit(EXIT_FAILURE);
}

void
test_check_equal(const char *file, int line, const char *what, long long value, long long expected)
{
   if (value != expected)
      test_fail("%s:%d: %s is %lld, expected %lld", file, line, what, value, expected);
}

static void CL_CALLBACK
notify(const char *text, const void *info, size_t info_B, void *data)
{
   pthread_mutex_lock(&notices_lock);
   size_t used = strlen(notices);
   snprintf(notices + used, sizeof(notices) - used, "%s\n", text);
   pthread_mutex_unlock(&notices_lock);

   fprintf(stderr, "context: %s\n", text);
}

bool
test_was_notified(const char *text)
{
   pthread_mutex_lock(&notices_lock);
   bool found = strstr(notices, text);
   pthread_mutex_unlock(&notices_lock);
   return found;
}

struct test
test_open(void)
{
   const cl_queue_properties profiling[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
   struct test t;
   cl_int error;

   CHECK_CL(clGetPlatformIDs(1, &t.platform, NULL));
   CHECK_CL(clGetDeviceIDs(t.platform, CL_DEVICE_TYPE_ALL, 1, &t.device, NULL));
   t.context = clCreateContext(NULL, 1, &t.device, notify, NULL, &error);
   CHECK_CL(error);
   t.queue = clCreateCommandQueueWithProperties(t.context, t.device, profiling, &error);
   CHECK_CL(error);
   return t;
}

void
test_close(struct test *t)
{
   CHECK_CL(clReleaseCommandQueue(t->queue));
   CHECK_CL(clReleaseContext(t->context));
}

unsigned
test_open_pair(struct test gpus[2])
{
   cl_platform_id platform;
   cl_device_id devices[2];
   cl_uint count;
   cl_int error;

   CHECK_CL(clGetPlatformIDs(1, &platform, NULL));
   CHECK_CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, &count));
   CHECK(count == 1 || count == 2);
   cl_context context = clCreateContext(NULL, count, devices, notify, NULL, &error);
   CHECK_CL(error);

   for (unsigned i = 0; i < 2; i++) {
      gpus[i] = (struct test){platform, devices[i % count], context, NULL};
      gpus[i].queue = clCreateCommandQueueWithProperties(context, gpus[i].device, NULL, &error);
      CHECK_CL(error);
   }
   return count;
}

void
test_close_pair(struct test gpus[2])
{
   CHECK_CL(clReleaseCommandQueue(gpus[1].queue));
   test_close(&gpus[0]);
}

char *
test_read_file(const char *path)
{
   FILE *file = fopen(path, "r");
   char *text = NULL;
   size_t size_B = 0;

   if (!file || getdelim(&text, &size_B, '\0', file) < 0)
      test_fail("cannot read %s", path);
   fclose(file);
   return text;
}

long
test_children_faults(void)
{
   struct rusage usage;

   CHECK(!getrusage(RUSAGE_CHILDREN, &usage));
   return usage.ru_minflt;
}

unsigned
test_setting(const char *name, unsigned otherwise)
{
   const char *text = getenv(name);
   return text ? strtoul(text, NULL, 10) : otherwise;
}

void *
test_make_spirv(const char *source, const char *options, size_t *size_B)
{
   const int in = memfd_create("source", 0), out = memfd_create("module", 0);
   char in_path[32], out_path[32];

   CHECK_EQ(write(in, source, strlen(source)), strlen(source));
   snprintf(in_path, sizeof(in_path), "/dev/fd/%d", in);
   snprintf(out_path, sizeof(out_path), "/dev/fd/%d", out);

   static char script[] = TEST_DIR "/make-spirv";
   char *const args[] = {script,   TEST_CLANG, TEST_LLVM_SPIRV, (char *)options, in_path,
                         out_path, NULL};
   pid_t pid;
   int status;

   /* The tools need neither the simulator nor a sanitizer's library. */
   CHECK_EQ(posix_spawn(&pid, script, NULL, NULL, args, (char *[]){"PATH=/usr/bin:/bin", NULL}), 0);
   CHECK_EQ(waitpid(pid, &status, 0), pid);

   void *module = NULL;
   if (!status) {
      *size_B = lseek(out, 0, SEEK_END);
      module = malloc(*size_B);
      CHECK_EQ(pread(out, module, *size_B, 0), *size_B);
   }
   close(in);
   close(out);
   return module;
}

cl_program
test_spirv(struct test *t, const char *source, const char *options)
{
   size_t size_B;
   cl_int error;
   void *module = test_make_spirv(source, options, &size_B);

   CHECK(module);
   cl_program program = clCreateProgramWithIL(t->context, module, size_B, &error);
   CHECK_CL(error);
   free(module);
   return program;
}

cl_program
test_source(struct test *t, const char *source)
{
   cl_int error;
   cl_program program = clCreateProgramWithSource(t->context, 1, &source, NULL, &error);

   CHECK_CL(error);
   return program;
}

cl_program
test_build(struct test *t, const char *source, const char *options)
{
   cl_program program = test_source(t, source);
   cl_int error = clBuildProgram(program, 0, NULL, options, NULL, NULL);

   if (error)
      test_fail("the build failed with %d:\n%s", error, test_build_log(t, program));
   return program;
}

char *
test_build_log(struct test *t, cl_program program)
{
   size_t size_B;

   CHECK_CL(clGetProgramBuildInfo(program, t->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size_B));
   char *log = malloc(size_B);
   CHECK_CL(clGetProgramBuildInfo(program, t->device, CL_PROGRAM_BUILD_LOG, size_B, log, NULL));
   return log;
}

unsigned char *
test_binary(cl_program program, size_t *size_B)
{
   CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(*size_B), size_B, NULL));
   unsigned char *binary = malloc(*size_B);
   CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(binary), &binary, NULL));
   return binary;
}

cl_program
test_reload(struct test *t, cl_program program)
{
   size_t size_B;
   unsigned char *binary = test_binary(program, &size_B);
   cl_int error;

   program = clCreateProgramWithBinary(t->context, 1, &t->device, &size_B,
                                       (const unsigned char **)&binary, NULL, &error);
   free(binary);
   CHECK_CL(error);
   return program;
}

cl_kernel
test_kernel(cl_program program, const char *name)
{
   cl_int error;
   cl_kernel kernel = clCreateKernel(program, name, &error);

   if (error)
      test_fail("kernel %s: error %d", name, error);
   return kernel;
}

cl_kernel
test_kernel_with(cl_program program, const char *name, void *const *objects)
{
   cl_kernel kernel = test_kernel(program, name);

   for (cl_uint i = 0; objects[i]; i++)
      test_set_arg(kernel, i, objects[i]);
   return kernel;
}

cl_mem
test_buffer(struct test *t, size_t size_B)
{
   void *zeros = calloc(1, size_B);
   cl_int error;
   cl_mem buffer = clCreateBuffer(t->context, CL_MEM_COPY_HOST_PTR, size_B, zeros, &error);

   free(zeros);
   CHECK_CL(error);
   return buffer;
}

cl_mem
test_image(struct test *t, cl_mem_flags flags, cl_channel_order order, cl_channel_type type,
           cl_image_desc desc, const void *host)
{
   cl_int error;
   cl_mem image = clCreateImage(t->context, flags, &(cl_image_format){order, type}, &desc,
                                (void *)host, &error);

   CHECK_CL(error);
   return image;
}

cl_mem
test_pipe(struct test *t, cl_uint packet_B, cl_uint packets)
{
   cl_int error;
   cl_mem pipe = clCreatePipe(t->context, 0, packet_B, packets, NULL, &error);

   CHECK_CL(error);
   return pipe;
}

cl_command_queue
test_device_queue(struct test *t, cl_uint size_B, bool is_default)
{
   const cl_queue_properties flags = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE |
                                     CL_QUEUE_PROFILING_ENABLE |
                                     (is_default ? CL_QUEUE_ON_DEVICE_DEFAULT : 0);
   const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, flags, CL_QUEUE_SIZE, size_B, 0};
   cl_int error;
   cl_command_queue queue =
      clCreateCommandQueueWithProperties(t->context, t->device, properties, &error);

   CHECK_CL(error);
   return queue;
}

cl_int
test_status(cl_event event)
{
   return TEST_INFO(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, cl_int);
}

cl_int
test_wait(cl_event event)
{
   cl_int waited = clWaitForEvents(1, &event), status;

   CHECK_CL(
      clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, NULL));
   CHECK(status <= CL_COMPLETE);
   CHECK_EQ(waited, status < 0 ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS);
   CHECK_CL(clReleaseEvent(event));
   return status;
}

cl_event
test_launch(cl_command_queue queue, cl_kernel kernel, size_t global, size_t local)
{
   cl_event event;

   CHECK_CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, local ? &local : NULL, 0, NULL,
                                   &event));
   return event;
}

void
test_run(struct test *t, cl_kernel kernel, size_t global, size_t local)
{
   CHECK_EQ(test_wait(test_launch(t->queue, kernel, global, local)), CL_COMPLETE);
}

void
test_read(struct test *t, cl_mem buffer, size_t first, size_t count, cl_int *values)
{
   CHECK_CL(clEnqueueReadBuffer(t->queue, buffer, CL_TRUE, first * sizeof(cl_int),
                                count * sizeof(cl_int), values, 0, NULL, NULL));
}

cl_int
test_read_int(struct test *t, cl_mem buffer, size_t index)
{
   cl_int value;

   test_read(t, buffer, index, 1, &value);
   return value;
}
