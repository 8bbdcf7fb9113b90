/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Compiling and linking programs. It needs nothing of Clover.
 *
 * Clang and LLVM end their process on a fatal error, on a stack overflow and when
 * memory runs out. So they run in a process of their own, devenq-compiler, and the
 * application only ever sees a result and a log.
 *
 *    in the application     cache.c, process.c, and reading in binary.c
 *    in devenq-compiler     main.c, and what it calls
 *    in devenq-translator   ../spirv, which devenq-compiler runs for a SPIR-V module
 *    between them           message.c
 */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct disk_cache;

struct devenq_bytes {
   const void *data;
   size_t size_B;
};

struct devenq_header {
   const char *name;
   struct devenq_bytes text;
};

enum devenq_step {
   DEVENQ_COMPILE = 1 << 0, /* the source and the headers, to a unit */
   DEVENQ_LINK = 1 << 1,    /* the units, to a library or an executable */

   /* Validates SPIR-V. The result's binary is the array of its devenq_constants. */
   DEVENQ_INSPECT = 1 << 2,
};

/* We accept SPIR-V 1.0 to 1.DEVENQ_SPIRV_MINOR. */
#define DEVENQ_SPIRV_MINOR 4

/* A specialisation constant. */
struct devenq_constant {
   uint32_t id;
   uint16_t size_B;
   uint16_t is_set;
   uint64_t value;
};

/* What a program is built for. */
struct devenq_build_target {
   const char *ir_target;  /* the processor, a dash and the triple */
   const char *extensions; /* and features of OpenCL C, with spaces between them */
   struct devenq_bytes library[2];
   uint32_t build_crc; /* which stands for the library and the compiler in binaries */
   uint32_t wave_size;
   uint32_t max_blocks;
   uint32_t max_captures_B;
   bool trace;
   bool no_tasks;
   uint8_t watch; /* enum devenq_watch */
};

struct devenq_request {
   struct devenq_build_target target;
   uint32_t steps; /* of enum devenq_step */
   const char *options;

   struct devenq_bytes source;
   uint32_t num_headers;
   const struct devenq_header *headers;

   bool is_spirv; /* which the source then is */
   uint32_t num_constants;
   const struct devenq_constant *constants;

   uint32_t num_units;
   const struct devenq_bytes *units; /* bitcode */

   bool wants_ir, wants_assembly;
};

enum devenq_status {
   DEVENQ_BUILT,
   DEVENQ_BUILD_FAILED,
   DEVENQ_BAD_OPTIONS,
};

struct devenq_result {
   enum devenq_status status;
   const char *log;
   struct devenq_bytes binary; /* as binary.h describes it */
   const char *ir, *assembly;  /* of an executable, or empty unless they were wanted */
};

/* Changes whenever devenq-compiler does, or any library that it generates code with. */
uint32_t devenq_compiler_crc(void);

/* The result is allocated from mem_ctx. The cache may be NULL. Any thread may call this. */
struct devenq_result devenq_build(void *mem_ctx, const struct devenq_request *request,
                                  struct disk_cache *cache);

#ifdef __cplusplus
}
#endif
