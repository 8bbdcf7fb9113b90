/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Clang accepts more than its code generator can handle. This rewrites such
 * source to a form that works, or reports it as an error.
 */

#include "tidy_ast.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/SemaConsumer.h>

using namespace clang;

namespace {

/* The literal that a block stands for, through any casts and variables, or null. */
const BlockExpr *
literal_of(const Expr *block)
{
   llvm::SmallPtrSet<const Expr *, 4> seen;

   while (block && seen.insert(block).second) {
      const auto *name = dyn_cast<DeclRefExpr>(block->IgnoreParenCasts());
      const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
      if (!variable)
         return dyn_cast<BlockExpr>(block->IgnoreParenCasts());
      block = variable->getInit();
   }
   return nullptr;
}

struct ast_tidier : SemaConsumer {
   template <unsigned N> void error(const Expr *where, const char (&message)[N])
   {
      sema->Diags.Report(where->getExprLoc(),
                         sema->Diags.getCustomDiagID(DiagnosticsEngine::Error, message));
   }

   /* The code generator calls and enqueues a block through its literal. */
   void check_block(const Expr *block, bool is_enqueued)
   {
      const BlockExpr *literal = literal_of(block);
      const auto *type = block->getType()->getPointeeType()->getAs<FunctionProtoType>();

      if (!literal)
         error(block, "the block must be a literal, or a variable that is initialised with one");
      else if (type && type->getNumParams() != literal->getBlockDecl()->getNumParams())
         error(block, "the block is cast to a type with other parameters");
      else if (is_enqueued && literal->getFunctionType()->getReturnType()->isRecordType())
         error(block, "a block that is enqueued cannot return a struct or a union");
   }

   void tidy(Stmt *stmt)
   {
      /* The zero of `queue == 0` and `queue = 0` needs the cast that an initialiser gets. */
      auto *cast = dyn_cast<CastExpr>(stmt);
      if (cast && cast->getCastKind() == CK_NullToPointer && cast->getType()->isQueueT())
         cast->setCastKind(CK_ZeroToOCLOpaqueType);

      /* A literal is in private memory and a block type is generic, which a cast must convert. */
      if (cast && cast->getCastKind() == CK_BitCast && cast->getType()->isBlockPointerType())
         cast->setCastKind(CK_AddressSpaceConversion);

      if (const auto *call = dyn_cast<CallExpr>(stmt)) {
         if (call->getCallee()->getType()->isBlockPointerType())
            check_block(call->getCallee(), false);
         for (const Expr *arg : call->arguments()) {
            if (call->getBuiltinCallee() && arg->getType()->isBlockPointerType())
               check_block(arg, true);
         }
      }
   }

   /* The code generator looks for a block's literal through casts, but not parentheses. */
   void tidy_all(Stmt *&root)
   {
      for (std::vector<std::pair<Stmt **, bool>> pending = {{&root, false}}; !pending.empty();) {
         auto [slot, is_in_block] = pending.back();
         pending.pop_back();
         if (!*slot)
            continue;

         auto *expr = dyn_cast<Expr>(*slot);
         is_in_block = expr && (expr->getType()->isBlockPointerType() ||
                                (is_in_block && isa<CastExpr>(expr->IgnoreParens())));
         if (is_in_block)
            *slot = expr->IgnoreParens();
         tidy(*slot);

         if (auto *block = dyn_cast<BlockExpr>(*slot))
            tidy_decl(block->getBlockDecl());
         for (Stmt *&child : (*slot)->children())
            pending.emplace_back(&child, is_in_block);
      }
   }

   void tidy_function(FunctionDecl *function)
   {
      /* In C99, `inline` alone gives no definition to link with, yet AMD's and NVIDIA's
       * compilers take it for one. A weak one may be in several units.
       */
      if (function->isInlined() && function->doesThisDeclarationHaveABody()) {
         if (sema->Context.GetGVALinkageForFunction(function) == GVA_AvailableExternally)
            function->addAttr(WeakAttr::CreateImplicit(sema->Context));
         if (function->hasAttr<DeviceKernelAttr>())
            function->addAttr(UsedAttr::CreateImplicit(sema->Context));
      }

      LookupResult builtins(*sema, function->getDeclName(), {}, Sema::LookupOrdinaryName);
      if (!sema->SourceMgr.isInSystemHeader(function->getLocation()) &&
          sema->LookupBuiltin(builtins) && !builtins.empty()) {
         hiding->by_any = true;
         hiding->by_overload |= function->hasAttr<OverloadableAttr>() || sema->LangOpts.CPlusPlus;
      }
   }

   void tidy_decl(Decl *decl)
   {
      if (auto *function = dyn_cast<FunctionDecl>(decl); function && !decl->isInvalidDecl())
         tidy_function(function);
      if (decl->isTemplated() || sema->Diags.hasErrorOccurred())
         return;

      if (auto *variable = dyn_cast<VarDecl>(decl); variable && variable->hasInit())
         tidy_all(*variable->getInitAddress());
      else if (Stmt *body = decl->getBody())
         tidy_all(body);
      else if (auto *scope = dyn_cast<DeclContext>(decl))
         llvm::for_each(scope->decls(), [&](Decl *member) { tidy_decl(member); });
   }

   bool HandleTopLevelDecl(DeclGroupRef group) override
   {
      llvm::for_each(group, [&](Decl *decl) { tidy_decl(decl); });
      return true;
   }

   void InitializeSema(Sema &s) override
   {
      sema = &s;
   }

   Sema *sema = nullptr;
   devenq_hiding *hiding = nullptr;
};

} // namespace

std::unique_ptr<ASTConsumer>
devenq_create_ast_tidier(devenq_hiding *hiding)
{
   auto tidier = std::make_unique<ast_tidier>();
   tidier->hiding = hiding;
   return tidier;
}
