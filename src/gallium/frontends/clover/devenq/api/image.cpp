/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Images. Clover's own entry points want a device that has Gallium's images, which none that it
 * can compile for does.
 */

#include "memory.hpp"

namespace clover::devenq {

namespace {

void
succeed(cl_int status)
{
   require(status == CL_SUCCESS, status);
}

class image_object : public image {
public:
   image_object(clover::context &ctx, const cl_mem_properties *properties,
                const devenq_image_info &info, size_t size_B, memory_obj *parent)
       : image(ctx, std::vector<cl_mem_properties>(properties ? 1 : 0), info.flags, &info.format,
               info.desc.image_width, info.desc.image_height, info.desc.image_depth,
               info.desc.image_array_size, info.desc.image_row_pitch, info.desc.image_slice_pitch,
               size_B,
               parent && info.flags & CL_MEM_USE_HOST_PTR ? parent->host_ptr() : info.host_ptr,
               info.desc.mem_object),
         image_type(info.desc.image_type), parent(parent)
   {
      const devenq_buffer_owner owner = as_owner(*this);
      devenq_buffer *made;

      succeed(devenq_image_create(&owner, &info, &made));
      ext = adopt(made, devenq_buffer_destroy);
   }

   cl_mem_object_type type() const override
   {
      return image_type;
   }

   cl_uint dimensions() const override
   {
      return image_type == CL_MEM_OBJECT_IMAGE3D                                                ? 3
             : image_type == CL_MEM_OBJECT_IMAGE2D || image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? 2
                                                                                                : 1;
   }

private:
   const cl_mem_object_type image_type;
   const intrusive_ptr<memory_obj> parent;
};

cl_mem
create_image(cl_context d_ctx, const cl_mem_properties *properties, cl_mem_flags flags,
             const cl_image_format *format, const cl_image_desc *desc, void *host_ptr,
             cl_int *r_errcode)
{
   return guard(r_errcode, [&]() -> cl_mem {
      context &ctx = obj(d_ctx);
      std::vector<devenq_device *> devices;
      size_t max_size_B = 0, size_B;

      require(handles_any(ctx), CL_INVALID_OPERATION);
      for (const device &dev : ctx.devices()) {
         devices.push_back(runtime_of(dev));
         max_size_B = std::max<size_t>(max_size_B, dev.max_mem_alloc_size());
      }
      require(!properties || !*properties, CL_INVALID_PROPERTY);
      require(format, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
      require(desc, CL_INVALID_IMAGE_DESCRIPTOR);

      memory_obj *parent = pobj(desc->mem_object);
      require(!parent || parent->context() == ctx, CL_INVALID_IMAGE_DESCRIPTOR);

      devenq_image_info info = {devices.data(),
                                unsigned(devices.size()),
                                devenq_image_flags(flags, parent ? parent->flags() : 0),
                                *format,
                                *desc,
                                parent ? buffer_of(*parent) : nullptr,
                                host_ptr,
                                max_size_B};
      require(info.flags, CL_INVALID_VALUE);
      succeed(devenq_image_check(&info, &size_B));
      return new image_object(ctx, properties, info, size_B, parent);
   });
}

/* OpenCL 1.1 has no descriptors, and counts a bad pitch as a bad size. */
cl_mem
create_old_image(cl_context d_ctx, cl_mem_flags flags, const cl_image_format *format,
                 const cl_image_desc &desc, void *host_ptr, cl_int *r_errcode)
{
   cl_mem made = create_image(d_ctx, nullptr, flags, format, &desc, host_ptr, r_errcode);

   if (r_errcode && *r_errcode == CL_INVALID_IMAGE_DESCRIPTOR)
      *r_errcode = CL_INVALID_IMAGE_SIZE;
   return made;
}

cl_int
get_formats(cl_context d_ctx, cl_mem_flags flags, cl_mem_object_type type, cl_uint room,
            cl_image_format *list, cl_uint *r_count)
{
   return guard([&] {
      const bool has_images = handles_any(obj(d_ctx));

      require(devenq_image_flags(flags, 0) && type >= CL_MEM_OBJECT_IMAGE2D &&
                 type <= CL_MEM_OBJECT_IMAGE1D_BUFFER && (room || !list),
              CL_INVALID_VALUE);

      const cl_uint count =
         has_images ? devenq_image_formats(flags, type, list, list ? room : 0) : 0;
      if (r_count)
         *r_count = count;
      return CL_SUCCESS;
   });
}

/* The host may not touch an image that has any of the `forbidding` flags. */
devenq_image_part
part_of(const request &req, cl_mem d_mem, const size_t *origin, const size_t *region,
        cl_mem_flags forbidding = 0)
{
   const image &img = obj<image>(d_mem);

   require(img.context() == req.q.context(), CL_INVALID_CONTEXT);
   require(!(img.flags() & forbidding), CL_INVALID_OPERATION);
   return {buffer_of(img), origin, region, runtime_of(req.q.device)};
}

const cl_mem_flags no_reads = CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY;
const cl_mem_flags no_writes = CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY;

template <bool to_image, typename Pointer>
cl_int
transfer(cl_command_queue d_q, cl_mem d_mem, cl_bool blocking, const size_t *origin,
         const size_t *region, size_t row_pitch, size_t slice_pitch, Pointer pointer,
         cl_uint num_deps, const cl_event *d_deps, cl_event *rd_ev)
{
   const cl_command_type type = to_image ? CL_COMMAND_WRITE_IMAGE : CL_COMMAND_READ_IMAGE;

   return command(d_q, type, num_deps, d_deps, rd_ev, blocking, [&](const request &req) {
      const auto part = part_of(req, d_mem, origin, region, to_image ? no_writes : no_reads);
      const devenq_place host = {nullptr, const_cast<void *>(pointer), 0, row_pitch, slice_pitch};
      devenq_command *made;

      succeed(devenq_transfer_image(&part, &host, to_image, &made));
      return enqueue(req, made);
   });
}

cl_int
copy_with_buffer(const request &req, cl_mem d_image, const size_t *origin, const size_t *region,
                 cl_mem d_buffer, size_t offset)
{
   const auto part = part_of(req, d_image, origin, region);
   const image &img = obj<image>(d_image);
   const buffer &buf = obj<buffer>(d_buffer);

   require(buf.context() == req.q.context(), CL_INVALID_CONTEXT);
   require(img.type() != CL_MEM_OBJECT_IMAGE1D_BUFFER || img.buffer() != d_buffer,
           CL_INVALID_MEM_OBJECT);

   const devenq_place place = {buffer_of(buf), nullptr, offset, 0, 0};
   devenq_command *made;

   succeed(
      devenq_transfer_image(&part, &place, req.type == CL_COMMAND_COPY_BUFFER_TO_IMAGE, &made));
   return enqueue(req, made);
}

cl_int
copy_to_buffer(cl_command_queue d_q, cl_mem d_src, cl_mem d_dst, const size_t *origin,
               const size_t *region, size_t offset, cl_uint num_deps, const cl_event *d_deps,
               cl_event *rd_ev)
{
   return command(d_q, CL_COMMAND_COPY_IMAGE_TO_BUFFER, num_deps, d_deps, rd_ev, false,
                  [&](const request &req) {
                     return copy_with_buffer(req, d_src, origin, region, d_dst, offset);
                  });
}

cl_int
copy_from_buffer(cl_command_queue d_q, cl_mem d_src, cl_mem d_dst, size_t offset,
                 const size_t *origin, const size_t *region, cl_uint num_deps,
                 const cl_event *d_deps, cl_event *rd_ev)
{
   return command(d_q, CL_COMMAND_COPY_BUFFER_TO_IMAGE, num_deps, d_deps, rd_ev, false,
                  [&](const request &req) {
                     return copy_with_buffer(req, d_dst, origin, region, d_src, offset);
                  });
}

cl_int
copy_image(cl_command_queue d_q, cl_mem d_src, cl_mem d_dst, const size_t *src_origin,
           const size_t *dst_origin, const size_t *region, cl_uint num_deps, const cl_event *d_deps,
           cl_event *rd_ev)
{
   return command(d_q, CL_COMMAND_COPY_IMAGE, num_deps, d_deps, rd_ev, false,
                  [&](const request &req) {
                     const auto src = part_of(req, d_src, src_origin, region);
                     const auto dst = part_of(req, d_dst, dst_origin, region);
                     devenq_command *made;

                     succeed(devenq_copy_image(&dst, &src, &made));
                     return enqueue(req, made);
                  });
}

cl_int
fill_image(cl_command_queue d_q, cl_mem d_mem, const void *color, const size_t *origin,
           const size_t *region, cl_uint num_deps, const cl_event *d_deps, cl_event *rd_ev)
{
   return command(d_q, CL_COMMAND_FILL_IMAGE, num_deps, d_deps, rd_ev, false,
                  [&](const request &req) {
                     const auto part = part_of(req, d_mem, origin, region);
                     devenq_command *made;

                     succeed(devenq_fill_image(&part, color, &made));
                     return enqueue(req, made);
                  });
}

void *
map_image(cl_command_queue d_q, cl_mem d_mem, cl_bool blocking, cl_map_flags flags,
          const size_t *origin, const size_t *region, size_t *row_pitch, size_t *slice_pitch,
          cl_uint num_deps, const cl_event *d_deps, cl_event *rd_ev, cl_int *r_errcode)
{
   void *pointer = nullptr;

   auto make = [&](const request &req) {
      const auto part = part_of(req, d_mem, origin, region,
                                (flags & CL_MAP_READ ? no_reads : 0) |
                                   (flags & ~cl_map_flags(CL_MAP_READ) ? no_writes : 0));
      devenq_command *made;
      void *mapped;
      cl_int status;

      require(flags <= CL_MAP_WRITE_INVALIDATE_REGION, CL_INVALID_VALUE);
      succeed(
         devenq_map_image(req.q.ext.get(), &part, flags, &mapped, row_pitch, slice_pitch, &made));
      pointer = enqueue_map(req, part.image, made, mapped, &status);
      return status;
   };
   ret_error(r_errcode,
             command(d_q, CL_COMMAND_MAP_IMAGE, num_deps, d_deps, rd_ev, blocking, make));
   return pointer;
}

} // namespace

bool
get_info(const image &img, cl_image_info param, property_buffer &buf)
{
   if (param != CL_IMAGE_ELEMENT_SIZE)
      return false;

   buf.as_scalar<size_t>() = devenq_texel_size(buffer_of(img));
   return true;
}

void
add_image_api(cl_icd_dispatch &table)
{
   table.clCreateImageWithProperties = create_image;
   table.clCreateImage = [](cl_context d_ctx, cl_mem_flags flags, const cl_image_format *format,
                            const cl_image_desc *desc, void *host_ptr, cl_int *r_errcode) {
      return create_image(d_ctx, nullptr, flags, format, desc, host_ptr, r_errcode);
   };
   table.clCreateImage2D = [](cl_context d_ctx, cl_mem_flags flags, const cl_image_format *format,
                              size_t width, size_t height, size_t row_pitch, void *host_ptr,
                              cl_int *r_errcode) {
      const cl_image_desc desc = {
         CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row_pitch, 0, 0, 0, {}};
      return create_old_image(d_ctx, flags, format, desc, host_ptr, r_errcode);
   };
   table.clCreateImage3D = [](cl_context d_ctx, cl_mem_flags flags, const cl_image_format *format,
                              size_t width, size_t height, size_t depth, size_t row_pitch,
                              size_t slice_pitch, void *host_ptr, cl_int *r_errcode) {
      const cl_image_desc desc = {CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row_pitch,
                                  slice_pitch,           0,     0,      {}};
      return create_old_image(d_ctx, flags, format, desc, host_ptr, r_errcode);
   };
   table.clGetSupportedImageFormats = get_formats;
   table.clEnqueueReadImage = transfer<false>;
   table.clEnqueueWriteImage = transfer<true>;
   table.clEnqueueCopyImage = copy_image;
   table.clEnqueueCopyImageToBuffer = copy_to_buffer;
   table.clEnqueueCopyBufferToImage = copy_from_buffer;
   table.clEnqueueFillImage = fill_image;
   table.clEnqueueMapImage = map_image;
}

} // namespace clover::devenq
