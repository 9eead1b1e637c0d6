// Inputs and output for the execution tests. Values are small integers in every type, so that a
// reordered sum or a fused multiply and add gives the same bits.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define ARRAY_SIZE(array) ((int)(sizeof(array) / sizeof((array)[0])))

/// Returns a hash of `index` and `seed` in [0, `limit`), so that a wrong index changes the result.
static inline int pseudoRandomValue(uint64_t index, int seed, int limit) {
  uint64_t x = (index + 1) * 0x9e3779b97f4a7c15U + (uint64_t)seed * 0xd1b54a32d192ed03U;
  x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9U;
  return (int)((x >> 33) % (uint64_t)limit);
}

/// Sets `count` elements to values from 1 to 9.
#define FILL_ARRAY(array, count, seed)                                                             \
  for (size_t i_ = 0; i_ < (size_t)(count); i_++)                                                  \
  (array)[i_] = 1 + pseudoRandomValue(i_, seed, 9)

/// Declares `name` as an initialized heap array of exactly `count` elements, which is not freed.
#define DEFINE_ARRAY(type, name, count, seed)                                                      \
  __typeof__(type) *name = (__typeof__(type) *)malloc((size_t)(count) * sizeof(type));             \
  FILL_ARRAY(name, count, seed)

static inline void printHash(const char *label, const void *data, size_t bytes) {
  uint64_t hash = 0xcbf29ce484222325U;
  for (size_t i = 0; i < bytes; i++)
    hash = (hash ^ ((const unsigned char *)data)[i]) * 0x100000001b3U;
  printf("%s: %zu bytes, hash %016llx\n", label, bytes, (unsigned long long)hash);
  fflush(stdout);
}

/// Prints a hash of `count` elements.
#define PRINT_HASH(label, array, count)                                                            \
  printHash(label, array, (size_t)(count) * sizeof((array)[0]))

/// Sizes around the boundaries of waves, blocks and tiles.
static const int boundarySizes[] = {0,  1,  2,   3,   31,  32,   33,   63,
                                    64, 65, 255, 256, 257, 1023, 1025, 4099};
