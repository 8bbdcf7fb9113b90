/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What launches need of a built program, read once from its binary. */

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

const std::vector<char> &
text_of(const binary &bin)
{
   return bin.secs.front().data;
}

executable::executable(const binary &bin, const device &dev) : mem_ctx(make_ralloc_context())
{
   std::ostringstream stream;
   bin.serialize(stream);
   const std::string bytes = stream.str();
   const devenq_program_binary parts =
      read_binary(mem_ctx.get(), {bytes.data(), bytes.size()}, dev);

   /* A description lists the kernels in the order of their symbols. */
   lowered = parts.program;
   require(!lowered || lowered->num_kernels == bin.syms.size(), CL_INVALID_BINARY);

   for (size_t i = 0; i < bin.syms.size(); i++) {
      kernel_facts &facts = kernels[bin.syms[i].name];
      facts.symbol = bin.syms[i];
      facts.lowered = lowered ? &lowered->kernels[i] : nullptr;
      require(driver(dev).get_kernel_info(dev.screen(), parts.elf.data, parts.elf.size_B,
                                          facts.symbol.offset, &facts),
              CL_INVALID_BINARY);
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
