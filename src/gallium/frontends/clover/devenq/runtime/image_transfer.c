/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The host's commands on images, as commands on the rows of their buffers. */

#include "util/format/u_format.h"

#include "image.h"

static struct devenq_place
move_to(struct devenq_place place, const struct devenq_image_part *part)
{
   place.offset += part->origin[0] * part->image->image->texel_B +
                   part->origin[1] * place.row_pitch + part->origin[2] * place.slice_pitch;
   return place;
}

/* Returns false unless the part is inside its image. `region` gets bytes, rows and slices. */
static bool
locate(const struct devenq_image_part *part, struct devenq_place *place, size_t region[3])
{
   const struct devenq_image *image = part->image->image;

   if (!part->origin || !part->region)
      return false;

   for (unsigned i = 0; i < 3; i++) {
      if (part->origin[i] >= image->extent[i] ||
          part->region[i] - 1 >= image->extent[i] - part->origin[i])
         return false;
      region[i] = part->region[i] * (i ? 1 : image->texel_B);
   }
   *place = move_to(devenq_image_texels(image, part->dev), part);
   return true;
}

static cl_int
give(struct devenq_command *made, struct devenq_command **command)
{
   *command = made;
   return made ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

cl_int
devenq_transfer_image(const struct devenq_image_part *part, const struct devenq_place *other,
                      bool to_image, struct devenq_command **command)
{
   struct devenq_place texels, rows = *other;
   size_t region[3];

   if (!locate(part, &texels, region) ||
       !devenq_complete_pitches(part->image->image->type, region, &rows))
      return CL_INVALID_VALUE;
   if (rows.buffer ? rows.offset > rows.buffer->size_B ||
                        region[0] * region[1] * region[2] > rows.buffer->size_B - rows.offset
                   : !rows.host)
      return CL_INVALID_VALUE;

   return give(devenq_copy(to_image ? &texels : &rows, to_image ? &rows : &texels, region),
               command);
}

cl_int
devenq_copy_image(const struct devenq_image_part *dst, const struct devenq_image_part *src,
                  struct devenq_command **command)
{
   struct devenq_place to, from;
   size_t region[3];
   bool overlaps = dst->image == src->image;

   if (memcmp(&dst->image->image->format, &src->image->image->format, sizeof(cl_image_format)) != 0)
      return CL_IMAGE_FORMAT_MISMATCH;
   if (!locate(dst, &to, region) || !locate(src, &from, region))
      return CL_INVALID_VALUE;

   for (unsigned i = 0; i < 3; i++) {
      overlaps &= dst->origin[i] < src->origin[i] + src->region[i] &&
                  src->origin[i] < dst->origin[i] + dst->region[i];
   }
   return overlaps ? CL_MEM_COPY_OVERLAP : give(devenq_copy(&to, &from, region), command);
}

cl_int
devenq_fill_image(const struct devenq_image_part *part, const void *color,
                  struct devenq_command **command)
{
   const struct devenq_image *image = part->image->image;
   uint32_t components[4] = {0}, texel[4];
   struct devenq_place place;
   size_t region[3];

   if (!color || !locate(part, &place, region))
      return CL_INVALID_VALUE;

   memcpy(components, color,
          image->format.image_channel_order == CL_DEPTH ? sizeof(float) : sizeof(components));
   util_format_pack_rgba(image->layout.format, texel, components, 1);
   return give(devenq_fill_rows(&place, region, texel, image->texel_B), command);
}

cl_int
devenq_map_image(const struct devenq_host_queue *queue, const struct devenq_image_part *part,
                 cl_map_flags flags, void **pointer, size_t *row_pitch, size_t *slice_pitch,
                 struct devenq_command **command)
{
   const struct devenq_image *image = part->image->image;
   const bool has_slices = devenq_has_slices(image->type);
   struct devenq_place device, host = image->host;
   size_t region[3];

   if (!locate(part, &device, region) || !row_pitch || (has_slices && !slice_pitch))
      return CL_INVALID_VALUE;

   if (!host.host) {
      host = image->texels;
      host.buffer = NULL;
      host.host = devenq_buffer_host_memory(part->image);
   }
   host = move_to(host, part);

   *row_pitch = host.row_pitch;
   if (slice_pitch)
      *slice_pitch = has_slices ? host.slice_pitch : 0;
   return give(devenq_map_region(queue, flags, &host, &device, region, pointer), command);
}
