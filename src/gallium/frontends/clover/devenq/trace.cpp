/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Writes launch trees in Chrome's trace format, which Perfetto reads. A tree is a
 * process. Its first track has the root and the scheduler's rounds, and the others
 * have the children of a round, one each.
 */

#include <atomic>
#include <mutex>
#include <utility>

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>

#include "trace.hpp"

#include "util/log.h"
#include "util/u_debug.h"

namespace clover::devenq {

namespace {

namespace json = ::llvm::json;

enum {
   DEBUG_FAILURES = 1 << 0
};

const debug_named_value debug_names[] = {
   {"failures", DEBUG_FAILURES, "Print the reason for each enqueue that fails"},
   DEBUG_NAMED_VALUE_END,
};

struct settings {
   const char *path = debug_get_option_cached("DEVENQ_TRACE", "");
   bool print_failures = debug_get_flags_option("DEVENQ_DEBUG", debug_names, 0) & DEBUG_FAILURES;
};

const settings &
get_settings()
{
   static const settings value;
   return value;
}

/* It ends in a bracket after every flush, so it is valid however the process ends. */
class trace_file {
public:
   trace_file() : stream(get_settings().path, error)
   {
      if (error)
         mesa_loge("cannot write %s: %s", get_settings().path, error.message().c_str());
      else
         stream << "[";
   }

   void write(json::Object event)
   {
      if (!error)
         stream << std::exchange(separator, ",\n") << json::Value(std::move(event));
   }

   void flush()
   {
      if (!error && stream.supportsSeeking())
         stream.seek((stream << "\n]\n").tell() - 3);
   }

   std::mutex mutex;

private:
   std::error_code error;
   ::llvm::raw_fd_ostream stream;
   const char *separator = "\n";
};

/* Null if no file is wanted. It is never closed, as trees may run until the very end. */
trace_file *
file()
{
   static trace_file *const file = *get_settings().path ? new trace_file : nullptr;
   return file;
}

void
write(std::initializer_list<json::Object::KV> fields)
{
   if (file())
      file()->write(json::Object(fields));
}

const char *
failure_reason(int status)
{
   switch (status) {
   case -5:
      return "CLK_OUT_OF_RESOURCES: too much local memory, or too long a wait list";
   case -51:
      return "CLK_INVALID_ARG_SIZE: a local argument has size 0";
   case -57:
      return "CLK_INVALID_EVENT_WAIT_LIST: the list and its length disagree, or an event is "
             "invalid";
   case -100:
      return "CLK_EVENT_ALLOCATION_FAILURE: all events are in use; are they released?";
   case -102:
      return "CLK_INVALID_QUEUE: the queue is null or not this launch's; is there a default queue?";
   case -160:
      return "CLK_INVALID_NDRANGE: a size is 0 or too large, or the groups must be uniform";
   case -161:
      return "CLK_DEVICE_QUEUE_FULL: make the queue with a larger CL_QUEUE_SIZE";
   default:
      return "CLK_ENQUEUE_FAILURE";
   }
}

json::Array
sizes(const uint32_t *values, unsigned dims)
{
   return json::Array(::llvm::ArrayRef(values, std::min(dims, 3u)));
}

std::atomic<unsigned> num_trees;

} // namespace

bool
is_tracing()
{
   return *get_settings().path || get_settings().print_failures;
}

tree_trace::tree_trace(const std::string &kernel, const devenq_program &program)
    : kernel(json::fixUTF8(kernel)), program(program), number(++num_trees)
{
}

double
tree_trace::to_us(uint64_t ticks) const
{
   return ticks * 1000.0 / clock_kHz;
}

void
tree_trace::write_name(const char *what, unsigned track, const std::string &name)
{
   write({{"ph", "M"},
          {"name", what},
          {"pid", number},
          {"tid", track},
          {"args", json::Object{{"name", name}}}});
}

void
tree_trace::on_enqueue(const pipe_trace_record &record, uint32_t id)
{
   const auto &enqueue = record.enqueue;

   if (!enqueue.status) {
      if (file())
         kernels[id].enqueued = record;
      return;
   }

   const char *call = enqueue.block < program.num_blocks ? "enqueue_kernel" : "enqueue_marker";
   if (get_settings().print_failures) {
      mesa_logw("%s at line %u, under kernel '%s', failed with %s", call, enqueue.line,
                kernel.c_str(), failure_reason(enqueue.status));
   }

   write({{"ph", "i"},
          {"cat", "failure"},
          {"name", std::string(call) + " failed"},
          {"pid", number},
          {"tid", kernels[record.id].track},
          {"ts", to_us(record.ticks)},
          {"args", json::Object{{"parent", record.id},
                                {"line", enqueue.line},
                                {"reason", failure_reason(enqueue.status)}}}});
}

void
tree_trace::write_child(uint32_t id, double end_us)
{
   const kernel_run &child = kernels[id], &parent = kernels[child.enqueued.id];
   const auto &enqueue = child.enqueued.enqueue;
   const devenq_block &block = program.blocks[enqueue.block];
   const std::string function = json::fixUTF8(block.function);
   const std::string flow = std::to_string(number) + "." + std::to_string(id);

   while (num_tracks < child.track) {
      num_tracks++;
      write_name("thread_name", num_tracks, "children");
   }

   write({{"ph", "X"},
          {"cat", "child"},
          {"name", function + ":" + std::to_string(block.line)},
          {"pid", number},
          {"tid", child.track},
          {"ts", child.start_us},
          {"dur", end_us - child.start_us},
          {"args", json::Object{{"id", id},
                                {"parent", child.enqueued.id},
                                {"function", function},
                                {"line", block.line},
                                {"dispatch", child.dispatch},
                                {"enqueued_us", to_us(child.enqueued.ticks)},
                                {"global_size", sizes(enqueue.global_size, enqueue.dims)},
                                {"local_size", sizes(enqueue.local_size, enqueue.dims)}}}});

   /* A later group of the parent may have enqueued before its first one started. */
   write({{"ph", "s"},
          {"cat", "enqueue"},
          {"name", "enqueue"},
          {"id", flow},
          {"pid", number},
          {"tid", parent.track},
          {"ts", std::max(to_us(child.enqueued.ticks), parent.start_us)}});
   write({{"ph", "f"},
          {"bp", "e"},
          {"cat", "enqueue"},
          {"name", "enqueue"},
          {"id", flow},
          {"pid", number},
          {"tid", child.track},
          {"ts", child.start_us}});
}

/* All that ran has ended by the time that the scheduler starts. */
void
tree_trace::on_round(const pipe_trace_record &record)
{
   const double start_us = to_us(record.ticks), root_us = kernels[0].start_us;

   if (!num_rounds++) {
      write_name("process_name", 0, "tree " + std::to_string(number) + ": " + kernel);
      write_name("thread_name", 0, "root and scheduler");
      write({{"ph", "X"},
             {"cat", "root"},
             {"name", kernel},
             {"pid", number},
             {"tid", 0},
             {"ts", root_us},
             {"dur", start_us - root_us},
             {"args", json::Object{{"id", 0}}}});
   }
   for (uint32_t id : std::exchange(running, {}))
      write_child(id, start_us);

   first_dispatch += std::exchange(num_dispatches, record.round.num_dispatches);
   write({{"ph", "X"},
          {"cat", "scheduler"},
          {"name", "round"},
          {"pid", number},
          {"tid", 0},
          {"ts", start_us},
          {"dur", to_us(record.round.duration_ticks)},
          {"args", json::Object{{"round", num_rounds}, {"dispatches", num_dispatches}}}});
   write({{"ph", "C"},
          {"name", "queue"},
          {"pid", number},
          {"ts", start_us},
          {"args", json::Object{{"commands", record.round.num_commands}}}});
}

void
tree_trace::add(const pipe_launch_tree_result &result)
{
   std::unique_lock<std::mutex> lock;
   if (file())
      lock = std::unique_lock(file()->mutex);

   clock_kHz = result.clock_kHz;
   for (unsigned i = 0; i < result.num_records; i++) {
      const pipe_trace_record &record = result.records[i];
      const auto known = kernels.find(record.id);

      if (!num_rounds && (!i || to_us(record.ticks) < kernels[0].start_us))
         kernels[0].start_us = to_us(record.ticks);

      if (record.kind == PIPE_TRACE_ENQUEUE) {
         on_enqueue(record, result.first_id + i);
      } else if (record.kind == PIPE_TRACE_ROUND) {
         on_round(record);
      } else if (known != kernels.end() && known->second.enqueued.kind == PIPE_TRACE_ENQUEUE) {
         running.push_back(record.id);
         known->second.start_us = to_us(record.ticks);
         known->second.track = running.size();
         known->second.dispatch = first_dispatch + record.dispatch;
      }
   }

   if (result.num_dropped)
      mesa_logw("the trace of kernel '%s' lacks %u records", kernel.c_str(), result.num_dropped);
   if (file())
      file()->flush();
}

} // namespace clover::devenq
