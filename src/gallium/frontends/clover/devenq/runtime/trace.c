/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Writes launch trees in Chrome's trace format, which Perfetto reads. A tree is a
 * process. Its first track has the root and the scheduler's rounds, and the others
 * have the children of a round, one each.
 */

#include "trace.h"

#include <errno.h>
#include <inttypes.h>

#include "c11/threads.h"
#include "util/hash_table.h"
#include "util/log.h"
#include "util/ralloc.h"
#include "util/u_debug.h"

#include "failures.h"

DEBUG_GET_ONCE_OPTION(trace_path, "DEVENQ_TRACE", "")

/* The root, or a child that has been enqueued. */
struct kernel_run {
   struct pipe_trace_record enqueued;
   uint32_t id;
   uint64_t start_ns;
   unsigned track, dispatch;
};

struct devenq_tree_trace {
   const char *name;
   const struct devenq_code *code;
   unsigned number;
   unsigned clock_kHz;

   struct kernel_run root;
   struct hash_table_u64 *children; /* by id */
   struct util_dynarray running;    /* those that started in this round */
   struct util_dynarray failures;
   unsigned num_rounds, num_tracks;
   unsigned first_dispatch, num_dispatches; /* of this round */
};

/* NULL if no file is wanted. It is never closed, as trees may run until the very end. */
static FILE *file;

static void
open_file(void)
{
   const char *path = debug_get_option_trace_path();

   if (*path && !(file = fopen(path, "we")))
      mesa_loge("cannot write %s: %s", path, strerror(errno));
   if (file)
      fputc('[', file);
}

/* The file ends in a bracket after every flush, so it is valid however the process ends. */
static void
flush_file(void)
{
   static const char end[] = "\n]\n";

   if (ftell(file) >= 0 && fputs(end, file) >= 0)
      fseek(file, -(long)strlen(end), SEEK_CUR);
   fflush(file);
}

/* Writes a name from the program's source, within a JSON string. clang takes only UTF-8. */
static void
write_text(const char *text)
{
   for (const unsigned char *c = (const unsigned char *)text; *c; c++)
      fprintf(file, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
}

/* Times are in microseconds. "%f" would follow the application's locale. */
#define US_FORMAT "%" PRIu64 ".%03u"
#define US(ns)    (ns) / 1000, (unsigned)((ns) % 1000)

/* The caller adds the other fields, and the closing brace. */
static void
begin_event(const struct devenq_tree_trace *trace, char phase, unsigned track, uint64_t ns)
{
   static bool is_first = true;

   fprintf(file, "%s\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"ts\":" US_FORMAT ",",
           is_first ? "" : ",", phase, trace->number, track, US(ns));
   is_first = false;
}

static void
name_track(const struct devenq_tree_trace *trace, unsigned track, const char *name)
{
   begin_event(trace, 'M', track, 0);
   fprintf(file, "\"name\":\"thread_name\",\"args\":{\"name\":\"%s\"}}", name);
}

static void
write_sizes(const char *name, const uint32_t *sizes, unsigned dims)
{
   fprintf(file, ",\"%s\":[", name);
   for (unsigned i = 0; i < MIN2(dims, 3); i++)
      fprintf(file, i ? ",%u" : "%u", sizes[i]);
   fputc(']', file);
}

static uint64_t
to_ns(const struct devenq_tree_trace *trace, uint64_t ticks)
{
   const unsigned kHz = trace->clock_kHz;
   return ticks / kHz * 1000000 + ticks % kHz * 1000000 / kHz;
}

/* The root stands in for a kernel whose record was dropped. */
static const struct kernel_run *
find_parent(const struct devenq_tree_trace *trace, uint32_t id)
{
   const struct kernel_run *run = _mesa_hash_table_u64_search(trace->children, id);
   return run ? run : &trace->root;
}

static void
on_failure(struct devenq_tree_trace *trace, const struct pipe_trace_record *record)
{
   const char *reason = devenq_failure_reason(record->enqueue.status);
   const char *call = record->enqueue.block < trace->code->program->num_blocks ? "enqueue_kernel"
                                                                               : "enqueue_marker";

   if (devenq_debug(DEVENQ_DEBUG_FAILURES))
      devenq_count_failure(&trace->failures, call, record->enqueue.line, record->enqueue.status);

   if (file) {
      begin_event(trace, 'i', find_parent(trace, record->id)->track, to_ns(trace, record->ticks));
      fprintf(file,
              "\"cat\":\"failure\",\"name\":\"%s failed\","
              "\"args\":{\"parent\":%u,\"line\":%u,\"reason\":\"%s\"}}",
              call, record->id, record->enqueue.line, reason);
   }
}

static void
on_enqueue(struct devenq_tree_trace *trace, const struct pipe_trace_record *record, uint32_t id)
{
   struct kernel_run *child = rzalloc(trace, struct kernel_run);

   if (child && record->enqueue.block < trace->code->program->num_blocks) {
      child->enqueued = *record;
      child->id = id;
      _mesa_hash_table_u64_insert(trace->children, id, child);
   }
}

static void
on_start(struct devenq_tree_trace *trace, const struct pipe_trace_record *record)
{
   struct kernel_run *child = _mesa_hash_table_u64_search(trace->children, record->id);
   if (!child)
      return;

   util_dynarray_append(&trace->running, struct kernel_run *, child);
   child->start_ns = to_ns(trace, record->ticks);
   child->track = util_dynarray_num_elements(&trace->running, struct kernel_run *);
   child->dispatch = trace->first_dispatch + record->dispatch;
}

static void
write_child(struct devenq_tree_trace *trace, const struct kernel_run *child, uint64_t end_ns)
{
   const struct pipe_trace_record *record = &child->enqueued;
   const struct devenq_block *block = &trace->code->program->blocks[record->enqueue.block];
   const struct kernel_run *parent = find_parent(trace, record->id);
   const uint64_t enqueued_ns = to_ns(trace, record->ticks);

   while (trace->num_tracks < child->track)
      name_track(trace, ++trace->num_tracks, "children");

   begin_event(trace, 'X', child->track, child->start_ns);
   fprintf(file, "\"dur\":" US_FORMAT ",\"cat\":\"child\",\"name\":\"",
           US(end_ns - child->start_ns));
   write_text(block->function);
   fprintf(file, ":%u\",\"args\":{\"function\":\"", block->line);
   write_text(block->function);
   fprintf(file,
           "\",\"id\":%u,\"parent\":%u,\"line\":%u,\"dispatch\":%u,\"enqueued_us\":" US_FORMAT,
           child->id, record->id, block->line, child->dispatch, US(enqueued_ns));
   write_sizes("global_size", record->enqueue.global_size, record->enqueue.dims);
   write_sizes("local_size", record->enqueue.local_size, record->enqueue.dims);
   fputs("}}", file);

   /* The arrow. A later group of the parent may have enqueued before its first one started. */
   begin_event(trace, 's', parent->track, MAX2(enqueued_ns, parent->start_ns));
   fprintf(file, "\"cat\":\"enqueue\",\"name\":\"enqueue\",\"id\":\"%u.%u\"}", trace->number,
           child->id);
   begin_event(trace, 'f', child->track, child->start_ns);
   fprintf(file, "\"cat\":\"enqueue\",\"name\":\"enqueue\",\"id\":\"%u.%u\",\"bp\":\"e\"}",
           trace->number, child->id);
}

static void
write_root(const struct devenq_tree_trace *trace, uint64_t end_ns)
{
   begin_event(trace, 'M', 0, 0);
   fprintf(file, "\"name\":\"process_name\",\"args\":{\"name\":\"tree %u: ", trace->number);
   write_text(trace->name);
   fputs("\"}}", file);
   name_track(trace, 0, "root and scheduler");

   begin_event(trace, 'X', 0, trace->root.start_ns);
   fprintf(file, "\"dur\":" US_FORMAT ",\"cat\":\"root\",\"args\":{\"id\":0},\"name\":\"",
           US(end_ns - trace->root.start_ns));
   write_text(trace->name);
   fputs("\"}", file);
}

static void
end_running(struct devenq_tree_trace *trace, uint64_t end_ns)
{
   if (!trace->num_rounds)
      write_root(trace, end_ns);

   util_dynarray_foreach (&trace->running, struct kernel_run *, child)
      write_child(trace, *child, end_ns);
   util_dynarray_clear(&trace->running);
}

/* All that ran has ended by the time that the scheduler starts. */
static void
on_round(struct devenq_tree_trace *trace, const struct pipe_trace_record *record)
{
   const uint64_t start_ns = to_ns(trace, record->ticks);

   end_running(trace, start_ns);
   trace->num_rounds++;
   trace->first_dispatch += trace->num_dispatches;
   trace->num_dispatches = record->round.num_dispatches;

   begin_event(trace, 'X', 0, start_ns);
   fprintf(file,
           "\"dur\":" US_FORMAT ",\"cat\":\"scheduler\",\"name\":\"round\","
           "\"args\":{\"round\":%u,\"dispatches\":%u}}",
           US(to_ns(trace, record->round.duration_ticks)), trace->num_rounds,
           trace->num_dispatches);
   begin_event(trace, 'C', 0, start_ns);
   fprintf(file, "\"name\":\"queue\",\"args\":{\"commands\":%u}}", record->round.num_commands);
}

void
devenq_trace_add(struct devenq_tree_trace *trace, const struct pipe_launch_tree_result *result)
{
   if (file)
      flockfile(file);

   uint64_t last_ns = 0;
   trace->clock_kHz = result->clock_kHz;
   for (unsigned i = 0; i < result->num_records; i++) {
      const struct pipe_trace_record *record = &result->records[i];

      last_ns = MAX2(last_ns, to_ns(trace, record->ticks));

      /* The root has no record of its start, so the earliest that it wrote stands for that. */
      if (!trace->num_rounds)
         trace->root.start_ns = MIN2(trace->root.start_ns, to_ns(trace, record->ticks));

      if (record->kind == PIPE_TRACE_ENQUEUE && record->enqueue.status)
         on_failure(trace, record);
      else if (file && record->kind == PIPE_TRACE_ENQUEUE)
         on_enqueue(trace, record, result->first_id + i);
      else if (file && record->kind == PIPE_TRACE_START)
         on_start(trace, record);
      else if (file && record->kind == PIPE_TRACE_ROUND)
         on_round(trace, record);
   }

   /* No round follows the kernels that were running when the GPU stopped. */
   if (file && last_ns && result->state == PIPE_LAUNCH_TREE_LOST)
      end_running(trace, last_ns);

   if (file) {
      flush_file();
      funlockfile(file);
   }
   if (result->state != PIPE_LAUNCH_TREE_YIELDED)
      devenq_print_failures(&trace->failures, trace->name);
   if (result->num_dropped)
      mesa_logw("the trace of kernel '%s' lacks %u records", trace->name, result->num_dropped);
}

struct devenq_tree_trace *
devenq_trace_create(const char *name, const struct devenq_code *code)
{
   static once_flag once = ONCE_FLAG_INIT;
   static unsigned num_trees;

   call_once(&once, open_file);

   struct devenq_tree_trace *trace = rzalloc(NULL, struct devenq_tree_trace);
   if (!trace || !(trace->children = _mesa_hash_table_u64_create(trace))) {
      ralloc_free(trace);
      return NULL;
   }

   trace->name = name;
   trace->code = code;
   trace->number = p_atomic_inc_return(&num_trees);
   trace->root.start_ns = UINT64_MAX;
   util_dynarray_init(&trace->running, trace);
   util_dynarray_init(&trace->failures, trace);
   return trace;
}

bool
devenq_is_tracing(void)
{
   /* The checker numbers children in the field that a trace would use. */
   return (*debug_get_option_trace_path() || devenq_debug(DEVENQ_DEBUG_FAILURES)) &&
          devenq_wanted_watch() != DEVENQ_WATCH_CHECK;
}
