/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What a program that is built for `devenq-run --check` or `--profile` tells the watcher.
 *
 * The compiler describes the program in tables. A checked program also makes notes as it runs. A
 * note is an s_ttracedata instruction, with the number of its site in v0 and its operands in the
 * VGPRs that follow. The watcher puts any results there, from v0 on.
 */

#pragma once

#include <stdint.h>

#include "util/u_dynarray.h"

enum devenq_watch {
   DEVENQ_WATCH_NONE,
   DEVENQ_WATCH_CHECK,
   DEVENQ_WATCH_PROFILE,
};

/* An address in a note is a generic pointer (lower/lower_generic.c), whose upper half may be a tag.
 */
#define DEVENQ_LOCAL_TAG   0x50000000
#define DEVENQ_PRIVATE_TAG 0x90000000

/* Each element of a value has a 32-bit shadow, which is 0 if the element is set. Otherwise the low
 * bits say which of its bytes are unset, and the others are its origin: the site that made it so,
 * or a number with the top bit set that the watcher has given to a read of unset memory.
 */
#define DEVENQ_UNSET_BYTES  0xffu
#define DEVENQ_ORIGIN_SHIFT 8
#define DEVENQ_READ_ORIGIN  (1u << 23)

/* A wider access takes several notes. */
#define DEVENQ_NOTE_ELEMENTS 4
#define DEVENQ_NOTE_B        16

/* Each comment lists the operands, and then any results. An address takes two VGPRs, as does all
 * that has "64" after it. A pointer is two addresses: a base, from which the program has derived
 * the pointer by adding to it, and then the pointer itself.
 */
enum devenq_note_kind {
   /* It makes no note, and is only the origin of a variable's first, unset value. */
   DEVENQ_NOTE_ORIGIN,

   /* Command, local linear id, dimensions, groups 64, local size x 3, global id 64 x 3. */
   DEVENQ_NOTE_ENTER,
   DEVENQ_NOTE_DECLARE, /* the variable's address */

   /* These give whether the access may go ahead. */
   DEVENQ_NOTE_LOAD,   /* a pointer; also gives the shadows */
   DEVENQ_NOTE_STORE,  /* a pointer, the elements, their shadows */
   DEVENQ_NOTE_UPDATE, /* the same for an atomic, which also gives the old shadow */
   DEVENQ_NOTE_READ,   /* a pointer, bytes 64 */
   DEVENQ_NOTE_WRITE,  /* a pointer, bytes 64 */
   DEVENQ_NOTE_FILL,   /* a pointer, bytes 64, the byte, its shadow */
   DEVENQ_NOTE_COPY,   /* a pointer, bytes 64, a pointer to the source */

   DEVENQ_NOTE_INDEX,      /* an offset 64 into an array that is a member of a struct */
   DEVENQ_NOTE_ASYNC_COPY, /* nothing; `detail` says whether one begins here or ends */
   DEVENQ_NOTE_USE,        /* a shadow; `detail` is an enum devenq_use */

   /* An address. They come before an atomic write and after an atomic read. */
   DEVENQ_NOTE_RELEASE,
   DEVENQ_NOTE_ACQUIRE,
   DEVENQ_NOTE_FENCE, /* a memory_order, a memory_scope */

   /* The flags of the barrier, or 0 for another function. `detail` is the function's name. */
   DEVENQ_NOTE_GROUP_CALL,
   DEVENQ_NOTE_SUB_GROUP_CALL,

   /* The flags, the length of the wait list, its address, that of the local sizes; gives the number
    * of the command. `detail` is the block's routine, or 0 for a marker.
    */
   DEVENQ_NOTE_ENQUEUE,

   /* The command, the status, whether the range was empty, the address of the event. `detail` says
    * whether the program ignores the status.
    */
   DEVENQ_NOTE_ENQUEUED,
   DEVENQ_NOTE_CAPTURE, /* an address that a child is given */
   DEVENQ_NOTE_EVENT,   /* an event 64; `detail` is an enum devenq_event_use */

   /* A pipe 64, a reserve_id_t 64, and a number of packets, an index or nothing. */
   DEVENQ_NOTE_RESERVE,
   DEVENQ_NOTE_PACKET,
   DEVENQ_NOTE_COMMIT, /* `detail` says whether each wave of the group makes this call */

   DEVENQ_NUM_NOTE_KINDS,
};

/* What an unset value decides. */
enum devenq_use {
   DEVENQ_USE_ADDRESS,
   DEVENQ_USE_BRANCH,
   DEVENQ_USE_RESULT,
};

enum devenq_event_use {
   DEVENQ_EVENT_CREATE,
   DEVENQ_EVENT_RETAIN,
   DEVENQ_EVENT_RELEASE,
   DEVENQ_EVENT_SET,
   DEVENQ_EVENT_OTHER,
};

/* Clang's values, as a fence has them. */
#define DEVENQ_ORDER_ACQUIRE     2
#define DEVENQ_ORDER_RELEASE     3
#define DEVENQ_ORDER_ACQ_REL     4
#define DEVENQ_SCOPE_WORK_GROUP  1
#define DEVENQ_SCOPE_DEVICE      2
#define DEVENQ_SCOPE_ALL_DEVICES 3

/* After an enqueue, a profiled program writes one word to the thread trace: the block's routine,
 * shifted by this, above the number of children.
 */
#define DEVENQ_ROUTINE_SHIFT 8

/* Among which work-items an access is atomic. */
enum devenq_reach {
   DEVENQ_REACH_NONE,
   DEVENQ_REACH_GROUP,
   DEVENQ_REACH_DEVICE,
};

/* In the tables, a string is an offset into DEVENQ_STRINGS, and other records go by their numbers.
 * The first string is empty, and the first place is unknown.
 */
struct devenq_site {
   uint8_t kind;  /* enum devenq_note_kind */
   uint8_t reach; /* enum devenq_reach */
   uint8_t num_elements, element_B;
   uint32_t place;
   uint32_t variable; /* that its pointer is derived from */

   /* For a copy, the source's variable. For a release or an acquire, whether the atomic is one
    * itself, and not only through a fence. For an update, whether it replaces the value.
    */
   uint32_t detail;
};

struct devenq_source_file {
   uint32_t name, text;
};

struct devenq_source_place {
   uint32_t file, line;
   uint32_t caller; /* the place of the call that it was inlined at, or 0 */
};

/* The first two variables stand for memory that has no one variable. */
#define DEVENQ_ANY_VARIABLE 0 /* The watcher must look the base up. */
#define DEVENQ_OWN_MEMORY   1 /* It is the library's or the driver's, and is not checked. */

enum devenq_variable_kind {
   DEVENQ_PRIVATE_VARIABLE,
   DEVENQ_LOCAL_VARIABLE,
   DEVENQ_PROGRAM_VARIABLE,
   DEVENQ_CONSTANT_VARIABLE,
   DEVENQ_ARGUMENT,
   DEVENQ_MEMBER, /* an array in a struct */
};

struct devenq_variable {
   uint32_t kind; /* enum devenq_variable_kind */
   uint32_t name;
   uint32_t size_B;
   uint32_t position; /* an argument's number, or an offset among the program's variables */
};

/* Why a block is not a task. */
enum devenq_obstacle {
   DEVENQ_NO_OBSTACLE,
   DEVENQ_OBSTACLE_UNOPTIMISED,
   DEVENQ_OBSTACLE_LOCAL_MEMORY,
   DEVENQ_OBSTACLE_DENORMALS,
   DEVENQ_OBSTACLE_OPERATION,
   DEVENQ_OBSTACLE_WAIT,
   DEVENQ_OBSTACLE_SIZE,
};

/* What the back end says that an entry point needs. */
enum devenq_resource {
   DEVENQ_VGPRS,
   DEVENQ_SGPRS,
   DEVENQ_SPILLED_VGPRS,
   DEVENQ_SPILLED_SGPRS,
   DEVENQ_SCRATCH_B,
   DEVENQ_OCCUPANCY,
   DEVENQ_NUM_RESOURCES,
};

/* A kernel or a block. The kernels come first, then the task kernel, and then the blocks. */
struct devenq_routine {
   uint32_t name; /* a kernel's own, or that of the function which a block was written in */
   uint32_t place;
   uint32_t first_arg, num_args; /* among the variables */

   /* Only a profile has these. */
   uint32_t debug_name; /* what the debug information calls it */
   uint32_t obstacle;   /* enum devenq_obstacle */
   uint32_t obstacle_place;
   uint32_t resources[DEVENQ_NUM_RESOURCES];
};

enum devenq_table {
   DEVENQ_STRINGS,
   DEVENQ_FILES,
   DEVENQ_PLACES,
   DEVENQ_VARIABLES,
   DEVENQ_ROUTINES,
   DEVENQ_SITES,
   DEVENQ_NUM_TABLES,
};

/* All are empty in a program that is not watched. */
struct devenq_notes {
   struct util_dynarray tables[DEVENQ_NUM_TABLES];
};

#define DEVENQ_TABLE(record, table, type)                                                          \
   static inline type *devenq_##record##_at(const struct devenq_notes *notes, unsigned index)      \
   {                                                                                               \
      return (type *)notes->tables[table].data + index;                                            \
   }                                                                                               \
   static inline unsigned devenq_num_##record##s(const struct devenq_notes *notes)                 \
   {                                                                                               \
      return notes->tables[table].size / sizeof(type);                                             \
   }

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type. */
DEVENQ_TABLE(string, DEVENQ_STRINGS, const char)
DEVENQ_TABLE(file, DEVENQ_FILES, struct devenq_source_file)
DEVENQ_TABLE(place, DEVENQ_PLACES, struct devenq_source_place)
DEVENQ_TABLE(variable, DEVENQ_VARIABLES, struct devenq_variable)
DEVENQ_TABLE(routine, DEVENQ_ROUTINES, struct devenq_routine)
DEVENQ_TABLE(site, DEVENQ_SITES, struct devenq_site)
/* NOLINTEND(bugprone-macro-parentheses) */
