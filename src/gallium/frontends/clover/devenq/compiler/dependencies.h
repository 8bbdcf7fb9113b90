/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The files that a build depends on, so that the cache can tell when one has changed. */

#pragma once

#include "message.h"

/* Adds what is at the path now to the reply. That there is nothing counts too, since
 * a new file may hide one further down the include path.
 */
void devenq_add_dependency(struct devenq_reply *reply, const char *path);

/* Notes in the reply if the text may expand to the date or the time. */
void devenq_scan_text(struct devenq_reply *reply, struct devenq_bytes text);

/* Whether the same request would get the same reply now. */
bool devenq_reply_is_current(const struct devenq_reply *reply);
