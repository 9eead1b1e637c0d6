// The mapping queries agree with each other and with an explicit mapping, on any wave size.
// RUN: %execute %s -O2 -I%build/include -L%build/lib -lloopgrid -Wl,-rpath,%build/lib
#include <loopgrid/mapping.h>
#include <stdio.h>

enum {
  GridX = 3,
  GridY = 2,
  BlockX = 7,
  BlockY = 5,
  BlockZ = 2,
  ThreadCount = BlockX * BlockY * BlockZ
};

struct QueryResults {
  uint32_t block[3], grid[3], thread[3], size[3], rank, threads, waveSize, waves, wave, lane;
  uint64_t kernel[3], active, below, above;
  int main, spmd, leader;
};

static struct QueryResults results[GridY * GridX][ThreadCount];

static void recordQueries(struct QueryResults *s, int rank) {
  for (uint32_t dim = 0; dim < 3; dim++) {
    s->block[dim] = loopgrid_block_id(dim);
    s->grid[dim] = loopgrid_grid_size(dim);
    s->thread[dim] = loopgrid_thread_id(dim);
    s->size[dim] = loopgrid_block_size(dim);
    s->kernel[dim] = loopgrid_kernel_size(dim);
  }
  s->rank = loopgrid_thread_rank();
  s->threads = loopgrid_block_threads();
  s->waveSize = loopgrid_wave_size();
  s->waves = loopgrid_wave_count();
  s->wave = loopgrid_wave_id();
  s->lane = loopgrid_lane_id();
  s->main = loopgrid_is_main_thread();
  s->spmd = loopgrid_is_spmd();
  if (rank % 3 == 1) {
    s->active = loopgrid_active_mask();
    s->below = loopgrid_lanes_below();
    s->above = loopgrid_lanes_above();
    s->leader = loopgrid_is_wave_leader();
  }
}

#define EXPECT(condition)                                                                          \
  ((condition) ? 0 : printf("block %u, rank %u: not %s\n", block, rank, #condition))

static void checkQueries(uint32_t block, uint32_t rank) {
  const struct QueryResults *s = &results[block][rank];
  const uint32_t isGpu = s->waveSize > 1;
  const uint32_t blockId[] = {block % GridX, block / GridX, 0}, grid[] = {GridX, GridY, 1};
  const uint32_t threadId[] = {rank % BlockX, rank / BlockX % BlockY, rank / BlockX / BlockY};
  const uint32_t size[] = {BlockX, BlockY, BlockZ};
  for (int dim = 0; dim < 3; dim++) {
    EXPECT(s->block[dim] == isGpu * blockId[dim] && s->thread[dim] == isGpu * threadId[dim]);
    EXPECT(s->grid[dim] == (isGpu ? grid[dim] : 1) && s->size[dim] == (isGpu ? size[dim] : 1));
    EXPECT(s->kernel[dim] == (uint64_t)s->grid[dim] * s->size[dim]);
  }
  EXPECT(s->rank == isGpu * rank && s->threads == (isGpu ? ThreadCount : 1));
  EXPECT(s->wave == s->rank / s->waveSize && s->lane == s->rank % s->waveSize);
  EXPECT(s->waves == (s->threads + s->waveSize - 1) / s->waveSize);
  EXPECT(s->main == (s->rank == 0) && s->spmd);
  if (rank % 3 != 1)
    return;

  uint64_t below = 0, above = 0;
  for (uint32_t other = 1; other < s->threads; other += 3)
    if (other != rank && other / s->waveSize == s->wave)
      *(other < rank ? &below : &above) |= 1ULL << other % s->waveSize;
  EXPECT(s->below == below && s->above == above && s->leader == (below == 0));
  EXPECT(s->active == (below | above | 1ULL << s->lane));
}

int main(void) {
#pragma loopgrid blocks(2) threads(3) copy(results)
  for (int by = 0; by < GridY; by++)
    for (int bx = 0; bx < GridX; bx++)
      for (int z = 0; z < BlockZ; z++)
        for (int y = 0; y < BlockY; y++)
          for (int x = 0; x < BlockX; x++) {
            const int rank = (z * BlockY + y) * BlockX + x;
            recordQueries(&results[by * GridX + bx][rank], rank);
          }

  for (uint32_t block = 0; block < GridX * GridY; block++)
    for (uint32_t rank = 0; rank < ThreadCount; rank++)
      checkQueries(block, rank);
  printf("outside a nest: %u thread in %u wave\n", loopgrid_block_threads(), loopgrid_wave_count());
}
