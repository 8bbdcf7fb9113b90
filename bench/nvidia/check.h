/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "device.h"

#define CHECK(call)                                                                                \
   do {                                                                                            \
      const cudaError_t error_ = (call);                                                           \
      if (error_ != cudaSuccess)                                                                   \
         fail("%s: %s", #call, cudaGetErrorString(error_));                                        \
   } while (0)
