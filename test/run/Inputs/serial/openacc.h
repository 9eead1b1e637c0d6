// A stub of <openacc.h> for a test's serial build, in which device memory is host memory.
#pragma once

#include <stdlib.h>
#include <string.h>

static inline void *acc_malloc(size_t bytes) { return malloc(bytes); }
static inline void acc_free(void *device) { free(device); }
static inline void acc_memcpy_to_device(void *to, void *from, size_t n) { memcpy(to, from, n); }
static inline void acc_memcpy_from_device(void *to, void *from, size_t n) { memcpy(to, from, n); }
static inline void acc_memcpy_device(void *to, void *from, size_t n) { memcpy(to, from, n); }

typedef enum { acc_device_host, acc_device_not_host } acc_device_t;
static inline acc_device_t acc_get_device_type(void) { return acc_device_host; }
static inline int acc_on_device(acc_device_t type) { return type == acc_device_host; }
