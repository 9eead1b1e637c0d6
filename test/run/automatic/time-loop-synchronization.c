// Host code in a time loop exchanges data with another thread.
// RUN: %execute %s -O2 -pthread
#include "check.h"
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { elementCount = 1000, stepCount = 3 };
static int input[elementCount], sums[elementCount];
static atomic_int produced, consumed;
static volatile int volatileProduced, volatileConsumed;

static void *produceFrames(void *frameCount) {
  for (int frame = 1; frame <= *(int *)frameCount; frame++) {
    FILL_ARRAY(input, elementCount, frame);
    produced = frame;
    volatileProduced = frame;
    while (consumed < frame && volatileConsumed < frame)
      sched_yield();
    atomic_thread_fence(memory_order_acquire);
    PRINT_HASH("sums", sums, elementCount);
  }
  return NULL;
}

int main(void) {
  int frameCount = 4 * stepCount;
  pthread_t thread;
  pthread_create(&thread, NULL, produceFrames, &frameCount);
#pragma loopgrid // expect: parallel launches=3
  for (int frame = 1; frame <= stepCount; frame++) {
    while (produced < frame) {
    }
    for (int i = 0; i < elementCount; i++)
      sums[i] += input[i];
    consumed = frame;
  }
#pragma acc kernels // expect: parallel launches=3
  for (int frame = stepCount + 1; frame <= 2 * stepCount; frame++) {
    while (atomic_load_explicit(&produced, memory_order_acquire) < frame) {
    }
    for (int i = 0; i < elementCount; i++)
      sums[i] += input[i];
    atomic_fetch_add_explicit(&consumed, 1, memory_order_release);
  }
#pragma loopgrid // expect: parallel launches=3
  for (int frame = 2 * stepCount + 1; frame <= 3 * stepCount; frame++) {
    while (atomic_load_explicit(&produced, memory_order_relaxed) < frame) {
    }
    atomic_thread_fence(memory_order_acquire);
    for (int i = 0; i < elementCount; i++)
      sums[i] += input[i];
    atomic_thread_fence(memory_order_release);
    atomic_store_explicit(&consumed, frame, memory_order_relaxed);
  }
#pragma loopgrid // expect: parallel launches=3
  for (int frame = 3 * stepCount + 1; frame <= 4 * stepCount; frame++) {
    while (volatileProduced < frame) {
    }
    for (int i = 0; i < elementCount; i++)
      sums[i] += input[i];
    volatileConsumed = frame;
  }
  pthread_join(thread, NULL);
}
