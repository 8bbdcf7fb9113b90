/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Images and samplers. An image's texels are rows in a buffer, at pitches that all the devices of
 * its context can use if there are any, so that it moves between them as bytes.
 */

#include "image.h"

#include "util/format/u_format.h"
#include "util/u_inlines.h"
#include "util/u_memory.h"

#include "amd/devlib/abi/image.h"

#define KERNEL_ACCESS (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)
#define HOST_ACCESS   (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)
#define HOST_MEMORY   (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)

cl_mem_flags
devenq_image_flags(cl_mem_flags flags, cl_mem_flags parent)
{
   if (flags & ~(KERNEL_ACCESS | HOST_ACCESS | CL_MEM_KERNEL_READ_AND_WRITE |
                 (parent ? 0 : HOST_MEMORY)) ||
       util_bitcount(flags & KERNEL_ACCESS) > 1 || util_bitcount(flags & HOST_ACCESS) > 1 ||
       (flags & CL_MEM_USE_HOST_PTR && util_bitcount(flags & HOST_MEMORY) > 1))
      return 0;

   if (!(flags & KERNEL_ACCESS))
      flags |= parent ? parent & KERNEL_ACCESS : CL_MEM_READ_WRITE;
   if (!(flags & HOST_ACCESS))
      flags |= parent & HOST_ACCESS;

   /* It may not allow what its parent forbids. */
   const cl_mem_flags dropped = parent & ~flags;
   if (dropped & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) ||
       (dropped & HOST_ACCESS && !(flags & CL_MEM_HOST_NO_ACCESS)))
      return 0;
   return flags | (parent & HOST_MEMORY);
}

bool
devenq_complete_pitches(cl_mem_object_type type, const size_t region[3], struct devenq_place *place)
{
   const size_t rows = type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : region[1];
   size_t slice_B;
   ptrdiff_t all_B;

   if (!place->row_pitch)
      place->row_pitch = region[0];
   if (place->row_pitch < region[0] || __builtin_mul_overflow(place->row_pitch, rows, &slice_B))
      return false;

   /* Programs do give a 2D image a slice pitch, and other drivers let them. */
   if (!place->slice_pitch || !devenq_has_slices(type))
      place->slice_pitch = slice_B;
   if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
      place->row_pitch = place->slice_pitch;

   /* No memory is so large that an offset into it wraps round. */
   return place->slice_pitch >= slice_B &&
          !__builtin_mul_overflow(place->slice_pitch, region[1] / rows * region[2], &all_B);
}

/* Fills in the type, the sizes and the target. */
static cl_int
read_sizes(const cl_image_desc *desc, struct devenq_image *image)
{
   size_t height = desc->image_height, depth = 1;
   size_t most = DEVENQ_MAX_IMAGE_2D;
   enum pipe_texture_target target = PIPE_TEXTURE_2D;

   switch (desc->image_type) {
   case CL_MEM_OBJECT_IMAGE1D_BUFFER:
      target = PIPE_BUFFER;
      most = DEVENQ_MAX_IMAGE_BUFFER;
      FALLTHROUGH;
   case CL_MEM_OBJECT_IMAGE1D:
      height = 1;
      FALLTHROUGH;
   case CL_MEM_OBJECT_IMAGE2D:
      break;
   case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      height = 1;
      FALLTHROUGH;
   case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      target = PIPE_TEXTURE_2D_ARRAY;
      depth = desc->image_array_size;
      break;
   case CL_MEM_OBJECT_IMAGE3D:
      target = PIPE_TEXTURE_3D;
      depth = desc->image_depth;
      most = DEVENQ_MAX_IMAGE_3D;
      break;
   default:
      return CL_INVALID_IMAGE_DESCRIPTOR;
   }

   if (desc->num_mip_levels || desc->num_samples)
      return CL_INVALID_IMAGE_DESCRIPTOR;
   if (desc->image_width - 1 >= most || height - 1 >= most || depth - 1 >= DEVENQ_MAX_IMAGE_3D)
      return CL_INVALID_IMAGE_SIZE;

   const bool is_1d_array = desc->image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
   image->type = desc->image_type;
   image->layout.target = target;
   image->layout.size[0] = image->extent[0] = desc->image_width;
   image->layout.size[1] = image->extent[is_1d_array ? 2 : 1] = height;
   image->layout.size[2] = image->extent[is_1d_array ? 1 : 2] = depth;
   return CL_SUCCESS;
}

/* Whether every device lays the image out in the same way, given this pitch or 0. */
static bool
try_layout(const struct devenq_image_info *info, unsigned first, struct pipe_linear_image *layout)
{
   struct pipe_linear_image tried = *layout;

   for (unsigned i = 0; i < info->num_devices; i++) {
      const struct devenq_device *dev = info->devices[(first + i) % info->num_devices];
      const uint64_t slice_pitch_B = tried.slice_pitch_B;

      if (!dev->driver->lay_out_image(dev->screen, &tried) ||
          (i && tried.slice_pitch_B != slice_pitch_B))
         return false;
   }
   *layout = tried;
   return true;
}

/* GFX8 widens the rows until a slice is a multiple of 64 texels, and from GFX10 the pitch of an
 * image with slices follows from its width. GFX12 has shorter rows, and leaves gaps between slices.
 * Then only a layout for each device will do.
 */
static bool
lay_out_apart(const struct devenq_image_info *info, struct devenq_image *image)
{
   const struct pipe_linear_image open = image->layout;

   image->rows.count = (size_t)open.size[1] * open.size[2];
   image->rows.per_slice = open.size[1];
   image->rows.used_B = (size_t)open.size[0] * image->texel_B;

   for (unsigned i = 0; i < info->num_devices; i++) {
      const struct devenq_device *dev = info->devices[i];
      struct pipe_linear_image own = open;

      if (!dev->driver->lay_out_image(dev->screen, &own))
         return false;

      image->rows.devices[dev->index] = (struct devenq_pitches){own.row_pitch_B, own.slice_pitch_B};
      if (own.slice_pitch_B > image->layout.slice_pitch_B) {
         image->layout = own;
         image->rows.host = image->rows.devices[dev->index];
      }
   }
   return true;
}

static struct pipe_linear_image
layout_on(const struct devenq_image *image, const struct devenq_device *dev)
{
   struct pipe_linear_image layout = image->layout;

   if (image->rows.count) {
      layout.row_pitch_B = image->rows.devices[dev->index].row_B;
      layout.slice_pitch_B = image->rows.devices[dev->index].slice_B;
   }
   return layout;
}

static struct devenq_place
place_of(const struct devenq_image *image, struct devenq_buffer *buffer,
         struct pipe_linear_image layout)
{
   return (struct devenq_place){
      .buffer = buffer,
      .row_pitch =
         image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? layout.slice_pitch_B : layout.row_pitch_B,
      .slice_pitch = layout.slice_pitch_B,
   };
}

struct devenq_place
devenq_image_texels(const struct devenq_image *image, const struct devenq_device *dev)
{
   return place_of(image, image->texels.buffer, layout_on(image, dev));
}

/* A 2D image may show another's texels with their channels in another order. */
static cl_int
check_parent_image(const struct devenq_image *parent, struct devenq_image *image)
{
   if (image->type != CL_MEM_OBJECT_IMAGE2D || parent->type != image->type ||
       memcmp(parent->extent, image->extent, sizeof(image->extent)) != 0)
      return CL_INVALID_IMAGE_DESCRIPTOR;
   if (parent->texel_B != image->texel_B ||
       parent->format.image_channel_data_type != image->format.image_channel_data_type)
      return CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;

   image->layout.row_pitch_B = parent->layout.row_pitch_B;
   image->host = parent->host;
   return CL_SUCCESS;
}

static cl_int
check_parent(const struct devenq_image_info *info, size_t row_pitch, struct devenq_image *image)
{
   const struct devenq_buffer *parent = info->parent;
   size_t align_B = image->texel_B;

   if (!parent)
      return image->layout.target == PIPE_BUFFER ? CL_INVALID_IMAGE_DESCRIPTOR : CL_SUCCESS;
   if (parent->image)
      return check_parent_image(parent->image, image);
   if (parent->is_pipe ||
       (image->type != CL_MEM_OBJECT_IMAGE2D && image->layout.target != PIPE_BUFFER))
      return CL_INVALID_IMAGE_DESCRIPTOR;

   for (unsigned i = 0; i < info->num_devices && image->type == CL_MEM_OBJECT_IMAGE2D; i++) {
      const struct devenq_device *dev = info->devices[i];
      const size_t device_align_B = dev->driver->get_image_alignment(dev->screen);

      if (!device_align_B)
         return CL_INVALID_OPERATION;
      align_B = MAX2(align_B, device_align_B);
   }

   if (row_pitch % align_B || parent->offset % align_B)
      return CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
   if (row_pitch > parent->size_B / image->extent[1])
      return CL_INVALID_IMAGE_SIZE;

   image->layout.row_pitch_B = row_pitch;
   return CL_SUCCESS;
}

/* Works out all of an image but its memory. `given` gets the application's pitches. */
static cl_int
plan(const struct devenq_image_info *info, struct devenq_image *image, struct devenq_place *given)
{
   const cl_image_desc *desc = &info->desc;
   const bool needs_pointer =
      !info->parent && info->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);

   if (!devenq_is_format(info->format))
      return CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
   cl_int status = read_sizes(desc, image);
   if (status != CL_SUCCESS)
      return status;
   if (!info->host_ptr == needs_pointer)
      return CL_INVALID_HOST_PTR;

   image->format = info->format;
   image->layout.format = devenq_find_format(info->format, info->flags, image->type);
   if (!image->layout.format)
      return CL_IMAGE_FORMAT_NOT_SUPPORTED;
   image->texel_B = util_format_get_blocksize(image->layout.format);

   const size_t region[] = {image->extent[0] * image->texel_B, image->extent[1], image->extent[2]};
   *given = (struct devenq_place){
      .host = info->host_ptr,
      .row_pitch = desc->image_row_pitch,
      .slice_pitch = desc->image_slice_pitch,
   };
   if ((!info->host_ptr && !info->parent && (given->row_pitch || given->slice_pitch)) ||
       !devenq_complete_pitches(image->type, region, given) || given->row_pitch % image->texel_B)
      return CL_INVALID_IMAGE_DESCRIPTOR;

   if ((status = check_parent(info, given->row_pitch, image)) != CL_SUCCESS)
      return status;

   bool agree = false;
   for (unsigned i = 0; !agree && i < info->num_devices; i++)
      agree = try_layout(info, i, &image->layout);

   if (!agree && info->parent)
      return CL_INVALID_IMAGE_DESCRIPTOR;
   return (agree || lay_out_apart(info, image)) &&
                image->layout.slice_pitch_B * image->layout.size[2] <= info->max_size_B
             ? CL_SUCCESS
             : CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

cl_int
devenq_image_check(struct devenq_image_info *info, size_t *size_B)
{
   cl_image_desc *desc = &info->desc;
   struct devenq_image image = {0};
   struct devenq_place given;

   const cl_int status = plan(info, &image, &given);
   if (status != CL_SUCCESS)
      return status;

   *size_B = given.slice_pitch * image.layout.size[2];
   if (!desc->image_row_pitch)
      desc->image_row_pitch = image.extent[0] * image.texel_B;
   desc->image_slice_pitch = devenq_has_slices(image.type) ? given.slice_pitch : 0;
   desc->image_height = image.layout.size[1];
   desc->image_depth = image.layout.target == PIPE_TEXTURE_3D ? image.layout.size[2] : 0;
   desc->image_array_size = image.layout.target == PIPE_TEXTURE_2D_ARRAY ? image.layout.size[2] : 0;
   return CL_SUCCESS;
}

static bool
copy_first_contents(struct devenq_buffer *buffer, const struct devenq_place *from)
{
   const struct devenq_image *image = buffer->image;
   uint8_t *memory = devenq_buffer_first_contents(buffer);

   for (size_t z = 0; memory && z < image->extent[2]; z++) {
      for (size_t y = 0; y < image->extent[1]; y++) {
         memcpy(memory + z * image->texels.slice_pitch + y * image->texels.row_pitch,
                (uint8_t *)from->host + z * from->slice_pitch + y * from->row_pitch,
                image->extent[0] * image->texel_B);
      }
   }
   return memory;
}

cl_int
devenq_image_create(const struct devenq_buffer_owner *owner, const struct devenq_image_info *info,
                    struct devenq_buffer **result)
{
   struct devenq_image image = {0};
   struct devenq_place given;
   struct devenq_buffer *buffer;

   /* The pitches are the checked ones now, which only a host pointer or a parent may have. */
   struct devenq_image_info checked = *info;
   if (!info->host_ptr && !info->parent)
      checked.desc.image_row_pitch = checked.desc.image_slice_pitch = 0;

   const cl_int status = plan(&checked, &image, &given);
   if (status != CL_SUCCESS)
      return status;

   const size_t size_B = image.layout.slice_pitch_B * image.layout.size[2];
   if (info->parent)
      buffer = devenq_sub_buffer_create(owner, info->parent, info->flags, 0, size_B);
   else
      buffer = devenq_buffer_create(owner, info->flags & KERNEL_ACCESS, size_B, NULL);
   if (!buffer)
      return CL_OUT_OF_HOST_MEMORY;

   image.texels = place_of(&image, buffer, image.layout);
   if (info->host_ptr && info->flags & CL_MEM_USE_HOST_PTR)
      image.host = given;

   buffer->image = mem_dup(&image, sizeof(image));
   if (!buffer->image || (info->host_ptr && !copy_first_contents(buffer, &given))) {
      devenq_buffer_destroy(buffer);
      return CL_OUT_OF_HOST_MEMORY;
   }

   if (image.rows.count)
      buffer->storage->rows = &buffer->image->rows;
   *result = buffer;
   return CL_SUCCESS;
}

void
devenq_image_destroy(struct devenq_image *image)
{
   for (unsigned i = 0; i < DEVENQ_MAX_DEVICES; i++)
      pipe_resource_reference(&image->records[i], NULL);
   FREE(image);
}

unsigned
devenq_texel_size(const struct devenq_buffer *buffer)
{
   return buffer->image->texel_B;
}

static struct pipe_resource *
create_record(const struct devenq_image *image, struct devenq_device *dev, struct pipe_context *ctx,
              uint64_t address)
{
   struct devenq_image_record record = {
      .size = {image->layout.size[0], image->layout.size[1], image->layout.size[2]},
      .channel_order = image->format.image_channel_order,
      .channel_type = image->format.image_channel_data_type,
   };
   const struct pipe_linear_image layout = layout_on(image, dev);

   /* Every wave loads from this, so it belongs in the device's own memory. */
   struct pipe_resource *resource =
      pipe_buffer_create(dev->screen, PIPE_BIND_GLOBAL, PIPE_USAGE_DEFAULT, sizeof(record));
   struct pipe_transfer *mapping;
   void *map =
      resource ? pipe_buffer_map(ctx, resource, PIPE_MAP_WRITE | PIPE_MAP_UNSYNCHRONIZED, &mapping)
               : NULL;
   if (!map) {
      if (resource)
         dev->screen->resource_destroy(dev->screen, resource);
      return NULL;
   }

   dev->driver->describe_image(dev->screen, &layout, address, &record);
   memcpy(map, &record, sizeof(record));
   pipe_buffer_unmap(ctx, mapping);
   return resource;
}

struct pipe_resource *
devenq_image_record(struct devenq_buffer *buffer, struct devenq_device *dev,
                    struct pipe_context *ctx, struct pipe_resource *texels)
{
   struct pipe_resource **slot = &buffer->image->records[dev->index];

   simple_mtx_lock(&buffer->storage->lock);
   if (!*slot)
      *slot =
         create_record(buffer->image, dev, ctx, dev->driver->get_address(texels) + buffer->offset);
   struct pipe_resource *record = *slot;
   simple_mtx_unlock(&buffer->storage->lock);

   return record;
}

uint32_t
devenq_sampler_bits(cl_bool normalised, cl_addressing_mode addressing, cl_filter_mode filter)
{
   if (normalised > CL_TRUE || addressing < CL_ADDRESS_NONE ||
       addressing > CL_ADDRESS_MIRRORED_REPEAT ||
       (filter != CL_FILTER_NEAREST && filter != CL_FILTER_LINEAR))
      return 0;

   return (normalised ? DEVENQ_SAMPLER_NORMALISED : 0) |
          (addressing - CL_ADDRESS_NONE) << DEVENQ_SAMPLER_ADDRESS_SHIFT |
          (filter == CL_FILTER_LINEAR ? DEVENQ_SAMPLER_LINEAR : DEVENQ_SAMPLER_NEAREST);
}
