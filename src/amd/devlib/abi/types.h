/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The headers in this folder describe what the host, the lowering, the device
 * library and the scheduler share. Each is C, C++ and OpenCL C at once.
 *
 * Each field, or the struct that it is in, says who writes it: the host, a kernel (through the
 * library) or the scheduler. Kernels and the scheduler never run at the same time.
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
#include <stdbool.h>
#include <stdint.h>
#define DEVENQ_PTR(type) uint64_t
#endif

#ifdef __cplusplus
#define DEVENQ_ASSERT static_assert
#else
#define DEVENQ_ASSERT _Static_assert
#endif

#define DEVENQ_ASSERT_SIZE(type, size) DEVENQ_ASSERT(sizeof(struct type) == (size), #type)
#define DEVENQ_ASSERT_OFFSET(type, field, offset)                                                  \
   DEVENQ_ASSERT(__builtin_offsetof(struct type, field) == (offset), #type "." #field)

/* No wrap, or no event. */
#define DEVENQ_NONE 0xffffffffu
