/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Which devices are ours, and what they report beyond, or instead of, what Clover's do. */

#include "git_sha1.h"

#include "api.hpp"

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

devenq_device *
runtime_of(const device &dev)
{
   auto make = [&] { return adopt(devenq_device_create(dev.screen()), devenq_device_destroy); };
   return attached(dev.ext, make).get();
}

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
   auto features = dev.opencl_c_features();

   for (const char *const *name = devenq_c_features; *name; name++) {
      features.push_back({CL_MAKE_VERSION(3, 0, 0), ""});
      snprintf(features.back().name, sizeof(features.back().name), "%s", *name);
   }
   return features;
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
   default:
      return put(devenq_device_query(runtime_of(dev), param), buf);
   }
   return true;
}

} // namespace clover::devenq
