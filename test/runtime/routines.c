// The routines of openacc.h, in a program that is compiled without the plugin.
// RUN: %clang -std=c99 -pedantic -Wall -Werror -I%build/include %s -o %t \
// RUN:   -L%build/lib -lloopgrid -Wl,-rpath,%build/lib
// RUN: LOOPGRID_DEVICE=sim64 %t
// RUN: ACC_DEVICE_TYPE=sim32 OMPI_COMM_WORLD_LOCAL_RANK=4 %t
// RUN: LOOPGRID_DEVICE=gpu not %t 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: LOOPGRID_DEVICE=sim32 ACC_DEVICE_NUM=7 not %t 2>&1 | FileCheck %s --check-prefix=NUMBER
// RUN: LOOPGRID_DEVICE=nvidia CUDA_VISIBLE_DEVICES= not %t 2>&1 | FileCheck %s --check-prefix=NONE
// NAME: LOOPGRID_DEVICE is 'gpu', but it must be one of auto, amdgpu, nvidia, cpu, sim32, sim64
// NUMBER: sim32 device number 7 is out of range
// NONE: error: acc_get_device_type: the requested device 'nvidia' is unavailable
#include <assert.h>
#include <openacc.h>

static size_t getFreeMemory(void) {
  return acc_get_property(0, acc_device_current, acc_property_free_memory);
}

static void countReferences(void) {
  int a[4] = {1, 2, 3, 4}, nine = 9;
  int *device = acc_copyin(a, sizeof a);
  assert(device != a && acc_hostptr(device + 2) == a + 2);
  assert(acc_create(a + 1, sizeof(int)) == device + 1);
  acc_memcpy_to_device(device, &nine, sizeof nine);
  acc_copyout(a, sizeof a);
  assert(a[0] == 1 && acc_is_present(a, sizeof a) && !acc_is_present(a, sizeof a + 1));
  acc_copyin(a, sizeof a);
  acc_copyout_finalize(a, sizeof a);
  assert(a[0] == 9 && !acc_deviceptr(a));
}

static void mapOwnMemory(void) {
  int a[2] = {5, 6};
  const size_t before = getFreeMemory();
  int *device = acc_malloc(sizeof a);
  assert(getFreeMemory() == before - sizeof a && !acc_malloc((size_t)-1));
  acc_map_data(a, device, sizeof a);
  acc_update_device_async(a, sizeof a, 1);
  acc_memcpy_device_async(device, device + 1, sizeof(int), 1);
  acc_update_self_async(a, sizeof a, 1);
  int queues[] = {acc_async_sync, 1};
  assert(acc_wait_any(2, queues) == 1 && a[0] == 6 && acc_wait_any(1, queues) == -1);
  acc_unmap_data(a);
  acc_free(device);
  assert(getFreeMemory() == before);
}

// The stack lies above device memory, so translating the highest address wraps around.
static void testHostPointerOfUnmappedAddress(void) {
  int onStack = 0;
  assert(acc_hostptr(acc_copyin(&onStack, sizeof onStack)) == &onStack);
  assert(acc_hostptr((void *)-1) == NULL);
  acc_delete(&onStack, sizeof onStack);
}

int main(void) {
  const acc_device_t type = acc_get_device_type();
  assert(acc_get_num_devices(acc_device_not_host) == 2 && acc_get_device_num(type) == 0);
  assert(acc_get_property_string(0, type, acc_property_name) && !acc_get_cuda_stream(0));
  countReferences();
  mapOwnMemory();
  testHostPointerOfUnmappedAddress();

  acc_set_default_async(3);
  assert(acc_get_default_async() == 3);
  acc_set_default_async(acc_async_default);
  assert(acc_get_default_async() == 0);

  int value = 0;
  acc_copyin(&value, sizeof value);
  acc_set_device_type(acc_device_host);
  assert(acc_deviceptr(&value) == &value);
  acc_init(type);
  assert(acc_deviceptr(&value) != &value && acc_is_present(&value, sizeof value));
  acc_shutdown(type);
  assert(!acc_is_present(&value, sizeof value));
}
