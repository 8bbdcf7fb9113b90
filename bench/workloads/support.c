/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What device.h offers that is the same on every device. */

#include <stdarg.h>
#include <stdio.h>

#include "workloads.h"

void
fail(const char *format, ...)
{
   va_list args;
   va_start(args, format);
   fputs("error: ", stderr);
   vfprintf(stderr, format, args);
   fputc('\n', stderr);
   va_end(args);
   exit(EXIT_FAILURE);
}

void *
allocate(size_t count, size_t size_B)
{
   void *memory = calloc(count, size_B);
   if (!memory)
      fail("out of memory");
   return memory;
}

void
expect_all(device_memory buffer, size_t count, int value)
{
   int *data = allocate(count, sizeof(*data));

   device_read(buffer, data, count * sizeof(*data));
   for (size_t i = 0; i < count; i++) {
      if (data[i] != value)
         fail("int %zu is %d, and should be %d", i, data[i], value);
   }
   free(data);
}
