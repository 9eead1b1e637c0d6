// With test doubles of a gfx942 and an sm_90 GPU, the default device is the one that the program
// has an image for, even in a static constructor.
// DEFINE: %{run} = env -u CUDA_VISIBLE_DEVICES LD_LIBRARY_PATH=%build/test/unit/doubles %t
// RUN: %loopgrid-cc %s -o %t -fplugin-arg-loopgrid-targets=gfx1100,sm_80
// RUN: %{run} | grep -x NVIDIA
// RUN: %loopgrid-cc %s -o %t -fplugin-arg-loopgrid-targets=gfx942,sm_80
// RUN: %{run} | grep -x AMD
#include <openacc.h>
#include <stdio.h>

void clearArray(int length, int *array) {
#pragma acc parallel loop deviceptr(array)
  for (int i = 0; i < length; i++)
    array[i] = 0;
}

__attribute__((constructor)) static void printVendor(void) {
  puts(acc_get_property_string(0, acc_get_device_type(), acc_property_vendor));
}

int main(void) { return 0; }
