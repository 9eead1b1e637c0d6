// The static library of libraries.c.
void scaleInArchive(int n, int *a, int factor) {
#pragma acc parallel loop copy(a[0 : n]) // expect: parallel launches=2
  for (int i = 0; i < n; i++)
    a[i] *= factor;
}
