/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Built programs: saving what we add to their binaries, and loading them. */

#include "executable.hpp"

#include <sstream>

#include "util/ralloc.h"
#include "util/u_inlines.h"

namespace clover::devenq {

ralloc_ptr
make_ralloc_context()
{
   return {ralloc_context(nullptr), ralloc_free};
}

void
append_trailer(binary &bin, const device &dev, bool needs_lowering, devenq_program *program)
{
   const std::string target = dev.ir_target();
   const devenq_trailer trailer = {target.c_str(), needs_lowering, program};

   blob bytes;
   blob_init(&bytes);
   devenq_trailer_write(&bytes, &trailer);
   const bool written = !bytes.out_of_memory;
   bin.secs.emplace_back(0, binary::section::data_private, bytes.size,
                         std::vector<char>(bytes.data, bytes.data + bytes.size));
   blob_finish(&bytes);
   require(written, CL_OUT_OF_HOST_MEMORY);

   std::ostringstream stream;
   bin.serialize(stream);
   const std::string whole = stream.str();
   const uint32_t checksum = devenq_binary_checksum(whole.data(), whole.size());

   std::vector<char> &data = bin.secs.back().data;
   memcpy(&data[data.size() - sizeof(checksum)], &checksum, sizeof(checksum));
}

devenq_trailer
read_trailer(void *mem_ctx, const binary &bin, const device &dev)
{
   const std::vector<char> &data = bin.secs.back().data;
   devenq_trailer trailer = {};

   if (devenq_is_trailer(data.data(), data.size())) {
      require(devenq_trailer_read(mem_ctx, data.data(), data.size(), &trailer) &&
                 trailer.target == dev.ir_target(),
              CL_INVALID_BINARY);
   }
   return trailer;
}

const std::vector<char> &
text_of(const binary &bin)
{
   const binary::section &text = bin.secs.front();
   pipe_binary_program_header header;

   require(text.type == binary::section::text_executable && text.data.size() > sizeof(header),
           CL_INVALID_BINARY);
   memcpy(&header, text.data.data(), sizeof(header));
   require(header.num_bytes == text.data.size() - sizeof(header), CL_INVALID_BINARY);
   return text.data;
}

namespace {

bool
is_plausible(const binary::argument &arg)
{
   /* As integers, since a damaged binary may hold anything. */
   uint32_t type, semantic;
   memcpy(&type, &arg.type, sizeof(type));
   memcpy(&semantic, &arg.semantic, sizeof(semantic));

   const bool is_pointer = type == binary::argument::global;
   return type <= binary::argument::sampler && semantic <= binary::argument::image_format &&
          arg.target_align - 1 < 4096 && arg.target_size <= UINT16_MAX &&
          (!is_pointer || arg.target_size == sizeof(uint64_t));
}

} // namespace

executable::executable(const binary &bin, const device &dev) : mem_ctx(make_ralloc_context())
{
   const std::vector<char> &text = text_of(bin);
   const char *code = text.data() + sizeof(pipe_binary_program_header);

   lowered = read_trailer(mem_ctx.get(), bin, dev).program;
   for (const binary::symbol &symbol : bin.syms) {
      kernel_facts &facts = kernels[symbol.name];
      facts.symbol = symbol;
      require(all_of(is_plausible, symbol.args) && symbol.reqd_work_group_size.size() == 3 &&
                 driver(dev).get_kernel_info(dev.screen(), code, text.data() + text.size() - code,
                                             symbol.offset, &facts),
              CL_INVALID_BINARY);
   }

   for (unsigned i = 0; lowered && i < lowered->num_kernels; i++) {
      const devenq_kernel &kernel = lowered->kernels[i];
      auto found = kernels.find(kernel.name);
      require(found != kernels.end() && kernel.num_args <= found->second.symbol.args.size(),
              CL_INVALID_BINARY);
      found->second.lowered = &kernel;
   }
}

pipe_resource *
executable::globals(pipe_context *ctx)
{
   std::lock_guard lock(mutex);
   if (globals_buffer)
      return globals_buffer.get();

   /* Whole words, for the clear. */
   const devenq_globals &image = lowered->globals;
   const unsigned size_B = align(MAX2(image.size_B, 1), 4);
   std::vector<uint8_t> data(image.data, image.data + image.data_B);
   data.resize(align(image.data_B, 4));

   auto buffer =
      adopt(pipe_buffer_create(ctx->screen, PIPE_BIND_GLOBAL, PIPE_USAGE_DEFAULT, size_B));
   pipe_resource *resource = buffer.get();
   require(resource, CL_OUT_OF_RESOURCES);

   /* Binding a buffer is how Gallium tells its address. */
   uint64_t address = 0;
   uint32_t *handle = reinterpret_cast<uint32_t *>(&address);
   ctx->set_global_binding(ctx, 0, 1, &resource, &handle);
   ctx->set_global_binding(ctx, 0, 1, nullptr, nullptr);

   for (uint32_t offset : range(image.relocs, image.num_relocs)) {
      uint64_t pointer;
      memcpy(&pointer, &data[offset], sizeof(pointer));
      pointer += address;
      memcpy(&data[offset], &pointer, sizeof(pointer));
   }

   const uint32_t zero = 0;
   if (!data.empty())
      pipe_buffer_write(ctx, resource, 0, data.size(), data.data());
   if (data.size() < size_B)
      ctx->clear_buffer(ctx, resource, data.size(), size_B - data.size(), &zero, sizeof(zero));

   /* Another queue may be the next to use it. */
   ctx->flush(ctx, nullptr, 0);
   globals_buffer = buffer;
   return resource;
}

std::shared_ptr<executable>
executable_of(const program &prog, const device &dev)
{
   const auto &build = prog.build(dev);

   require(build.binary_type() == CL_PROGRAM_BINARY_TYPE_EXECUTABLE, CL_INVALID_PROGRAM_EXECUTABLE);
   return attached(build.ext, build.bin, dev);
}

namespace {

cl_int
check_binary(const device &dev, const unsigned char *bytes, size_t size_B)
{
   return guard([&] {
      require(bytes && size_B, CL_INVALID_VALUE);
      if (!handles(dev))
         return CL_SUCCESS;

      require(devenq_binary_is_sound(bytes, size_B), CL_INVALID_BINARY);
      std::istringstream stream(std::string(bytes, bytes + size_B));
      const binary bin = binary::deserialize(stream);

      uint32_t type;
      memcpy(&type, &bin.secs.front().type, sizeof(type));
      require(type <= binary::section::text_executable, CL_INVALID_BINARY);

      if (type == binary::section::text_executable)
         std::ignore = executable(bin, dev);
      else
         read_trailer(make_ralloc_context().get(), bin, dev);
      return CL_SUCCESS;
   });
}

cl_program
create_with_binary(cl_context d_ctx, cl_uint n, const cl_device_id *d_devs, const size_t *lengths,
                   const unsigned char **binaries, cl_int *r_status, cl_int *r_errcode)
{
   return guard(r_errcode, [&] {
      obj(d_ctx);
      auto devs = objs(d_devs, n);
      require(lengths && binaries, CL_INVALID_VALUE);

      cl_int status = CL_SUCCESS;
      for (cl_uint i = 0; i < n; i++) {
         require(count(devs[i], obj(d_ctx).devices()), CL_INVALID_DEVICE);

         const cl_int own = check_binary(devs[i], binaries[i], lengths[i]);
         if (r_status)
            r_status[i] = own;
         if (own != CL_SUCCESS && status != CL_INVALID_VALUE)
            status = own;
      }
      require(status == CL_SUCCESS, status);

      cl_program d_prog =
         clCreateProgramWithBinary(d_ctx, n, d_devs, lengths, binaries, r_status, &status);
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
          handles(obj(d_dev)) &&
          obj(d_prog).build(obj(d_dev)).binary_type() == CL_PROGRAM_BINARY_TYPE_EXECUTABLE) {
         const devenq_program *lowered = executable_of(obj(d_prog), obj(d_dev))->lowered;
         *static_cast<size_t *>(r_buf) = lowered ? lowered->globals.size_B : 0;
      }
      return status;
   });
}

} // namespace

void
add_program_api(cl_icd_dispatch &table)
{
   table.clCreateProgramWithBinary = create_with_binary;
   table.clGetProgramBuildInfo = get_build_info;
}

} // namespace clover::devenq
