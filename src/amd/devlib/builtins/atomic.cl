/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The C11 atomics. Clang turns an order or a scope that is not a constant into
 * a switch, of which one case is left wherever the caller passes a constant.
 *
 * `volatile` is cast away, because LLVM infers no address space for a volatile
 * access.
 */

#include "builtin.h"
#include "target/target.h"

#define DEFAULT_ORDER memory_order_seq_cst
#define DEFAULT_SCOPE memory_scope_device

/* The forms that leave out the scope, and the order too. */
#define SHORT_FORMS(result, name, params, args)                                                    \
   result OVERLOAD name##_explicit(UNPACK params, memory_order order)                              \
   {                                                                                               \
      return name##_explicit(UNPACK args, order, DEFAULT_SCOPE);                                   \
   }                                                                                               \
   result OVERLOAD name(UNPACK params)                                                             \
   {                                                                                               \
      return name##_explicit(UNPACK args, DEFAULT_ORDER);                                          \
   }

#define WITH_OPERAND_IN(space, result, name, T, Operand)                                           \
   result OVERLOAD name##_explicit(volatile space atomic_##T *object, Operand operand,             \
                                   memory_order order, memory_scope scope)                         \
   {                                                                                               \
      return __opencl_##name((space atomic_##T *)object, operand, order, scope);                   \
   }                                                                                               \
   SHORT_FORMS(result, name, (volatile space atomic_##T * object, Operand operand),                \
               (object, operand))
#define WITH_OPERAND(...) WITH_OPERAND_IN(__generic, __VA_ARGS__)

#define COMPARE_EXCHANGE(name, T)                                                                  \
   bool OVERLOAD name##_explicit(volatile atomic_##T *object, T *expected, T desired,              \
                                 memory_order success, memory_order failure, memory_scope scope)   \
   {                                                                                               \
      return __opencl_##name((atomic_##T *)object, expected, desired, success, failure, scope);    \
   }                                                                                               \
   bool OVERLOAD name##_explicit(volatile atomic_##T *object, T *expected, T desired,              \
                                 memory_order success, memory_order failure)                       \
   {                                                                                               \
      return name##_explicit(object, expected, desired, success, failure, DEFAULT_SCOPE);          \
   }                                                                                               \
   bool OVERLOAD name(volatile atomic_##T *object, T *expected, T desired)                         \
   {                                                                                               \
      return name##_explicit(object, expected, desired, DEFAULT_ORDER, DEFAULT_ORDER);             \
   }

#define ANY_TYPE(T)                                                                                \
   void OVERLOAD atomic_init(volatile atomic_##T *object, T value)                                 \
   {                                                                                               \
      __opencl_atomic_init((atomic_##T *)object, value);                                           \
   }                                                                                               \
   T OVERLOAD atomic_load_explicit(volatile atomic_##T *object, memory_order order,                \
                                   memory_scope scope)                                             \
   {                                                                                               \
      return __opencl_atomic_load((atomic_##T *)object, order, scope);                             \
   }                                                                                               \
   SHORT_FORMS(T, atomic_load, (volatile atomic_##T * object), (object))                           \
   WITH_OPERAND(void, atomic_store, T, T)                                                          \
   WITH_OPERAND(T, atomic_exchange, T, T)                                                          \
   COMPARE_EXCHANGE(atomic_compare_exchange_strong, T)                                             \
   COMPARE_EXCHANGE(atomic_compare_exchange_weak, T)

#define INTEGER_TYPE(T)                                                                            \
   ANY_TYPE(T)                                                                                     \
   WITH_OPERAND(T, atomic_fetch_add, T, T)                                                         \
   WITH_OPERAND(T, atomic_fetch_sub, T, T)                                                         \
   WITH_OPERAND(T, atomic_fetch_and, T, T)                                                         \
   WITH_OPERAND(T, atomic_fetch_or, T, T)                                                          \
   WITH_OPERAND(T, atomic_fetch_xor, T, T)                                                         \
   WITH_OPERAND(T, atomic_fetch_min, T, T)                                                         \
   WITH_OPERAND(T, atomic_fetch_max, T, T)

INTEGER_TYPE(int)
INTEGER_TYPE(uint)
INTEGER_TYPE(long)
INTEGER_TYPE(ulong)
EACH_FLOAT(ANY_TYPE)

/* cl_ext_float_atomics, which has overloads for the named address spaces too. */
#define ARITHMETIC_IN(space, T)                                                                    \
   WITH_OPERAND_IN(space, T, atomic_fetch_add, T, T)                                               \
   WITH_OPERAND_IN(space, T, atomic_fetch_sub, T, T)                                               \
   WITH_OPERAND_IN(space, T, atomic_fetch_min, T, T)                                               \
   WITH_OPERAND_IN(space, T, atomic_fetch_max, T, T)
#define ARITHMETIC(T)                                                                              \
   ARITHMETIC_IN(__generic, T) ARITHMETIC_IN(__global, T) ARITHMETIC_IN(__local, T)
EACH_FLOAT(ARITHMETIC)

/* These add a ptrdiff_t to an atomic_uintptr_t. */
WITH_OPERAND(ulong, atomic_fetch_add, ulong, long)
WITH_OPERAND(ulong, atomic_fetch_sub, ulong, long)

bool OVERLOAD
atomic_flag_test_and_set_explicit(volatile atomic_flag *flag, memory_order order,
                                  memory_scope scope)
{
   return atomic_exchange_explicit(flag, 1, order, scope);
}

void OVERLOAD
atomic_flag_clear_explicit(volatile atomic_flag *flag, memory_order order, memory_scope scope)
{
   atomic_store_explicit(flag, 0, order, scope);
}

SHORT_FORMS(bool, atomic_flag_test_and_set, (volatile atomic_flag * flag), (flag))
SHORT_FORMS(void, atomic_flag_clear, (volatile atomic_flag * flag), (flag))
