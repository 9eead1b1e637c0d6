// A time loop is inherently serial, so it gets a remark and no advice to rewrite it.
// RUN: %loopgrid-cc -fplugin-arg-loopgrid-targets=cpu -Rpass-missed=loopgrid -Xclang -verify \
// RUN:   -S -emit-llvm %s -o /dev/null

void diffuseHeat(int steps, int n, float *now, float *next) {
#pragma loopgrid
  // expected-remark-re@+1 {{'{{now|next}}', which is not an induction variable or a reduction{{( \(time-loop.c:[1-9].*\))?}}; it stays on the host and launches the loops inside it}}
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      next[i] = now[i - 1] + now[i + 1];
    float *previous = now;
    now = next;
    next = previous;
  }
}
