/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Which devices are ours, and what they report beyond, or instead of, what Clover's do. */

#include "core/platform.hpp"
#include "git_sha1.h"

#include "api.hpp"
#include "compiler/compiler.h"

namespace clover::devenq {

bool
handles(const device &dev)
{
   return dev.screen()->device_enqueue;
}

bool
handles_any(const context &ctx)
{
   return any_of(handles, ctx.devices());
}

cl_ulong
memory_size(const device &dev)
{
   return driver(dev).get_memory(dev.screen()).size_B;
}

cl_ulong
max_buffer_size(const device &dev)
{
   return driver(dev).get_memory(dev.screen()).max_buffer_B;
}

devenq_device *
runtime_of(const device &dev)
{
   auto make = [&] { return adopt(devenq_device_create(dev.screen()), devenq_device_destroy); };
   return attached(dev.ext, make).get();
}

namespace {

std::vector<cl_name_version>
add_names(std::vector<cl_name_version> items, const char *const *names, cl_version version)
{
   for (; *names; names++) {
      if (std::none_of(items.begin(), items.end(),
                       [&](auto &item) { return !strcmp(item.name, *names); }))
         snprintf(items.emplace_back(cl_name_version{version, ""}).name,
                  CL_NAME_VERSION_MAX_NAME_SIZE, "%s", *names);
   }
   return items;
}

std::vector<cl_name_version>
spirv_versions()
{
   std::vector<cl_name_version> versions;

   for (unsigned minor = 0; minor <= DEVENQ_SPIRV_MINOR; minor++)
      versions.push_back({CL_MAKE_VERSION(1, minor, 0), "SPIR-V"});
   return versions;
}

cl_int
get_clocks(cl_device_id d_dev, cl_ulong *device_ns, cl_ulong *host_ns)
{
   return guard([&] {
      require(handles(obj(d_dev)), CL_INVALID_OPERATION);
      require(device_ns && host_ns, CL_INVALID_VALUE);
      devenq_device_clocks(runtime_of(obj(d_dev)), device_ns, host_ns);
      return CL_SUCCESS;
   });
}

} // namespace

void
add_device_api(cl_icd_dispatch &table)
{
   table.clGetDeviceAndHostTimer = get_clocks;
   table.clGetHostTimer = [](cl_device_id d_dev, cl_ulong *host_ns) {
      cl_ulong device_ns;
      return get_clocks(d_dev, &device_ns, host_ns);
   };
}

std::vector<cl_name_version>
extensions_of(const device &dev)
{
   auto all = add_names(dev.supported_extensions(), devenq_extensions, CL_MAKE_VERSION(1, 0, 0));

   if (devenq_device_query(runtime_of(dev), CL_DEVICE_IMAGE_PITCH_ALIGNMENT).u32)
      all.push_back({CL_MAKE_VERSION(1, 0, 0), "cl_khr_image2d_from_buffer"});
   return all;
}

std::vector<cl_name_version>
features_of(const device &dev)
{
   return add_names(dev.opencl_c_features(), devenq_c_features, CL_MAKE_VERSION(3, 0, 0));
}

std::string
join_names(const std::vector<cl_name_version> &items)
{
   std::string names;

   for (const cl_name_version &item : items)
      names.append(names.empty() ? "" : " ").append(item.name);
   return names;
}

bool
put(const devenq_answer &answer, property_buffer &buf)
{
   if (answer.size_B)
      buf.as_vector<char>() = range(reinterpret_cast<const char *>(&answer.u32), answer.size_B);
   return answer.size_B;
}

bool
get_info(const platform &plat, cl_platform_info param, property_buffer &buf)
{
   if (param != CL_PLATFORM_HOST_TIMER_RESOLUTION || !any_of(handles, plat))
      return false;

   buf.as_scalar<cl_ulong>() = 1;
   return true;
}

bool
get_info(const device &dev, cl_device_info param, property_buffer &buf)
{
   if (!handles(dev))
      return false;

   switch (param) {
   case CL_DEVICE_VERSION:
      buf.as_string() = "OpenCL " + std::to_string(CL_VERSION_MAJOR(dev.version)) + "." +
                        std::to_string(CL_VERSION_MINOR(dev.version)) +
                        " Mesa " PACKAGE_VERSION MESA_GIT_SHA1;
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
   case CL_DEVICE_IL_VERSION: {
      std::string names;
      for (const cl_name_version &il : spirv_versions())
         names += (names.empty() ? "SPIR-V_1." : " SPIR-V_1.") +
                  std::to_string(CL_VERSION_MINOR(il.version));
      buf.as_string() = names;
      break;
   }
   case CL_DEVICE_ILS_WITH_VERSION:
      buf.as_vector<cl_name_version>() = spirv_versions();
      break;
   case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
      /* The required form, for a device that has passed none. */
      buf.as_string() = "v0000-01-01-00";
      break;
   default:
      return put(devenq_device_query(runtime_of(dev), param), buf);
   }
   return true;
}

} // namespace clover::devenq
