/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The runtime's commands, as Clover's events. */

#include "core/event.hpp"

#include "api.hpp"

namespace clover::devenq {

namespace {

class command_event : public event {
public:
   /* A user event has no queue. */
   command_event(clover::context &ctx, command_queue *q, cl_command_type type,
                 owned<devenq_command> command)
       : event(
            ctx, {}, [](event &) {}, [](event &) {}),
         runtime(std::move(command)), q(q), type(type)
   {
      /* The commands of a device that is not ours wait in Clover's way. */
      if (!all_of(handles, ctx.devices()))
         on_status(CL_COMPLETE, [this](cl_int end) { end < 0 ? abort(end) : trigger(); });
   }

   cl_int status() const override
   {
      return devenq_command_status(runtime.get());
   }

   command_queue *queue() const override
   {
      return q ? &*q : nullptr;
   }

   cl_command_type command() const override
   {
      return type;
   }

   void wait() const override
   {
      require(devenq_command_wait(runtime.get()) == CL_COMPLETE,
              CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
   }

   /* The event lasts until the call has been made. */
   void on_status(cl_int status, std::function<void(cl_int)> call)
   {
      typedef std::pair<intrusive_ref<event>, std::function<void(cl_int)>> callback;
      auto run = [](void *data, cl_int reached) {
         std::unique_ptr<callback>(static_cast<callback *>(data))->second(reached);
      };

      auto *data = new callback(*this, std::move(call));
      if (!devenq_command_on_status(runtime.get(), status, run, data)) {
         delete data;
         throw error(CL_OUT_OF_HOST_MEMORY);
      }
   }

   const owned<devenq_command> runtime;

private:
   const intrusive_ptr<command_queue> q;
   const cl_command_type type;
};

/* Returns a user event that ends as a command of a device that is not ours does. */
intrusive_ref<event>
stand_in_for(event &foreign)
{
   const intrusive_ref<event> stand_in = obj(create_user_event(foreign.context));

   stand_in().release();
   create<soft_event>(foreign.context, ref_vector<event>{foreign}, true,
                      [=, &foreign](event &) { set_user_event(stand_in, wait_for({foreign})); });
   return stand_in;
}

unsigned
order_of(const request &req)
{
   const bool is_barrier = req.type == CL_COMMAND_BARRIER;
   const bool is_marker = req.type == CL_COMMAND_MARKER;

   if (!(req.q.props() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
      return DEVENQ_IN_ORDER;
   return ((is_barrier || is_marker) && req.deps.empty() ? DEVENQ_AFTER_ALL : 0) |
          (is_barrier ? DEVENQ_BARRIER : 0);
}

} // namespace

cl_int
enqueue(const request &req, devenq_command *made)
{
   return guard([&] {
      owned<devenq_command> command = adopt(made, devenq_command_release);
      std::vector<intrusive_ref<event>> events;
      std::vector<devenq_command *> wait_list;

      for (event &dep : req.deps) {
         events.push_back(is_ours(dep) ? intrusive_ref<event>(dep) : stand_in_for(dep));
         wait_list.push_back(static_cast<command_event &>(events.back()()).runtime.get());
      }

      /* Only through its event can the application ask for a command's times. */
      const bool is_profiled = req.rd_ev && req.q.profiling_enabled();
      cl_int status =
         devenq_enqueue(req.q.ext.get(), made, order_of(req) | (is_profiled ? DEVENQ_PROFILED : 0),
                        wait_list.data(), wait_list.size());
      if (status == CL_SUCCESS && req.blocking)
         status = devenq_command_wait(made);
      if (status == CL_SUCCESS && req.rd_ev)
         *req.rd_ev = new command_event(req.q.context, &req.q, req.type, std::move(command));
      return status;
   });
}

cl_int
marker(const request &req)
{
   return enqueue(req, devenq_marker());
}

bool
is_ours(const event &ev)
{
   return dynamic_cast<const command_event *>(&ev);
}

cl_event
create_user_event(context &ctx)
{
   return new command_event(ctx, nullptr, CL_COMMAND_USER,
                            adopt(devenq_user_event(), devenq_command_release));
}

cl_int
set_user_event(event &ev, cl_int status)
{
   require(!ev.queue(), CL_INVALID_EVENT);
   require(status <= CL_COMPLETE, CL_INVALID_VALUE);

   return devenq_user_event_end(static_cast<command_event &>(ev).runtime.get(), status)
             ? CL_SUCCESS
             : CL_INVALID_OPERATION;
}

cl_int
wait_for(const ref_vector<event> &events)
{
   cl_int status = CL_SUCCESS;

   /* Waiting for an event flushes its queue, and more cheaply. But the others must start meanwhile.
    */
   for (event &ev : events) {
      if (ev.queue() && ev.queue() != (*events.begin()).queue())
         ev.queue()->flush();
   }
   for (event &ev : events)
      status = std::min(status, guard([&] { return ev.wait(), CL_SUCCESS; }));
   return status;
}

cl_int
set_callback(event &ev, cl_int status, void(CL_CALLBACK *notify)(cl_event, cl_int, void *),
             void *data)
{
   static_cast<command_event &>(ev).on_status(
      status, [&ev, notify, data](cl_int reached) { notify(&ev, reached, data); });
   return CL_SUCCESS;
}

cl_int
get_time(const event &ev, cl_profiling_info param, property_buffer &buf)
{
   cl_ulong ns;

   require(param >= CL_PROFILING_COMMAND_QUEUED && param <= CL_PROFILING_COMMAND_COMPLETE,
           CL_INVALID_VALUE);
   require(devenq_command_time(static_cast<const command_event &>(ev).runtime.get(), param, &ns),
           CL_PROFILING_INFO_NOT_AVAILABLE);

   buf.as_scalar<cl_ulong>() = ns;
   return CL_SUCCESS;
}

} // namespace clover::devenq
