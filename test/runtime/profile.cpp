// The profile counts calls and bytes, names repeatedly transferred arrays, and writes a timeline.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %loopgrid-c++ -O1 -fplugin-arg-loopgrid-targets=cpu,sim64 %s -lloopgrid-static -o program
// RUN: export CUDA_VISIBLE_DEVICES= ROCR_VISIBLE_DEVICES=
// RUN: LOOPGRID_DEVICE=sim64 LOOPGRID_PROFILE='time "line"-%%p.json' ./program > output 2>&1
// RUN: FileCheck %s --input-file=output --check-prefixes=CHECK,TABLE
// RUN: FileCheck %s --input-file=output --check-prefix=ADVICE
// RUN: grep -c 'was copied' output | grep -x 5
// RUN: %python %S/Inputs/timeline.py time*.json | FileCheck %s --check-prefix=TIMELINE
// RUN: LOOPGRID_PROFILE=1 ./program 2>&1 | FileCheck %s --check-prefixes=CHECK,AUTO
// RUN: LOOPGRID_PROFILE=0 ./program 2>&1 | count 1
// RUN: LOOPGRID_PROFILE=yes not ./program 2>&1 | FileCheck %s --check-prefix=WORD
// RUN: LOOPGRID_PROFILE=absent/t.json not ./program 2>&1 | FileCheck %s --check-prefix=DIRECTORY
// WORD: error: {{.*}} LOOPGRID_PROFILE is 'yes', but it must be 0, 1 or the name of a file
// DIRECTORY: error: {{.*}} cannot write the timeline '{{.*}}absent/t.json' {{.*}}: No such file

// The child prints no table.
// CHECK: {{^}}total 200{{$}}
// CHECK-NEXT: loopgrid: profile of the {{.*}} since the first directive
// CHECK-NEXT: line device calls time setup shape GB/s to device to host copying
#include <cstdio>
#include <cstdlib>
#include <sys/wait.h>
#include <unistd.h>

constexpr int n = 1024, steps = 10;
int bare[n], clause[n], called[n], updated[n], sparse[2 * n], resident[n], other[n], few[20];

// TABLE-DAG: profile.cpp:[[@LINE+7]] sim64 1 {{.*}} 0 B 4.0 KiB
struct AtExit {
  AtExit() = default;
  ~AtExit() {
    int *last = resident;
    // This runs after `main`.
#pragma loopgrid
    for (int i = 0; i < n; i++)
      last[i] = i;
  }
} atExit;

static void incrementCells(int *cells) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    cells[i] += 4;
}
// ADVICE-DAG: 'cells' (4.0 KiB) was copied 20 times
// ADVICE-DAG: each time that profile.cpp:[[@LINE-4]] runs. Put '#pragma acc data copy(...)' for it above the loop that repeats that line.

int main() {
  // TABLE-DAG: profile.cpp:[[@LINE+7]] sim64 10 {{.*}} of {{.*}} 40.0 KiB 40.0 KiB {{[0-9.]+ .?s$}}
  // ADVICE-DAG: 'bare' (4.0 KiB) was copied 20 times
  // ADVICE-DAG: each time that profile.cpp:[[@LINE+5]] runs. Move '#pragma loopgrid' above the loop at profile.cpp:[[@LINE+3]].
  // TIMELINE-DAG: nest profile.cpp:[[@LINE+4]]: 10 events, 81920 bytes
  // TIMELINE-DAG: copy to host profile.cpp:[[@LINE+3]]: 10 events, 40960 bytes
  for (int t = 0; t < steps; t++) {
#pragma loopgrid
    for (int i = 0; i < n; i++)
      bare[i] += 1;
  }

  // TABLE-DAG: profile.cpp:[[@LINE+5]] sim64 10 {{.*}} 40.0 KiB 40.0 KiB
  // ADVICE-DAG: 'clause[0:n]' (4.0 KiB) was copied 20 times
  // ADVICE-DAG: Put '#pragma acc data copy(...)' for it above the loop at profile.cpp:[[@LINE+1]].
  for (int t = 0; t < steps; t++) {
#pragma acc parallel loop copy(clause[0 : n]) async
    for (int i = 0; i < n; i++)
      clause[i] += 2;
#pragma acc wait
    incrementCells(called);
  }

  // TABLE-DAG: profile.cpp:[[@LINE+3]] - - - - - - 4.0 KiB 4.0 KiB
  // ADVICE-DAG: 'updated' (4.0 KiB) was copied 12 times
  // ADVICE-DAG: Host code needs it at every step, mostly at profile.cpp:[[@LINE+6]].
#pragma acc data copy(updated)
  for (int t = 0; t < steps; t++) {
#pragma acc parallel loop present(updated)
    for (int i = 0; i < n; i++)
      updated[i] += 3;
#pragma acc update self(updated)
  }

  // Scattered writes are copied back through a staging buffer.
  // ADVICE-DAG: 'sparse' (8.0 KiB) was copied 10 times
  for (int t = 0; t < steps; t++) {
#pragma loopgrid
    for (int i = 0; i < n; i++)
      sparse[2 * i] = 10 * t;
  }

  // There is no advice for data that stays resident, or that is tiny.
  // TABLE-DAG: profile.cpp:[[@LINE+3]] sim64 10 {{.*}} 4.0 KiB 0 B
#pragma loopgrid
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < n; i++)
      other[i] = resident[n - 1 - i] + t;
    for (int i = 0; i < n; i++)
      resident[i] = other[i];
  }
  // AUTO: profile.cpp:[[@LINE+3]] serial 10 {{.*}} loop (small)
  for (int t = 0; t < steps; t++) {
#pragma loopgrid
    for (int &each : few)
      each += 1;
  }

  if (fork() == 0)
    std::exit(0);
  wait(nullptr);
  std::printf("total %d\n", bare[1] + clause[1] + called[1] + updated[1] + sparse[2] + few[1]);
}
