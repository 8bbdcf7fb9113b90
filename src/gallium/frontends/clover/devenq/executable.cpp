/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Built programs: saving what we add to their binaries, and loading them. */

#include "executable.hpp"

#include <sstream>

#include "util/crc32.h"
#include "util/ralloc.h"
#include "util/u_inlines.h"

#include "trace.hpp"

namespace clover::devenq {

ralloc_ptr
make_ralloc_context()
{
   return {ralloc_context(nullptr), ralloc_free};
}

std::string
serialize(const binary &bin)
{
   std::ostringstream stream;
   bin.serialize(stream);
   return stream.str();
}

static uint32_t
library_crc(const device &dev)
{
   static const uint32_t crc = [&] {
      size_t size_B;
      const void *library = driver(dev).get_library(&size_B);
      /* Traced code counts as another library's, so a saved binary is lowered again for it. */
      return util_hash_crc32(library, size_B) ^ is_tracing();
   }();
   return crc;
}

void
append_trailer(binary &bin, const device &dev, bool needs_lowering, devenq_program *program)
{
   const std::string target = dev.ir_target();
   const devenq_trailer trailer = {target.c_str(), library_crc(dev), needs_lowering, program};

   blob bytes;
   blob_init(&bytes);
   devenq_trailer_write(&bytes, &trailer);
   const bool written = !bytes.out_of_memory;
   bin.secs.emplace_back(0, binary::section::data_private, bytes.size,
                         std::vector<char>(bytes.data, bytes.data + bytes.size));
   blob_finish(&bytes);
   require(written, CL_OUT_OF_HOST_MEMORY);

   const std::string whole = serialize(bin);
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
      require(devenq_trailer_read(mem_ctx, data.data(), data.size(), library_crc(dev), &trailer) &&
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

   /* A buffer of whole pages starts at a page. */
   const devenq_globals &image = lowered->globals;
   const unsigned size_B = align(MAX2(image.size_B, 1), DEVENQ_GLOBALS_ALIGN);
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

   require(is_built(prog, dev), CL_INVALID_PROGRAM_EXECUTABLE);
   return attached(build.ext, build.bin, dev);
}

} // namespace clover::devenq
