// Nests unlike those of the core suite, each with only `#pragma loopgrid`. All take an output, two
// inputs and three extents, which cases.cpp supplies.
#include "bench.h"
#include <math.h>

#define NEST(name, type)                                                                           \
  static void run_##name(__typeof__(type) *out, [[maybe_unused]] const type *a,                    \
                         [[maybe_unused]] const type *b, int n, [[maybe_unused]] int m,            \
                         [[maybe_unused]] int k)

NEST(box9, float) {
#pragma loopgrid
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++) {
      const int p = i * m + j;
      out[p] = 0.25F * a[p] + 0.125F * (a[p - 1] + a[p + 1] + a[p - m] + a[p + m]) +
               0.0625F * (a[p - m - 1] + a[p - m + 1] + a[p + m - 1] + a[p + m + 1]);
    }
}

NEST(star25, float) {
#pragma loopgrid
  for (int z = 4; z < n - 4; z++)
    for (int y = 4; y < m - 4; y++)
      for (int x = 4; x < k - 4; x++) {
        const int p = (z * m + y) * k + x;
        float sum = b[0] * a[p];
        for (int r = 1; r <= 4; r++)
          sum += b[r] * (a[p - r] + a[p + r] + a[p - r * k] + a[p + r * k] + a[p - r * m * k] +
                         a[p + r * m * k]);
        out[p] = sum;
      }
}

NEST(convolve5, float) {
#pragma loopgrid
  for (int y = 0; y < n - 4; y++)
    for (int x = 0; x < m - 4; x++) {
      float sum = 0;
      for (int v = 0; v < 5; v++)
        for (int u = 0; u < 5; u++)
          sum += b[v * 5 + u] * a[(y + v) * m + x + u];
      out[y * m + x] = sum;
    }
}

NEST(max_pool, float) {
#pragma loopgrid
  for (int c = 0; c < n; c++)
    for (int y = 0; y < m; y++)
      for (int x = 0; x < k; x++) {
        const float *top = a + ((c * m + y) * 2 * k + x) * 2, *bottom = top + 2 * k;
        out[(c * m + y) * k + x] = fmaxf(fmaxf(top[0], top[1]), fmaxf(bottom[0], bottom[1]));
      }
}

NEST(batched_gemm, float) {
#pragma loopgrid
  for (int p = 0; p < n; p++)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < m; j++) {
        float sum = 0;
        for (int l = 0; l < m; l++)
          sum += a[(p * m + i) * m + l] * b[(p * m + l) * m + j];
        out[(p * m + i) * m + j] = sum;
      }
}

NEST(gemm_odd, float) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      out[i * m + j] = 0;
    for (int l = 0; l < k; l++)
      for (int j = 0; j < m; j++)
        out[i * m + j] += a[i * k + l] * b[l * m + j];
  }
}

NEST(min_plus, float) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      float best = INFINITY;
      for (int l = 0; l < k; l++)
        best = fminf(best, a[i * k + l] + b[l * m + j]);
      out[i * m + j] = best;
    }
}

NEST(distances, float) {
#pragma loopgrid
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      float sum = 0;
      for (int l = 0; l < k; l++) {
        const float d = a[i * k + l] - b[j * k + l];
        sum += d * d;
      }
      out[i * m + j] = sqrtf(sum);
    }
}

struct Particle {
  float x, y, z, vx, vy, vz, drag;
};

NEST(particles, struct Particle) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    struct Particle p = a[i];
    p.x += p.vx, p.y += p.vy, p.z += p.vz;
    p.vx *= p.drag, p.vy *= p.drag, p.vz *= p.drag;
    out[i] = p;
  }
}

NEST(channels_last, float) {
#pragma loopgrid
  for (int image = 0; image < n; image++)
    for (int c = 0; c < m; c++)
      for (int y = 0; y < k; y++)
        for (int x = 0; x < k; x++)
          out[((image * k + y) * k + x) * m + c] = a[((image * m + c) * k + y) * k + x];
}

NEST(scale5d, float) {
#pragma loopgrid
  for (int volume = 0; volume < n; volume++)
    for (int c = 0; c < m; c++)
      for (int z = 0; z < k; z++)
        for (int y = 0; y < k; y++)
          for (int x = 0; x < k; x++) {
            const int p = (((volume * m + c) * k + z) * k + y) * k + x;
            out[p] = a[p] * b[c] + b[m + volume];
          }
}

NEST(layer_norm, float) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    float mean = 0, variance = 0;
    for (int j = 0; j < m; j++)
      mean += a[i * m + j];
    mean /= m;
    for (int j = 0; j < m; j++)
      variance += (a[i * m + j] - mean) * (a[i * m + j] - mean);
    const float scale = 1 / sqrtf(variance / m + 1e-5F);
    for (int j = 0; j < m; j++)
      out[i * m + j] = (a[i * m + j] - mean) * scale * b[j];
  }
}

NEST(column_norm, double) {
#pragma loopgrid
  for (int j = 0; j < m; j++) {
    double squares = 0;
    for (int i = 0; i < n; i++)
      squares += a[i * m + j] * a[i * m + j];
    const double scale = 1 / sqrt(squares);
    for (int i = 0; i < n; i++)
      out[i * m + j] = a[i * m + j] * scale;
  }
}

NEST(short_rows, double) {
#pragma loopgrid
  for (int i = 0; i < n; i++) {
    double squares = 0;
    for (int j = 0; j < m; j++)
      squares += a[i * m + j] * a[i * m + j];
    out[i] = sqrt(squares);
  }
}

NEST(unaligned, float) {
  out += 1, a += 2, b += 3;
#pragma loopgrid
  for (int i = 0; i < n; i++)
    out[i] = a[i] + 3 * b[i];
}

#define ONE_LINE(name) ENTRY(#name, "one-line", run_##name)
const struct entry entries[] = {
    ONE_LINE(box9),         ONE_LINE(star25),        ONE_LINE(convolve5), ONE_LINE(max_pool),
    ONE_LINE(batched_gemm), ONE_LINE(gemm_odd),      ONE_LINE(min_plus),  ONE_LINE(distances),
    ONE_LINE(particles),    ONE_LINE(channels_last), ONE_LINE(scale5d),   ONE_LINE(layer_norm),
    ONE_LINE(column_norm),  ONE_LINE(short_rows),    ONE_LINE(unaligned), {0}};
