/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "kernel.hpp"
#include "trace.hpp"

namespace clover::devenq {

/* Sizes and offsets in three dimensions, already checked. */
struct nd_range {
   unsigned dims;
   std::array<size_t, 3> offset, global_size, local_size;
};

/* One clEnqueueNDRangeKernel. It takes all that it needs when it is enqueued, and
 * keeps that until the kernel is recorded or, if it has descendants or prints,
 * until it has ended.
 */
class launch : public std::enable_shared_from_this<launch> {
public:
   launch(command_queue &q, kernel &kern, const nd_range &range);
   ~launch();

   /* The command's action. */
   void record(hard_event &ev);

private:
   struct buffer_argument {
      size_t input_offset;
      intrusive_ref<memory_obj> object;
   };

   size_t append_input(const void *value, size_t size_B, size_t alignment);
   void add_arguments(kernel &kern, const kernel_facts &facts);
   uint64_t add_queue(const queue_binding &binding);
   bool uses(devenq_hidden_arg arg) const;
   size_t hidden_offset(devenq_hidden_arg arg) const;

   void create_printf_buffer();
   void create_tree();

   void submit();
   void on_fence();
   void print();
   cl_int tree_status(const pipe_launch_tree_result &result);
   void finish(cl_int status);

   const intrusive_ref<command_queue> q;
   const std::shared_ptr<host_queue> queue;
   const std::shared_ptr<executable> exe;
   const std::string name;
   std::shared_ptr<compute_state> state;

   pipe_grid_info grid = {};
   std::vector<uint8_t> input;
   std::vector<buffer_argument> buffer_args;
   std::vector<queue_binding> device_queues;
   uint64_t default_handle = 0;
   unsigned hidden_used = 0;
   size_t first_hidden_offset = 0;

   /* While it runs. */
   intrusive_ptr<hard_event> ev;
   std::shared_ptr<pipe_resource> printf_buffer;
   std::unique_ptr<tree_trace> trace;
   pipe_launch_tree *tree = nullptr;
   pipe_fence_handle *fence = nullptr;
};

} // namespace clover::devenq
