// One process on two devices: alternately from one thread, and from one thread each.
// RUN: %loopgrid-cc -O1 -fopenmp -fplugin-arg-loopgrid-targets=sim32 %s -o %t
// RUN: LOOPGRID_DEVICE=sim32 LOOPGRID_TRACE=1 %t 2> %t.trace
// RUN: grep 'launch .* number=1' %t.trace | count 2
// RUN: grep 'launch .* device=sim32' %t.trace | count 4
#include <assert.h>
#include <omp.h>
#include <openacc.h>

enum { Length = 500 };
int scale = 10;
#pragma acc declare copyin(scale)

int main(void) {
  const acc_device_t type = acc_get_device_type();
  assert(acc_get_num_devices(type) == 2);
  int a[Length] = {0}, b[Length] = {0};
  for (int device = 0; device < 2; device++) {
#pragma acc set device_num(device)
    assert(!acc_is_present(a, sizeof a));
#pragma acc enter data create(a, b)
#pragma acc parallel loop present(a) async(1)
    for (int i = 0; i < Length; i++)
      a[i] = scale * i + device;
  }
#pragma acc wait(devnum : 0 : 1)
#pragma acc wait(1)
  acc_memcpy_d2d(b, a, sizeof a, 0, 1);
  acc_memcpy_d2d(b, a, sizeof a, 1, 0);

#pragma omp parallel num_threads(2)
  {
    const int device = omp_get_thread_num();
    acc_set_device_num(device, type);
    int difference = 0;
#pragma acc parallel loop present(a, b) reduction(+ : difference)
    for (int i = 0; i < Length; i++)
      difference += a[i] - b[i];
    assert(difference == (device == 0 ? -Length : Length));
  }
  acc_set_device_num(1, type);
#pragma acc exit data copyout(a)
  assert(a[7] == 71);
}
