/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Finds the buffer, the allocation or the variable that a pointer belongs to, and checks an access
 * against it.
 */

#include "check.h"
#include "util/rb_tree.h"

/* No memory is mapped below this. */
#define NULL_PAGE_B 4096

/* One that is freed stays until another takes its addresses. */
struct allocation {
   struct rb_node node;
   struct object object;
};

static struct rb_tree allocations;

static struct object *
object_of(const struct rb_node *node)
{
   return node ? &rb_node_data(struct allocation, node, node)->object : NULL;
}

/* Allocations do not overlap, so one that overlaps the range equals it. */
static int
compare_with_range(const struct rb_node *node, const void *key)
{
   const struct object *object = object_of(node), *range = key;

   return range->start + range->size_B <= object->start
             ? -1
             : range->start >= object->start + object->size_B;
}

static int
compare(const struct rb_node *a, const struct rb_node *b)
{
   return compare_with_range(a, object_of(b));
}

static struct object *
find_svm(uint64_t address)
{
   return object_of(rb_tree_search(&allocations, &(struct object){.start = address, .size_B = 1},
                                   compare_with_range));
}

void
devenq_add_svm(const void *start, size_t size_B, bool is_read_only)
{
   struct allocation *allocation = rzalloc(NULL, struct allocation);

   allocation->object = (struct object){
      .start = (uintptr_t)start, .size_B = size_B, .is_read_only = is_read_only, .is_svm = true};

   simple_mtx_lock(&devenq_watch_lock);
   for (struct rb_node *old;
        (old = rb_tree_search(&allocations, &allocation->object, compare_with_range));) {
      rb_tree_remove(&allocations, old);
      ralloc_free(old);
   }
   rb_tree_insert(&allocations, &allocation->node, compare);
   simple_mtx_unlock(&devenq_watch_lock);
}

void
devenq_free_svm(const void *start)
{
   simple_mtx_lock(&devenq_watch_lock);
   find_svm((uintptr_t)start)->is_freed = true;
   simple_mtx_unlock(&devenq_watch_lock);
}

/* For a variable whose address the compiler could name, that address is the base. */
static struct object
known_object(const struct tree *tree, const struct command *command, uint32_t variable,
             uint64_t base)
{
   const struct devenq_variable *record = devenq_variable_at(tree->notes, variable);
   const struct devenq_watched_arg *arg =
      record->kind == DEVENQ_ARGUMENT ? &command->args[record->position] : NULL;

   return (struct object){
      .start = base,
      .size_B = arg ? arg->size_B : record->size_B,
      .variable = variable,
      .is_read_only = arg ? arg->is_read_only : record->kind == DEVENQ_CONSTANT_VARIABLE,
      .is_svm = arg && arg->is_svm,
   };
}

void
devenq_list_objects(struct tree *tree, uint64_t globals)
{
   const struct devenq_routine *kernel = devenq_routine_at(tree->notes, tree->root->routine);

   for (unsigned i = 0; i < kernel->num_args; i++) {
      if (tree->root->args[i].address) {
         util_dynarray_append(
            &tree->objects, struct object,
            known_object(tree, tree->root, kernel->first_arg + i, tree->root->args[i].address));
      }
   }
   for (unsigned i = 0; globals && i < devenq_num_variables(tree->notes); i++) {
      const struct devenq_variable *variable = devenq_variable_at(tree->notes, i);

      if (variable->kind == DEVENQ_PROGRAM_VARIABLE || variable->kind == DEVENQ_CONSTANT_VARIABLE)
         util_dynarray_append(&tree->objects, struct object,
                              known_object(tree, tree->root, i, globals + variable->position));
   }
}

/* A private variable has the same address in every lane. */
void
devenq_on_declare(const struct note *note, uint64_t lanes)
{
   struct wave *wave = note->wave;

   util_dynarray_append(
      &wave->objects, struct object,
      known_object(wave->tree, wave->group->command, note->site->variable, wide_operand(note, 0)));
}

static bool
holds(const struct object *object, const struct access *access)
{
   return access->size_B <= object->size_B &&
          access->address - object->start <= object->size_B - access->size_B;
}

/* The best objects so far for a pointer that came from memory, as a block's captures do. */
struct search {
   const struct access *access;
   uint64_t base;
   const struct object *with_both, *with_base, *with_access;
};

static void
consider(struct search *search, const struct object *object)
{
   if (!object)
      return;

   /* A pointer to the end of an array belongs to it too. */
   const bool has_base = search->base - object->start <= object->size_B;

   if (has_base && holds(object, search->access)) {
      if (!search->with_both || search->with_both->is_read_only)
         search->with_both = object;
   } else if (has_base) {
      if (!search->with_base || object->start == search->base)
         search->with_base = object;
   } else if (holds(object, search->access)) {
      search->with_access = object;
   }
}

static const struct object *
look_up(const struct access *access, uint64_t base)
{
   struct wave *wave = access->note->wave;
   const bool is_global = access->space == SIM_SPACE_GLOBAL;
   struct search search = {.access = access, .base = base};

   util_dynarray_foreach (is_global ? &wave->tree->objects : &wave->objects, struct object,
                          object) {
      consider(&search, object);
      if (search.with_both && !search.with_both->is_read_only)
         return search.with_both;
   }
   for (unsigned i = 0; is_global && !search.with_both && i < 3; i++)
      consider(&search, find_svm(i < 2 ? base - i : access->address));
   if (search.with_both)
      return search.with_both;

   /* Programs keep pointers that are a little outside their arrays, to index from 1 for instance.
    * So only a pointer to the very start of an object is sure to be meant for that one.
    */
   const bool is_sure = search.with_base && search.with_base->start == base;
   return is_sure || !search.with_access ? search.with_base : search.with_access;
}

const char *
devenq_describe_memory(void *mem_ctx, const struct tree *tree, const struct object *object,
                       uint64_t address, struct report *report)
{
   static const char *const kinds[] = {
      [DEVENQ_PRIVATE_VARIABLE] = "private variable",
      [DEVENQ_LOCAL_VARIABLE] = "local variable",
      [DEVENQ_PROGRAM_VARIABLE] = "program variable",
      [DEVENQ_CONSTANT_VARIABLE] = "constant",
      [DEVENQ_ARGUMENT] = "buffer",
      [DEVENQ_MEMBER] = "member array",
   };
   const struct devenq_variable *variable = devenq_variable_at(tree->notes, object->variable);
   const char *name = devenq_string_at(tree->notes, variable->name);
   const bool is_argument = variable->kind == DEVENQ_ARGUMENT;
   const char *kind = object->is_svm ? "SVM allocation"
                      : is_argument && space_of(object->start) == SIM_SPACE_LDS
                         ? "local argument"
                         : kinds[variable->kind];

   report->variable = *name ? name : NULL;
   report->has_offset = true;
   report->offset_B = address - object->start;

   if (*name)
      return ralloc_asprintf(mem_ctx, "%s '%s'", kind, name);
   return is_argument ? ralloc_asprintf(mem_ctx, "the %s in argument %u", kind, variable->position)
                      : ralloc_asprintf(mem_ctx, "%s %s", object->is_svm ? "an" : "a", kind);
}

static void
report_access(const struct access *access, bool has_object, bool writes)
{
   static const char *const elsewhere[] = {
      [SIM_SPACE_GLOBAL] = "in none of the launch's buffers, SVM allocations or variables",
      [SIM_SPACE_LDS] = "in local memory, but in none of this group's variables",
      [SIM_SPACE_SCRATCH] = "in private memory, but in none of this work-item's variables",
   };
   const struct tree *tree = access->note->wave->tree;
   const struct object *object = &access->object;
   struct report report = {
      .mistake = has_object && object->is_freed        ? USE_AFTER_FREE
                 : has_object && holds(object, access) ? READ_ONLY
                                                       : OUT_OF_BOUNDS,
      .sides = {side_of(access->note, writes ? "written" : "read")},
   };
   if (devenq_is_repeat(tree, &report))
      return;

   void *mem_ctx = ralloc_context(NULL);
   const char *what = ralloc_asprintf(mem_ctx, "%s of %" PRIu64 " %s", writes ? "write" : "read",
                                      access->size_B, access->size_B == 1 ? "byte" : "bytes");

   if (access->address < NULL_PAGE_B || (has_object && !object->start)) {
      devenq_report(tree, &report, "%s at offset %" PRId64 " from a null pointer", what,
                    access->address);
   } else if (!has_object) {
      devenq_report(tree, &report, "%s at 0x%" PRIx64 ", which is %s", what,
                    access->space == SIM_SPACE_GLOBAL ? access->address : (uint32_t)access->address,
                    elsewhere[access->space]);
   } else {
      const char *memory = devenq_describe_memory(mem_ctx, tree, object, access->address, &report);

      devenq_report(tree, &report, "%s at offset %" PRId64 " of %s, which %s", what,
                    report.offset_B, memory,
                    report.mistake == USE_AFTER_FREE ? "has been freed"
                    : report.mistake == READ_ONLY
                       ? "is read-only"
                       : ralloc_asprintf(mem_ctx, "has %" PRIu64 " bytes", object->size_B));
   }
   ralloc_free(mem_ctx);
}

void
devenq_on_index(const struct note *note)
{
   const struct tree *tree = note->wave->tree;
   const struct object member =
      known_object(tree, note->wave->group->command, note->site->variable, 0);
   struct report report = {.mistake = OUT_OF_BOUNDS, .sides = {side_of(note, "indexed")}};

   if (wide_operand(note, 0) < member.size_B || devenq_is_repeat(tree, &report))
      return;

   void *mem_ctx = ralloc_context(NULL);
   const char *memory =
      devenq_describe_memory(mem_ctx, tree, &member, wide_operand(note, 0), &report);

   devenq_report(tree, &report, "access at offset %" PRId64 " of %s, which has %" PRIu64 " bytes",
                 report.offset_B, memory, member.size_B);
   ralloc_free(mem_ctx);
}

/* Narrow pointers wrap round at 32 bits. This keeps them close to their tag. */
static uint64_t
normalise(enum sim_space space, uint64_t address)
{
   const uint64_t tag = space == SIM_SPACE_LDS ? DEVENQ_LOCAL_TAG : DEVENQ_PRIVATE_TAG;
   return space == SIM_SPACE_GLOBAL ? address : (tag << 32) + (int32_t)address;
}

bool
devenq_find_access(const struct note *note, unsigned first_operand, uint32_t variable,
                   uint64_t size_B, bool writes, struct access *access)
{
   const struct wave *wave = note->wave;
   const enum sim_space space = space_of(wide_operand(note, first_operand));
   const uint64_t base = normalise(space, wide_operand(note, first_operand));
   bool has_object = true;

   *access = (struct access){.note = note,
                             .space = space,
                             .size_B = size_B,
                             .address = normalise(space, wide_operand(note, first_operand + 2))};
   if (variable == DEVENQ_OWN_MEMORY || !size_B) {
      access->object.variable = DEVENQ_OWN_MEMORY;
      return true;
   }

   if (variable != DEVENQ_ANY_VARIABLE)
      access->object = known_object(wave->tree, wave->group->command, variable, base);
   if (variable == DEVENQ_ANY_VARIABLE || access->object.is_svm) {
      const struct object *found = look_up(access, base);

      if ((has_object = found)) {
         access->object = *found;
         access->object.variable = variable == DEVENQ_ANY_VARIABLE ? found->variable : variable;
      }
   }

   if (likely(has_object && holds(&access->object, access) && !access->object.is_freed &&
              !(writes && access->object.is_read_only)))
      return true;

   report_access(access, has_object, writes);

   /* A write to a read-only buffer works on a Radeon, and the program may count on that. */
   return has_object && holds(&access->object, access) && !access->object.is_freed;
}
