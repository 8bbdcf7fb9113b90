/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "sim_kernel.h"

uint32_t
sim_handle_create(struct sim_handles *handles, void *object)
{
   if (!handles->objects.size) {
      util_idalloc_init(&handles->ids, 64);
      util_idalloc_alloc(&handles->ids);
      util_dynarray_append(&handles->objects, void *, NULL);
   }

   /* The lowest free id is at most one past the end. */
   const uint32_t handle = util_idalloc_alloc(&handles->ids);
   if (handle == util_dynarray_num_elements(&handles->objects, void *))
      util_dynarray_append(&handles->objects, void *, object);
   else
      *util_dynarray_element(&handles->objects, void *, handle) = object;
   return handle;
}

void *
sim_handle_lookup(struct sim_handles *handles, uint32_t handle)
{
   if (handle >= util_dynarray_num_elements(&handles->objects, void *))
      return NULL;
   return *util_dynarray_element(&handles->objects, void *, handle);
}

void *
sim_handle_remove(struct sim_handles *handles, uint32_t handle)
{
   void *object = sim_handle_lookup(handles, handle);
   if (object) {
      *util_dynarray_element(&handles->objects, void *, handle) = NULL;
      util_idalloc_free(&handles->ids, handle);
   }
   return object;
}
