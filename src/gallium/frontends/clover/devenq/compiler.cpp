/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Compiling and linking for our devices.
 *
 * OpenCL C 1.x goes through Clover's own compiler, so it gets the code that it
 * always got. A program is lowered if one of its units is OpenCL C 2.0 or later or
 * is unoptimised, or if that code would not work.
 */

#include <mutex>

#include <clang/Basic/TargetInfo.h>
#include <llvm-c/Target.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Linker/Linker.h>

#include "llvm/codegen.hpp"
#include "llvm/invocation.hpp"

#include "executable.hpp"
#include "frontend.hpp"
#include "lower/lower.h"
#include "trace.hpp"

namespace clover::devenq {

namespace {

namespace debug = llvm::debug;

/* Clover's compiler keeps the headers that it is given in this folder. */
const std::string printf_header_option = " -include /tmp/clover/devenq-printf.h";
const std::pair<std::string, std::string> printf_header = {
   "devenq-printf.h",
   "#if __OPENCL_C_VERSION__ >= 120\n"
   "int printf(constant const char *format, ...) __asm__(\"" DEVENQ_PRINTF "\");\n"
   "#endif\n"};

/* An LLVM context that turns errors into log text. */
class logging_context : public ::llvm::LLVMContext {
public:
   explicit logging_context(std::string &log) : log(log)
   {
      setDiagnosticHandlerCallBack(report, this);
   }

   void check() const
   {
      if (failed)
         throw build_error();
   }

private:
   static void report(const ::llvm::DiagnosticInfo *info, void *data)
   {
      auto &self = *static_cast<logging_context *>(data);

      if (info->getSeverity() == ::llvm::DS_Error) {
         ::llvm::raw_string_ostream stream(self.log);
         ::llvm::DiagnosticPrinterRawOStream printer(stream << "error: ");
         info->print(printer);
         stream << '\n';
         self.failed = true;
      }
   }

   std::string &log;
   bool failed = false;
};

/* Clover does the same on its first build, but not safely from several threads. */
void
init_llvm()
{
   static std::once_flag once;

   std::call_once(once, [] {
      LLVMInitializeAllTargetInfos();
      LLVMInitializeAllTargets();
      LLVMInitializeAllTargetMCs();
      LLVMInitializeAllAsmParsers();
      LLVMInitializeAllAsmPrinters();
   });
}

std::vector<std::string>
names(const std::vector<cl_name_version> &items)
{
   return map([](const cl_name_version &item) { return std::string(item.name); }, items);
}

std::unique_ptr<::llvm::Module>
link_units(logging_context &ctx, const std::vector<binary> &units, std::string &log)
{
   std::unique_ptr<::llvm::Module> linked;

   for (const binary &unit : units) {
      const std::vector<char> &bitcode = unit.secs.front().data;
      auto module = ::llvm::parseBitcodeFile({{bitcode.data(), bitcode.size()}, "unit"}, ctx);
      if (!module)
         llvm::fail(log, build_error(), "error: " + toString(module.takeError()) + "\n");

      if (linked)
         ::llvm::Linker::linkModules(*linked, std::move(*module));
      else
         linked = std::move(*module);
      ctx.check();
   }
   return linked;
}

struct lowering_options : devenq_lower_options {
   lowering_options(const device &dev, bool optimized)
       : devenq_lower_options(), libclc(LIBCLC_LIBEXECDIR + dev.ir_target() + ".bc")
   {
      wave_size = driver(dev).get_wave_size(dev.screen());
      optimize = optimized;
      trace = is_tracing();
      devlib = driver(dev).get_library(&devlib_B);
      libclc_path = libclc.c_str();
      max_blocks = driver(dev).max_blocks;
      max_captures_B = driver(dev).max_captures_B;

      const llvm::target names(dev.ir_target());
      target = LLVMCreateTargetMachine(
         LLVMGetTargetFromName(names.triple.substr(0, names.triple.find('-')).c_str()),
         names.triple.c_str(), names.cpu.c_str(),
         ("+wavefrontsize" + std::to_string(wave_size)).c_str(), LLVMCodeGenLevelDefault,
         LLVMRelocDefault, LLVMCodeModelDefault);
   }

   lowering_options(const lowering_options &) = delete;

   ~lowering_options()
   {
      LLVMDisposeTargetMachine(target);
   }

   const std::string libclc;
};

bool
clover_can_link(const std::vector<binary> &units, const device &dev, std::string &log)
{
   const lowering_options options(dev, true);
   logging_context ctx(log);
   return !devenq_needs_lowering(wrap(link_units(ctx, units, log).get()), &options);
}

devenq_program *
lower(void *mem_ctx, ::llvm::Module &module, const device &dev, bool optimize, std::string &log)
{
   const lowering_options options(dev, optimize);
   char *lowering_log;

   devenq_program *program = devenq_lower(mem_ctx, wrap(&module), &options, &lowering_log);
   if (!program)
      llvm::fail(log, build_error(), lowering_log);
   return program;
}

binary
generate_code(::llvm::Module &module, const devenq_program &program, const device &dev,
              std::string &log)
{
   const llvm::target target(dev.ir_target());

   /* Clover makes a symbol for each function that has this, and we need their offsets. */
   for (unsigned i = 0; i < program.num_blocks; i++) {
      module.getFunction(DEVENQ_BLOCK_PREFIX + std::to_string(i))
         ->setMetadata("kernel_arg_type", ::llvm::MDNode::get(module.getContext(), {}));
   }

   if (debug::has_flag(debug::llvm))
      debug::log(".lowered.ll", llvm::print_module_bitcode(module));
   if (debug::has_flag(debug::native))
      debug::log(".lowered.asm", llvm::print_module_native(module, target));

   /* Clover asks this for the address spaces. Argument names are there if a unit kept them. */
   clang::CompilerInstance c;
   c.createDiagnostics();
   c.getTargetOpts().Triple = target.triple;
   c.setTarget(
      clang::TargetInfo::CreateTargetInfo(c.getDiagnostics(), c.getInvocation().TargetOpts));
   c.getCodeGenOpts().EmitOpenCLArgMetadata = true;

   return llvm::build_module_native(module, target, c, log);
}

/* Leaves only what the application may see: no blocks, and no hidden arguments. */
void
tidy_symbols(binary &bin, devenq_program &program)
{
   std::map<std::string, binary::symbol> symbols;
   for (binary::symbol &symbol : std::exchange(bin.syms, {}))
      symbols[symbol.name] = symbol;

   for (unsigned i = 0; i < program.num_blocks; i++)
      program.blocks[i].code_offset = symbols.at(DEVENQ_BLOCK_PREFIX + std::to_string(i)).offset;

   for (const devenq_kernel &kernel : range(program.kernels, program.num_kernels)) {
      std::vector<binary::argument> &args = bin.syms.emplace_back(symbols.at(kernel.name)).args;
      args.resize(kernel.num_args);

      /* Clover would want a buffer for a pipe or a queue. As scalars, they are ours to check. */
      for (unsigned i = 0; i < kernel.num_args; i++) {
         if (kernel.args[i].kind != DEVENQ_ARG_PLAIN)
            args[i].type = binary::argument::scalar;
         if (kernel.args[i].kind == DEVENQ_ARG_PIPE)
            args[i].info.type_qualifier |= CL_KERNEL_ARG_TYPE_PIPE;
      }
   }
}

} // namespace

binary
compile_program(const std::string &source, const header_map &headers, const device &dev,
                const std::string &text, std::string &log)
{
   const build_options options(text, log);
   const bool needs_lowering = options.language >= CL_MAKE_VERSION(2, 0, 0) || !options.optimize;
   binary bin;

   init_llvm();
   check_options(options, log);
   require(!options.create_library, CL_INVALID_BUILD_OPTIONS);

   if (needs_lowering) {
      if (debug::has_flag(debug::clc))
         debug::log(".cl", "// Options: " + text + '\n' + source);

      const llvm::target target(dev.ir_target());
      logging_context ctx(log);
      auto module = run_frontend(ctx,
                                 {source, headers, options, target.cpu, target.triple,
                                  names(extensions_of(dev)), names(features_of(dev))},
                                 log);
      bin = llvm::build_module_library(*module, binary::section::text_intermediate);
   } else {
      header_map all_headers = headers;
      all_headers.push_back(printf_header);
      bin = llvm::compile_program(source, all_headers, dev,
                                  options.for_clover() + printf_header_option, log);
   }

   append_trailer(bin, dev, needs_lowering, nullptr);
   return bin;
}

binary
link_program(const std::vector<binary> &units, const device &dev, const std::string &text,
             std::string &log)
{
   const build_options options(text, log);
   const ralloc_ptr mem_ctx = make_ralloc_context();
   const bool needs_lowering = any_of(
      [&](const binary &unit) { return read_trailer(mem_ctx.get(), unit, dev).needs_lowering; },
      units);
   devenq_program *program = nullptr;
   binary bin;

   init_llvm();
   check_options(options, log);

   if (needs_lowering || !(options.create_library || clover_can_link(units, dev, log))) {
      logging_context ctx(log);
      auto module = link_units(ctx, units, log);
      bin = llvm::build_module_library(*module, binary::section::text_library);

      if (!options.create_library) {
         binary::section unlowered = std::move(bin.secs.front());
         unlowered.type = binary::section::data_private;

         program = lower(mem_ctx.get(), *module, dev, options.optimize, log);
         ctx.check();
         bin = generate_code(*module, *program, dev, log);
         ctx.check();
         tidy_symbols(bin, *program);
         bin.secs.push_back(std::move(unlowered));
      }
   } else {
      bin = llvm::link_program(units, dev, options.for_clover(), log);
   }

   append_trailer(bin, dev, needs_lowering && options.create_library, program);
   return bin;
}

} // namespace clover::devenq
