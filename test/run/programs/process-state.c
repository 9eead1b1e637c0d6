// Nests leave errno and signal delivery as they are in the serial program.
// RUN: %execute %s -O2
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { elementCount = 100000 };
static int values[elementCount];

int main(void) {
  errno = EDOM;
#pragma loopgrid
  for (int i = 0; i < elementCount; i++)
    values[i] += i;
  printf("errno=%d\n", errno);

  // This one prints, so a GPU also gets a service thread.
#pragma acc parallel loop
  for (int i = 0; i < elementCount; i++)
    if (values[i] == 7)
      printf("found %d\n", i);

  sigset_t signals;
  sigprocmask(SIG_BLOCK, NULL, &signals);
  printf("blocked=%d\n", sigismember(&signals, SIGUSR1));

  // Any thread that leaves the signal unblocked receives it, which ends the process.
  sigemptyset(&signals);
  sigaddset(&signals, SIGUSR1);
  sigprocmask(SIG_BLOCK, &signals, NULL);
  kill(getpid(), SIGUSR1);
  int signalNumber = 0;
  sigwait(&signals, &signalNumber);
  printf("signal=%d\n", signalNumber);
}
