/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The image functions. A 1D image is a 2D image of one row, which spares GFX9 a case of its own. */

#include "abi/image.h"
#include "builtin.h"

#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

#define RECORD(image)     __builtin_astype(image, constant struct devenq_image_record *)
#define DESCRIPTOR(image) (*(constant uint8 *)RECORD(image)->descriptor)
#define FOR_STORES(image) (*(constant uint8 *)RECORD(image)->store_descriptor)

#define ALL_COMPONENTS 0xf

/* Texels come as integers, whatever they are. If they came as floats, InstCombine would fold a
 * conversion to half into a D16 instruction, which truncates where the conversion must round.
 */
#define INTRINSICS(dim, ...)                                                                       \
   int4 load_##dim(int components, __VA_ARGS__, uint8 image, int faults,                           \
                   int caching) __asm("llvm.amdgcn.image.load." #dim ".v4i32.i32");                \
   void store_##dim(float4 color, int components, __VA_ARGS__, uint8 image, int faults,            \
                    int caching) __asm("llvm.amdgcn.image.store." #dim ".v4f32.i32");

#define SAMPLE_INTRINSIC(dim, ...)                                                                 \
   int4 sample_##dim(int components, __VA_ARGS__, uint8 image, uint4 sampler, bool unnormalised,   \
                     int faults,                                                                   \
                     int caching) __asm("llvm.amdgcn.image.sample.lz." #dim ".v4i32.f32");

INTRINSICS(2d, int x, int y)
INTRINSICS(2darray, int x, int y, int layer)
INTRINSICS(3d, int x, int y, int z)
SAMPLE_INTRINSIC(2d, float x, float y)
SAMPLE_INTRINSIC(2darray, float x, float y, float layer)
SAMPLE_INTRINSIC(3d, float x, float y, float z)

int4 load_buffer(uint4 buffer, int index, int offset, int scalar_offset,
                 int caching) __asm("llvm.amdgcn.struct.buffer.load.format.v4i32");
void store_buffer(float4 color, uint4 buffer, int index, int offset, int scalar_offset,
                  int caching) __asm("llvm.amdgcn.struct.buffer.store.format.v4f32");

/* Clang calls this where a program uses a sampler that it has declared. */
constant void *
__translate_sampler_initializer(int bits)
{
   return (constant void *)(ulong)bits;
}

static uint4
sampler_descriptor(constant struct devenq_image_record *record, sampler_t sampler)
{
   const uint bits = __builtin_astype(sampler, ulong);
   const uint mode = __builtin_elementwise_min(bits & 0xf, DEVENQ_SAMPLER_MODES - 1u);

   return *(constant uint4 *)record->samplers[!!(bits & DEVENQ_SAMPLER_LINEAR)][mode];
}

/* What the texture unit takes for a coordinate `c` of each type of image. The middle of the one row
 * is 0.5, normalised or not. Older chips truncate a layer when they truncate the coordinates.
 */
#define LAYER(z)         __builtin_rintf(z)
#define AT_1D(c)         c, 0
#define AT_1D_ARRAY(c)   c.x, 0, c.y
#define AT_2D(c)         c.x, c.y
#define AT_2D_ARRAY(c)   c.x, c.y, c.z
#define AT_3D(c)         c.x, c.y, c.z
#define NEAR_1D(c)       c, 0.5f
#define NEAR_1D_ARRAY(c) c.x, 0.5f, LAYER(c.y)
#define NEAR_2D(c)       c.x, c.y
#define NEAR_2D_ARRAY(c) c.x, c.y, LAYER(c.z)
#define NEAR_3D(c)       c.x, c.y, c.z

/* The texture unit converts by the image's format, and its four words pass for any type. */
#define FROM_f(words)     as_float4(words)
#define FROM_i(words)     words
#define FROM_ui(words)    as_uint4(words)
#define FROM_h(words)     __builtin_convertvector(as_float4(words), half4)
#define FROM_depth(words) as_float4(words).x
#define TO_f(color)       color
#define TO_i(color)       as_float4(color)
#define TO_ui(color)      as_float4(color)
#define TO_h(color)       __builtin_convertvector(color, float4)
#define TO_depth(color)   (float4)(color, 0, 0, 0)

#define EACH_COLOR(X, ...)                                                                         \
   X(f, f, float4, __VA_ARGS__)                                                                    \
   X(i, i, int4, __VA_ARGS__) X(ui, ui, uint4, __VA_ARGS__) X(h, h, half4, __VA_ARGS__)

#define LOAD(suffix, kind, Color, Image, N, dim, SHAPE)                                            \
   Color OVERLOAD read_image##suffix(Image image, int##N c)                                        \
   {                                                                                               \
      return FROM_##kind(load_##dim(ALL_COMPONENTS, AT_##SHAPE(c), DESCRIPTOR(image), 0, 0));      \
   }

#define STORE(suffix, kind, Color, Image, N, dim, SHAPE)                                           \
   void OVERLOAD write_image##suffix(Image image, int##N c, Color color)                           \
   {                                                                                               \
      store_##dim(TO_##kind(color), ALL_COMPONENTS, AT_##SHAPE(c), FOR_STORES(image), 0, 0);       \
   }

#define TO_FLOATS(c)  (float)(c)
#define TO_FLOATS2(c) __builtin_convertvector(c, float2)
#define TO_FLOATS4(c) __builtin_convertvector(c, float4)

#define SAMPLE(suffix, kind, Color, Image, N, dim, SHAPE)                                          \
   Color OVERLOAD read_image##suffix(Image image, sampler_t sampler, float##N c)                   \
   {                                                                                               \
      return FROM_##kind(sample_##dim(ALL_COMPONENTS, NEAR_##SHAPE(c), DESCRIPTOR(image),          \
                                      sampler_descriptor(RECORD(image), sampler), false, 0, 0));   \
   }                                                                                               \
   Color OVERLOAD read_image##suffix(Image image, sampler_t sampler, int##N c)                     \
   {                                                                                               \
      return read_image##suffix(image, sampler, TO_FLOATS##N(c));                                  \
   }

#define ACCESSES(suffix, kind, Color, Image, ...)                                                  \
   SAMPLE(suffix, kind, Color, read_only Image, __VA_ARGS__)                                       \
   LOAD(suffix, kind, Color, read_only Image, __VA_ARGS__)                                         \
   LOAD(suffix, kind, Color, read_write Image, __VA_ARGS__)                                        \
   STORE(suffix, kind, Color, write_only Image, __VA_ARGS__)                                       \
   STORE(suffix, kind, Color, read_write Image, __VA_ARGS__)

EACH_COLOR(ACCESSES, image1d_t, , 2d, 1D)
EACH_COLOR(ACCESSES, image1d_array_t, 2, 2darray, 1D_ARRAY)
EACH_COLOR(ACCESSES, image2d_t, 2, 2d, 2D)
EACH_COLOR(ACCESSES, image2d_array_t, 4, 2darray, 2D_ARRAY)
EACH_COLOR(ACCESSES, image3d_t, 4, 3d, 3D)
ACCESSES(f, depth, float, image2d_depth_t, 2, 2d, 2D)
ACCESSES(f, depth, float, image2d_array_depth_t, 4, 2darray, 2D_ARRAY)

#define LOAD_BUFFER(suffix, kind, Color, access)                                                   \
   Color OVERLOAD read_image##suffix(access image1d_buffer_t image, int x)                         \
   {                                                                                               \
      return FROM_##kind(load_buffer(DESCRIPTOR(image).lo, x, 0, 0, 0));                           \
   }

#define STORE_BUFFER(suffix, kind, Color, access)                                                  \
   void OVERLOAD write_image##suffix(access image1d_buffer_t image, int x, Color color)            \
   {                                                                                               \
      store_buffer(TO_##kind(color), FOR_STORES(image).lo, x, 0, 0, 0);                            \
   }

EACH_COLOR(LOAD_BUFFER, read_only)
EACH_COLOR(LOAD_BUFFER, read_write)
EACH_COLOR(STORE_BUFFER, write_only)
EACH_COLOR(STORE_BUFFER, read_write)

#define QUERY_OF(Image, Result, name, value)                                                       \
   Result OVERLOAD get_image_##name(Image image)                                                   \
   {                                                                                               \
      constant struct devenq_image_record *record = RECORD(image);                                 \
      return value;                                                                                \
   }

#define QUERY(Image, ...)                                                                          \
   QUERY_OF(read_only Image, __VA_ARGS__)                                                          \
   QUERY_OF(write_only Image, __VA_ARGS__) QUERY_OF(read_write Image, __VA_ARGS__)

#define QUERIES_1D(Image)                                                                          \
   QUERY(Image, int, width, record->size[0])                                                       \
   QUERY(Image, int, channel_order, record->channel_order)                                         \
   QUERY(Image, int, channel_data_type, record->channel_type)

#define QUERIES_2D(Image)                                                                          \
   QUERIES_1D(Image)                                                                               \
   QUERY(Image, int, height, record->size[1])                                                      \
   QUERY(Image, int2, dim, ((int2)(record->size[0], record->size[1])))

QUERIES_1D(image1d_t)
QUERIES_1D(image1d_array_t)
QUERIES_1D(image1d_buffer_t)
QUERIES_1D(image3d_t)
QUERIES_2D(image2d_t)
QUERIES_2D(image2d_depth_t)
QUERIES_2D(image2d_array_t)
QUERIES_2D(image2d_array_depth_t)
QUERY(image1d_array_t, size_t, array_size, record->size[2])
QUERY(image2d_array_t, size_t, array_size, record->size[2])
QUERY(image2d_array_depth_t, size_t, array_size, record->size[2])
QUERY(image3d_t, int, height, record->size[1])
QUERY(image3d_t, int, depth, record->size[2])
QUERY(image3d_t, int4, dim, ((int4)(record->size[0], record->size[1], record->size[2], 0)))
