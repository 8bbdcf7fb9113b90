/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "message.h"

#include <sys/stat.h>
#include <unistd.h>

#include "util/ralloc.h"

/* An upgrade can replace devenq-compiler under an application that is running. Change
 * these whenever a message changes, so that the two then refuse each other.
 */
#define REQUEST_MAGIC 0x51440003
#define REPLY_MAGIC   0x52440001

static void
write_bytes(struct blob *blob, struct devenq_bytes bytes)
{
   blob_write_uint64(blob, bytes.size_B);
   blob_write_bytes(blob, bytes.data, bytes.size_B);
}

static struct devenq_bytes
read_bytes(struct blob_reader *blob)
{
   const size_t size_B = blob_read_uint64(blob);
   return (struct devenq_bytes){blob_read_bytes(blob, size_B), size_B};
}

/* blob_read_string() asserts that there has been no overrun. */
static const char *
read_string(struct blob_reader *blob)
{
   return blob->overrun ? NULL : blob_read_string(blob);
}

void
devenq_request_write(struct blob *blob, const struct devenq_request *request)
{
   const struct devenq_build_target *target = &request->target;

   blob_write_uint32(blob, REQUEST_MAGIC);
   blob_write_string(blob, target->ir_target);
   blob_write_string(blob, target->extensions);
   write_bytes(blob, target->library[0]);
   write_bytes(blob, target->library[1]);
   blob_write_uint32(blob, target->build_crc);
   blob_write_uint32(blob, target->wave_size);
   blob_write_uint32(blob, target->max_blocks);
   blob_write_uint32(blob, target->max_captures_B);
   blob_write_uint8(blob, target->trace);
   blob_write_uint8(blob, target->no_tasks);
   blob_write_uint8(blob, target->watch);

   blob_write_uint32(blob, request->steps);
   blob_write_string(blob, request->options);
   write_bytes(blob, request->source);
   blob_write_uint32(blob, request->num_headers);
   for (unsigned i = 0; i < request->num_headers; i++) {
      blob_write_string(blob, request->headers[i].name);
      write_bytes(blob, request->headers[i].text);
   }
   blob_write_uint8(blob, request->is_spirv);
   write_bytes(blob, (struct devenq_bytes){request->constants,
                                           request->num_constants * sizeof(*request->constants)});
   blob_write_uint32(blob, request->num_units);
   for (unsigned i = 0; i < request->num_units; i++)
      write_bytes(blob, request->units[i]);
   blob_write_uint8(blob, request->wants_ir);
   blob_write_uint8(blob, request->wants_assembly);
}

bool
devenq_request_read(void *mem_ctx, struct devenq_bytes message, struct devenq_request *request)
{
   struct devenq_build_target *target = &request->target;
   struct blob_reader blob;

   blob_reader_init(&blob, message.data, message.size_B);
   if (blob_read_uint32(&blob) != REQUEST_MAGIC)
      return false;

   target->ir_target = read_string(&blob);
   target->extensions = read_string(&blob);
   target->library[0] = read_bytes(&blob);
   target->library[1] = read_bytes(&blob);
   target->build_crc = blob_read_uint32(&blob);
   target->wave_size = blob_read_uint32(&blob);
   target->max_blocks = blob_read_uint32(&blob);
   target->max_captures_B = blob_read_uint32(&blob);
   target->trace = blob_read_uint8(&blob);
   target->no_tasks = blob_read_uint8(&blob);
   target->watch = blob_read_uint8(&blob);

   request->steps = blob_read_uint32(&blob);
   request->options = read_string(&blob);
   request->source = read_bytes(&blob);

   request->num_headers = blob_read_uint32(&blob);
   struct devenq_header *headers =
      ralloc_array(mem_ctx, struct devenq_header, request->num_headers);
   for (unsigned i = 0; i < request->num_headers; i++) {
      headers[i].name = read_string(&blob);
      headers[i].text = read_bytes(&blob);
   }
   request->headers = headers;

   /* These follow a 64-bit length, so they are aligned. */
   request->is_spirv = blob_read_uint8(&blob);
   const struct devenq_bytes constants = read_bytes(&blob);
   request->constants = constants.data;
   request->num_constants = constants.size_B / sizeof(*request->constants);

   request->num_units = blob_read_uint32(&blob);
   struct devenq_bytes *units = ralloc_array(mem_ctx, struct devenq_bytes, request->num_units);
   for (unsigned i = 0; i < request->num_units; i++)
      units[i] = read_bytes(&blob);
   request->units = units;

   request->wants_ir = blob_read_uint8(&blob);
   request->wants_assembly = blob_read_uint8(&blob);
   return !blob.overrun;
}

void
devenq_reply_write(struct blob *blob, const struct devenq_reply *reply)
{
   blob_write_uint32(blob, REPLY_MAGIC);
   blob_write_uint32(blob, reply->result.status);
   blob_write_string(blob, reply->result.log);
   write_bytes(blob, reply->result.binary);
   blob_write_string(blob, reply->result.ir);
   blob_write_string(blob, reply->result.assembly);
   blob_write_uint8(blob, reply->tells_time);

   blob_write_uint32(blob,
                     util_dynarray_num_elements(&reply->dependencies, struct devenq_dependency));
   util_dynarray_foreach (&reply->dependencies, struct devenq_dependency, dependency) {
      blob_write_string(blob, dependency->path);
      blob_write_bytes(blob, dependency->fingerprint, sizeof(dependency->fingerprint));
   }
}

bool
devenq_reply_read(void *mem_ctx, struct devenq_bytes message, struct devenq_reply *reply)
{
   struct blob_reader blob;

   blob_reader_init(&blob, message.data, message.size_B);
   if (blob_read_uint32(&blob) != REPLY_MAGIC)
      return false;

   reply->result.status = blob_read_uint32(&blob);
   reply->result.log = read_string(&blob);
   reply->result.binary = read_bytes(&blob);
   reply->result.ir = read_string(&blob);
   reply->result.assembly = read_string(&blob);
   reply->tells_time = blob_read_uint8(&blob);

   util_dynarray_init(&reply->dependencies, mem_ctx);
   for (uint32_t left = blob_read_uint32(&blob); left && !blob.overrun; left--) {
      struct devenq_dependency dependency = {.path = read_string(&blob)};
      blob_copy_bytes(&blob, dependency.fingerprint, sizeof(dependency.fingerprint));
      util_dynarray_append(&reply->dependencies, struct devenq_dependency, dependency);
   }
   return !blob.overrun;
}

struct devenq_bytes
devenq_read_fd(void *mem_ctx, int fd, size_t max_B)
{
   struct stat file;
   const size_t size_B = fstat(fd, &file) ? 0 : MIN2((size_t)file.st_size, max_B);
   char *data = ralloc_size(mem_ctx, size_B + 1);
   size_t done_B = 0;

   if (!data)
      return (struct devenq_bytes){"", 0};

   for (ssize_t step_B = 1; done_B < size_B && step_B > 0; done_B += MAX2(step_B, 0))
      step_B = pread(fd, data + done_B, size_B - done_B, done_B);
   data[done_B] = '\0';
   return (struct devenq_bytes){data, done_B};
}

bool
devenq_write_fd(int fd, const struct blob *blob)
{
   size_t done_B = 0;

   if (blob->out_of_memory || ftruncate(fd, 0))
      return false;

   for (ssize_t step_B = 1; done_B < blob->size && step_B > 0; done_B += MAX2(step_B, 0))
      step_B = pwrite(fd, blob->data + done_B, blob->size - done_B, done_B);
   return done_B == blob->size;
}
