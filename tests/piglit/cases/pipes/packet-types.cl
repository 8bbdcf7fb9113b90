/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Packets of every size and alignment arrive whole, between all address spaces. */

//! also DEVENQ_DEBUG=sharedpipes
//! also unoptimised binary linked

//! pipe p 1 70
//! launch put_char 70 35 p
//! launch get_char 70 35 p
//! pipe p 3 70
//! launch put_odd 70 35 p
//! launch get_odd 70 35 p
//! pipe p 6 70
//! launch put_shorts 70 35 p
//! launch get_shorts 70 35 p
//! pipe p 16 70
//! launch put_float4 70 35 p
//! launch get_float4 70 35 p
//! pipe p 24 70
//! launch put_longs 70 35 p
//! launch get_longs 70 35 p
//! pipe p 128 70
//! launch put_long16 70 35 p
//! launch get_long16 70 35 p
//! pipe p 1024 70
//! launch put_page 70 35 p
//! launch get_page 70 35 p
//! expect 0 x70 : 7
//! expect 70 : 0

typedef struct {
   char bytes[3];
} odd;
typedef struct {
   short shorts[3];
} shorts;
typedef struct {
   long longs[3];
} longs;
typedef struct {
   int ints[256];
} page;

/* A packet's first byte says whose it is, and the rest follow from that. */
void
fill(uchar *bytes, uint size, uint owner)
{
   for (uint i = 0; i < size; i++)
      bytes[i] = owner + 7 * i + i / 256;
}

void
tally(global int *out, const uchar *bytes, uint size)
{
   for (uint i = 0; i < size; i++) {
      if (bytes[i] != (uchar)(bytes[0] + 7 * i + i / 256))
         return;
   }
   atomic_inc(&out[bytes[0]]);
}

#define KERNELS(type, from, to)                                                                    \
   kernel void put_##type(global int *out, write_only pipe type p)                                 \
   {                                                                                               \
      from(type);                                                                                  \
      fill((uchar *)packet, sizeof(type), get_global_id(0));                                       \
      atomic_or(&out[70], write_pipe(p, packet));                                                  \
   }                                                                                               \
                                                                                                   \
   kernel void get_##type(global int *out, read_only pipe type p)                                  \
   {                                                                                               \
      to(type);                                                                                    \
      if (read_pipe(p, packet) == 0)                                                               \
         tally(out, (uchar *)packet, sizeof(type));                                                \
   }

#define PRIVATE(type) type storage, *packet = &storage
#define GLOBAL(type)  type *packet = (global type *)(out + 1024) + get_global_id(0)
#define LOCAL(type)                                                                                \
   local type storage[35];                                                                         \
   type *packet = &storage[get_local_id(0)]

KERNELS(char, PRIVATE, PRIVATE)
KERNELS(odd, LOCAL, PRIVATE)
KERNELS(shorts, PRIVATE, GLOBAL)
KERNELS(float4, GLOBAL, LOCAL)
KERNELS(longs, PRIVATE, LOCAL)
KERNELS(long16, LOCAL, GLOBAL)
KERNELS(page, GLOBAL, PRIVATE)
