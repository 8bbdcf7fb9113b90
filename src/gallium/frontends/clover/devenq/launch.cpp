/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "launch.hpp"

#include "util/u_inlines.h"
#include "util/u_queue.h"

#include "pipe.hpp"

namespace clover::devenq {

namespace {

const unsigned printf_header_B = 2 * sizeof(uint32_t);

/* Runs `job` on one of a few threads that all queues share. A job waits for one
 * submission at most, so no tree keeps a thread, and util_queue can join them at exit.
 */
void
run_in_background(std::function<void()> job)
{
   static util_queue threads;
   static std::once_flag once;

   std::call_once(once, [] {
      const unsigned num_threads = 4;
      require(util_queue_init(&threads, "devenq", 16, num_threads, UTIL_QUEUE_INIT_RESIZE_IF_FULL,
                              nullptr),
              CL_OUT_OF_HOST_MEMORY);
      util_queue_adjust_num_threads(&threads, num_threads, false);
   });

   auto run = [](void *data, void *, int) {
      (*std::unique_ptr<std::function<void()>>(static_cast<std::function<void()> *>(data)))();
   };
   util_queue_add_job(&threads, new std::function<void()>(std::move(job)), nullptr, run, nullptr,
                      0);
}

} // namespace

launch::launch(command_queue &q, kernel &kern, const nd_range &range)
    : q(q), queue(host_queue_of(q)), exe(executable_of(kern.program(), q.device())),
      name(kern.name())
{
   const kernel_facts &facts = exe->kernels.at(name);

   grid.pc = facts.symbol.offset;
   grid.work_dim = range.dims;
   for (unsigned i = 0; i < 3; i++) {
      grid.block[i] = range.local_size[i];
      grid.grid[i] = DIV_ROUND_UP(range.global_size[i], range.local_size[i]);
      grid.last_block[i] = range.global_size[i] % range.local_size[i];
   }

   hidden_used = facts.lowered ? facts.lowered->hidden : 0;
   if (uses(DEVENQ_HIDDEN_TREE))
      default_handle = add_queue(bind_default_queue(q.context, q.device));

   add_arguments(kern, facts);
   require(!uses(DEVENQ_HIDDEN_TREE) || device_queues.size() <= driver(q.device).max_queues,
           CL_OUT_OF_RESOURCES);

   /* A trace lives in a tree, which needs a queue, even if kernels know of none. */
   if (uses(DEVENQ_HIDDEN_TREE) && is_tracing()) {
      trace = std::make_unique<tree_trace>(name, *exe->lowered);
      if (device_queues.empty())
         add_queue(create_binding(q.device, 1));
   }

   if (hidden_used) {
      const uint64_t nulls[DEVENQ_NUM_HIDDEN_ARGS] = {};
      first_hidden_offset = append_input(nulls, sizeof(nulls), alignof(uint64_t));
   }

   const uint32_t implicit[] = {range.dims, uint32_t(range.offset[0]), uint32_t(range.offset[1]),
                                uint32_t(range.offset[2])};
   append_input(implicit, sizeof(implicit), alignof(uint32_t));

   auto &last_state = attached(kern.ext, kern)->last_state;
   state = std::atomic_load(&last_state);
   if (!state || state->queue != queue) {
      state = std::make_shared<compute_state>(queue, kern.program().build(q.device()).bin, *exe);
      std::atomic_store(&last_state, state);
   }
}

launch::~launch()
{
   if (tree)
      driver(q().device).destroy_tree(tree);
   queue->screen->fence_reference(queue->screen, &fence, nullptr);
}

bool
launch::uses(devenq_hidden_arg arg) const
{
   return hidden_used & BITFIELD_BIT(arg);
}

size_t
launch::hidden_offset(devenq_hidden_arg arg) const
{
   return first_hidden_offset + arg * sizeof(uint64_t);
}

size_t
launch::append_input(const void *value, size_t size_B, size_t alignment)
{
   const size_t offset = util_align_npot(input.size(), alignment);

   input.resize(offset + size_B);
   if (value)
      memcpy(&input[offset], value, size_B);
   return offset;
}

uint64_t
launch::add_queue(const queue_binding &binding)
{
   require(!binding.memory || binding.dev == &q().device(), CL_INVALID_DEVICE_QUEUE);

   if (binding.memory &&
       !any_of([&](const queue_binding &known) { return known.handle == binding.handle; },
               device_queues))
      device_queues.push_back(binding);
   return binding.handle;
}

void
launch::add_arguments(kernel &kern, const kernel_facts &facts)
{
   const std::vector<argument> &args = attached(kern.ext, kern)->args;
   const std::vector<size_t> local_offsets = lay_out_locals(facts, args);

   require(local_offsets.back() <= q().device().max_mem_local(), CL_OUT_OF_RESOURCES);

   /* The driver rounds the kernel's own up to 512 bytes, and adds this to that. */
   grid.variable_shared_mem =
      local_offsets.back() - MIN2(align(facts.local_B, 512), local_offsets.back());

   for (size_t i = 0; i < args.size(); i++) {
      const binary::argument &slot = facts.symbol.args[i];
      const uint32_t kind = describe_arg(facts, i).kind;
      require(args[i].is_set, CL_INVALID_KERNEL_ARGS);

      if (kind == DEVENQ_ARG_QUEUE) {
         const uint64_t handle = add_queue(bind_queue(q().context, args[i].as<cl_command_queue>()));
         append_input(&handle, sizeof(handle), sizeof(handle));
      } else if (kind == DEVENQ_ARG_PIPE || slot.type == binary::argument::global) {
         const size_t offset = append_input(nullptr, sizeof(uint64_t), sizeof(uint64_t));
         if (memory_obj *object = pobj(args[i].as<cl_mem>()))
            buffer_args.push_back({offset, *object});
      } else if (slot.type == binary::argument::local) {
         const uint32_t offset = local_offsets[i];
         append_input(&offset, sizeof(offset), sizeof(offset));
      } else {
         require(args[i].value.size() >= slot.target_size, CL_INVALID_KERNEL_ARGS);
         append_input(args[i].value.data(), slot.target_size, slot.target_align);

         /* A vector of three takes the room of four. */
         append_input(nullptr, args[i].value.size() - slot.target_size, 1);
      }
   }
}

void
launch::create_printf_buffer()
{
   const uint32_t header[] = {printf_header_B, q().device().max_printf_buffer_size()};

   printf_buffer =
      adopt(pipe_buffer_create(queue->screen, PIPE_BIND_GLOBAL, PIPE_USAGE_STAGING, header[1]));
   require(bool(printf_buffer), CL_OUT_OF_RESOURCES);
   pipe_buffer_write(queue->ctx, printf_buffer.get(), 0, sizeof(header), header);
}

void
launch::create_tree()
{
   const devenq_program &program = *exe->lowered;
   std::vector<pipe_device_queue *> queues;
   std::vector<uint64_t> handles;

   for (const queue_binding &binding : device_queues) {
      queues.push_back(binding.memory.get());
      handles.push_back(binding.handle);
   }

   pipe_launch_tree_info info = {};
   info.program = state->program;
   info.payload_B = program.payload_B;
   info.uses_events = program.uses_events;
   info.traced = bool(trace);
   info.queues = queues.data();
   info.queue_handles = handles.data();
   info.num_queues = queues.size();
   info.default_handle = default_handle;
   memcpy(info.inherited, &input[hidden_offset(DEVENQ_HIDDEN_PRINTF_BUFFER)],
          sizeof(info.inherited));

   uint64_t address;
   tree = driver(q().device).create_tree(queue->ctx, &info, &address);
   require(tree, CL_OUT_OF_RESOURCES);
   memcpy(&input[hidden_offset(DEVENQ_HIDDEN_TREE)], &address, sizeof(address));
}

void
launch::record(hard_event &event)
{
   std::vector<pipe_resource *> buffers;
   auto bind = [&](size_t input_offset, pipe_resource *buffer, uint32_t offset = 0) {
      const uint64_t address = driver(q().device).get_address(buffer) + offset;
      memcpy(&input[input_offset], &address, sizeof(address));
      buffers.push_back(buffer);
   };

   /* Clover may upload a buffer now, through the context that takes the lock. */
   for (const buffer_argument &arg : buffer_args) {
      if (auto *pipe = dynamic_cast<pipe_object *>(&arg.object())) {
         bind(arg.input_offset, pipe->memory.at(&q().device()).get());
      } else {
         const resource &r = arg.object().resource_in(q);
         bind(arg.input_offset, r.pipe, r.offset[0]);
      }
   }

   std::lock_guard lock(queue->mutex);
   pipe_context *ctx = queue->ctx;

   if (uses(DEVENQ_HIDDEN_GLOBALS))
      bind(hidden_offset(DEVENQ_HIDDEN_GLOBALS), exe->globals(ctx));
   if (uses(DEVENQ_HIDDEN_PRINTF_BUFFER)) {
      create_printf_buffer();
      bind(hidden_offset(DEVENQ_HIDDEN_PRINTF_BUFFER), printf_buffer.get());
   }
   if (uses(DEVENQ_HIDDEN_TREE) && !device_queues.empty())
      create_tree();

   grid.input = input.data();
   const pipe_native_launch root = {state->program,           &grid,
                                    unsigned(input.size()),   buffers.data(),
                                    unsigned(buffers.size()), tree};
   require(driver(q().device).launch_grid(ctx, &root), CL_OUT_OF_RESOURCES);

   if (tree || printf_buffer) {
      event.hold();
      ev = &event;
      queue->follow_up = [self = shared_from_this()] { self->submit(); };
   }
}

void
launch::submit()
{
   {
      std::lock_guard lock(queue->mutex);
      queue->screen->fence_reference(queue->screen, &fence, nullptr);
      if (tree)
         driver(q().device).record_tree(queue->ctx, tree);
      queue->ctx->flush(queue->ctx, &fence, 0);
   }

   run_in_background([self = shared_from_this()] {
      pipe_screen *screen = self->queue->screen;
      if (self->fence)
         screen->fence_finish(screen, nullptr, self->fence, OS_TIMEOUT_INFINITE);

      if (self->fence && !screen->device_enqueue->fence_failed(screen, self->fence))
         self->on_fence();
      else
         self->finish(CL_OUT_OF_RESOURCES);
   });
}

void
launch::on_fence()
{
   const pipe_launch_tree_result result =
      tree ? driver(q().device).get_tree_result(tree) : pipe_launch_tree_result{};

   if (trace && result.state != PIPE_LAUNCH_TREE_LOST)
      trace->add(result);

   /* At every yield, so that a long tree neither fills the buffer nor stays silent. */
   if (printf_buffer && result.state != PIPE_LAUNCH_TREE_LOST)
      print();

   if (result.state == PIPE_LAUNCH_TREE_YIELDED)
      submit();
   else
      finish(tree_status(result));
}

void
launch::print()
{
   std::lock_guard lock(queue->mutex);
   pipe_transfer *transfer;
   auto *words = static_cast<uint32_t *>(
      pipe_buffer_map(queue->ctx, printf_buffer.get(), PIPE_MAP_READ_WRITE, &transfer));
   if (!words)
      return;

   const uint32_t end = CLAMP(words[0], printf_header_B, printf_buffer->width0);
   flockfile(stdout);
   u_printf(stdout, reinterpret_cast<char *>(words) + printf_header_B, end - printf_header_B,
            exe->lowered->formats, exe->lowered->num_formats);
   fflush(stdout);
   funlockfile(stdout);

   words[0] = printf_header_B;
   pipe_buffer_unmap(queue->ctx, transfer);
}

cl_int
launch::tree_status(const pipe_launch_tree_result &result)
{
   std::string why;
   cl_int status = CL_OUT_OF_RESOURCES;

   if (result.state == PIPE_LAUNCH_TREE_LOST) {
      why = "the GPU did not run it to the end";
   } else if (result.state == PIPE_LAUNCH_TREE_OVERFLOW) {
      why = "its descendants had more work-groups ready at once than can be counted";
   } else if (result.error < 0) {
      status = result.error;
      why =
         "an enqueued command waited for an event that ended with status " + std::to_string(status);
   } else if (result.num_stuck) {
      status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
      why = std::to_string(result.num_stuck) +
            " enqueued command(s) could never run, as nothing was left to complete the events "
            "that they waited for, such as a user event that was never set";
   } else {
      return CL_COMPLETE;
   }

   if (q().context().notify)
      q().context().notify(("Kernel '" + name + "' failed: " + why).c_str());
   return status;
}

void
launch::finish(cl_int status)
{
   /* Give these back first, as the commands that follow may want them. */
   if (tree)
      driver(q().device).destroy_tree(std::exchange(tree, nullptr));
   buffer_args.clear();

   if (q().profiling_enabled())
      ev->time_complete = queue->screen->get_timestamp(queue->screen);
   if (status < 0)
      ev->fail(status);
   std::exchange(ev, nullptr)->trigger();
}

} // namespace clover::devenq
