/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Samplers. Clover's own entry point wants a device that has Gallium's images. */

#include "core/sampler.hpp"

#include <map>

#include "api.hpp"

namespace clover::devenq {

namespace {

sampler *
create_sampler(cl_context d_ctx, cl_bool normalised, cl_addressing_mode addressing,
               cl_filter_mode filter)
{
   require(handles_any(obj(d_ctx)), CL_INVALID_OPERATION);
   require(devenq_sampler_bits(normalised, addressing, filter), CL_INVALID_VALUE);
   return new sampler(obj(d_ctx), normalised, addressing, filter);
}

cl_sampler
create_with_properties(cl_context d_ctx, const cl_sampler_properties *list, cl_int *r_errcode)
{
   return guard(r_errcode, [&]() -> cl_sampler {
      std::map<cl_sampler_properties, cl_uint> values;
      const cl_sampler_properties *end = list;

      for (; end && *end; end += 2)
         require(values.emplace(end[0], end[1]).second, CL_INVALID_VALUE);
      values.insert({{CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE},
                     {CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP},
                     {CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST}});
      require(values.size() == 3, CL_INVALID_VALUE);

      std::vector<cl_sampler_properties> properties(list, end ? end + 1 : end);
      sampler *made =
         create_sampler(d_ctx, values[CL_SAMPLER_NORMALIZED_COORDS],
                        values[CL_SAMPLER_ADDRESSING_MODE], values[CL_SAMPLER_FILTER_MODE]);
      made->properties = std::move(properties);
      return made;
   });
}

} // namespace

void
add_sampler_api(cl_icd_dispatch &table)
{
   table.clCreateSamplerWithProperties = create_with_properties;
   table.clCreateSampler = [](cl_context d_ctx, cl_bool normalised, cl_addressing_mode addressing,
                              cl_filter_mode filter, cl_int *r_errcode) {
      return guard(r_errcode, [&]() -> cl_sampler {
         return create_sampler(d_ctx, normalised, addressing, filter);
      });
   };
}

} // namespace clover::devenq
