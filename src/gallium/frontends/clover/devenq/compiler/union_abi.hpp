/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include <memory>

#include <clang/AST/ASTConsumer.h>

/* The consumer must see each type before the code generator does. */
std::unique_ptr<clang::ASTConsumer> devenq_create_union_marker();
