// Programs that can distinguish the device's copy of their data from the host's.
// RUN: %loopgrid-cc -O1 -Wall -Werror -fplugin-arg-loopgrid-targets=sim64 %s -o %t
// RUN: LOOPGRID_DEVICE=sim64 %t
#include <assert.h>
#include <openacc.h>

static void testSerialCode(void) {
  int flag[2] = {1, 1}, seen[100];
#pragma acc data copyin(flag)
  {
#pragma acc parallel
    flag[0] = 0;
#pragma acc parallel copyout(seen)
    {
      flag[1] = flag[0] + 5;
#pragma acc loop
      for (int i = 0; i < 100; i++)
        seen[i] = flag[i % 2];
    }
    assert(flag[0] == 1 && flag[1] == 1 && seen[98] == 0 && seen[99] == 5);
#pragma acc update self(flag)
    assert(flag[0] == 0 && flag[1] == 5);
  }
}

static void testReduction(void) {
  int sum = 7;
#pragma acc data copy(sum)
  {
    for (int round = 0; round < 2; round++)
#pragma acc parallel loop reduction(+ : sum)
      for (int i = 0; i < 100; i++)
        sum += i;
    assert(sum == 7);
  }
  assert(sum == 7 + 2 * 4950);
}

// The address of a pointer needs no cast.
static void testAttach(void) {
  double values[100] = {0};
  struct {
    double *values;
  } holder = {values};
#pragma acc data copyin(holder) copy(values)
  {
    acc_attach(&holder.values);
#pragma acc parallel loop
    for (int i = 0; i < 100; i++)
      holder.values[i] = i;
    acc_detach(&holder.values);
  }
  assert(values[99] == 99);
}

static void testAddressesAsIntegers(void) {
  int values[100] = {0};
  size_t addresses[100];
#pragma acc data copy(values)
  {
    for (int i = 0; i < 100; i++)
      addresses[i] = (size_t)acc_deviceptr(values + 99 - i);
#pragma acc parallel loop copyin(addresses)
    for (int i = 0; i < 100; i++)
      *(int *)addresses[i] = i; // NOLINT(performance-no-int-to-ptr)
  }
  assert(values[0] == 99);
}

int main(void) {
  testAddressesAsIntegers();
  testSerialCode();
  testReduction();
  testAttach();
}
