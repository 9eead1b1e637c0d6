// A child of fork can launch, although another thread of its parent was in the runtime.
// RUN: %loopgrid-cc -O2 -pthread -fplugin-arg-loopgrid-targets=cpu,sim32 %s -o %t
// RUN: LOOPGRID_TRACE=1 LOOPGRID_DEVICE=sim32 %t 2>&1 | FileCheck %s -DDEVICE=sim32
// RUN: LOOPGRID_TRACE=1 LOOPGRID_DEVICE=cpu %t 2>&1 | FileCheck %s -DDEVICE=cpu
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { elementCount = 20000, forkCount = 10, timeoutSeconds = 60 };
static _Atomic int launchCount, shouldStop;
static int parentValues[elementCount], childValues[elementCount];

static void *launchUntilStopped(void *unused) {
  while (!shouldStop) {
#pragma loopgrid
    for (int i = 0; i < elementCount; i++)
      parentValues[i] ^= i;
    launchCount++;
  }
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, launchUntilStopped, NULL);
  int status = 0;
  for (int attempt = 0; attempt < forkCount && status == 0; attempt++) {
    // The first fork races with the runtime's initialization.
    while (launchCount < attempt)
      usleep(100);
    if (fork() == 0) {
      alarm(timeoutSeconds);
      // CHECK: launch fork-while-launching.c:[[@LINE+2]] device=[[DEVICE]]
#pragma loopgrid
      for (int i = 0; i < elementCount; i++)
        childValues[i] += i;
      _exit(childValues[7] != 7);
    }
    wait(&status);
  }
  shouldStop = 1;
  pthread_join(thread, NULL);
  printf("status=%d\n", status); // CHECK: status=0
}
