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

/* The specialisation constants of a program that was made from SPIR-V. */
class program_state {
public:
   std::vector<devenq_constant> constants;
};

namespace {

namespace debug = llvm::debug;

template <typename T>
devenq_bytes
bytes_of(const T &text)
{
   return {text.data(), text.size()};
}

devenq_bytes
library_of(const device &dev, unsigned part)
{
   devenq_bytes library;
   library.data = driver(dev).get_library(part, &library.size_B);
   return library;
}

/* Traced code counts as another build's, so a saved binary is linked again for it. So does code
 * without tasks, and code that is checked or profiled.
 */
uint32_t
build_crc(const device &dev)
{
   static const uint32_t crc = util_hash_crc32(library_of(dev, 0).data, library_of(dev, 0).size_B) ^
                               util_hash_crc32(library_of(dev, 1).data, library_of(dev, 1).size_B) ^
                               devenq_compiler_crc() ^ devenq_is_tracing() ^
                               (devenq_forbids_tasks() ? 2 : 0) ^ devenq_wanted_watch() << 2;
   return crc;
}

devenq_program_binary
read_binary(void *mem_ctx, devenq_bytes bytes, const device &dev)
{
   devenq_program_binary parts;

   require(devenq_binary_read(mem_ctx, bytes, build_crc(dev), &parts) &&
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

devenq_result
run_compiler(void *mem_ctx, devenq_request request, const device &dev, const std::string &options)
{
   const std::string ir_target = dev.ir_target();
   const std::string extensions =
      join_names(extensions_of(dev)) + ' ' + join_names(features_of(dev));

   request.target = {ir_target.c_str(),
                     extensions.c_str(),
                     {library_of(dev, 0), library_of(dev, 1)},
                     build_crc(dev),
                     driver(dev).get_wave_size(dev.screen()),
                     driver(dev).max_blocks,
                     driver(dev).max_captures_B,
                     devenq_is_tracing(),
                     devenq_forbids_tasks(),
                     uint8_t(devenq_wanted_watch())};
   request.options = options.c_str();
   request.wants_ir = debug::has_flag(debug::llvm);
   request.wants_assembly = debug::has_flag(debug::native);
   return devenq_build(mem_ctx, &request, dev.screen()->get_disk_shader_cache(dev.screen()));
}

binary
build(const devenq_request &request, const device &dev, const std::string &options,
      std::string &log)
try {
   const auto mem_ctx = adopt(ralloc_context(nullptr), ralloc_free);
   const devenq_result result = run_compiler(mem_ctx.get(), request, dev, options);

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
compile(uint32_t steps, const program &prog, const header_map &headers, const device &dev,
        const std::string &options, std::string &log)
{
   std::vector<devenq_header> files;
   for (const auto &[name, text] : headers)
      files.push_back({name.c_str(), bytes_of(text)});

   if (debug::has_flag(debug::clc) && !prog.ext)
      debug::log(".cl", "// Options: " + options + '\n' + prog.source());

   devenq_request request = {};
   request.steps = steps;
   request.source = bytes_of(prog.source());
   request.is_spirv = bool(prog.ext);
   request.num_constants = prog.ext ? prog.ext->constants.size() : 0;
   request.constants = prog.ext ? prog.ext->constants.data() : nullptr;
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

cl_int
set_constant(cl_program d_prog, cl_uint id, size_t size_B, const void *value)
{
   return guard([&] {
      program &prog = obj(d_prog);
      require(handles_any(prog.context), CL_INVALID_OPERATION);
      require(bool(prog.ext), CL_INVALID_PROGRAM);

      for (devenq_constant &constant : prog.ext->constants) {
         if (constant.id == id) {
            require(value && size_B == constant.size_B, CL_INVALID_VALUE);
            memcpy(&constant.value, value, size_B);
            constant.is_set = true;
            return CL_SUCCESS;
         }
      }
      return CL_INVALID_SPEC_ID;
   });
}

} // namespace

void
add_program_api(cl_icd_dispatch &table)
{
   table.clSetProgramSpecializationConstant = set_constant;
}

cl_program
create_from_spirv(context &ctx, const void *module, size_t size_B)
try {
   require(module && size_B, CL_INVALID_VALUE);

   devenq_request request = {};
   request.steps = DEVENQ_INSPECT;
   request.source = {module, size_B};

   const auto mem_ctx = adopt(ralloc_context(nullptr), ralloc_free);
   auto devices = ctx.devices();
   const devenq_result result = run_compiler(mem_ctx.get(), request, find(handles, devices), "");

   /* Without a program there is no build log. */
   if (result.status != DEVENQ_BUILT && ctx.notify)
      ctx.notify(result.log);
   require(result.status == DEVENQ_BUILT, CL_INVALID_VALUE);

   auto state = std::make_shared<program_state>();
   state->constants.resize(result.binary.size_B / sizeof(devenq_constant));
   std::copy_n(static_cast<const char *>(result.binary.data), result.binary.size_B,
               reinterpret_cast<char *>(state->constants.data()));

   auto *prog = new program(ctx, std::string(static_cast<const char *>(module), size_B),
                            program::il_type::spirv);
   prog->ext = state;
   return prog;
} catch (std::bad_alloc &) {
   throw error(CL_OUT_OF_HOST_MEMORY);
}

binary
compile_program(const program &prog, const header_map &headers, const device &dev,
                const std::string &options, std::string &log)
{
   return compile(DEVENQ_COMPILE, prog, headers, dev, options, log);
}

binary
build_program(const program &prog, const device &dev, const std::string &options, std::string &log)
{
   return compile(DEVENQ_COMPILE | DEVENQ_LINK, prog, {}, dev, options, log);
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

   bin = parts.is_stale ? link({parts.ir}, dev, parts.is_unoptimised ? "-cl-opt-disable" : "", log)
                        : to_clover({bytes, size_B}, parts.program);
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
