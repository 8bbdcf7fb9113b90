/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the driver and devenq-compiler send each other. What is read points into the message. */

#pragma once

#include "util/blob.h"
#include "util/mesa-sha1.h"
#include "util/u_dynarray.h"

#include "compiler.h"

/* A path that clang looked at, and what was there at the time. */
struct devenq_dependency {
   const char *path;
   uint8_t fingerprint[SHA1_DIGEST_LENGTH];
};

struct devenq_reply {
   struct devenq_result result;
   struct util_dynarray dependencies; /* of struct devenq_dependency */
   bool tells_time;                   /* the text has __DATE__, __TIME__ or __TIMESTAMP__ */
};

void devenq_request_write(struct blob *blob, const struct devenq_request *request);
void devenq_reply_write(struct blob *blob, const struct devenq_reply *reply);

/* These return false for a message that is cut short, or is from another version of the driver. */
bool devenq_request_read(void *mem_ctx, struct devenq_bytes message,
                         struct devenq_request *request);
bool devenq_reply_read(void *mem_ctx, struct devenq_bytes message, struct devenq_reply *reply);

/* Reads a file from its start, up to max_B bytes. A terminator follows them. */
struct devenq_bytes devenq_read_fd(void *mem_ctx, int fd, size_t max_B);

/* Replaces the contents of a file. */
bool devenq_write_fd(int fd, const struct blob *blob);
