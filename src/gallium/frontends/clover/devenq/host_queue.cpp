/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "host_queue.hpp"

namespace clover::devenq {

namespace {

template <auto hook, typename R, typename... Args>
R
call_locked(pipe_context *stand_in, Args... args)
{
   auto &queue = static_cast<host_queue &>(*stand_in);
   std::lock_guard lock(queue.mutex);
   return (queue.ctx->*hook)(queue.ctx, args...);
}

template <auto... hooks>
void
forward(pipe_context &stand_in)
{
   ((stand_in.*hooks = call_locked<hooks>), ...);
}

void *
map_buffer(pipe_context *stand_in, pipe_resource *buffer, unsigned level, unsigned usage,
           const pipe_box *box, pipe_transfer **transfer)
{
   /* Clover asks for neither with CL_MAP_WRITE_INVALIDATE_REGION, or with no flags. */
   if (!(usage & PIPE_MAP_READ_WRITE))
      usage |= usage & PIPE_MAP_DISCARD_RANGE ? PIPE_MAP_WRITE : PIPE_MAP_READ_WRITE;

   /* A map that does not block must return its pointer now. A staging copy made now
    * would miss the commands that are held back, so map the buffer itself.
    */
   if (usage & PIPE_MAP_UNSYNCHRONIZED &&
       static_cast<host_queue *>(stand_in)->holds_commands_back())
      usage = (usage | PIPE_MAP_PERSISTENT) & ~PIPE_MAP_DISCARD_RANGE;

   return call_locked<&pipe_context::buffer_map, void *>(stand_in, buffer, level, usage, box,
                                                         transfer);
}

} // namespace

host_queue::host_queue(command_queue &q)
    : pipe_context(), ctx(q.device().screen()->context_create(
                         q.device().screen(), nullptr,
                         PIPE_CONTEXT_COMPUTE_ONLY | PIPE_CONTEXT_LOSE_CONTEXT_ON_RESET)),
      q(q)
{
   require(ctx, CL_OUT_OF_RESOURCES);

   /* Clover needs no others on a device without images, and we launch the kernels. */
   forward<&pipe_context::buffer_subdata, &pipe_context::buffer_unmap, &pipe_context::clear_buffer,
           &pipe_context::create_query, &pipe_context::destroy_query, &pipe_context::end_query,
           &pipe_context::fence_server_sync, &pipe_context::get_query_result,
           &pipe_context::resource_copy_region, &pipe_context::set_debug_callback>(*this);
   buffer_map = map_buffer;
   flush = [](pipe_context *stand_in, pipe_fence_handle **fence, unsigned flags) {
      auto &queue = static_cast<host_queue &>(*stand_in);
      call_locked<&pipe_context::flush, void>(stand_in, fence, flags);
      queue.is_lost();

      std::lock_guard lock(queue.fence_mutex);
      if (fence && *fence)
         queue.screen->fence_reference(queue.screen, &queue.fences.emplace_back(), *fence);
   };
   screen = ctx->screen;
   destroy = [](pipe_context *stand_in) { stand_in->set_debug_callback(stand_in, nullptr); };
}

host_queue::~host_queue()
{
   for (pipe_fence_handle *fence : fences)
      screen->fence_reference(screen, &fence, nullptr);
   ctx->destroy(ctx);
}

void
host_queue::wait_for(event &dep)
{
   require(dep.status() >= 0, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);

   if (dep.queue() && dep.queue() != &q) {
      dep.queue()->flush();
      if (dep.queue()->device() == q.device() && dep.fence())
         fence_server_sync(this, dep.fence());
      else
         dep.wait();
   }
}

/* A command that fails takes with it those that name it in a wait list, but not
 * the rest of its queue.
 */
queue_hooks::action
host_queue::wrap(const ref_vector<event> &deps, action run)
{
   std::vector<intrusive_ref<event>> wait_list(deps.begin(), deps.end());

   num_unsignalled++;
   return [this, wait_list = std::move(wait_list), run = std::move(run)](event &ev) {
      const cl_int status = guard([&] {
         for (event &dep : wait_list)
            wait_for(dep);
         run(ev);
         return CL_SUCCESS;
      });

      if (status != CL_SUCCESS)
         ev.fail(status);
      if (follow_up)
         std::exchange(follow_up, nullptr)();
   };
}

void
host_queue::signalled(bool late)
{
   num_unsignalled--;

   /* The application's own flush may have come and gone. */
   if (late)
      q.flush();
}

bool
host_queue::is_lost()
{
   std::lock_guard lock(fence_mutex);

   for (; !fences.empty() && screen->fence_finish(screen, nullptr, fences[0], 0);
        fences.pop_front()) {
      lost |= screen->device_enqueue->fence_failed(screen, fences[0]);
      screen->fence_reference(screen, &fences[0], nullptr);
   }
   return lost;
}

void
check_contexts(const command_queue &q, const context &ctx, const ref_vector<event> &deps)
{
   require(ctx == q.context() && all_of([&](const event &ev) { return ev.context() == ctx; }, deps),
           CL_INVALID_CONTEXT);
}

pipe_context *
create_context(command_queue &q)
{
   q.ext = std::make_shared<host_queue>(q);
   return host_queue_of(q).get();
}

} // namespace clover::devenq
