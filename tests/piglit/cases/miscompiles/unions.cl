/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A union keeps all its bytes when it is passed or returned, also where one member has padding. */

//! also unoptimised linked

typedef union {
   struct {
      char tag;
      int first, second;
   } fields;
   int words[3];
} tagged;

typedef union {
   int3 vector;
   int words[4];
} point;

typedef struct {
   int count;
   tagged items[2];
} list;

tagged
make_tagged(int word)
{
   tagged value;

   for (int i = 0; i < 3; i++)
      value.words[i] = word + i;
   return value;
}

point
make_point(int word)
{
   point value;

   for (int i = 0; i < 4; i++)
      value.words[i] = word + i;
   return value;
}

int
first_word(tagged value)
{
   return value.words[0];
}

list
swap_items(list value)
{
   return (list){value.count, {value.items[1], value.items[0]}};
}

//! launch pass_and_return 1 1 0x01020300
//! expect 0 : 0x01020300 0x01020303 0x01020310 0x01020300
kernel void
pass_and_return(global int *out, int word)
{
   const tagged value = make_tagged(word);
   const list swapped = swap_items((list){2, {value, make_tagged(word + 16)}});

   out[0] = first_word(value);
   out[1] = make_point(word).words[3];
   out[2] = swapped.items[0].words[0];
   out[3] = swapped.items[1].words[0];
}
