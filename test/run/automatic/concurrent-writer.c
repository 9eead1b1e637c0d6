// Another thread writes the elements between those that a nest writes, and no update is lost.
// RUN: %execute %s -O2 -pthread
#include "check.h"
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { n = 2000 };
struct Cell {
  int nestField;
  volatile int threadField;
} cells[n];
atomic_int shouldStop;
int sweepCount;

void *incrementOtherField(void *unused) {
  for (; !shouldStop; sweepCount++, sched_yield())
    for (int i = 0; i < n; i++)
      cells[i].threadField++;
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, incrementOtherField, NULL);
  for (int round = 0; round < 20; round++) {
#pragma loopgrid // expect: parallel-or-cpu
    for (int i = 0; i < n; i++)
      cells[i].nestField += i;
  }
  shouldStop = 1;
  pthread_join(thread, NULL);
  int mismatchCount = 0;
  for (int i = 0; i < n; i++)
    mismatchCount += cells[i].nestField != 20 * i || cells[i].threadField != sweepCount;
  printf("%d wrong\n", mismatchCount);
}
