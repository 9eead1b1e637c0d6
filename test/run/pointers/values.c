// A pointer has the host's value in comparisons, differences, stores, results and casts.
// RUN: %execute %s -O0
// RUN: %execute %s -O2
#include "check.h"

enum { n = 400, rowLength = 10 };

static struct Material {
  double density;
} steel = {8}, wood = {1};
static int out[n];

void compareWithGlobal(void) {
  static struct Material *material[n];
  for (int i = 0; i < n; i++)
    material[i] = i % 3 ? &steel : &wood;
#pragma loopgrid
  for (int i = 0; i < n; i++)
    out[i] = material[i] == &steel ? (int)material[i]->density : -1;
}

void walkToLoadedEnd(int *data) {
  static int *rowEnd[n];
  for (int i = 0; i < n; i++)
    rowEnd[i] = data + i * rowLength + i % rowLength;
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int *p = data + i * rowLength; p < rowEnd[i]; p++)
      out[i] += *p;
}

void compareArrays(const int *first, const int *second) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    const int *selected = first[i] > second[i] ? first + i : second + i;
    out[i] = *selected + (selected >= second) * 10 + (int)(selected - first) * 100;
  }
}

void storePointersAndIntegers(int *data) {
  static int *pointers[n];
  static uintptr_t integers[n];
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    pointers[i] = data[i] > 4 ? &data[i] : NULL;
    integers[i] = (uintptr_t)&data[2 * i];
  }
  for (int i = 0; i < n; i++)
    out[i] = (pointers[i] ? (int)(pointers[i] - data) : -1) + (int)(integers[i] - (uintptr_t)data);
}

void returnPointer(int *data) {
  int largest = 0;
  const int *maxPointer = NULL;
#pragma loopgrid
  for (int i = 5; i < n; i++)
    if (data[i] > largest) {
      largest = data[i];
      maxPointer = &data[i];
    }
  printf("largest at %td\n", maxPointer - data);
}

/// The inner loop's result is a pointer to which the access adds an offset.
void followSelectedPointer(const int *data) {
#pragma loopgrid
  for (int i = 0; i < 4; i++) {
    int largest = 0;
    const int *maxPointer = data;
    for (int j = 0; j < n; j++)
      if (data[5 * n + i * n + j] > largest) {
        largest = data[5 * n + i * n + j];
        maxPointer = data + j;
      }
    out[i] = maxPointer[n];
  }
}

/// Every row has the same pointer, and the accessed ranges are far apart.
void shareOnePointer(void) {
  DEFINE_ARRAY(int, table, 2000 * 40, 5);
  const int *rows[40];
  for (int i = 0; i < 40; i++)
    rows[i] = table;
#pragma loopgrid
  for (int i = 0; i < 40; i++)
    out[i] = rows[i][2000 * i];
}

/// Each row's pointer lies in the accessed range of the previous row.
void offsetRows(void) {
  DEFINE_ARRAY(int, table, 2000 * 41, 6);
  const int *rows[40];
  for (int i = 0; i < 40; i++)
    rows[i] = table + 2000 * i;
#pragma loopgrid
  for (int i = 0; i < 40; i++)
    out[i] = rows[i][2000] + (int)(rows[i] - table);
}

void storeConstantAddresses(const int *data) {
  static const char *const names[] = {"low", "middle", "high"};
  static const char *labels[n];
#pragma loopgrid // expect: on-cpu
  for (int i = 0; i < n; i++)
    labels[i] = names[data[i] % 3];
#pragma loopgrid // expect: on-cpu
  for (int i = 0; i < n; i += 2)
    labels[i] = data[i] > 4 ? "large" : "small";
  for (int i = 0; i < n; i++)
    out[i] = (unsigned char)labels[i][1];
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    const char *name = names[data[i] % 3], *end = name;
    while (*end)
      end++;
    out[i] += (int)(end - name);
  }
}

int main(void) {
  DEFINE_ARRAY(int, data, n *rowLength, 1);
#define RUN_AND_PRINT(call) (call, PRINT_HASH(#call, out, n))
  RUN_AND_PRINT(compareWithGlobal());
  RUN_AND_PRINT(walkToLoadedEnd(data));
  RUN_AND_PRINT(compareArrays(data, data + 5 * n));
  RUN_AND_PRINT(storePointersAndIntegers(data));
  returnPointer(data);
  RUN_AND_PRINT(followSelectedPointer(data));
  RUN_AND_PRINT(shareOnePointer());
  RUN_AND_PRINT(offsetRows());
  RUN_AND_PRINT(storeConstantAddresses(data));
}
