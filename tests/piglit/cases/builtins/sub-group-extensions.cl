/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The cl_khr_subgroup_* extensions, against loops over the lanes. Each work-item sets a bit for
 * each check that fails. The last sub-group is not full, and a third of the lanes stay out.
 */

//! also unoptimised AMD_DEBUG=w64cs

//! launch scans 150 150
//! launch ballots 150 150
//! launch shuffles 128 128
//! expect 0 x150 : 0
//! expect 200 : 1 1 1

#define REQUIRE(condition) out[get_local_id(0)] |= !(condition) << __LINE__ % 32

bool
takes_part(uint lane)
{
   return lane % 3 != 0 && lane < get_sub_group_size();
}

int
value_of(uint lane)
{
   return (lane * 37 + get_sub_group_id()) % 101 - 50;
}

kernel void
scans(global int *out)
{
   const uint lane = get_sub_group_local_id();
   const int x = value_of(lane);
   int below = 0, all = 0, cluster = 0, lowest = CHAR_MAX, highest = INT_MIN, bits = 0, prefix = 0;
   ulong product = 1;

   for (uint i = 0; i < get_sub_group_size(); i++) {
      const int value = value_of(i);

      prefix += i <= lane ? value : 0;
      if (!takes_part(i))
         continue;

      all += value;
      bits ^= value;
      below += i < lane ? value : 0;
      cluster += i / 8 == lane / 8 ? value : 0;
      lowest = i < lane ? min(lowest, value) : lowest;
      highest = i <= lane ? max(highest, value) : highest;
      product *= i <= lane ? (ulong)(value | 1) : 1;
   }

   REQUIRE(sub_group_scan_inclusive_add((short)x) == prefix);
   if (!takes_part(lane))
      return;

   out[200] = 1;
   REQUIRE(sub_group_non_uniform_reduce_add(x) == all);
   REQUIRE(sub_group_non_uniform_reduce_xor(x) == bits);
   REQUIRE(sub_group_non_uniform_scan_exclusive_add((double)x) == below);
   REQUIRE(sub_group_non_uniform_scan_exclusive_min((char)x) == lowest);
   REQUIRE(sub_group_non_uniform_scan_inclusive_max((float)x) == highest);
   REQUIRE(sub_group_non_uniform_scan_inclusive_mul((ulong)(x | 1)) == product);
   REQUIRE(sub_group_clustered_reduce_add(x, 8) == cluster);
   REQUIRE(!!sub_group_non_uniform_scan_inclusive_logical_or(2 * (lane == 4)) == (lane >= 4));
}

kernel void
ballots(global int *out)
{
   const uint lane = get_sub_group_local_id();
   ulong even = 0;

   for (uint i = 0; i < 64; i += 2)
      even |= (ulong)takes_part(i) << i;
   if (!takes_part(lane))
      return;

   const uint4 ballot = sub_group_ballot(lane % 2 == 0);
   const ulong lower = (1ul << lane) - 1, whole = ULONG_MAX >> (64 - get_max_sub_group_size());

   out[201] = 1;
   REQUIRE(as_ulong(ballot.lo) == even && !as_ulong(ballot.hi));
   REQUIRE(!sub_group_inverse_ballot(ballot) == lane % 2);
   REQUIRE(sub_group_ballot_bit_extract(ballot, 4) && !sub_group_ballot_bit_extract(ballot, 6));
   REQUIRE(sub_group_ballot_bit_count((uint4)UINT_MAX) == get_max_sub_group_size());
   REQUIRE(sub_group_ballot_exclusive_scan(ballot) == popcount(even & lower));
   REQUIRE(sub_group_ballot_inclusive_scan(ballot) == popcount(even & (2 * lower + 1)));
   REQUIRE(sub_group_ballot_find_lsb(ballot) == 2 &&
           sub_group_ballot_find_msb(ballot) == 63 - clz(even));
   REQUIRE(as_ulong(get_sub_group_lt_mask().lo) == lower);
   REQUIRE(as_ulong(get_sub_group_ge_mask().lo) == (whole & ~lower));
   REQUIRE(!sub_group_elect() == (lane != 1));
   REQUIRE(sub_group_non_uniform_all(lane % 3) && !sub_group_non_uniform_any(lane == 3));
   REQUIRE(sub_group_non_uniform_all_equal(get_sub_group_id()) &&
           !sub_group_non_uniform_all_equal(lane));
   REQUIRE(sub_group_broadcast_first((short)value_of(lane)) == value_of(1));
   REQUIRE(sub_group_non_uniform_broadcast((long3)value_of(lane), 5).z == value_of(5));
}

kernel void
shuffles(global int *out)
{
   const uint lane = get_sub_group_local_id(), size = get_sub_group_size(),
              other = (lane * 7 + 3) % size;
   const int x = value_of(lane);
   const int up = sub_group_shuffle_up(x, 5);
   const char down = sub_group_shuffle_down((char)x, 5);

   out[202] = 1;
   REQUIRE(sub_group_shuffle((double)x, other) == value_of(other));
   REQUIRE(sub_group_shuffle_xor((long)x, size - 1) == value_of(size - 1 - lane));
   REQUIRE(lane < 5 || up == value_of(lane - 5));
   REQUIRE(lane + 5 >= size || down == value_of(lane + 5));
   REQUIRE(sub_group_broadcast((uchar4)lane, 9).w == 9);
}
