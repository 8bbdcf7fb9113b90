/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* vload and vstore for generic pointers, which libclc does not have. */

#include "round_directed.h"

/* A vector here is only aligned as its elements are, and 3 elements are not padded. */
#define LOAD_AND_STORE(N, T)                                                                       \
   T##N OVERLOAD vload##N(size_t offset, const T *p)                                               \
   {                                                                                               \
      T##N data;                                                                                   \
      _Pragma("unroll") for (uint i = 0; i < N; i++)                                               \
      {                                                                                            \
         data[i] = p[offset * N + i];                                                              \
      }                                                                                            \
      return data;                                                                                 \
   }                                                                                               \
   void OVERLOAD vstore##N(T##N data, size_t offset, T *p)                                         \
   {                                                                                               \
      _Pragma("unroll") for (uint i = 0; i < N; i++)                                               \
      {                                                                                            \
         p[offset * N + i] = data[i];                                                              \
      }                                                                                            \
   }

#define LOADS_AND_STORES(T) EACH_VECTOR_WIDTH(LOAD_AND_STORE, T)
EACH_SCALAR(LOADS_AND_STORES)
LOADS_AND_STORES(half)

float OVERLOAD
vload_half(size_t offset, const half *p)
{
   return p[offset];
}

#define LOAD_HALVES(N, name, stride)                                                               \
   float##N OVERLOAD name##N(size_t offset, const half *p)                                         \
   {                                                                                               \
      const ushort##N bits = vload##N(0, (const ushort *)p + offset * stride(N));                  \
      return __builtin_convertvector(as_half##N(bits), float##N);                                  \
   }

#define PACKED(N)  N
#define ALIGNED(N) (N + N % 2)

EACH_VECTOR_WIDTH(LOAD_HALVES, vload_half, PACKED)
EACH_VECTOR_WIDTH(LOAD_HALVES, vloada_half, ALIGNED)

#define STORE_HALVES(N, T, name, stride, mode)                                                     \
   void OVERLOAD name##N##mode(T##N data, size_t offset, half *p)                                  \
   {                                                                                               \
      _Pragma("unroll") for (uint i = 0; i < N; i++)                                               \
      {                                                                                            \
         vstore_half##mode(data[i], offset *stride(N) + i, p);                                     \
      }                                                                                            \
   }

#define STORES_IN_MODE(T, mode)                                                                    \
   void OVERLOAD vstore_half##mode(T data, size_t offset, half *p)                                 \
   {                                                                                               \
      p[offset] = ROUND##mode(data);                                                               \
   }                                                                                               \
   EACH_VECTOR_WIDTH(STORE_HALVES, T, vstore_half, PACKED, mode)                                   \
   EACH_VECTOR_WIDTH(STORE_HALVES, T, vstorea_half, ALIGNED, mode)

#define HALF_STORES(T)                                                                             \
   STORES_IN_MODE(T, )                                                                             \
   STORES_IN_MODE(T, _rte)                                                                         \
   STORES_IN_MODE(T, _rtz)                                                                         \
   STORES_IN_MODE(T, _rtp)                                                                         \
   STORES_IN_MODE(T, _rtn)
EACH_FLOAT(HALF_STORES)
