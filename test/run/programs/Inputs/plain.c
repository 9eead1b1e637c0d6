// The object of libraries.c that Loopgrid does not compile.
void scaleInArchive(int n, int *a, int factor);

void scaleTwice(int n, int *a) {
  scaleInArchive(n, a, 2);
  scaleInArchive(n, a, 3);
}
