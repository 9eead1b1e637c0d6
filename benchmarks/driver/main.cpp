// Runs one implementation of a suite. With no arguments it lists the entries as CASE/VARIANT. For
// each one named it prints: case, variant, median us, minimum us, call count, error, status.
#include "driver.h"
#include "timing.h"

#include <cstdio>
#include <unistd.h>

static std::vector<double> times;

void measureCalls(const std::function<void()> &function) { times = timeCalls(function); }

int main(int argc, char **argv) {
  constexpr int timeoutSeconds = 30;
  std::map<std::string, const entry *> byName;
  for (const entry *e = entries; e->name; e++) {
    byName[std::string(e->name) + "/" + e->variant] = e;
    if (argc == 1)
      printf("%s/%s\n", e->name, e->variant);
  }
  if (argc == 1)
    return 0;
  if (!init_device())
    return fputs("not running on a GPU\n", stderr), 2;

  for (int i = 1; i < argc; i++) {
    alarm(timeoutSeconds);
    const entry &e = *byName.at(argv[i]);
    const Case benchmarkCase = getCases().at(e.name);
    const double error = benchmarkCase.run(e);
    printf("%s\t%s\t%.1f\t%.1f\t%zu\t%.0e\t%s\n", e.name, e.variant, times[times.size() / 2],
           times[0], times.size(), error, error < benchmarkCase.tolerance ? "ok" : "WRONG");
    fflush(stdout);
  }
}
