/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Queues made with CL_QUEUE_ON_DEVICE. */

#include "device_queue.hpp"

#include <atomic>
#include <set>

#include "core/queue.hpp"

namespace clover::devenq {

namespace {

const cl_command_queue_properties device_flags = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;

struct queue_properties {
   std::vector<cl_queue_properties> list;
   cl_command_queue_properties flags = 0;
   cl_queue_properties size_B = 0;
};

/* Clover knows its objects by their table's address. With a copy of the table,
 * every entry point that wants a host queue refuses a device queue unaided.
 */
const cl_icd_dispatch *
device_queue_table()
{
   static const cl_icd_dispatch table = _dispatch;
   return &table;
}

struct device_queue : ref_counter, _cl_command_queue {
   device_queue(context &ctx, device &dev, queue_properties props)
       : ctx(ctx), dev(dev), properties(std::move(props))
   {
      dispatch = device_queue_table();
      binding = create_binding(dev, properties.size_B);
   }

   const intrusive_ref<context> ctx;
   const intrusive_ref<device> dev;
   const queue_properties properties;
   queue_binding binding;
};

device_queue *
as_device_queue(cl_command_queue d_q)
{
   return d_q && d_q->dispatch == device_queue_table() ? static_cast<device_queue *>(d_q) : nullptr;
}

} // namespace

/* The lock covers releases too, so that nobody picks up a queue that is going. */
class context_state {
public:
   std::mutex mutex;
   std::set<cl_command_queue> queues;
   std::map<const device *, device_queue *> defaults;
};

queue_binding
create_binding(const device &dev, unsigned size_B)
{
   static std::atomic<uint64_t> last_handle;
   pipe_device_queue *memory = driver(dev).create_queue(dev.screen(), size_B);

   require(memory, CL_OUT_OF_RESOURCES);
   return {{memory, driver(dev).destroy_queue}, &dev, ++last_handle};
}

queue_binding
bind_queue(context &ctx, cl_command_queue d_q)
{
   auto state = attached(ctx.ext);
   std::lock_guard lock(state->mutex);

   require(state->queues.count(d_q), CL_INVALID_DEVICE_QUEUE);
   return as_device_queue(d_q)->binding;
}

queue_binding
bind_default_queue(context &ctx, const device &dev)
{
   auto state = attached(ctx.ext);
   std::lock_guard lock(state->mutex);

   const device_queue *queue = state->defaults[&dev];
   return queue ? queue->binding : queue_binding();
}

namespace {

queue_properties
parse_properties(const device &dev, const cl_queue_properties *list)
{
   std::map<cl_queue_properties, cl_queue_properties> values;
   queue_properties props;

   if (list) {
      const cl_queue_properties *p = list;
      for (; *p; p += 2) {
         require(p[0] == CL_QUEUE_PROPERTIES || p[0] == CL_QUEUE_SIZE, CL_INVALID_VALUE);
         require(values.emplace(p[0], p[1]).second, CL_INVALID_VALUE);
      }
      props.list.assign(list, p + 1);
   }

   props.flags = values[CL_QUEUE_PROPERTIES];
   require(!(props.flags & ~(host_queue_flags | device_flags)), CL_INVALID_VALUE);

   if (props.flags & CL_QUEUE_ON_DEVICE) {
      props.size_B = values[CL_QUEUE_SIZE] ? values[CL_QUEUE_SIZE] : driver(dev).preferred_queue_B;
      require(props.flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_INVALID_VALUE);
      require(props.size_B <= driver(dev).max_queue_B, CL_INVALID_VALUE);
   } else {
      require(!(props.flags & device_flags) && !values.count(CL_QUEUE_SIZE), CL_INVALID_VALUE);
   }
   return props;
}

cl_command_queue
create_device_queue(context &ctx, device &dev, const queue_properties &props)
{
   auto state = attached(ctx.ext);
   std::lock_guard lock(state->mutex);
   const bool is_default = props.flags & CL_QUEUE_ON_DEVICE_DEFAULT;

   if (is_default && state->defaults[&dev]) {
      state->defaults[&dev]->retain();
      return state->defaults[&dev];
   }

   auto *queue = new device_queue(ctx, dev, props);
   state->queues.insert(queue);
   if (is_default)
      state->defaults[&dev] = queue;
   return queue;
}

cl_command_queue
create_queue(cl_context d_ctx, cl_device_id d_dev, const cl_queue_properties *list,
             cl_int *r_errcode)
{
   if (guard([&] { return handles(obj(d_dev)) ? CL_SUCCESS : CL_INVALID_DEVICE; }) != CL_SUCCESS)
      return clCreateCommandQueueWithProperties(d_ctx, d_dev, list, r_errcode);

   return guard(r_errcode, [&]() -> cl_command_queue {
      context &ctx = obj(d_ctx);
      device &dev = obj(d_dev);
      require(count(dev, ctx.devices()), CL_INVALID_DEVICE);

      const queue_properties props = parse_properties(dev, list);
      if (props.flags & CL_QUEUE_ON_DEVICE)
         return create_device_queue(ctx, dev, props);
      return new command_queue(ctx, dev, props.list);
   });
}

cl_int
retain_queue(cl_command_queue d_q)
{
   if (!as_device_queue(d_q))
      return clRetainCommandQueue(d_q);

   as_device_queue(d_q)->retain();
   return CL_SUCCESS;
}

cl_int
release_queue(cl_command_queue d_q)
{
   device_queue *queue = as_device_queue(d_q);
   if (!queue)
      return clReleaseCommandQueue(d_q);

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
      require(state->queues.count(d_q) && as_device_queue(d_q)->dev() == dev,
              CL_INVALID_COMMAND_QUEUE);

      state->defaults[&dev] = as_device_queue(d_q);
      return CL_SUCCESS;
   });
}

cl_command_queue
default_queue(context &ctx, const device &dev)
{
   auto state = attached(ctx.ext);
   std::lock_guard lock(state->mutex);
   return state->defaults[&dev];
}

void
get_device_queue_info(device_queue &queue, cl_command_queue_info param, property_buffer &buf)
{
   switch (param) {
   case CL_QUEUE_CONTEXT:
      buf.as_scalar<cl_context>() = desc(queue.ctx());
      break;
   case CL_QUEUE_DEVICE:
      buf.as_scalar<cl_device_id>() = desc(queue.dev());
      break;
   case CL_QUEUE_REFERENCE_COUNT:
      buf.as_scalar<cl_uint>() = queue.ref_count();
      break;
   case CL_QUEUE_PROPERTIES:
      buf.as_scalar<cl_command_queue_properties>() = queue.properties.flags;
      break;
   case CL_QUEUE_PROPERTIES_ARRAY:
      buf.as_vector<cl_queue_properties>() = queue.properties.list;
      break;
   case CL_QUEUE_SIZE:
      buf.as_scalar<cl_uint>() = queue.properties.size_B;
      break;
   case CL_QUEUE_DEVICE_DEFAULT:
      buf.as_scalar<cl_command_queue>() = default_queue(queue.ctx, queue.dev);
      break;
   default:
      throw error(CL_INVALID_VALUE);
   }
}

cl_int
get_queue_info(cl_command_queue d_q, cl_command_queue_info param, size_t size, void *r_buf,
               size_t *r_size)
{
   return guard([&] {
      property_buffer buf{r_buf, size, r_size};

      if (as_device_queue(d_q))
         get_device_queue_info(*as_device_queue(d_q), param, buf);
      else if (param == CL_QUEUE_DEVICE_DEFAULT && obj(d_q).ext)
         buf.as_scalar<cl_command_queue>() = default_queue(obj(d_q).context, obj(d_q).device);
      else
         return clGetCommandQueueInfo(d_q, param, size, r_buf, r_size);
      return CL_SUCCESS;
   });
}

} // namespace

void
add_device_queue_api(cl_icd_dispatch &table)
{
   table.clCreateCommandQueueWithProperties = create_queue;
   table.clGetCommandQueueInfo = get_queue_info;
   table.clReleaseCommandQueue = release_queue;
   table.clRetainCommandQueue = retain_queue;
   table.clSetDefaultDeviceCommandQueue = set_default_queue;
}

} // namespace clover::devenq
