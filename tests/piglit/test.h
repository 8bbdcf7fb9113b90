/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the tests that call the OpenCL API share. The first check to fail prints
 * piglit's result line and ends the process.
 */

#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define CHECK(condition)                                                                           \
   ((condition) ? (void)0 : test_fail("%s:%d: %s is false", __FILE__, __LINE__, #condition))
#define CHECK_EQ(value, expected)                                                                  \
   test_check_equal(__FILE__, __LINE__, #value, (long long)(value), (long long)(expected))
#define CHECK_CL(call) CHECK_EQ(call, CL_SUCCESS)

struct test {
   cl_platform_id platform;
   cl_device_id device;
   cl_context context;
   cl_command_queue queue; /* in order, with profiling */
};

/* Prints the result line. Its value is main()'s. */
int test_pass(void);
_Noreturn void test_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
void test_check_equal(const char *file, int line, const char *what, long long value,
                      long long expected);

/* Makes a context and a queue on the first device. */
struct test test_open(void);
void test_close(struct test *t);

/* Makes one context of the first two devices, with a queue on each, and returns how many there are.
 * If there is only one, it gets both queues.
 */
unsigned test_open_pair(struct test gpus[2]);
void test_close_pair(struct test gpus[2]);

/* Whether a context's callback has been told something that contains `text`. */
bool test_was_notified(const char *text);

/* These succeed or fail the test. The caller frees or releases the result. */
char *test_read_file(const char *path);
cl_program test_source(struct test *t, const char *source);
cl_program test_spirv(struct test *t, const char *source, const char *options); /* not built */
cl_program test_build(struct test *t, const char *source, const char *options);
char *test_build_log(struct test *t, cl_program program);
unsigned char *test_binary(cl_program program, size_t *size_B);
cl_program test_reload(struct test *t, cl_program program); /* from its binary; not built */
cl_kernel test_kernel(cl_program program, const char *name);
cl_mem test_buffer(struct test *t, size_t size_B); /* zeroed */
cl_mem test_image(struct test *t, cl_mem_flags flags, cl_channel_order order, cl_channel_type type,
                  cl_image_desc desc, const void *host);
cl_mem test_pipe(struct test *t, cl_uint packet_B, cl_uint packets);
cl_command_queue test_device_queue(struct test *t, cl_uint size_B, bool is_default);

/* Compiles source to SPIR-V with clang and Khronos's translator. Returns NULL if they fail. */
void *test_make_spirv(const char *source, const char *options, size_t *size_B);

/* This grows whenever the driver runs its compiler, as any child process has page faults. */
long test_children_faults(void);

/* A number from the environment. */
unsigned test_setting(const char *name, unsigned otherwise);

/* Sets an argument from a variable. */
#define test_set_arg(kernel, index, variable)                                                      \
   CHECK_CL(clSetKernelArg(kernel, index, sizeof(variable), &(variable)))

/* A kernel whose first arguments are these buffers, pipes and queues. */
#define TEST_KERNEL(program, name, ...)                                                            \
   test_kernel_with(program, name, (void *const[]){__VA_ARGS__, NULL})
cl_kernel test_kernel_with(cl_program program, const char *name, void *const *objects);

/* Calls a clRelease function on each of the objects. */
#define TEST_RELEASE(release, ...)                                                                 \
   for (void *const *each = (void *const[]){__VA_ARGS__, NULL}; *each; each++)                     \
   CHECK_CL(release(*each))

/* The answer to a clGet*Info query, which must be of the type's size. */
#define TEST_INFO(query, object, name, type)                                                       \
   ({                                                                                              \
      type info;                                                                                   \
      size_t info_B;                                                                               \
      CHECK_CL(query(object, name, sizeof(info), &info, &info_B));                                 \
      CHECK_EQ(info_B, sizeof(info));                                                              \
      info;                                                                                        \
   })

cl_int test_status(cl_event event);

/* Waits for an event and releases it. Returns its status. */
cl_int test_wait(cl_event event);

/* Enqueues a 1D launch. A local size of 0 is left to the driver. */
cl_event test_launch(cl_command_queue queue, cl_kernel kernel, size_t global, size_t local);

/* The same on the test's queue, where it must complete. */
void test_run(struct test *t, cl_kernel kernel, size_t global, size_t local);

void test_read(struct test *t, cl_mem buffer, size_t first, size_t count, cl_int *values);
cl_int test_read_int(struct test *t, cl_mem buffer, size_t index);
