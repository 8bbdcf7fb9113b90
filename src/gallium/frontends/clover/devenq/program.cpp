/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The entry points that load and describe programs. */

#include <sstream>

#include "executable.hpp"

namespace clover::devenq {

namespace {

binary
lower_again(const binary &old, const device &dev)
{
   require(old.secs.size() > 2, CL_INVALID_BINARY);

   binary unit;
   unit.secs.emplace_back(0, binary::section::text_intermediate, old.secs[1].size,
                          old.secs[1].data);
   append_trailer(unit, dev, true, nullptr);

   try {
      std::string log;
      return link_program({unit}, dev, "", log);
   } catch (build_error &) {
      throw error(CL_INVALID_BINARY);
   }
}

/* Returns the binary that Clover should load in place of this one. */
std::string
vet_binary(const device &dev, const unsigned char *bytes, size_t size_B)
{
   require(bytes && size_B, CL_INVALID_VALUE);
   std::string text(bytes, bytes + size_B);
   if (!handles(dev))
      return text;

   require(devenq_binary_is_sound(bytes, size_B), CL_INVALID_BINARY);
   std::istringstream stream(text);
   const binary bin = binary::deserialize(stream);
   const bool needs_lowering = read_trailer(make_ralloc_context().get(), bin, dev).needs_lowering;

   uint32_t type;
   memcpy(&type, &bin.secs.front().type, sizeof(type));
   require(type <= binary::section::text_executable, CL_INVALID_BINARY);

   if (type == binary::section::text_executable && needs_lowering)
      return serialize(lower_again(bin, dev));
   if (type == binary::section::text_executable)
      std::ignore = executable(bin, dev);
   return text;
}

cl_program
create_with_binary(cl_context d_ctx, cl_uint n, const cl_device_id *d_devs, const size_t *lengths,
                   const unsigned char **binaries, cl_int *r_status, cl_int *r_errcode)
{
   return guard(r_errcode, [&] {
      context &ctx = obj(d_ctx);
      auto devs = objs(d_devs, n);
      require(lengths && binaries, CL_INVALID_VALUE);

      std::vector<std::string> vetted(n);
      std::vector<size_t> sizes(n);
      std::vector<const unsigned char *> pointers(n);
      cl_int status = CL_SUCCESS;

      for (cl_uint i = 0; i < n; i++) {
         require(count(devs[i], ctx.devices()), CL_INVALID_DEVICE);

         const cl_int own = guard([&] {
            vetted[i] = vet_binary(devs[i], binaries[i], lengths[i]);
            return CL_SUCCESS;
         });
         sizes[i] = vetted[i].size();
         pointers[i] = reinterpret_cast<const unsigned char *>(vetted[i].data());

         if (r_status)
            r_status[i] = own;
         if (own != CL_SUCCESS && status != CL_INVALID_VALUE)
            status = own;
      }
      require(status == CL_SUCCESS, status);

      cl_program d_prog = clCreateProgramWithBinary(d_ctx, n, d_devs, sizes.data(), pointers.data(),
                                                    r_status, &status);
      require(status == CL_SUCCESS, status);
      return d_prog;
   });
}

cl_int
get_build_info(cl_program d_prog, cl_device_id d_dev, cl_program_build_info param, size_t size,
               void *r_buf, size_t *r_size)
{
   const cl_int status = clGetProgramBuildInfo(d_prog, d_dev, param, size, r_buf, r_size);

   return guard([&] {
      if (status == CL_SUCCESS && param == CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE && r_buf &&
          handles(obj(d_dev)) && is_built(obj(d_prog), obj(d_dev))) {
         const devenq_program *lowered = executable_of(obj(d_prog), obj(d_dev))->lowered;
         *static_cast<size_t *>(r_buf) = lowered ? lowered->globals.size_B : 0;
      }
      return status;
   });
}

cl_int
get_program_info(cl_program d_prog, cl_program_info param, size_t size, void *r_buf, size_t *r_size)
{
   return guard([&] {
      const program &prog = obj(d_prog);
      const bool asks_for_kernels =
         param == CL_PROGRAM_NUM_KERNELS || param == CL_PROGRAM_KERNEL_NAMES;

      if (asks_for_kernels && all_of(handles, prog.context().devices())) {
         require(any_of([&](const device &dev) { return is_built(prog, dev); }, prog.devices()),
                 CL_INVALID_PROGRAM_EXECUTABLE);

         /* Clover answers with a cl_uint, so allow for callers that expect one. */
         if (param == CL_PROGRAM_NUM_KERNELS && !(r_buf && size == sizeof(cl_uint))) {
            property_buffer(r_buf, size, r_size).as_scalar<size_t>() = prog.symbols().size();
            return CL_SUCCESS;
         }
      }
      return clGetProgramInfo(d_prog, param, size, r_buf, r_size);
   });
}

} // namespace

void
add_program_api(cl_icd_dispatch &table)
{
   table.clGetProgramInfo = get_program_info;
   table.clCreateProgramWithBinary = create_with_binary;
   table.clGetProgramBuildInfo = get_build_info;
}

} // namespace clover::devenq
