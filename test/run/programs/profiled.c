// Profiling changes no result, and each launch gets a timeline event of nonzero duration.
// RUN: %execute %s -O1
#include "check.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { Size = 20000, Steps = 5 };

static void launchSteps(void) {
  DEFINE_ARRAY(int, a, Size, 1);
#pragma acc data copy(a[0 : Size])
  for (int step = 0; step < Steps; step++) {
#pragma acc parallel loop async // expect: parallel launches=5
    for (int i = 0; i < Size; i++)
      a[i] += step;
  }
#pragma acc wait
  PRINT_HASH("sums", a, Size);
}

static int countTimedNests(void) {
#ifdef _OPENACC
  FILE *timeline = fopen("timeline.json", "r");
  int count = 0;
  for (char line[512]; timeline && fgets(line, sizeof line, timeline);)
    count += strstr(line, "\"cat\":\"nest\"") && strtod(strstr(line, "\"dur\":") + 6, NULL) > 0;
  return count;
#else
  return Steps;
#endif
}

int main(void) {
  remove("timeline.json");
  if (fork() == 0) {
    setenv("LOOPGRID_PROFILE", "timeline.json", 1);
    launchSteps();
    return 0;
  }
  int status = 0;
  wait(&status);
  printf("timed %d\n", countTimedNests());
  return status != 0;
}
