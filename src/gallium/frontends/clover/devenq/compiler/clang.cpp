/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include <clang/Basic/DiagnosticParse.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/IR/Module.h>

#include "files.hpp"
#include "tidy_ast.hpp"
#include "union_abi.hpp"

using namespace clang;
using namespace llvm;

namespace {

/* Clang declares an extension's built-ins only while its macro is defined. One that the
 * device does not report has no macro, so it gets one when a pragma enables it.
 */
struct extension_enabler : PPCallbacks {
   explicit extension_enabler(CompilerInstance &c) : c(c)
   {
   }

   void PragmaOpenCLExtension(SourceLocation where, const IdentifierInfo *name, SourceLocation end,
                              unsigned enable) override
   {
      Preprocessor &pp = c.getPreprocessor();
      DiagnosticsEngine &diagnostics = c.getDiagnostics();

      /* Clang would warn of the device's extensions that it does not know in this language. */
      if (name->hasMacroDefinition()) {
         diagnostics.pushMappings(where);
         for (const auto warning :
              {diag::warn_pragma_unknown_extension, diag::warn_pragma_unsupported_extension})
            diagnostics.setSeverity(warning, diag::Severity::Ignored, where);
         diagnostics.popMappings(end);
      }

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
   c.setVirtualFileSystem(devenq_create_files(*input));
   c.createDiagnostics();
   c.createFileManager();

   for (const devenq_header &file : {input->source, input->prelude})
      c.getPreprocessorOpts().addRemappedFile(file.name, devenq_file_buffer(file).release());

   emit_ir_action action(unwrap(context));
   action.hiding = hiding;
   return c.ExecuteAction(action) ? wrap(action.takeModule().release()) : nullptr;
}
