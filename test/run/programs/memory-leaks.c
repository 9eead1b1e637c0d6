// No kind of launch leaks memory. The argument is the number of launches.
// RUN: %execute %s -O2 --argument=6000
#include "check.h"

#include <malloc.h>
#include <openacc.h>

enum { maxLength = 200, kindCount = 5 };
static int a[maxLength], b[maxLength], keys[maxLength], bins[16];

static long launchEachKind(int n, int queue) {
  int *temporary = malloc(n * sizeof *temporary);
#pragma loopgrid
  for (int i = 0; i < n; i++)
    temporary[i] = a[i] + 1;
  long sum = 0;
#pragma acc parallel loop reduction(+ : sum) copyin(temporary[0 : n])
  for (int i = 0; i < n; i++)
    sum += temporary[i];
#pragma acc enter data copyin(b[0 : n]) async(queue)
#pragma acc parallel loop present(b[0 : n]) async(queue)
  for (int i = 0; i < n; i++)
    b[i] ^= i;
#pragma acc exit data copyout(b[0 : n]) async(queue)
#pragma acc wait
#pragma loopgrid
  for (int i = 0; i < n; i++)
    a[i] = temporary[keys[i]] % 7;
#pragma loopgrid
  for (int i = 0; i < n; i++)
    bins[keys[i]]++;
  free(temporary);
  return sum + queue;
}

typedef struct {
  long heap, device;
} Usage;

static Usage measureUsage(void) {
  const struct mallinfo2 heap = mallinfo2();
  Usage result = {(long)(heap.uordblks + heap.hblkhd), 0};
#ifdef _OPENACC
  result.device = -(long)acc_get_property(0, acc_get_device_type(), acc_property_free_memory);
  // Other processes change the free memory of the host and of a GPU.
  if (acc_get_device_type() != acc_device_sim32 && acc_get_device_type() != acc_device_sim64)
    result.device = 0;
#endif
  return result;
}

int main(int argc, char **argv) {
  const long rounds = strtol(argv[argc - 1], NULL, 10) / kindCount;
  FILL_ARRAY(keys, maxLength, 1);
  Usage baseline = {0, 0};
  long sum = 0;
  for (long round = 0; round < rounds; round++) {
    if (round == 400)
      baseline = measureUsage();
    sum += launchEachKind(20 + (int)(round % 180), (int)(round % 4));
  }
  const Usage latest = measureUsage();
  fprintf(stderr, "grew by %ld bytes on the host and %ld on the device\n",
          latest.heap - baseline.heap, latest.device - baseline.device);
  // The allocator's caches count as used. The smallest leak, in one kind of launch, is 25 KB.
  printf("sum %ld, flat %d\n", sum,
         latest.heap - baseline.heap < 20000 && latest.device == baseline.device);
}
