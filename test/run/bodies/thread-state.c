// A nest observes the thread-specific state of the encountering thread.
// RUN: %execute %s -O2 --plain=%S/Inputs/thread-state.c
// RUN: %execute %s -O0 --plain=%S/Inputs/thread-state.c
#include "check.h"

#include <ctype.h>
#include <pthread.h>

enum { count = 2000 };
static _Thread_local int scale = 1;
__attribute__((const)) int get_thread_tag(void);
void set_thread_tag(int tag);

int main(void) {
  DEFINE_ARRAY(pthread_t, owners, count, 1);
#pragma loopgrid
  for (int i = 0; i < count; i++)
    owners[i] = pthread_self();
  printf("owner: %d\n", owners[count - 1] == pthread_self());

  int letter_count = 0;
#pragma loopgrid
  for (int i = 0; i < count; i++)
    letter_count += isalpha(i % 128) != 0;
  printf("letters: %d\n", letter_count);

  DEFINE_ARRAY(int, a, count, 1);
  scale = 3;
#pragma loopgrid
  for (int i = 0; i < count; i++)
    a[i] *= scale;
  PRINT_HASH("thread-local", a, count);

  set_thread_tag(7);
#pragma loopgrid // expect: serial
  for (int i = 0; i < count; i++)
    a[i] = get_thread_tag();
  PRINT_HASH("const accessor", a, count);
}
