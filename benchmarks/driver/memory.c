// The driver's device interface for suites that define none: OpenACC's, or else host memory.
#include "bench.h"

#ifdef _OPENACC
#include <openacc.h>
#else
#include <stdlib.h>
#include <string.h>
#define acc_malloc malloc
#define acc_memcpy_to_device memcpy
#define acc_memcpy_from_device memcpy
#endif

// LOOPGRID_DEVICE names the device, so a missing one is an error anyway.
int init_device(void) { return 1; }
void *allocate_on_device(size_t n) { return acc_malloc(n); }
void copy_to_device(void *d, const void *h, size_t n) { acc_memcpy_to_device(d, (void *)h, n); }
void copy_to_host(void *h, const void *d, size_t n) { acc_memcpy_from_device(h, (void *)d, n); }
