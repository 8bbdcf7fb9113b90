/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include <map>
#include <string>
#include <vector>

#include "pipe/p_device_enqueue.h"

#include "lower/program.h"

namespace clover::devenq {

/* Whether DEVENQ_TRACE or DEVENQ_DEBUG asks for what trees do. Programs are then
 * built to record it.
 */
bool is_tracing();

/* Turns one tree's records into trace events and messages. */
class tree_trace {
public:
   tree_trace(const std::string &kernel, const devenq_program &program);

   /* Takes the records of the tree's last submission. */
   void add(const pipe_launch_tree_result &result);

private:
   struct kernel_run {
      pipe_trace_record enqueued = {};
      double start_us = 0;
      unsigned track = 0;
      unsigned dispatch = 0;
   };

   void on_enqueue(const pipe_trace_record &record, uint32_t id);
   void on_round(const pipe_trace_record &record);
   void write_child(uint32_t id, double end_us);
   void write_name(const char *what, unsigned track, const std::string &name);
   double to_us(uint64_t ticks) const;

   const std::string kernel;
   const devenq_program &program;
   const unsigned number;
   unsigned clock_kHz = 1;

   std::map<uint32_t, kernel_run> kernels; /* by id; the root's is 0 */
   std::vector<uint32_t> running;
   unsigned num_rounds = 0, num_tracks = 0;
   unsigned first_dispatch = 0, num_dispatches = 0; /* of the current round */
};

} // namespace clover::devenq
