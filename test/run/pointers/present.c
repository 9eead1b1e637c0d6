// Pointers in present data: attached, stored by a kernel, and dereferenced by a nest on the CPU.
// RUN: %execute %s -O2
#include "check.h"

enum { n = 300 };

struct View {
  int *begin, *end;
};

void compareAttachedPointers(int *data, int *out) {
  struct View *views = malloc(n * sizeof *views);
  for (int i = 0; i < n; i++)
    views[i] = (struct View){data + i, data + i + 1 + i % 3};
#pragma acc enter data copyin(data[0 : n + 3], views[0 : n])
  for (int i = 0; i < n; i++) {
#pragma acc enter data attach(views[i].begin)
  }
#pragma acc parallel loop present(data[0 : n], views[0 : n]) copyout(out[0 : n])
  for (int i = 0; i < n; i++)
    out[i] = *views[i].begin + 10 * (int)(views[i].end - views[i].begin) +
             100 * (views[i].begin == &data[i]);
#pragma acc exit data delete(views[0 : n], data[0 : n + 3])
}

void followStoredPointers(int *data, int *out) {
  int **pointers = malloc(n * sizeof *pointers);
#pragma acc data copy(data[0 : n]) copyout(pointers[0 : n])
  {
#pragma acc parallel loop
    for (int i = 0; i < n; i++)
      pointers[i] = &data[n - 1 - i];
#pragma acc parallel loop
    for (int i = 0; i < n; i++)
      *pointers[i] += i;
  }
  for (int i = 0; i < n; i++)
    out[i] = *pointers[i];
}

/// The stored pointers lie before the section, and only their offsets are inside it.
void followPointersBeforeSection(const int *data, int *out) {
#pragma acc parallel loop copyin(data[100 : n - 100]) copy(out[0 : n])
  for (int i = 0; i < 50; i++) {
    const int *rows[] = {data + i, data + 50};
    out[i] = rows[out[i] % 2][100];
  }
}

/// A call in the construct makes the host's copy of present data current, and `weights` is
/// read-only.
__attribute__((noinline)) void followPointersToReadOnlyData(const int *weights, int *out) {
  const int **pointers = malloc(n * sizeof *pointers);
#pragma acc data copyin(weights[0 : 4]) create(pointers[0 : n]) copyout(out[0 : n])
  {
#pragma acc parallel loop
    for (int i = 0; i < n; i++)
      pointers[i] = &weights[i % 4];
#pragma acc kernels
    for (int step = 0; step < 2; step++) {
#pragma acc loop independent
      for (int i = 0; i < n; i++)
        out[i] = *pointers[i] + step;
      PRINT_HASH("step", out, n);
    }
  }
}

struct Node {
  int value;
  struct Node *next;
};

/// Unless `attaches` is set, the device's `next` pointers do not point to device copies.
void updateListOnCpu(int *out, int attaches) {
  struct Node *head = NULL;
  for (int i = 0; i < 5; i++) {
    struct Node *node = malloc(sizeof *node);
    *node = (struct Node){i, head};
    head = node;
  }
  int *unrelated = calloc(n, sizeof *unrelated);
#pragma acc enter data copyin(unrelated[0 : n])
  for (struct Node *node = head; node; node = node->next) {
#pragma acc enter data copyin(node[0 : 1])
#pragma acc serial present(node[0 : 1], unrelated[0 : n])
    unrelated[1] = node->value += 10;
  }
  for (struct Node *node = head; attaches && node->next; node = node->next) {
#pragma acc enter data attach(node->next)
  }
  unrelated[1] = -1;
#pragma acc parallel loop present(head[0 : 1]) // expect: on-cpu
  for (int i = 0; i < n; i++)
    for (struct Node *node = head; node; node = node->next) {
#pragma acc atomic
      node->value += 1;
    }
  out[0] = unrelated[1];
  for (struct Node *node = head; node; node = node->next) {
#pragma acc update self(node->value)
    *++out = node->value;
  }
}

/// The time loop keeps `nodes` on the device, and the nest on the CPU reads it through a list.
void readResidentDataOnCpu(int *out) {
  struct Node *nodes = calloc(n, sizeof *nodes);
  for (int i = 0; i + 1 < n; i++)
    nodes[i].next = i % 4 == 3 ? NULL : &nodes[i + 1];
  struct Node **heads = malloc(n * sizeof *heads);
  for (int i = 0; i < n; i++)
    heads[i] = &nodes[i];
#pragma acc kernels // expect: parallel-or-cpu launches>=3
  for (int step = 0; step < 3; step++) {
#pragma acc loop independent
    for (int i = 0; i < n; i++)
      nodes[i].value += i;
#pragma acc loop independent
    for (int i = 0; i < n; i++)
      for (const struct Node *node = heads[i]; node; node = node->next)
        out[i] += node->value;
  }
}

int main(void) {
  DEFINE_ARRAY(int, data, n + 3, 1);
  DEFINE_ARRAY(int, out, n, 2);
#define RUN_AND_PRINT(call) (call, PRINT_HASH(#call, out, n))
  RUN_AND_PRINT(readResidentDataOnCpu(out));
  RUN_AND_PRINT(compareAttachedPointers(data, out));
  RUN_AND_PRINT(followStoredPointers(data, out));
  RUN_AND_PRINT(followPointersBeforeSection(data, out));
  static const int weights[] = {2, 3, 5, 7};
  RUN_AND_PRINT(followPointersToReadOnlyData(weights, out));
  RUN_AND_PRINT(updateListOnCpu(out, 1));
  RUN_AND_PRINT(updateListOnCpu(out, 0));
}
