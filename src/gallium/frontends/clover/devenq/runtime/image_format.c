/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Which formats images may have. */

#include "image.h"

#define FORMAT(order, type, name) {{CL_##order, CL_##type}, PIPE_FORMAT_##name}

#define ORDERS(type, n, number)                                                                    \
   FORMAT(R, type, R##n##_##number), FORMAT(RG, type, R##n##G##n##_##number),                      \
      FORMAT(RGBA, type, R##n##G##n##B##n##A##n##_##number)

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
   FORMAT(BGRA, UNORM_INT8, B8G8R8A8_UNORM),
   FORMAT(sRGBA, UNORM_INT8, R8G8B8A8_SRGB),
   FORMAT(sBGRA, UNORM_INT8, B8G8R8A8_SRGB),
   FORMAT(DEPTH, UNORM_INT16, R16_UNORM),
   FORMAT(DEPTH, FLOAT, R32_FLOAT),
};

/* The texture unit converts from sRGB only, and not in a buffer. */
static bool
suits(cl_channel_order order, cl_mem_flags flags, cl_mem_object_type type)
{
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
      if (!memcmp(&formats[i].api, &format, sizeof(format)) &&
          suits(format.image_channel_order, flags, type))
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
      if (!suits(formats[i].api.image_channel_order, flags, type))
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
