/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Host queues, and those made with CL_QUEUE_ON_DEVICE. */

#include "queue.hpp"

#include "core/queue.hpp"

namespace clover::devenq {

struct device_queue : ref_counter, _cl_command_queue {
   device_queue(context &ctx, device &dev, const devenq_queue_properties &properties,
                const cl_queue_properties *list);

   const intrusive_ref<context> ctx;
   const intrusive_ref<device> dev;
   const devenq_queue_properties properties;
   const std::vector<cl_queue_properties> list;
   const owned<devenq_device_queue> runtime;
};

devenq_device_queue *
context_state::find(cl_command_queue d_q) const
{
   require(queues.count(d_q), CL_INVALID_DEVICE_QUEUE);
   return static_cast<device_queue *>(d_q)->runtime.get();
}

devenq_device_queue *
context_state::find_default(const device &dev)
{
   return defaults[&dev] ? defaults[&dev]->runtime.get() : nullptr;
}

namespace {

cl_int
release_device_queue(cl_command_queue d_q)
{
   auto *queue = static_cast<device_queue *>(d_q);
   auto state = attached(queue->ctx().ext);
   std::unique_lock lock(state->mutex);

   if (queue->release()) {
      state->queues.erase(queue);
      if (state->defaults[&queue->dev()] == queue)
         state->defaults.erase(&queue->dev());

      lock.unlock();
      delete queue;
   }
   return CL_SUCCESS;
}

cl_command_queue
default_queue(context &ctx, const device &dev)
{
   auto state = attached(ctx.ext);
   std::lock_guard lock(state->mutex);
   return state->defaults[&dev];
}

cl_int
get_device_queue_info(cl_command_queue d_q, cl_command_queue_info param, size_t size, void *r_buf,
                      size_t *r_size)
{
   return guard([&] {
      const device_queue &queue = *static_cast<device_queue *>(d_q);
      property_buffer buf{r_buf, size, r_size};

      if (param == CL_QUEUE_CONTEXT)
         buf.as_scalar<cl_context>() = desc(queue.ctx());
      else if (param == CL_QUEUE_DEVICE)
         buf.as_scalar<cl_device_id>() = desc(queue.dev());
      else if (param == CL_QUEUE_REFERENCE_COUNT)
         buf.as_scalar<cl_uint>() = queue.ref_count();
      else if (param == CL_QUEUE_PROPERTIES)
         buf.as_scalar<cl_command_queue_properties>() = queue.properties.flags;
      else if (param == CL_QUEUE_PROPERTIES_ARRAY)
         buf.as_vector<cl_queue_properties>() = queue.list;
      else if (param == CL_QUEUE_SIZE)
         buf.as_scalar<cl_uint>() = queue.properties.size_B;
      else if (param == CL_QUEUE_DEVICE_DEFAULT)
         buf.as_scalar<cl_command_queue>() = default_queue(queue.ctx, queue.dev);
      else
         return CL_INVALID_VALUE;
      return CL_SUCCESS;
   });
}

/* Clover knows its objects by their table's address. With a table of its own, a device queue
 * is refused by every entry point that wants a host queue.
 */
cl_icd_dispatch
make_device_queue_table()
{
   cl_icd_dispatch table = _dispatch;

   table.clGetCommandQueueInfo = get_device_queue_info;
   table.clReleaseCommandQueue = release_device_queue;
   table.clRetainCommandQueue = [](cl_command_queue d_q) {
      static_cast<device_queue *>(d_q)->retain();
      return CL_SUCCESS;
   };
   return table;
}

cl_int
set_default_queue(cl_context d_ctx, cl_device_id d_dev, cl_command_queue d_q)
{
   return guard([&] {
      context &ctx = obj(d_ctx);
      device &dev = obj(d_dev);
      require(count(dev, ctx.devices()), CL_INVALID_DEVICE);
      require(handles(dev), CL_INVALID_OPERATION);

      auto state = attached(ctx.ext);
      std::lock_guard lock(state->mutex);
      require(state->queues.count(d_q) && static_cast<device_queue *>(d_q)->dev() == dev,
              CL_INVALID_COMMAND_QUEUE);

      state->defaults[&dev] = static_cast<device_queue *>(d_q);
      return CL_SUCCESS;
   });
}

cl_int
set_queue_property(cl_command_queue d_q, cl_command_queue_properties flags, cl_bool enable,
                   cl_command_queue_properties *r_old)
{
   return guard([&] {
      command_queue &q = obj(d_q);
      require(!(flags & ~DEVENQ_HOST_QUEUE_FLAGS), CL_INVALID_VALUE);

      if (r_old)
         *r_old = q.props();
      q.set_props(enable ? q.props() | flags : q.props() & ~flags);
      return CL_SUCCESS;
   });
}

} // namespace

device_queue::device_queue(context &ctx, device &dev, const devenq_queue_properties &properties,
                           const cl_queue_properties *list)
    : ctx(ctx), dev(dev), properties(properties), list(list, list + properties.length),
      runtime(adopt(devenq_device_queue_create(runtime_of(dev), properties.size_B),
                    devenq_device_queue_release, CL_OUT_OF_RESOURCES))
{
   static const cl_icd_dispatch table = make_device_queue_table();
   dispatch = &table;
}

cl_command_queue
create_queue(context &ctx, device &dev, const cl_queue_properties *list)
{
   devenq_queue_properties props;
   require(devenq_parse_queue_properties(runtime_of(dev), list, &props), CL_INVALID_VALUE);
   if (!(props.flags & CL_QUEUE_ON_DEVICE))
      return new command_queue(ctx, dev, std::vector(list, list + props.length));

   auto state = attached(ctx.ext);
   std::lock_guard lock(state->mutex);
   const bool is_default = props.flags & CL_QUEUE_ON_DEVICE_DEFAULT;

   if (is_default && state->defaults[&dev]) {
      state->defaults[&dev]->retain();
      return state->defaults[&dev];
   }

   auto *queue = new device_queue(ctx, dev, props, list);
   state->queues.insert(queue);
   if (is_default)
      state->defaults[&dev] = queue;
   return queue;
}

bool
attach(command_queue &q)
{
   if (!handles(q.device))
      return false;

   const devenq_queue_owner owner = {
      &q.context(),
      [](void *ctx, const char *message) {
         if (static_cast<context *>(ctx)->notify)
            static_cast<context *>(ctx)->notify(message);
      },
      [](void *ctx) { clReleaseContext(static_cast<context *>(ctx)); },
   };

   auto queue = adopt(devenq_host_queue_create(runtime_of(q.device), &owner),
                      devenq_host_queue_release, CL_OUT_OF_RESOURCES);
   q.context().retain();
   q.ext = std::move(queue);
   return true;
}

void
flush_queue(command_queue &q)
{
   devenq_flush(q.ext.get());
}

bool
get_info(command_queue &q, cl_command_queue_info param, property_buffer &buf)
{
   if (!q.ext || param != CL_QUEUE_DEVICE_DEFAULT)
      return false;

   buf.as_scalar<cl_command_queue>() = default_queue(q.context, q.device);
   return true;
}

void
add_queue_api(cl_icd_dispatch &table)
{
   table.clSetCommandQueueProperty = set_queue_property;
   table.clSetDefaultDeviceCommandQueue = set_default_queue;
}

} // namespace clover::devenq
