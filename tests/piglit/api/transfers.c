/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Rectangles, long patterns, transfers that take several submissions, and ranges that wrap or are
 * empty.
 */

//! also DEVENQ_DEBUG=bounds

#include <stdint.h>

#include "test.h"

/* Returns bytes that do not repeat at any pitch used here. */
static uint8_t *
make_bytes(size_t size_B, unsigned seed)
{
   uint8_t *bytes = malloc(size_B);

   CHECK(bytes);
   for (size_t i = 0; i < size_B; i++)
      bytes[i] = (i + seed) * 2654435761u >> 13;
   return bytes;
}

static cl_mem
buffer_with(struct test *t, uint8_t *bytes, size_t size_B)
{
   cl_mem buffer = clCreateBuffer(t->context, CL_MEM_COPY_HOST_PTR, size_B, bytes, NULL);

   CHECK(buffer);
   return buffer;
}

/* Releases the buffer, and frees the bytes. */
static void
expect_bytes(struct test *t, cl_mem buffer, uint8_t *expected, size_t size_B)
{
   uint8_t *got = malloc(size_B);

   CHECK(got);
   CHECK_CL(clEnqueueReadBuffer(t->queue, buffer, CL_TRUE, 0, size_B, got, 0, NULL, NULL));
   CHECK(!memcmp(got, expected, size_B));
   CHECK_CL(clReleaseMemObject(buffer));
   free(got);
   free(expected);
}

struct side {
   size_t origin[3], row, slice;
};

static size_t
offset_in(const struct side *side, size_t y, size_t z)
{
   return side->origin[0] + (side->origin[1] + y) * side->row + (side->origin[2] + z) * side->slice;
}

static void
check_rectangle(struct test *t, const size_t *region, struct side to, struct side from)
{
   const size_t size_B = 1 << 16;
   uint8_t *source = make_bytes(size_B, 1), *expected = make_bytes(size_B, 2);
   uint8_t *read = make_bytes(size_B, 2);
   cl_mem in = buffer_with(t, source, size_B), copied = buffer_with(t, expected, size_B);
   cl_mem written = buffer_with(t, expected, size_B);

   for (size_t z = 0; z < region[2]; z++) {
      for (size_t y = 0; y < region[1]; y++)
         memcpy(&expected[offset_in(&to, y, z)], &source[offset_in(&from, y, z)], region[0]);
   }

   CHECK_CL(clEnqueueCopyBufferRect(t->queue, in, copied, from.origin, to.origin, region, from.row,
                                    from.slice, to.row, to.slice, 0, NULL, NULL));
   CHECK_CL(clEnqueueWriteBufferRect(t->queue, written, CL_FALSE, to.origin, from.origin, region,
                                     to.row, to.slice, from.row, from.slice, source, 0, NULL,
                                     NULL));
   CHECK_CL(clEnqueueReadBufferRect(t->queue, in, CL_TRUE, from.origin, to.origin, region, from.row,
                                    from.slice, to.row, to.slice, read, 0, NULL, NULL));

   CHECK(!memcmp(read, expected, size_B));
   expect_bytes(t, in, source, size_B);
   expect_bytes(t, copied, expected, size_B);
   expect_bytes(t, written, read, size_B);
}

/* The GPU moves aligned blocks of 16 bytes, and treats each 16 KiB of a long row as a whole. */
static void
check_alignments(struct test *t)
{
   static const size_t starts[] = {0, 4, 13};

   for (unsigned i = 0; i < 3 * 3; i++) {
      const size_t to = starts[i % 3], from = starts[i / 3];

      check_rectangle(t, (size_t[]){16384 + i, 2, 1}, (struct side){{to, 0, 0}, 16416, 32832},
                      (struct side){{from, 0, 0}, 16400 + i, 2 * (16400 + i)});
   }
}

/* Copies 4 x 2 x 2 bytes from the start of a buffer of 8 x 4 x 4 to every place in it. */
static void
check_copies_within_a_buffer(struct test *t)
{
   const struct side from = {{0, 0, 0}, 8, 32};
   const size_t region[] = {4, 2, 2}, size_B = 128;

   for (unsigned i = 0; i < 5 * 3 * 3; i++) {
      const struct side to = {{i % 5, i / 5 % 3, i / 15}, from.row, from.slice};
      const bool overlaps = to.origin[0] < 4 && to.origin[1] < 2 && to.origin[2] < 2;
      uint8_t *bytes = make_bytes(size_B, 6);
      cl_mem buffer = buffer_with(t, bytes, size_B);

      for (unsigned row = 0; row < 4 && !overlaps; row++)
         memcpy(&bytes[offset_in(&to, row % 2, row / 2)],
                &bytes[offset_in(&from, row % 2, row / 2)], 4);
      CHECK_EQ(clEnqueueCopyBufferRect(t->queue, buffer, buffer, from.origin, to.origin, region,
                                       from.row, from.slice, to.row, to.slice, 0, NULL, NULL),
               overlaps ? CL_MEM_COPY_OVERLAP : CL_SUCCESS);
      expect_bytes(t, buffer, bytes, size_B);
   }

   const cl_buffer_region half = {4096, 4096};
   cl_mem whole = test_buffer(t, 8192);
   cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, NULL);

   CHECK_EQ(clEnqueueCopyBuffer(t->queue, whole, part, 4092, 0, 8, 0, NULL, NULL),
            CL_MEM_COPY_OVERLAP);
   CHECK_CL(clEnqueueCopyBuffer(t->queue, whole, part, 0, 0, 4096, 0, NULL, NULL));
   TEST_RELEASE(clReleaseMemObject, part, whole);
}

static void
check_fills(struct test *t)
{
   for (size_t pattern_B = 1; pattern_B <= 128; pattern_B *= 2) {
      /* The start is aligned to 16 bytes only for the longer patterns. */
      const size_t count = 20000 / pattern_B + 1, size_B = (count + 3) * pattern_B;
      uint8_t *expected = make_bytes(size_B, 3), *pattern = make_bytes(pattern_B, 4);
      cl_mem buffer = buffer_with(t, expected, size_B);

      for (size_t i = 1; i <= count; i++)
         memcpy(&expected[i * pattern_B], pattern, pattern_B);
      CHECK_CL(clEnqueueFillBuffer(t->queue, buffer, pattern, pattern_B, pattern_B,
                                   count * pattern_B, 0, NULL, NULL));
      free(pattern);
      expect_bytes(t, buffer, expected, size_B);
   }
}

/* The driver stages 32 MiB at a time. */
static void
check_large(struct test *t)
{
   const size_t size_B = (33 << 20) + 4;
   uint8_t *bytes = make_bytes(size_B, 5);
   cl_mem buffer = clCreateBuffer(t->context, 0, size_B, NULL, NULL);

   CHECK_CL(clEnqueueWriteBuffer(t->queue, buffer, CL_FALSE, 0, size_B, bytes, 0, NULL, NULL));
   expect_bytes(t, buffer, bytes, size_B);
}

static void
check_wrapping_ranges(struct test *t)
{
   const size_t zeros[] = {0, 0, 0}, far_row[] = {0, SIZE_MAX / 16 + 1, 0}, region[] = {4, 1, 1};
   const cl_buffer_region part = {128, SIZE_MAX - 63};
   cl_mem buffer = test_buffer(t, 256);
   cl_int word, error;

   CHECK_EQ(clEnqueueReadBuffer(t->queue, buffer, CL_TRUE, SIZE_MAX - 1, 4, &word, 0, NULL, NULL),
            CL_INVALID_VALUE);
   CHECK_EQ(clEnqueueReadBufferRect(t->queue, buffer, CL_TRUE, far_row, zeros, region, 16, 0, 0, 0,
                                    &word, 0, NULL, NULL),
            CL_INVALID_VALUE);
   CHECK_EQ(clEnqueueReadBufferRect(t->queue, buffer, CL_TRUE, zeros, far_row, region, 0, 0, 16, 0,
                                    &word, 0, NULL, NULL),
            CL_INVALID_VALUE);
   CHECK_EQ(clEnqueueWriteBufferRect(t->queue, buffer, CL_TRUE, zeros, zeros, (size_t[]){1, 1, 4},
                                     0, 0, 0, SIZE_MAX / 2 + 1, &word, 0, NULL, NULL),
            CL_INVALID_VALUE);
   CHECK(!clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &part, &error));
   CHECK_EQ(error, CL_INVALID_VALUE);
   CHECK_CL(clReleaseMemObject(buffer));
}

/* A range of no bytes is a command like any other, but a rectangle or a map must have some. */
static void
check_empty_ranges(struct test *t)
{
   const size_t zeros[] = {0, 0, 0}, empty[] = {0, 1, 1};
   cl_mem buffer = test_buffer(t, 64);
   cl_event gate = clCreateUserEvent(t->context, NULL), events[4];
   cl_int word = 7, error;

   CHECK_CL(clEnqueueReadBuffer(t->queue, buffer, CL_FALSE, 64, 0, &word, 1, &gate, &events[0]));
   CHECK_CL(clEnqueueWriteBuffer(t->queue, buffer, CL_FALSE, 0, 0, &word, 0, NULL, &events[1]));
   CHECK_CL(clEnqueueCopyBuffer(t->queue, buffer, buffer, 8, 8, 0, 0, NULL, &events[2]));
   CHECK_CL(clEnqueueFillBuffer(t->queue, buffer, &word, 4, 0, 0, 0, NULL, &events[3]));
   CHECK_CL(clFlush(t->queue));
   CHECK_EQ(TEST_INFO(clGetEventInfo, events[2], CL_EVENT_COMMAND_TYPE, cl_command_type),
            CL_COMMAND_COPY_BUFFER);
   CHECK(test_status(events[3]) > CL_COMPLETE);

   CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
   for (size_t i = 0; i < ARRAY_SIZE(events); i++)
      CHECK_EQ(test_wait(events[i]), CL_COMPLETE);
   CHECK_EQ(word, 7);
   CHECK_EQ(test_read_int(t, buffer, 0), 0);

   CHECK_EQ(clEnqueueReadBuffer(t->queue, buffer, CL_TRUE, 65, 0, &word, 0, NULL, NULL),
            CL_INVALID_VALUE);
   CHECK_EQ(clEnqueueWriteBuffer(t->queue, buffer, CL_TRUE, 0, 0, NULL, 0, NULL, NULL),
            CL_INVALID_VALUE);
   CHECK_EQ(clEnqueueCopyBuffer(t->queue, buffer, buffer, 0, 65, 0, 0, NULL, NULL),
            CL_INVALID_VALUE);
   CHECK_EQ(clEnqueueFillBuffer(t->queue, buffer, &word, 4, 2, 0, 0, NULL, NULL), CL_INVALID_VALUE);
   CHECK_EQ(clEnqueueReadBufferRect(t->queue, buffer, CL_TRUE, zeros, zeros, empty, 0, 0, 0, 0,
                                    &word, 0, NULL, NULL),
            CL_INVALID_VALUE);
   CHECK(!clEnqueueMapBuffer(t->queue, buffer, CL_TRUE, CL_MAP_READ, 0, 0, 0, NULL, NULL, &error));
   CHECK_EQ(error, CL_INVALID_VALUE);

   CHECK_CL(clReleaseEvent(gate));
   CHECK_CL(clReleaseMemObject(buffer));
}

int
main(void)
{
   struct test t = test_open();

   /* Nothing adjacent; rows adjacent on one side, on both, and slices too; many rows. */
   check_rectangle(&t, (size_t[]){5, 3, 2}, (struct side){{1, 2, 3}, 7, 70},
                   (struct side){{3, 1, 0}, 16, 64});
   check_rectangle(&t, (size_t[]){8, 3, 2}, (struct side){{0, 1, 1}, 8, 24},
                   (struct side){{1, 0, 0}, 9, 36});
   check_rectangle(&t, (size_t[]){8, 3, 4}, (struct side){{0, 1, 1}, 8, 40},
                   (struct side){{0, 0, 2}, 8, 24});
   check_rectangle(&t, (size_t[]){8, 3, 4}, (struct side){{0, 0, 1}, 8, 24},
                   (struct side){{0, 0, 2}, 8, 24});
   check_rectangle(&t, (size_t[]){4, 1100, 1}, (struct side){{4, 0, 0}, 8, 8800},
                   (struct side){{0, 0, 0}, 12, 13200});
   check_alignments(&t);
   check_copies_within_a_buffer(&t);
   check_fills(&t);
   check_large(&t);
   check_wrapping_ranges(&t);
   check_empty_ranges(&t);

   test_close(&t);
   return test_pass();
}
