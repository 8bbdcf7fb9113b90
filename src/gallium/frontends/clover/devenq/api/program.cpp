/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Passes Clover's builds to compiler/, and turns its binaries into Clover's. */

#include <sstream>

#include "core/program.hpp"
#include "util/crc32.h"
#include "util/ralloc.h"
#include "llvm/util.hpp"

#include "api.hpp"
#include "compiler/binary.h"

namespace clover::devenq {

namespace {

namespace debug = llvm::debug;

template <typename T>
devenq_bytes
bytes_of(const T &text)
{
   return {text.data(), text.size()};
}

devenq_bytes
library_of(const device &dev)
{
   devenq_bytes library;
   library.data = driver(dev).get_library(&library.size_B);
   return library;
}

/* Traced code counts as another library's, so a saved binary is linked again for it. */
uint32_t
library_crc(const device &dev)
{
   static const uint32_t crc =
      util_hash_crc32(library_of(dev).data, library_of(dev).size_B) ^ devenq_is_tracing();
   return crc;
}

devenq_program_binary
read_binary(void *mem_ctx, devenq_bytes bytes, const device &dev)
{
   devenq_program_binary parts;

   require(devenq_binary_read(mem_ctx, bytes, library_crc(dev), &parts) &&
              (!parts.ir_target || parts.ir_target == dev.ir_target()),
           CL_INVALID_BINARY);
   return parts;
}

owned<devenq_code>
create_code(const binary &bin, const device &dev)
{
   std::ostringstream stream;
   bin.serialize(stream);

   const auto mem_ctx = adopt(ralloc_context(nullptr), ralloc_free);
   const std::string bytes = stream.str();
   const devenq_program_binary parts = read_binary(mem_ctx.get(), bytes_of(bytes), dev);
   devenq_code *code;
   const cl_int status =
      devenq_code_create(runtime_of(dev), parts.program, parts.elf.data, parts.elf.size_B, &code);

   require(status == CL_SUCCESS, status);
   return {code, devenq_code_release};
}

/* Clover does not save what clGetKernelArgInfo returns, so that comes from our own description. */
binary
to_clover(devenq_bytes bytes, const devenq_program *program)
{
   std::istringstream stream(std::string(static_cast<const char *>(bytes.data), bytes.size_B));
   binary bin = binary::deserialize(stream);

   for (unsigned k = 0; program && k < program->num_kernels; k++) {
      const devenq_kernel &kernel = program->kernels[k];
      require(k < bin.syms.size() && bin.syms[k].name == kernel.name &&
                 bin.syms[k].args.size() >= kernel.num_args,
              CL_INVALID_BINARY);

      for (unsigned i = 0; i < kernel.num_args; i++) {
         const devenq_arg &arg = kernel.args[i];
         bin.syms[k].args[i].info = {arg.name, arg.type_name, arg.type_qualifiers,
                                     arg.address_qualifier, arg.access_qualifier};
      }
   }
   return bin;
}

binary
build(devenq_request request, const device &dev, const std::string &options, std::string &log)
try {
   const auto mem_ctx = adopt(ralloc_context(nullptr), ralloc_free);
   const std::string ir_target = dev.ir_target();
   const std::string extensions =
      join_names(extensions_of(dev)) + ' ' + join_names(features_of(dev));

   request.target = {ir_target.c_str(),
                     extensions.c_str(),
                     library_of(dev),
                     library_crc(dev),
                     driver(dev).get_wave_size(dev.screen()),
                     driver(dev).max_blocks,
                     driver(dev).max_captures_B,
                     devenq_is_tracing()};
   request.options = options.c_str();
   request.wants_ir = debug::has_flag(debug::llvm);
   request.wants_assembly = debug::has_flag(debug::native);

   const devenq_result result =
      devenq_build(mem_ctx.get(), &request, dev.screen()->get_disk_shader_cache(dev.screen()));
   log += result.log;
   if (result.status == DEVENQ_BAD_OPTIONS)
      throw invalid_build_options_error();
   if (result.status != DEVENQ_BUILT)
      throw build_error();

   if (*result.ir)
      debug::log(".lowered.ll", result.ir);
   if (*result.assembly)
      debug::log(".lowered.asm", result.assembly);
   return to_clover(result.binary, read_binary(mem_ctx.get(), result.binary, dev).program);
} catch (std::bad_alloc &) {
   throw error(CL_OUT_OF_HOST_MEMORY);
}

binary
compile(uint32_t steps, const std::string &source, const header_map &headers, const device &dev,
        const std::string &options, std::string &log)
{
   std::vector<devenq_header> files;
   for (const auto &[name, text] : headers)
      files.push_back({name.c_str(), bytes_of(text)});

   if (debug::has_flag(debug::clc))
      debug::log(".cl", "// Options: " + options + '\n' + source);

   devenq_request request = {};
   request.steps = steps;
   request.source = bytes_of(source);
   request.num_headers = files.size();
   request.headers = files.data();
   return build(request, dev, options, log);
}

binary
link(const std::vector<devenq_bytes> &units, const device &dev, const std::string &options,
     std::string &log)
{
   devenq_request request = {};
   request.steps = DEVENQ_LINK;
   request.num_units = units.size();
   request.units = units.data();
   return build(request, dev, options, log);
}

} // namespace

binary
compile_program(const std::string &source, const header_map &headers, const device &dev,
                const std::string &options, std::string &log)
{
   return compile(DEVENQ_COMPILE, source, headers, dev, options, log);
}

binary
build_program(const std::string &source, const device &dev, const std::string &options,
              std::string &log)
{
   return compile(DEVENQ_COMPILE | DEVENQ_LINK, source, {}, dev, options, log);
}

binary
link_program(const std::vector<binary> &units, const device &dev, const std::string &options,
             std::string &log)
{
   return link(map([](const binary &unit) { return bytes_of(unit.secs.front().data); }, units), dev,
               options, log);
}

bool
load_binary(const device &dev, const unsigned char *bytes, size_t size_B, binary &bin)
try {
   const auto mem_ctx = adopt(ralloc_context(nullptr), ralloc_free);
   const devenq_program_binary parts = read_binary(mem_ctx.get(), {bytes, size_B}, dev);
   std::string log;

   bin =
      parts.is_stale ? link({parts.ir}, dev, "", log) : to_clover({bytes, size_B}, parts.program);
   if (parts.type == DEVENQ_BINARY_EXECUTABLE)
      create_code(bin, dev);
   return true;
} catch (error &) {
   return false;
} catch (std::bad_alloc &) {
   throw error(CL_OUT_OF_HOST_MEMORY);
}

std::shared_ptr<devenq_code>
code_of(const program &prog, const device &dev)
{
   const auto &build = prog.build(dev);

   if (!handles(dev) || build.binary_type() != CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
      return nullptr;
   return attached(build.ext, [&] { return create_code(build.bin, dev); });
}

size_t
global_variables_size(const program &prog, const device &dev)
{
   const auto code = code_of(prog, dev);
   return code ? devenq_code_program(code.get())->globals.size_B : 0;
}

} // namespace clover::devenq
