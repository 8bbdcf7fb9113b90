/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Clang, as the front end for OpenCL C 2.0 and 3.0. It declares the built-ins
 * itself, as libclc's headers stop at 1.1.
 */

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Expr.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>

#include "frontend.hpp"

#include "core/error.hpp"
#include "lower/lower.h"

namespace clover::devenq {

namespace {

const char source_name[] = "input.cl";
const std::string header_folder = "/devenq/";

/* Clang's is a plain 0, which enqueue_kernel does not accept. */
const char prelude[] = "#ifdef CLK_NULL_QUEUE\n"
                       "#undef CLK_NULL_QUEUE\n"
                       "#define CLK_NULL_QUEUE (__builtin_astype((size_t)0, queue_t))\n"
                       "#endif\n";

/* Clang 19 accepts `queue == 0` and `queue = 0`, but takes the zero for a null
 * pointer and crashes on generating code. This gives it the cast that an
 * initialiser gets.
 */
class null_queue_fixer : public clang::ASTConsumer {
   static void fix(clang::Stmt *stmt)
   {
      std::vector<clang::Stmt *> pending = {stmt};

      while (!pending.empty()) {
         stmt = pending.back();
         pending.pop_back();
         if (!stmt)
            continue;

         auto *cast = clang::dyn_cast<clang::CastExpr>(stmt);
         if (cast && cast->getCastKind() == clang::CK_NullToPointer && cast->getType()->isQueueT())
            cast->setCastKind(clang::CK_ZeroToOCLOpaqueType);

         if (auto *block = clang::dyn_cast<clang::BlockExpr>(stmt))
            pending.push_back(block->getBody());
         pending.insert(pending.end(), stmt->child_begin(), stmt->child_end());
      }
   }

   bool HandleTopLevelDecl(clang::DeclGroupRef group) override
   {
      for (clang::Decl *decl : group) {
         auto *variable = clang::dyn_cast<clang::VarDecl>(decl);
         fix(variable ? variable->getInit() : decl->getBody());
      }
      return true;
   }
};

class emit_ir_action : public clang::EmitLLVMOnlyAction {
   using EmitLLVMOnlyAction::EmitLLVMOnlyAction;

   std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &c,
                                                         ::llvm::StringRef file) override
   {
      std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
      consumers.push_back(std::make_unique<null_queue_fixer>());
      consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(c, file));
      return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
   }
};

void
parse_args(clang::CompilerInvocation &invocation, const build_options &options,
           const std::vector<std::string> &own_args, std::string &log)
{
   std::vector<const char *> args;
   args.reserve(own_args.size() + options.clang_args.size());
   for (const std::string &arg : own_args)
      args.push_back(arg.c_str());
   for (const std::string &arg : options.clang_args) {
      args.push_back(arg == "-cl-denorms-are-zero" ? "-fdenormal-fp-math-f32=preserve-sign"
                                                   : arg.c_str());
   }
   args.push_back(source_name);

   ::llvm::raw_string_ostream stream(log);
   auto *diagnostic_options = new clang::DiagnosticOptions;
   clang::DiagnosticsEngine diagnostics(
      new clang::DiagnosticIDs, diagnostic_options,
      new clang::TextDiagnosticPrinter(stream, diagnostic_options));

   if (!clang::CompilerInvocation::CreateFromArgs(invocation, args, diagnostics))
      throw invalid_build_options_error();
}

std::vector<std::string>
args_for(const frontend_input &input)
{
   std::vector<std::string> args = {
      "-triple",
      input.triple,
      "-target-cpu",
      input.cpu,
      "-finclude-default-header",
      "-fdeclare-opencl-builtins",
      "-fno-builtin",
      "-internal-isystem",
      DEVENQ_CLANG_INCLUDE_DIR,
      "-include",
      header_folder + "prelude.h",
      "-I",
      header_folder + "include",
      "-disable-llvm-passes",
      "-debug-info-kind=line-tables-only", /* for the lowering's error messages */
      "-fdebug-compilation-dir=.",         /* the IR is saved in binaries */
      "-D__OPENCL_VERSION__=300",
      "-DCL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE=" + std::to_string(DEVENQ_MAX_GLOBAL_VARIABLE_B),
   };

   std::string enabled = "-cl-ext=-all";
   for (const std::string &extension : input.extensions)
      enabled += ",+" + extension;

   /* Clang defines the macros of the features that it knows, and not the others. */
   for (const std::string &feature : input.features) {
      enabled += ",+" + feature;
      if (input.options.language >= CL_MAKE_VERSION(3, 0, 0))
         args.push_back("-D" + feature + "=1");
   }

   args.push_back(enabled);
   return args;
}

void
add_file(clang::CompilerInstance &c, const std::string &name, ::llvm::StringRef text)
{
   /* Applications often count the terminator in a string's length. */
   c.getPreprocessorOpts().addRemappedFile(
      name, ::llvm::MemoryBuffer::getMemBufferCopy(text.rtrim('\0'), name).release());
}

} // namespace

void
check_options(const build_options &options, std::string &log)
{
   clang::CompilerInvocation invocation;
   parse_args(invocation, options, {}, log);
}

std::unique_ptr<::llvm::Module>
run_frontend(::llvm::LLVMContext &ctx, const frontend_input &input, std::string &log)
{
   ::llvm::raw_string_ostream stream(log);
   clang::CompilerInstance c;

   parse_args(c.getInvocation(), input.options, args_for(input), log);
   c.createDiagnostics(new clang::TextDiagnosticPrinter(stream, &c.getDiagnosticOpts()));
   c.setVerboseOutputStream(stream);

   add_file(c, source_name, input.source);
   add_file(c, header_folder + "prelude.h", prelude);
   const std::string include_folder = header_folder + "include/";
   for (const auto &[name, text] : input.headers)
      add_file(c, include_folder + name, text);

   emit_ir_action action(&ctx);
   std::unique_ptr<::llvm::Module> module = c.ExecuteAction(action) ? action.takeModule() : nullptr;
   if (!module)
      throw build_error();

   for (::llvm::Function &function : *module) {
      if (function.isDeclaration() && function.getName() == "printf")
         function.setName(DEVENQ_PRINTF);
      if (!function.isDeclaration() && input.options.debug)
         function.addFnAttr(DEVENQ_DEBUG_ATTRIBUTE);
      if (!function.isDeclaration() && input.options.uniform)
         function.addFnAttr(DEVENQ_UNIFORM_ATTRIBUTE);
   }
   return module;
}

} // namespace clover::devenq
