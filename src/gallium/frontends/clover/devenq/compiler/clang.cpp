/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "tidy_ast.hpp"
#include "union_abi.hpp"

using namespace clang;
using namespace llvm;

namespace {

/* Reports each path, and hides devices and FIFOs, whose reader could wait for ever. */
struct watched_files : vfs::ProxyFileSystem {
   explicit watched_files(const devenq_clang_input &input)
       : ProxyFileSystem(vfs::getRealFileSystem()), input(input)
   {
   }

   ErrorOr<vfs::Status> status(const Twine &path) override
   {
      if (seen.insert(path.str()).second)
         input.on_path(input.data, path.str().c_str());
      return ProxyFileSystem::status(path);
   }

   ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override
   {
      if (const auto file = status(path); file && file->isOther())
         return std::make_error_code(std::errc::not_supported);
      return ProxyFileSystem::openFileForRead(path);
   }

   const devenq_clang_input &input;
   StringSet<> seen;
};

/* Clang declares an extension's built-ins only while its macro is defined. One that the
 * device does not report has no macro, so it gets one when a pragma enables it.
 */
struct extension_enabler : PPCallbacks {
   explicit extension_enabler(CompilerInstance &c) : c(c)
   {
   }

   void PragmaOpenCLExtension(SourceLocation where, const IdentifierInfo *name, SourceLocation,
                              unsigned enable) override
   {
      Preprocessor &pp = c.getPreprocessor();
      if (enable && !name->hasMacroDefinition() &&
          c.getTarget().getSupportedOpenCLOpts().lookup(name->getName()))
         pp.appendDefMacroDirective(pp.getIdentifierInfo(name->getName()),
                                    pp.AllocateMacroInfo(where));
   }

   CompilerInstance &c;
};

struct emit_ir_action : EmitLLVMOnlyAction {
   using EmitLLVMOnlyAction::EmitLLVMOnlyAction;

   std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &c, StringRef file) override
   {
      std::vector<std::unique_ptr<ASTConsumer>> consumers;
      consumers.push_back(devenq_create_ast_tidier(hiding));
      consumers.push_back(devenq_create_union_marker());
      consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(c, file));
      c.getPreprocessor().addPPCallbacks(std::make_unique<extension_enabler>(c));
      return std::make_unique<MultiplexConsumer>(std::move(consumers));
   }

   devenq_hiding *hiding = nullptr;
};

bool
parse_args(CompilerInvocation &invocation, ArrayRef<const char *> args)
{
   DiagnosticOptions options;
   const auto diagnostics = CompilerInstance::createDiagnostics(*vfs::getRealFileSystem(), options);
   return CompilerInvocation::CreateFromArgs(invocation, args, *diagnostics);
}

} // namespace

void
devenq_abort_when_out_of_memory(void)
{
   install_bad_alloc_error_handler([](void *, const char *, bool) { abort(); });
}

bool
devenq_clang_accepts(const char *const *args, unsigned num_args)
{
   CompilerInvocation invocation;
   return parse_args(invocation, {args, num_args});
}

LLVMModuleRef
devenq_run_clang(LLVMContextRef context, const devenq_clang_input *input, devenq_hiding *hiding)
{
   CompilerInstance c;
   parse_args(c.getInvocation(), {input->args, input->num_args});
   c.setVirtualFileSystem(makeIntrusiveRefCnt<watched_files>(*input));
   c.createDiagnostics();
   c.createFileManager();

   for (const devenq_header &file : ArrayRef(input->files, input->num_files)) {
      /* Applications often count the terminator in a string's length. */
      const StringRef text(static_cast<const char *>(file.text.data), file.text.size_B);
      c.getPreprocessorOpts().addRemappedFile(
         file.name, MemoryBuffer::getMemBufferCopy(text.rtrim('\0'), file.name).release());
   }

   emit_ir_action action(unwrap(context));
   action.hiding = hiding;
   return c.ExecuteAction(action) ? wrap(action.takeModule().release()) : nullptr;
}
