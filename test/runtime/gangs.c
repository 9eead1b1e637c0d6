// The effect of `num_gangs` on the grid, and the block shape of a transpose that cannot be tiled.
// RUN: %loopgrid-cc -O1 -fplugin-arg-loopgrid-targets=sim32 %s -o %t
// RUN: LOOPGRID_DEVICE=sim32 LOOPGRID_TRACE=1 %t 2>&1 | grep launch | FileCheck %s
static float a[128][4096], b[128][128];

static void fillRows([[maybe_unused]] int gangs, int rows) {
#pragma acc parallel loop gang num_gangs(gangs) vector_length(64)
  for (int y = 0; y < rows; y++)
#pragma acc loop vector
    for (int x = 0; x < 4096; x++)
      a[y][x] = 1;
}

int main(void) {
  fillRows(7, 8); // CHECK: grid={{[1-7]}},1,1
  fillRows(8, 8); // CHECK: grid={{[1-9][0-9]+}},4,1
#pragma acc parallel loop num_gangs(20) vector_length(32)
  for (int x = 0; x < 10; x++) // CHECK: grid=20,1,1 block=32,1,1
    b[0][x] = 1;
#pragma acc parallel loop collapse(2)
  for (int y = 0; y < 128; y++) // CHECK: block=8,32,1
    for (int x = 0; x < 128; x++)
      b[y][x] += a[x][y]++;
  return b[0][0] != 2;
}
