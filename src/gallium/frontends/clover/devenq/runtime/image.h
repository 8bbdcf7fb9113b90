/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "buffer.h"

#define DEVENQ_MAX_IMAGE_2D     16384
#define DEVENQ_MAX_IMAGE_3D     2048 /* and the layers of an array */
#define DEVENQ_MAX_IMAGE_BUFFER (1 << 27)

/* What a buffer has if it is an image. */
struct devenq_image {
   cl_mem_object_type type;
   cl_image_format format;
   unsigned texel_B;
   struct pipe_linear_image layout;

   /* As the application counts them: the layers of a 1D array are its rows. */
   size_t extent[3];
   struct devenq_place texels;

   /* If its devices agree on no layout, each has a row pitch of its own, and `layout` and `texels`
    * describe only the host's memory. Otherwise the count of these is 0.
    */
   struct devenq_rows rows;

   /* Where maps appear, if that is the application's memory and has pitches of its own. */
   struct devenq_place host;

   /* A devenq_image_record for each device that has run a kernel on it; under the storage's lock.
    */
   struct pipe_resource *records[DEVENQ_MAX_DEVICES];
};

void devenq_image_destroy(struct devenq_image *image);

/* Where the texels are in the device's copy of the image. */
struct devenq_place devenq_image_texels(const struct devenq_image *image,
                                        const struct devenq_device *dev);

/* Returns the record for the device's copy of the image, which is `texels`. */
struct pipe_resource *devenq_image_record(struct devenq_buffer *buffer, struct devenq_device *dev,
                                          struct pipe_context *ctx, struct pipe_resource *texels);

/* Fills in pitches that are 0, for a region in bytes, rows and slices. Returns false if the others
 * are too small. The rows of a 1D array then have its slice pitch.
 */
bool devenq_complete_pitches(cl_mem_object_type type, const size_t region[3],
                             struct devenq_place *place);

/* image_format.c: whether OpenCL has the format, and ours for that use or PIPE_FORMAT_NONE. */
bool devenq_is_format(cl_image_format format);
enum pipe_format devenq_find_format(cl_image_format format, cl_mem_flags flags,
                                    cl_mem_object_type type);

static inline bool
devenq_has_slices(cl_mem_object_type type)
{
   return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ||
          type == CL_MEM_OBJECT_IMAGE3D;
}
