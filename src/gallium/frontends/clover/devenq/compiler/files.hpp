/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include "clang.h"

/* The files that clang sees: the input's embedded headers, and behind them those on disk. */
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
devenq_create_files(const devenq_clang_input &input);

/* Applications often count the terminator in a string's length, so this leaves it out. */
std::unique_ptr<llvm::MemoryBuffer> devenq_file_buffer(const devenq_header &file);
