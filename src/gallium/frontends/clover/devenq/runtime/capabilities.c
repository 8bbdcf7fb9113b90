/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What a device can do, in OpenCL's terms, and which queues it can therefore have. */

#include "device.h"

#define ATOMIC_CAPABILITIES                                                                        \
   (CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |                              \
    CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |                           \
    CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES)

/* Pipe arguments and open reservations have no limit. This is what programs may rely on. */
#define NOMINAL_PIPE_LIMIT 16

const char *const devenq_c_features[] = {
   "__opencl_c_atomic_order_acq_rel",
   "__opencl_c_atomic_order_seq_cst",
   "__opencl_c_atomic_scope_all_devices",
   "__opencl_c_atomic_scope_device",
   "__opencl_c_device_enqueue",
   "__opencl_c_generic_address_space",
   "__opencl_c_pipes",
   "__opencl_c_program_scope_global_variables",
   "__opencl_c_subgroups",
   "__opencl_c_work_group_collective_functions",
   NULL,
};

static struct devenq_answer
as_uint(cl_uint value)
{
   return (struct devenq_answer){sizeof(value), .u32 = value};
}

static struct devenq_answer
as_size(size_t value)
{
   return (struct devenq_answer){sizeof(value), .sizes = {value}};
}

static struct devenq_answer
as_flags(cl_bitfield value)
{
   return (struct devenq_answer){sizeof(value), .u64 = value};
}

struct devenq_answer
devenq_device_query(const struct devenq_device *dev, cl_device_info param)
{
   const struct pipe_device_enqueue *limits = dev->driver;

   switch (param) {
   case CL_DEVICE_MAX_PARAMETER_SIZE:
      return as_size(DEVENQ_MAX_PARAMETER_B);
   case CL_DEVICE_PRINTF_BUFFER_SIZE:
      return as_size(DEVENQ_PRINTF_BUFFER_B);
   case CL_DEVICE_PROFILING_TIMER_RESOLUTION:
      return as_size(dev->screen->caps.timer_resolution);

   case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
   case CL_DEVICE_IMAGE2D_MAX_WIDTH:
   case CL_DEVICE_IMAGE3D_MAX_DEPTH:
   case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
   case CL_DEVICE_IMAGE3D_MAX_WIDTH:
   case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:
   case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
      return as_size(0);
   case CL_DEVICE_MAX_READ_IMAGE_ARGS:
   case CL_DEVICE_MAX_SAMPLERS:
   case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
      return as_uint(0);

   case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
   case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
   case CL_DEVICE_PIPE_SUPPORT:
   case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
   case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
      return as_uint(CL_TRUE);
   case CL_DEVICE_MAX_NUM_SUB_GROUPS:
      return as_uint(dev->max_group_size / limits->get_wave_size(dev->screen));
   case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return as_size(limits->get_wave_size(dev->screen));
   case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
      return as_flags(ATOMIC_CAPABILITIES);
   case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
      return as_flags(ATOMIC_CAPABILITIES | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
   case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
   case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
      return as_size(DEVENQ_MAX_GLOBAL_VARIABLE_B);

   case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
      return as_flags(CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT);
   case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
   case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
      return as_flags(DEVENQ_HOST_QUEUE_FLAGS);
   case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
      return as_uint(limits->preferred_queue_B);
   case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
      return as_uint(limits->max_queue_B);
   case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
      /* A context may have more. This many can be a launch's arguments, beside the default. */
      return as_uint(limits->max_queues - 1);
   case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
      return as_uint(limits->max_events);

   case CL_DEVICE_MAX_PIPE_ARGS:
   case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
      return as_uint(NOMINAL_PIPE_LIMIT);
   case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
      return as_uint(limits->max_packet_B);

   default:
      return (struct devenq_answer){0};
   }
}

bool
devenq_parse_queue_properties(const struct devenq_device *dev, const cl_queue_properties *list,
                              struct devenq_queue_properties *properties)
{
   const cl_queue_properties *flags = NULL, *size_B = NULL;
   unsigned i = 0;

   for (; list && list[i]; i += 2) {
      if (list[i] == CL_QUEUE_PROPERTIES && !flags)
         flags = &list[i + 1];
      else if (list[i] == CL_QUEUE_SIZE && !size_B)
         size_B = &list[i + 1];
      else
         return false;
   }

   *properties = (struct devenq_queue_properties){
      .flags = flags ? *flags : 0,
      .size_B = size_B && *size_B ? *size_B : dev->driver->preferred_queue_B,
      .length = list ? i + 1 : 0,
   };

   const cl_command_queue_properties others = properties->flags & ~DEVENQ_HOST_QUEUE_FLAGS;
   if (!others)
      return !size_B;

   return (others & ~CL_QUEUE_ON_DEVICE_DEFAULT) == CL_QUEUE_ON_DEVICE &&
          properties->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE &&
          (!size_B || *size_B <= dev->driver->max_queue_B);
}
