/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Makes the answers to clGetDeviceInfo. */

#pragma once

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "runtime.h"

static inline struct devenq_answer
devenq_as_uint(cl_uint value)
{
   return (struct devenq_answer){sizeof(value), .u32 = value};
}

static inline struct devenq_answer
devenq_as_size(size_t value)
{
   return (struct devenq_answer){sizeof(value), .sizes = {value}};
}

static inline struct devenq_answer
devenq_as_ulong(cl_ulong value)
{
   return (struct devenq_answer){sizeof(value), .u64 = value};
}

/* What does not fit is cut off. */
static inline struct devenq_answer PRINTFLIKE(1, 2) devenq_as_text(const char *format, ...)
{
   struct devenq_answer answer;
   va_list args;

   va_start(args, format);
   vsnprintf(answer.text, sizeof(answer.text), format, args);
   va_end(args);

   answer.size_B = strlen(answer.text) + 1;
   return answer;
}

struct devenq_answer devenq_amd_attribute(const struct devenq_device *dev, cl_device_info param);
