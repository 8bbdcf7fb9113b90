/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the lowering tells the host about a program, beyond its machine code. The GPU never
 * sees this.
 */

#pragma once

#include <stdint.h>

#include "util/u_printf.h"

#include "arguments.h"
#include "bound.h"
#include "limits.h"
#include "notes.h"

#define DEVENQ_MAX_PARAMETER_B       4096 /* of all of a kernel's arguments, without padding */
#define DEVENQ_MAX_GLOBAL_VARIABLE_B (256u << 20)
#define DEVENQ_MAX_GLOBALS_B         (1u << 30)

/* The only functions that stay calls. The last argument of each is the tree. */
#define DEVENQ_OUTLINED_PREFIX "__devenq_outlined"

/* Arguments that look like plain pointers in the machine code. */
enum devenq_arg_kind {
   DEVENQ_ARG_PLAIN,
   DEVENQ_ARG_PIPE,
   DEVENQ_ARG_QUEUE,
};

/* What the application gives for an argument. A pipe's or a queue's handle is a value. */
enum devenq_passing {
   DEVENQ_PASS_VALUE,
   DEVENQ_PASS_BUFFER,
   DEVENQ_PASS_LOCAL,
   DEVENQ_PASS_READ_IMAGE,
   DEVENQ_PASS_WRITE_IMAGE, /* which may be read too */
   DEVENQ_PASS_SAMPLER,
};

struct devenq_arg {
   uint32_t kind; /* enum devenq_arg_kind */
   union {
      uint32_t packet_B;   /* a pipe's packet size, or 0 if the kernel never says */
      uint32_t image_type; /* a CL_MEM_OBJECT_*, or 0 in older binaries */
   };
   uint32_t passing; /* enum devenq_passing */
   uint32_t size_B;
   uint32_t stored_B; /* which is less for a vector of three */
   uint32_t align_B;
   uint32_t is_signed;

   /* For clGetKernelArgInfo. The name is empty without -cl-kernel-arg-info. */
   uint32_t type_qualifiers, address_qualifier, access_qualifier;
   const char *name, *type_name;
};

/* Whether a kernel reads the clock before it starts, and who then decides to run. See slice.h. */
enum devenq_check {
   DEVENQ_CHECK_NONE,
   DEVENQ_CHECK_WAVE,
   DEVENQ_CHECK_GROUP, /* This borrows a word of local memory, so a launch must have some. */
};

struct devenq_kernel {
   const char *name;
   const char *attributes;    /* as CL_KERNEL_ATTRIBUTES gives them */
   uint32_t required_size[3]; /* of a work-group, or zeros */
   uint32_t code_offset;      /* once there is machine code */
   uint32_t hidden;           /* the devenq_hidden_arg bits that it or its descendants use */
   uint32_t non_uniform;      /* whether its last groups may be smaller */

   /* A binary without IR has zeros for these three. */
   uint32_t check; /* enum devenq_check */
   uint32_t
      max_instructions; /* Roughly the most that a wave executes, or 0 if that is not known. */
   uint32_t may_wait;   /* It has a loop that could be waiting for another work-item. */

   uint32_t num_args;
   struct devenq_arg *args;
};

struct devenq_block {
   const char *function; /* that it was written in */
   uint32_t line;
   uint32_t code_offset; /* of its kernel, once there is machine code */

   /* These are zero for the task kernel. */
   uint32_t traits; /* the DEVENQ_BLOCK_* bits and the task's number, as enqueues get them */
   struct devenq_bound commands; /* from enqueue_kernel and enqueue_marker */
   struct devenq_bound events;   /* those that commands return, and user events */
};

/* The first contents of the buffer that holds the program-scope variables. */
struct devenq_globals {
   uint32_t size_B;
   uint32_t data_B; /* the bytes after these are zero */
   uint8_t *data;

   /* Offsets of the 64-bit words to which the buffer's address must be added. */
   uint32_t num_relocs;
   uint32_t *relocs;
};

/* A ralloc context, which owns all that it points to. */
struct devenq_program {
   uint32_t num_kernels;
   struct devenq_kernel *kernels;

   /* It has stock Clover's code, in which a local id has only the bits for a base group. */
   uint32_t has_narrow_ids;

   uint32_t num_blocks;
   struct devenq_block *blocks;
   uint32_t payload_B;   /* the most that a block's captures and local arguments take */
   uint32_t uses_events; /* whether anything makes an event */

   struct devenq_globals globals;

   /* What the records in a devenq_printf_buffer refer to. */
   uint32_t num_formats;
   u_printf_info *formats;

   struct devenq_notes notes;
};
