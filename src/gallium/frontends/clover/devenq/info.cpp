/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What our devices report beyond, or instead of, what Clover's do. */

#include "git_sha1.h"

#include "api.hpp"
#include "lower/program.h"

namespace clover::devenq {

std::vector<cl_name_version>
extensions_of(const device &dev)
{
   auto extensions = dev.supported_extensions();

   extensions.push_back({CL_MAKE_VERSION(1, 0, 0), "cl_khr_subgroups"});
   return extensions;
}

std::vector<cl_name_version>
features_of(const device &dev)
{
   const cl_version version = CL_MAKE_VERSION(3, 0, 0);
   auto features = dev.opencl_c_features();

   features.insert(features.end(), {
                                      {version, "__opencl_c_atomic_order_acq_rel"},
                                      {version, "__opencl_c_atomic_order_seq_cst"},
                                      {version, "__opencl_c_atomic_scope_all_devices"},
                                      {version, "__opencl_c_atomic_scope_device"},
                                      {version, "__opencl_c_device_enqueue"},
                                      {version, "__opencl_c_generic_address_space"},
                                      {version, "__opencl_c_pipes"},
                                      {version, "__opencl_c_program_scope_global_variables"},
                                      {version, "__opencl_c_subgroups"},
                                      {version, "__opencl_c_work_group_collective_functions"},
                                   });
   return features;
}

namespace {

const cl_device_atomic_capabilities atomic_capabilities =
   CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
   CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
   CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;

/* Pipes have no such limits. These are the figures that programs may rely on. */
const cl_uint max_pipe_args = 16, max_active_reservations = 16;

std::string
join_names(const std::vector<cl_name_version> &items)
{
   std::vector<std::string> names;
   names.reserve(items.size());
   for (const cl_name_version &item : items)
      names.emplace_back(item.name);
   return detokenize(names, " ");
}

/* Returns false where Clover's answer stands. */
bool
answer(const device &dev, cl_device_info param, property_buffer &buf)
{
   const pipe_device_enqueue &limits = driver(dev);

   switch (param) {
   case CL_DEVICE_VERSION:
      buf.as_string() = "OpenCL " + std::to_string(CL_VERSION_MAJOR(dev.version)) + "." +
                        std::to_string(CL_VERSION_MINOR(dev.version)) +
                        " Mesa " PACKAGE_VERSION MESA_GIT_SHA1;
      break;
   case CL_DEVICE_HALF_FP_CONFIG:
      if (dev.has_halves())
         return false;
      buf.as_scalar<cl_device_fp_config>() = 0;
      break;
   case CL_DEVICE_OPENCL_C_VERSION:
      buf.as_string() = "OpenCL C 2.0 ";
      break;
   case CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR:
      buf.as_scalar<cl_version>() = CL_MAKE_VERSION(2, 0, 0);
      break;
   case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
      buf.as_vector<cl_name_version>() = std::vector<cl_name_version>{
         {CL_MAKE_VERSION(1, 0, 0), "OpenCL C"}, {CL_MAKE_VERSION(1, 1, 0), "OpenCL C"},
         {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"}, {CL_MAKE_VERSION(2, 0, 0), "OpenCL C"},
         {CL_MAKE_VERSION(3, 0, 0), "OpenCL C"},
      };
      break;
   case CL_DEVICE_OPENCL_C_FEATURES:
      buf.as_vector<cl_name_version>() = features_of(dev);
      break;
   case CL_DEVICE_EXTENSIONS:
      buf.as_string() = join_names(extensions_of(dev));
      break;
   case CL_DEVICE_EXTENSIONS_WITH_VERSION:
      buf.as_vector<cl_name_version>() = extensions_of(dev);
      break;
   case CL_DEVICE_IL_VERSION:
      buf.as_string() = "";
      break;
   case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
      /* The required form, for a device that has passed none. */
      buf.as_string() = "v0000-01-01-00";
      break;
   case CL_DEVICE_PROFILING_TIMER_RESOLUTION:
      buf.as_scalar<size_t>() = dev.screen()->caps.timer_resolution;
      break;

   case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
   case CL_DEVICE_IMAGE2D_MAX_WIDTH:
   case CL_DEVICE_IMAGE3D_MAX_DEPTH:
   case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
   case CL_DEVICE_IMAGE3D_MAX_WIDTH:
   case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:
   case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
      buf.as_scalar<size_t>() = 0;
      break;
   case CL_DEVICE_MAX_READ_IMAGE_ARGS:
   case CL_DEVICE_MAX_SAMPLERS:
   case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
      buf.as_scalar<cl_uint>() = 0;
      break;

   case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
   case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
   case CL_DEVICE_PIPE_SUPPORT:
   case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
   case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
      buf.as_scalar<cl_bool>() = CL_TRUE;
      break;
   case CL_DEVICE_MAX_NUM_SUB_GROUPS:
      buf.as_scalar<cl_uint>() = dev.max_threads_per_block() / limits.get_wave_size(dev.screen());
      break;
   case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      buf.as_scalar<size_t>() = limits.get_wave_size(dev.screen());
      break;
   case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
      buf.as_scalar<cl_device_atomic_capabilities>() = atomic_capabilities;
      break;
   case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
      buf.as_scalar<cl_device_atomic_capabilities>() =
         atomic_capabilities | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM;
      break;
   case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
   case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
      buf.as_scalar<size_t>() = DEVENQ_MAX_GLOBAL_VARIABLE_B;
      break;

   case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
      buf.as_scalar<cl_device_device_enqueue_capabilities>() =
         CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT;
      break;
   case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
   case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
      buf.as_scalar<cl_command_queue_properties>() = host_queue_flags;
      break;
   case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
      buf.as_scalar<cl_uint>() = limits.preferred_queue_B;
      break;
   case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
      buf.as_scalar<cl_uint>() = limits.max_queue_B;
      break;
   case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
      /* A context may have more. This many can be a launch's arguments, beside the default. */
      buf.as_scalar<cl_uint>() = limits.max_queues - 1;
      break;
   case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
      buf.as_scalar<cl_uint>() = limits.max_events;
      break;

   case CL_DEVICE_MAX_PIPE_ARGS:
      buf.as_scalar<cl_uint>() = max_pipe_args;
      break;
   case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
      buf.as_scalar<cl_uint>() = max_active_reservations;
      break;
   case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
      buf.as_scalar<cl_uint>() = limits.max_packet_B;
      break;

   default:
      return false;
   }
   return true;
}

cl_int
get_device_info(cl_device_id d_dev, cl_device_info param, size_t size, void *r_buf, size_t *r_size)
{
   return guard([&] {
      property_buffer buf{r_buf, size, r_size};

      if (handles(obj(d_dev)) && answer(obj(d_dev), param, buf))
         return CL_SUCCESS;
      return clGetDeviceInfo(d_dev, param, size, r_buf, r_size);
   });
}

void *
get_extension_function(cl_platform_id d_platform, const char *name)
{
   if (name && !strcmp(name, "clGetKernelSubGroupInfoKHR"))
      return reinterpret_cast<void *>(_dispatch.clGetKernelSubGroupInfoKHR);
   return GetExtensionFunctionAddressForPlatform(d_platform, name);
}

} // namespace

void
add_info_api(cl_icd_dispatch &table)
{
   table.clGetDeviceInfo = get_device_info;
   table.clGetExtensionFunctionAddressForPlatform = get_extension_function;
}

} // namespace clover::devenq
