/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What Clover's own files call. They check an entry point's arguments as for any device, and
 * then leave the rest to one of these. Errors are thrown as clover::error.
 */

#pragma once

#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/binary.hpp"
#include "core/object.hpp"

/* Returns from the caller, with what follows the condition, if that holds. Both may use this
 * namespace's names. A build without this folder has no trace of either.
 */
#ifdef HAVE_DEVENQ
#define DEVENQ_HOOK(condition, ...)                                                                \
   do {                                                                                            \
      using namespace clover::devenq;                                                              \
      if (condition)                                                                               \
         return __VA_ARGS__;                                                                       \
   } while (0)
#else
#define DEVENQ_HOOK(condition, ...) (void)0
#endif

/* Each of Clover's objects has a slot, `ext`, for the one of these that goes with it. */
struct devenq_buffer;
struct devenq_code;
struct devenq_device;
struct devenq_host_queue;

namespace clover {
class image;
}

namespace clover::devenq {

class context_state;
class kernel_state;
class program_state;

bool handles(const device &dev);
bool handles_any(const context &ctx); /* and then all its devices are ours */

/* Gallium's own limits are those of buffers whose sizes have 32 bits. */
cl_ulong memory_size(const device &dev);
cl_ulong max_buffer_size(const device &dev);

/* Fills in the entry points that Clover lacks. */
cl_icd_dispatch add_entry_points(cl_icd_dispatch table);
void *find_extension_function(const std::string &name); /* or null */

/* These answer a query, or return false where Clover's answer stands. */
bool get_info(const platform &plat, cl_platform_info param, property_buffer &buf);
bool get_info(const device &dev, cl_device_info param, property_buffer &buf);
bool get_info(command_queue &q, cl_command_queue_info param, property_buffer &buf);
bool get_info(const memory_obj &mem, cl_mem_info param, property_buffer &buf);
bool get_info(const image &img, cl_image_info param, property_buffer &buf);
bool get_info(kernel &kern, const device &dev, cl_kernel_work_group_info param,
              property_buffer &buf);

/* Programs. A build compiles and links in one step. */
cl_program create_from_spirv(context &ctx, const void *module, size_t size_B);
binary compile_program(const program &prog,
                       const std::vector<std::pair<std::string, std::string>> &headers,
                       const device &dev, const std::string &options, std::string &log);
binary link_program(const std::vector<binary> &units, const device &dev, const std::string &options,
                    std::string &log);
binary build_program(const program &prog, const device &dev, const std::string &options,
                     std::string &log);
size_t global_variables_size(const program &prog, const device &dev);

/* Returns false if the bytes are not a binary that this device can run or link. */
bool load_binary(const device &dev, const unsigned char *bytes, size_t size_B, binary &bin);

/* Queues. */
cl_command_queue create_queue(context &ctx, device &dev, const cl_queue_properties *list);
bool attach(command_queue &q); /* returns whether its device is ours */
void flush_queue(command_queue &q);

/* Events. A context that has a device of ours makes all its user events here. */
bool is_ours(const event &ev);
cl_event create_user_event(context &ctx);
cl_int set_user_event(event &ev, cl_int status);
cl_int wait_for(const ref_vector<event> &events);
cl_int set_callback(event &ev, cl_int status, void(CL_CALLBACK *notify)(cl_event, cl_int, void *),
                    void *data);
cl_int get_time(const event &ev, cl_profiling_info param, property_buffer &buf);

/* What every command is given. */
struct request {
   command_queue &q;
   cl_command_type type;
   const ref_vector<event> &deps;
   cl_event *rd_ev;
   cl_bool blocking = false;
};

/* A marker or a barrier. */
cl_int marker(const request &req);

/* Buffers. */
bool attach(memory_obj &mem); /* returns whether its context has a device of ours */

/* One side of a copy, with Clover's origin and pitches in bytes. */
struct place {
   typedef std::array<size_t, 3> vector;

   place(const memory_obj &mem, const vector &origin, const vector &pitch);
   place(const void *host, const vector &origin, const vector &pitch);

   devenq_buffer *buffer = nullptr;
   const void *host;
   const vector origin, pitch;
};

cl_int copy_bytes(const request &req, const place &dst, const place &src,
                  const place::vector &region);
cl_int fill_buffer(const request &req, const memory_obj &mem, size_t offset, size_t size_B,
                   const void *pattern, size_t pattern_B);
cl_int migrate(const request &req, const ref_vector<memory_obj> &mems, bool to_host);
void *map_buffer(const request &req, const memory_obj &mem, cl_map_flags flags, size_t offset,
                 size_t size_B, cl_int *r_errcode);
cl_int unmap_buffer(const request &req, const memory_obj &mem, void *pointer);

/* Kernels. A launch's range is checked here, since OpenCL 2.0 allows more than Clover does. */
cl_int set_arg(kernel &kern, cl_uint index, size_t size, const void *value);
cl_int launch(const request &req, kernel &kern, cl_uint dims, const size_t *offset,
              const size_t *global_size, const size_t *local_size);

} // namespace clover::devenq
