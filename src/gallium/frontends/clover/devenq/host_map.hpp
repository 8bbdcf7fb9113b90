/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "host_queue.hpp"

namespace clover::devenq {

/* Whether the other two take the place of Clover's map and unmap. */
bool maps_at_host_pointer(const command_queue &q, const memory_obj &mem);

void *map_at_host_pointer(command_queue &q, memory_obj &mem, bool blocking, cl_map_flags flags,
                          size_t offset, size_t size_B, const ref_vector<event> &deps,
                          cl_event *rd_ev);
void unmap_at_host_pointer(command_queue &q, memory_obj &mem, void *host,
                           const ref_vector<event> &deps, cl_event *rd_ev);

} // namespace clover::devenq
