/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Which formats images may have. */

#include "image.h"

#define FORMAT(order, type, name) {{CL_##order, CL_##type}, PIPE_FORMAT_##name}

#define ORDERS(type, n, number)                                                                    \
   FORMAT(R, type, R##n##_##number), FORMAT(RG, type, R##n##G##n##_##number),                      \
      FORMAT(RGBA, type, R##n##G##n##B##n##A##n##_##number), FORMAT(A, type, A##n##_##number),     \
      FORMAT(RA, type, R##n##A##n##_##number)

/* OpenCL has these orders only for the types that kernels read as floats. */
#define GREYS(type, n, number)                                                                     \
   FORMAT(LUMINANCE, type, L##n##_##number), FORMAT(INTENSITY, type, I##n##_##number)

/* It has these only for channels of 8 bits. */
#define SHUFFLED(type, number)                                                                     \
   FORMAT(BGRA, type, B8G8R8A8_##number), FORMAT(ARGB, type, A8R8G8B8_##number),                   \
      FORMAT(ABGR, type, A8B8G8R8_##number)

static const struct {
   cl_image_format api;
   enum pipe_format pipe;
} formats[] = {
   ORDERS(UNORM_INT8, 8, UNORM),
   ORDERS(UNORM_INT16, 16, UNORM),
   ORDERS(SNORM_INT8, 8, SNORM),
   ORDERS(SNORM_INT16, 16, SNORM),
   ORDERS(SIGNED_INT8, 8, SINT),
   ORDERS(SIGNED_INT16, 16, SINT),
   ORDERS(SIGNED_INT32, 32, SINT),
   ORDERS(UNSIGNED_INT8, 8, UINT),
   ORDERS(UNSIGNED_INT16, 16, UINT),
   ORDERS(UNSIGNED_INT32, 32, UINT),
   ORDERS(HALF_FLOAT, 16, FLOAT),
   ORDERS(FLOAT, 32, FLOAT),
   GREYS(UNORM_INT8, 8, UNORM),
   GREYS(UNORM_INT16, 16, UNORM),
   GREYS(SNORM_INT8, 8, SNORM),
   GREYS(SNORM_INT16, 16, SNORM),
   GREYS(HALF_FLOAT, 16, FLOAT),
   GREYS(FLOAT, 32, FLOAT),
   SHUFFLED(UNORM_INT8, UNORM),
   SHUFFLED(SNORM_INT8, SNORM),
   SHUFFLED(SIGNED_INT8, SINT),
   SHUFFLED(UNSIGNED_INT8, UINT),
   FORMAT(RGB, UNORM_SHORT_565, B5G6R5_UNORM),
   FORMAT(RGB, UNORM_SHORT_555, B5G5R5X1_UNORM),
   FORMAT(RGB, UNORM_INT_101010, B10G10R10X2_UNORM),
   FORMAT(sRGBA, UNORM_INT8, R8G8B8A8_SRGB),
   FORMAT(sBGRA, UNORM_INT8, B8G8R8A8_SRGB),
   FORMAT(DEPTH, UNORM_INT16, R16_UNORM),
   FORMAT(DEPTH, FLOAT, R32_FLOAT),
};

/* The texture unit converts from sRGB only. A buffer can have neither that nor channels of 5 bits.
 */
static bool
suits(cl_image_format format, cl_mem_flags flags, cl_mem_object_type type)
{
   const cl_channel_order order = format.image_channel_order;

   if (order == CL_RGB && format.image_channel_data_type != CL_UNORM_INT_101010)
      return type != CL_MEM_OBJECT_IMAGE1D_BUFFER;
   if (order == CL_DEPTH)
      return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
   if (order == CL_sRGBA || order == CL_sBGRA)
      return flags & CL_MEM_READ_ONLY && !(flags & CL_MEM_KERNEL_READ_AND_WRITE) &&
             type != CL_MEM_OBJECT_IMAGE1D_BUFFER;
   return true;
}

enum pipe_format
devenq_find_format(cl_image_format format, cl_mem_flags flags, cl_mem_object_type type)
{
   for (unsigned i = 0; i < ARRAY_SIZE(formats); i++) {
      if (!memcmp(&formats[i].api, &format, sizeof(format)) && suits(format, flags, type))
         return formats[i].pipe;
   }
   return PIPE_FORMAT_NONE;
}

unsigned
devenq_image_formats(cl_mem_flags flags, cl_mem_object_type type, cl_image_format *list,
                     unsigned room)
{
   unsigned count = 0;

   for (unsigned i = 0; i < ARRAY_SIZE(formats); i++) {
      if (!suits(formats[i].api, flags, type))
         continue;
      if (count < room)
         list[count] = formats[i].api;
      count++;
   }
   return count;
}

bool
devenq_is_format(cl_image_format format)
{
   const cl_channel_order order = format.image_channel_order;
   const cl_channel_type type = format.image_channel_data_type;
   const bool is_packed = type >= CL_UNORM_SHORT_565 && type <= CL_UNORM_INT_101010;

   return order >= CL_R && order <= CL_ABGR && type >= CL_SNORM_INT8 &&
          type <= CL_UNORM_INT_101010_2 && is_packed == (order == CL_RGB || order == CL_RGBx);
}
