// Two-dimensional extents for the schedule tests: empty, tiny, narrow, and around tile sizes.
#pragma once

struct Shape {
  int rows, columns;
};

static const struct Shape shapes[] = {{0, 5},    {5, 0},    {1, 1},    {1, 700},  {700, 1},
                                      {3, 2},    {31, 33},  {64, 64},  {65, 127}, {129, 63},
                                      {2000, 3}, {3, 2000}, {16, 1024}};

/// The upper bound of `rows * columns` in `shapes`.
enum { maxElements = 16384 };
