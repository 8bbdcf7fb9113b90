/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "check.h"

uint8_t *
devenq_find_page(struct pages *pages, uint64_t number)
{
   if (!pages->table)
      pages->table = _mesa_hash_table_u64_create(pages->mem_ctx);

   uint8_t *page = _mesa_hash_table_u64_search(pages->table, number);
   if (!page) {
      page = rzalloc_array_size(pages->mem_ctx, pages->element_B, PAGE_ELEMENTS);
      for (size_t i = 0; pages->first_word && i < PAGE_ELEMENTS; i++)
         memcpy(page + i * pages->element_B, &pages->first_word, sizeof(pages->first_word));
      _mesa_hash_table_u64_insert(pages->table, number, page);
   }

   pages->last_number = number;
   return pages->last_page = page;
}
