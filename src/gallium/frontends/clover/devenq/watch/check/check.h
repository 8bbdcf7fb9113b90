/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The checker. It follows a launch through its notes, and keeps what it must know of each command,
 * group and wave. Launches from the host are taken to be in order, so each is checked by itself.
 */

#pragma once

#include <inttypes.h>

#include "../watch.h"
#include "facts.h"
#include "util/bitscan.h"

/* A work-item of a launch, which may have ended. */
struct actor {
   uint32_t group; /* the number of its struct group_record, from 1; 0 is nobody */
   uint32_t item;  /* its local linear id */
};

/* An array whose parts exist only once they are touched. It starts as zeros but for these three. */
struct pages {
   void *mem_ctx;
   unsigned element_B;
   uint32_t first_word; /* that each element starts with */

   struct hash_table_u64 *table;
   uint64_t last_number;
   uint8_t *last_page;
};

/* Memory that a pointer may point into. */
struct object {
   uint64_t start, size_B;
   uint32_t variable; /* or DEVENQ_ANY_VARIABLE for SVM that is not an argument */
   bool is_read_only, is_svm, is_freed;
};

/* A kernel from the host, with all its descendants. It is a ralloc context, and owns the rest. */
struct tree {
   struct devenq_watched_code *code;
   const struct devenq_notes *notes;
   struct command *root;
   struct list_head commands; /* that have not ended */

   /* Its buffers and the program's variables, as struct object. */
   struct util_dynarray objects;
   struct util_dynarray groups; /* struct group_record */

   /* The time of an access. It goes up whenever something could pass order on to others. */
   uint32_t now;
   struct devenq_fact_pool pool;
   struct hash_table_u64 *gates;  /* struct gate, by address, for the scope of the device */
   struct hash_table_u64 *events; /* struct event, by handle */
   struct pages history;          /* of global memory, for races */

   struct util_dynarray unset_reads;
   struct hash_table_u64 *unset_read_numbers;
};

/* The root or a child. */
struct command {
   struct list_head link;
   struct tree *tree;
   uint32_t number;
   uint32_t routine;
   const struct devenq_watched_arg *args;

   /* Who enqueued it, where, and with which CLK_ENQUEUE_FLAGS_*. */
   struct actor parent;
   uint32_t place, flags;

   unsigned dimensions;
   uint64_t num_unended_groups; /* 0 until its first group starts */

   struct event *scope;        /* whose completion waits for it, or NULL */
   struct util_dynarray waits; /* struct event * */

   struct devenq_facts *known;     /* to all of its work-items */
   struct devenq_facts *final;     /* to any that have ended */
   struct command *first_follower; /* among the children that wait for it to end */
   struct command *next_follower;

   struct hash_table_u64 *reservations;
};

/* What a report needs of a group. */
struct group_record {
   const struct command *command;
   uint64_t first_id[3];
   uint16_t size[3];
};

/* Where a barrier has ordered the accesses to local memory, and to global, up to. */
struct barrier_times {
   uint32_t local, global;
};

/* A group that is running. It is a ralloc context. */
struct group {
   struct command *command;
   uint32_t number, size;
   unsigned num_unended_waves;

   struct barrier_times barrier;
   struct devenq_facts *known, *final;
   struct command *first_follower;
   struct hash_table_u64 *gates; /* for the scope of the group */

   /* The call of a barrier or a group function that some of its waves have arrived at. */
   struct meeting {
      const struct devenq_site *site, *other_site;
      struct actor first, other;
      unsigned num_waves, num_items, flags;
      struct devenq_facts *brought;
   } meeting;
   bool has_diverged;

   struct pages history, unset; /* of local memory */
};

/* An atomic object or a pipe, through which work-items pass on what they know. */
struct gate {
   struct devenq_facts *facts;
};

struct lane {
   struct devenq_facts *known;
   const struct gate *source; /* one that is sure to have all of `known`, or NULL */

   /* For each reach, what its last release fence has offered to its later atomic writes, and what
    * its atomic reads have found for its next acquire fence.
    */
   struct devenq_facts *offered[DEVENQ_REACH_DEVICE + 1], *found[DEVENQ_REACH_DEVICE + 1];
};

/* A wave that is running. It is a ralloc context. */
struct wave {
   struct sim_watched_wave *sim;
   struct tree *tree;
   struct group *group;
   unsigned first_item;
   uint64_t all_lanes;
   bool is_in_async_copy;

   struct barrier_times barrier;
   struct devenq_facts *known;
   struct lane *lanes; /* NULL until one of them uses order */

   struct util_dynarray objects; /* that it has declared */
   struct pages unset;           /* of private memory */
};

/* One lane's part of a note. */
struct note {
   struct wave *wave;
   const struct devenq_site *site;
   unsigned lane;
};

/* The operands are numbered from 0. */
static inline uint32_t
operand(const struct note *note, unsigned index)
{
   return note->wave->sim->vgprs[1 + index][note->lane];
}

static inline uint64_t
wide_operand(const struct note *note, unsigned index)
{
   return operand(note, index) | (uint64_t)operand(note, index + 1) << 32;
}

/* This overwrites the site or an operand. */
static inline void
set_result(const struct note *note, unsigned index, uint32_t value)
{
   note->wave->sim->vgprs[index][note->lane] = value;
}

static inline struct actor
actor_of(const struct note *note)
{
   return (struct actor){note->wave->group->number, note->wave->first_item + note->lane};
}

static inline const struct group_record *
group_record(const struct tree *tree, uint32_t number)
{
   return util_dynarray_element(&tree->groups, struct group_record, number - 1);
}

static inline uint32_t
site_number(const struct note *note)
{
   return note->site - devenq_site_at(note->wave->tree->notes, 0);
}

/* A pointer just below an array at offset 0 has borrowed from its tag. */
static inline enum sim_space
space_of(uint64_t address)
{
   const uint32_t tag = (address + (1u << 31)) >> 32;

   return tag == DEVENQ_LOCAL_TAG     ? SIM_SPACE_LDS
          : tag == DEVENQ_PRIVATE_TAG ? SIM_SPACE_SCRATCH
                                      : SIM_SPACE_GLOBAL;
}

static inline void
read_memory(const struct note *note, uint64_t address, void *to, unsigned size_B)
{
   const enum sim_space space = space_of(address);

   note->wave->sim->read(note->wave->sim, note->lane, space,
                         space == SIM_SPACE_GLOBAL ? address : (uint32_t)address, to, size_B);
}

/* A range of bytes that has been found to be inside its object. */
struct access {
   const struct note *note;
   struct object object;
   enum sim_space space;
   uint64_t address, size_B;
};

/* check.c */
struct command *devenq_create_command(struct tree *tree, uint32_t routine);
struct command *devenq_find_command(uint32_t number);
void devenq_forget_command(struct command *command);

/* pages.c */
#define PAGE_ELEMENTS 256
uint8_t *devenq_find_page(struct pages *pages, uint64_t number);

static inline void *
element_at(struct pages *pages, uint64_t index)
{
   const uint64_t number = index / PAGE_ELEMENTS;
   uint8_t *page = pages->last_page && pages->last_number == number
                      ? pages->last_page
                      : devenq_find_page(pages, number);

   return page + index % PAGE_ELEMENTS * pages->element_B;
}

/* report.c */

enum mistake {
   OUT_OF_BOUNDS,
   USE_AFTER_FREE,
   READ_ONLY,
   DATA_RACE,
   DIVERGENCE,
   UNSET_VALUE,
   UNCOMMITTED_RESERVATION,
   BAD_RESERVATION,
   RELEASED_EVENT,
   REFUSED_ENQUEUE,
   CAPTURED_POINTER,
};

/* Something that happened, such as "written" at a line by a work-item. */
struct side {
   const char *what; /* NULL if a report has no second side */
   uint32_t place;
   struct actor who;
};

struct report {
   enum mistake mistake;
   struct side sides[2];

   /* The memory that it is about, if any. */
   const char *variable;
   bool has_offset;
   int64_t offset_B;
};

/* Counts a mistake, and returns whether it has been made on the same lines before. */
bool devenq_is_repeat(const struct tree *tree, const struct report *report);

/* For one that is not. */
void devenq_report(const struct tree *tree, const struct report *report, const char *format, ...)
   PRINTFLIKE(3, 4);
void devenq_print_summary(void);

static inline struct side
side_of(const struct note *note, const char *what)
{
   return (struct side){what, note->site->place, actor_of(note)};
}

/* objects.c */
void devenq_add_svm(const void *start, size_t size_B, bool is_read_only);
void devenq_free_svm(const void *start);
void devenq_list_objects(struct tree *tree, uint64_t globals);
void devenq_on_index(const struct note *note);
void devenq_on_declare(const struct note *note, uint64_t lanes);

/* Takes a pointer from the operands, and reports any mistake. Returns whether the access can be
 * made. */
bool devenq_find_access(const struct note *note, unsigned first_operand, uint32_t variable,
                        uint64_t size_B, bool writes, struct access *access);

/* Returns a phrase such as "local variable 'tile'", and puts the name and the offset in a report.
 */
const char *devenq_describe_memory(void *mem_ctx, const struct tree *tree,
                                   const struct object *object, uint64_t address,
                                   struct report *report);

/* accesses.c */
void devenq_on_value(const struct note *note);
void devenq_on_bytes(const struct note *note);

/* races.c. `bytes` is what a write puts there, or NULL if that is not known. */
void devenq_check_races(const struct access *access, bool writes, const uint8_t *bytes);
void devenq_on_async_copy(const struct note *note, uint64_t lanes);
struct pages devenq_new_history(void *mem_ctx);

/* unset.c. These work on up to 8 bytes at an offset into an access. */
uint32_t devenq_load_shadow(const struct access *access, uint64_t offset_B, unsigned size_B);
void devenq_store_shadow(const struct access *access, uint64_t offset_B, unsigned size_B,
                         uint32_t shadow);
void devenq_report_unset(const struct note *note, uint32_t shadow, enum devenq_use use);
void devenq_on_use(const struct note *note);

/* order.c */

/* Whether an access that somebody made at that time is sure to have happened before this note. */
bool devenq_has_happened(const struct note *note, struct actor who, uint32_t time,
                         enum sim_space space);

/* Adds all that the work-item has done so far, and all that it knows of others. */
void devenq_pass_on(const struct note *note, struct devenq_facts **to);

/* Moves what the wave's lanes have each learnt to a set. */
void devenq_pool_lanes(struct wave *wave, struct devenq_facts **to);
void devenq_end_lanes(struct wave *wave);
void devenq_end_gates(struct group *group);
uint64_t devenq_group_unit(uint32_t group);
uint64_t devenq_command_unit(const struct command *command);
void devenq_on_release(const struct note *note);
void devenq_on_acquire(const struct note *note);
void devenq_on_fence(const struct note *note);

/* groups.c */
void devenq_enter_wave(struct sim_watched_wave *sim, uint64_t lanes);
void devenq_end_wave(struct wave *wave);
void devenq_on_group_call(const struct note *note, uint64_t lanes);
void devenq_on_sub_group_call(const struct note *note, uint64_t lanes);

/* commands.c */
void devenq_start_command(struct command *command);
void devenq_end_group(struct group *group);
void devenq_on_enqueue(const struct note *note);
void devenq_on_enqueued(const struct note *note);
void devenq_on_capture(const struct note *note);
void devenq_on_event(const struct note *note);

/* pipes.c */
void devenq_on_reserve(const struct note *note);
void devenq_on_reserved(const struct note *note);
void devenq_end_reservations(struct command *command);
