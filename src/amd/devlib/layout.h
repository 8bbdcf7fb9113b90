/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The memory that the host, the device library and the scheduler share. This
 * header is both C and OpenCL C. Each field says who writes it: the host, a
 * kernel (through the library) or the scheduler. Kernels and the scheduler
 * never run at the same time.
 */

#pragma once

#ifdef __OPENCL_C_VERSION__
typedef uchar uint8_t;
typedef ushort uint16_t;
typedef uint uint32_t;
typedef int int32_t;
typedef ulong uint64_t;
#define DEVENQ_PTR(type) global type *
#else
#include <stdint.h>
#define DEVENQ_PTR(type) uint64_t
#endif

#define DEVENQ_ASSERT_SIZE(type, size) _Static_assert(sizeof(struct type) == (size), #type)
#define DEVENQ_ASSERT_OFFSET(type, field, offset)                                                  \
   _Static_assert(__builtin_offsetof(struct type, field) == (offset), #type "." #field)

#define DEVENQ_MAX_GROUP_SIZE  256
#define DEVENQ_GROUP_SCRATCH_B 128

/* The geometry of a launch. These two are laid out as radeonsi's dispatch packet
 * and Clover's implicit arguments, so the same code reads a host launch and a
 * child, and so does code that was compiled against libclc.
 */
struct devenq_dispatch_sizes {
   uint32_t unused;
   uint16_t local_size[4];
   uint32_t global_size[3];
};
DEVENQ_ASSERT_OFFSET(devenq_dispatch_sizes, local_size, 4);
DEVENQ_ASSERT_OFFSET(devenq_dispatch_sizes, global_size, 12);

struct devenq_dispatch_offset {
   uint32_t work_dim;
   uint32_t offset[3];
};
DEVENQ_ASSERT_OFFSET(devenq_dispatch_offset, offset, 4);
