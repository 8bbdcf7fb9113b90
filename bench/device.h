/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the workloads need from a GPU. opencl/device.c provides it with OpenCL, and
 * nvidia/cuda.cu with CUDA. Any failure ends the process.
 */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A buffer or a pipe, as a kernel argument. */
typedef void *device_memory;

struct argument {
   size_t size_B;
   const void *value;
};
#define ARG(variable)  {sizeof(variable), &(variable)}
#define ARGUMENTS(...) ((const struct argument[]){__VA_ARGS__, {0, NULL}})

/* Work-groups are one row of work-items. */
struct range {
   size_t items, group_size, rows;
};
#define RANGE(items, group_size) ((struct range){items, group_size, 1})

/* Loads a program from kernels/, with a default queue for that many commands. */
void device_open(const char *program, unsigned num_commands);

device_memory device_buffer(size_t size_B);
device_memory device_pipe(unsigned packet_B, unsigned num_packets);
void device_fill(device_memory buffer, uint8_t byte, size_t size_B);
void device_write(device_memory buffer, const void *data, size_t size_B);

/* This waits for all earlier launches. */
void device_read(device_memory buffer, void *data, size_t size_B);

void device_launch(const char *kernel, struct range range, const struct argument *args);

/* Reports what the launches between these two cost. */
void device_begin(void);
void device_end(const char *label);

/* How often a workload is to run: once where counts are exact, more where it is timed. */
extern unsigned device_runs;

/* Workloads that only this device has. It ends with a null name. */
struct workload {
   const char *name;
   void (*run)(unsigned size, unsigned option);
};
extern const struct workload device_workloads[];

__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);
void *allocate(size_t count, size_t size_B); /* zeroed */

/* Fails unless each of a buffer's ints has this value. */
void expect_all(device_memory buffer, size_t count, int value);

#ifdef __cplusplus
}
#endif
