/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The checker's hooks: the life of a launch, and the way from a note to the code that takes it. */

#include "check.h"

/* The commands that have not ended, by the numbers that their work-items give. */
static struct hash_table_u64 *commands;

struct command *
devenq_create_command(struct tree *tree, uint32_t routine)
{
   static uint32_t last_number;
   struct command *command = rzalloc(tree, struct command);

   command->tree = tree;
   command->routine = routine;
   command->number = ++last_number ?: ++last_number;
   util_dynarray_init(&command->waits, command);
   list_addtail(&command->link, &tree->commands);

   commands = commands ? commands : _mesa_hash_table_u64_create(NULL);
   _mesa_hash_table_u64_insert(commands, command->number, command);
   return command;
}

struct command *
devenq_find_command(uint32_t number)
{
   return _mesa_hash_table_u64_search(commands, number);
}

/* Reports may still name it, so it lasts as long as its tree. */
void
devenq_forget_command(struct command *command)
{
   _mesa_hash_table_u64_remove(commands, command->number);
   list_del(&command->link);
}

static void
add_code(struct devenq_watched_code *code, const struct devenq_watched_upload *upload)
{
   code->line_numbers = rzalloc_array(code, uint32_t, devenq_num_places(&code->notes));

   if (!code->is_scheduler && !devenq_num_sites(&code->notes)) {
      static const char text[] = "a program binary has no IR, so its kernels are not checked";
      FILE *stream = devenq_begin_message();

      fprintf(stream,
              devenq_watch_options.is_json ? "{\"warning\": \"%s\"}\n"
                                           : "devenq-run: warning: %s\n",
              text);
      devenq_end_message(stream);
   }
}

static uint32_t
begin_launch(struct devenq_watched_code *code, unsigned kernel,
             const struct devenq_watched_arg *args, uint64_t globals)
{
   struct tree *tree = rzalloc(NULL, struct tree);

   tree->code = code;
   tree->notes = &code->notes;
   tree->pool.mem_ctx = tree;
   tree->gates = _mesa_hash_table_u64_create(tree);
   tree->events = _mesa_hash_table_u64_create(tree);
   tree->unset_read_numbers = _mesa_hash_table_u64_create(tree);
   tree->history = devenq_new_history(tree);
   list_inithead(&tree->commands);
   util_dynarray_init(&tree->objects, tree);
   util_dynarray_init(&tree->groups, tree);
   util_dynarray_init(&tree->unset_reads, tree);

   simple_mtx_lock(&devenq_watch_lock);
   tree->root = devenq_create_command(tree, kernel);
   if (devenq_num_sites(tree->notes)) {
      tree->root->args = ralloc_memdup(
         tree, args, devenq_routine_at(tree->notes, kernel)->num_args * sizeof(*args));
      devenq_list_objects(tree, globals);
   }
   simple_mtx_unlock(&devenq_watch_lock);
   return tree->root->number;
}

static void
end_launch(uint32_t number, bool has_run)
{
   simple_mtx_lock(&devenq_watch_lock);
   struct tree *tree = devenq_find_command(number)->tree;
   list_for_each_entry_safe (struct command, command, &tree->commands, link)
      devenq_forget_command(command);
   simple_mtx_unlock(&devenq_watch_lock);

   ralloc_free(tree);
}

/* Most notes are taken lane by lane, and the others once for a wave. */
static const struct {
   void (*for_lane)(const struct note *note);
   void (*for_wave)(const struct note *first, uint64_t lanes);
} takers[DEVENQ_NUM_NOTE_KINDS] = {
   [DEVENQ_NOTE_DECLARE] = {.for_wave = devenq_on_declare},
   [DEVENQ_NOTE_LOAD] = {devenq_on_value},
   [DEVENQ_NOTE_STORE] = {devenq_on_value},
   [DEVENQ_NOTE_UPDATE] = {devenq_on_value},
   [DEVENQ_NOTE_READ] = {devenq_on_bytes},
   [DEVENQ_NOTE_WRITE] = {devenq_on_bytes},
   [DEVENQ_NOTE_FILL] = {devenq_on_bytes},
   [DEVENQ_NOTE_COPY] = {devenq_on_bytes},
   [DEVENQ_NOTE_INDEX] = {devenq_on_index},
   [DEVENQ_NOTE_ASYNC_COPY] = {.for_wave = devenq_on_async_copy},
   [DEVENQ_NOTE_USE] = {devenq_on_use},
   [DEVENQ_NOTE_RELEASE] = {devenq_on_release},
   [DEVENQ_NOTE_ACQUIRE] = {devenq_on_acquire},
   [DEVENQ_NOTE_FENCE] = {devenq_on_fence},
   [DEVENQ_NOTE_GROUP_CALL] = {.for_wave = devenq_on_group_call},
   [DEVENQ_NOTE_SUB_GROUP_CALL] = {.for_wave = devenq_on_sub_group_call},
   [DEVENQ_NOTE_ENQUEUE] = {devenq_on_enqueue},
   [DEVENQ_NOTE_ENQUEUED] = {devenq_on_enqueued},
   [DEVENQ_NOTE_CAPTURE] = {devenq_on_capture},
   [DEVENQ_NOTE_EVENT] = {devenq_on_event},
   [DEVENQ_NOTE_RESERVE] = {devenq_on_reserve},
   [DEVENQ_NOTE_PACKET] = {devenq_on_reserved},
   [DEVENQ_NOTE_COMMIT] = {devenq_on_reserved},
};

static void
take_note(struct wave *wave, uint64_t lanes)
{
   struct note note = {.wave = wave, .lane = ffsll(lanes) - 1};

   note.site = devenq_site_at(wave->tree->notes, wave->sim->vgprs[0][note.lane]);
   if (takers[note.site->kind].for_wave) {
      takers[note.site->kind].for_wave(&note, lanes);
      return;
   }

   while (lanes) {
      note.lane = u_bit_scan64(&lanes);
      takers[note.site->kind].for_lane(&note);
   }
}

/* The back end may run a short branch with no lanes. A wave's first note is always its entry. */
static void
on_trace_data(struct sim_watched_wave *sim, uint32_t m0, uint64_t lanes)
{
   if (!lanes)
      return;

   simple_mtx_lock(&devenq_watch_lock);
   if (sim->data)
      take_note(sim->data, lanes);
   else
      devenq_enter_wave(sim, lanes);
   simple_mtx_unlock(&devenq_watch_lock);
}

static void
on_end(struct sim_watched_wave *sim)
{
   if (sim->data) {
      simple_mtx_lock(&devenq_watch_lock);
      devenq_end_wave(sim->data);
      simple_mtx_unlock(&devenq_watch_lock);
   }
}

const struct devenq_tool devenq_checker = {
   .runtime =
      {
         .watch = DEVENQ_WATCH_CHECK,
         .begin_launch = begin_launch,
         .end_launch = end_launch,
         .add_svm = devenq_add_svm,
         .free_svm = devenq_free_svm,
      },
   .simulator = {.trace_data = on_trace_data, .end = on_end},
   .add_code = add_code,
   .finish = devenq_print_summary,
};
