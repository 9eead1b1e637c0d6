// Host threads that launch and reduce concurrently do not share scratch memory or results.
// RUN: %execute %s -O2 -pthread
#include "check.h"
#include <pthread.h>

enum { threadCount = 64, roundCount = 5, n = 3000 };
int shared[n];
long sums[threadCount];
pthread_barrier_t start;

void *sumInThread(void *slot) {
  long *total = slot;
  const int id = (int)(total - sums);
  DEFINE_ARRAY(int, privateArray, n, id);
  pthread_barrier_wait(&start);
  for (int round = 0; round < roundCount; round++) {
    long sum = 0;
#pragma acc parallel loop reduction(+ : sum) // expect: parallel launches=320
    for (int i = 0; i < n; i++)
      sum += ++privateArray[i] * shared[i];
    *total += sum;
  }
  return NULL;
}

int main(void) {
  FILL_ARRAY(shared, n, 99);
  pthread_barrier_init(&start, NULL, threadCount);
  pthread_t pool[threadCount];
  for (int t = 0; t < threadCount; t++)
    pthread_create(&pool[t], NULL, sumInThread, &sums[t]);
  for (int t = 0; t < threadCount; t++) {
    pthread_join(pool[t], NULL);
    printf("thread %d: %ld\n", t, sums[t]);
  }
}
