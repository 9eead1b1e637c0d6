// A failure in a nest ends the program with the serial signal or status, after the same output.
// Each case runs in a child process. The parent never opens a device.
// RUN: %execute %s -O2
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { elementCount = 2000 };
enum Mode { None, Abort, Exit, ImmediateExit, Assert, Trap, MultipleAborts, ModeCount };
static int values[elementCount];

static void abortAtFirstNegative(void) {
#pragma loopgrid
  for (int i = 0; i < elementCount; i++)
    if (values[i] < 0) {
      fprintf(stdout, "negative at %d\n", i);
      fflush(stdout);
      abort();
    } else {
      values[i] = i;
    }
}

static void failAtOneIndex(enum Mode mode) {
#pragma acc parallel loop
  for (int i = 0; i < elementCount; i++) {
    const enum Mode selected = values[i] == 700 ? mode : None;
    if (selected == Abort) {
      fprintf(stdout, "aborting at %d, %s\n", i, __func__);
      fputs("after fputs\n", stdout);
      fputc('!', stdout);
      fwrite("\n\n", 1, 1, stdout);
      fflush(stdout);
      abort();
    }
    if (selected == Exit) {
      fprintf(stdout, "exiting at %d\n", i);
      exit(i % 256);
    }
    if (selected == ImmediateExit)
      _Exit(9);
    assert(selected != Assert);
    if (selected == Trap)
      __builtin_trap();
    values[i]++;
  }
}

static void printAtExit(void) { puts("exit handler"); }

static void runCase(enum Mode mode) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  atexit(printAtExit);
  for (int i = 300; mode == MultipleAborts && i < elementCount; i += 100)
    values[i] = -1;
  abortAtFirstNegative();
  failAtOneIndex(mode);
  printf("completed with %d\n", values[700]);
}

int main(void) {
  for (enum Mode mode = None; mode < ModeCount; mode++) {
    fflush(stdout);
    if (fork() == 0) {
      runCase(mode);
      return 0;
    }
    int status = 0;
    wait(&status);
    printf("mode %d: signal=%d status=%d\n", mode, WIFSIGNALED(status) ? WTERMSIG(status) : 0,
           WIFEXITED(status) ? WEXITSTATUS(status) : 0);
  }
}
