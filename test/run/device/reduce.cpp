// Each reduction of <loopgrid/reduce.h>, with each operator and type, against a serial fold over
// the participating threads.
// RUN: %execute %s -std=c++17 -O1 -I%build/include -L%build/lib -lloopgrid -Wl,-rpath,%build/lib
#include "check.h"

#include <loopgrid/reduce.h>

#include <type_traits>
#include <vector>

enum Level { Wave, First, Active, Block, LevelCount };
constexpr int opCount = LOOPGRID_OR + 1, blocks = 2, firstLanes = 11;

template <typename T>
struct Thread {
  T value, results[opCount][LevelCount];
  uint32_t waveSize;
};

template <typename T>
bool isApplicable(int op) {
  return std::is_integral_v<T> || op < LOOPGRID_BIT_AND || op > LOOPGRID_BIT_XOR;
}

bool isParticipating(int level, int thread, int waveSize) {
  return level == First ? thread % waveSize < firstLanes : level != Active || thread % 5 % 3 == 1;
}

template <typename T>
T applyOperator(int op, T a, T b) {
  using Wide = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  const Wide x = a, y = b; // NOLINT(bugprone-signed-char-misuse): these are numbers
  if constexpr (std::is_integral_v<T>)
    if (op >= LOOPGRID_BIT_AND && op <= LOOPGRID_BIT_XOR)
      return op == LOOPGRID_BIT_AND ? x & y : op == LOOPGRID_BIT_OR ? x | y : x ^ y;
  if (op >= LOOPGRID_AND)
    return op == LOOPGRID_AND ? a && b : a || b;
  if (op >= LOOPGRID_MIN)
    return (a < b) == (op == LOOPGRID_MIN) ? a : b;
  return op == LOOPGRID_ADD ? x + y : x * y;
}

template <typename T>
void reduceAll(Thread<T> &self, int thread) {
  self.waveSize = loopgrid_wave_size();
  for (int index = 0; index < opCount; index++) {
    const auto op = static_cast<loopgrid_op>(index);
    if (!isApplicable<T>(op))
      continue;
    self.results[op][Wave] = loopgrid_wave_reduce(op, self.value);
    if (isParticipating(First, thread, self.waveSize))
      self.results[op][First] = loopgrid_first_lanes_reduce(op, self.value, firstLanes);
    if (isParticipating(Active, thread, self.waveSize))
      self.results[op][Active] = loopgrid_active_lanes_reduce(op, self.value);
    self.results[op][Block] = loopgrid_block_reduce(op, self.value);
  }
}

template <typename T>
T computeExpected(const Thread<T> *block, int threads, int thread, int op, int level) {
  const int waveSize = block[thread].waveSize;
  const int span = level == Block && waveSize > 1 ? threads : waveSize;
  T total = op >= LOOPGRID_AND ? T(block[thread].value != 0) : block[thread].value;
  for (int other = 0; other < threads; other++)
    if (other != thread && other / span == thread / span && isParticipating(level, other, waveSize))
      total = applyOperator(op, total, block[other].value);
  return total;
}

template <typename T>
void testType(const char *name, int threads) {
  // Powers of two, so that products are exact too. Only the second block has a zero.
  std::vector<Thread<T>> storage(blocks * threads);
  Thread<T> *all = storage.data();
  const int values[] = {1, 2, -1, 1, -2, 1};
  for (int i = 0; i < blocks * threads; i++)
    all[i].value = T(i == threads + 1 ? 0 : values[pseudoRandomValue(i, 1, ARRAY_SIZE(values))]);

#pragma loopgrid blocks(1) threads(1) copy(all[0 : blocks * threads])
  for (int block = 0; block < blocks; block++)
    for (int thread = 0; thread < threads; thread++)
      reduceAll(all[block * threads + thread], thread);

  int mismatchCount = 0;
  for (int i = 0; i < blocks * threads; i++)
    for (int op = 0; op < opCount; op++)
      for (int level = 0; level < LevelCount; level++)
        if (isApplicable<T>(op) && isParticipating(level, i % threads, all[i].waveSize))
          mismatchCount += all[i].results[op][level] !=
                           computeExpected(all + i - i % threads, threads, i % threads, op, level);
  printf("%s, %d threads: %d wrong\n", name, threads, mismatchCount);
}

int main() {
  for (const int threads : {2, 33, 64, 130}) {
    testType<bool>("bool", threads);
    testType<signed char>("signed char", threads);
    testType<unsigned>("unsigned", threads);
    testType<long>("long", threads);
    testType<unsigned long long>("unsigned long long", threads);
    testType<float>("float", threads);
    testType<double>("double", threads);
  }
}
