// Hand-written CUDA and cuBLAS for the nests of loops.c. A kernel may rely on its case's sizes.
#include "kernels.cuh"
#include <cublas_v2.h>

#define SIGNATURE(type) (type * R out, const type *R a, const type *R b, int n, int m, int k)
#define KERNEL(name, type) __global__ void compute_##name SIGNATURE(type)
#define START(kernel, grid, block) LAUNCH(kernel, grid, block, out, a, b, n, m, k)

// The stencils keep a strip of points along the slowest axis in registers.
constexpr int STRIP = 8;

KERNEL(box9, float) {
  const int j = GX, first = 1 + blockIdx.y * STRIP;
  if (j == 0 || j >= m - 1)
    return;
  float row[STRIP + 2];
#pragma unroll
  for (int r = 0; r < STRIP + 2; r++) {
    const float *p = a + min(first + r - 1, n - 1) * m + j;
    row[r] = 0.5f * p[0] + 0.25f * (p[-1] + p[1]);
  }
#pragma unroll
  for (int r = 0; r < STRIP; r++)
    if (first + r < n - 1)
      out[(first + r) * m + j] = 0.5f * row[r + 1] + 0.25f * (row[r] + row[r + 2]);
}

KERNEL(star25, float) {
  const int x = GX, y = 4 + GY, first = 4 + blockIdx.z * STRIP;
  if (x < 4 || x >= k - 4 || y >= m - 4)
    return;
  float column[STRIP + 8];
#pragma unroll
  for (int r = 0; r < STRIP + 8; r++)
    column[r] = a[(min(first + r - 4, n - 1) * m + y) * k + x];
#pragma unroll
  for (int z = 0; z < STRIP; z++)
    if (const int p = ((first + z) * m + y) * k + x; first + z < n - 4) {
      float sum = b[0] * column[z + 4];
#pragma unroll
      for (int r = 1; r <= 4; r++)
        sum += b[r] * (a[p - r] + a[p + r] + a[p - r * k] + a[p + r * k] + column[z + 4 - r] +
                       column[z + 4 + r]);
      out[p] = sum;
    }
}

// A thread computes four adjacent columns, from two 16-byte loads of each row.
KERNEL(convolve5, float) {
  const int x = 4 * GX, first = blockIdx.y * STRIP;
  if (x >= m - 4)
    return;
  float sum[STRIP][4] = {};
#pragma unroll
  for (int r = 0; r < STRIP + 4; r++) {
    const float4 *p = (const float4 *)(a + min(first + r, n - 1) * m + x);
    const float4 left = p[0], right = p[1];
    const float row[] = {left.x, left.y, left.z, left.w, right.x, right.y, right.z, right.w};
#pragma unroll
    for (int v = 0; v < 5; v++)
      if (r - v >= 0 && r - v < STRIP)
        for (int u = 0; u < 5; u++)
          for (int c = 0; c < 4; c++)
            sum[r - v][c] += b[v * 5 + u] * row[u + c];
  }
#pragma unroll
  for (int r = 0; r < STRIP; r++)
    if (first + r < n - 4)
      *(float4 *)(out + (first + r) * m + x) = {sum[r][0], sum[r][1], sum[r][2], sum[r][3]};
}

KERNEL(max_pool, float) {
  const int pair = GX, half = k / 2;
  if (pair >= n * m * half)
    return;
  const float4 *p = (const float4 *)a + pair / half * k + pair % half;
  const float4 u = p[0], v = p[half];
  ((float2 *)out)[pair] = {fmaxf(fmaxf(u.x, u.y), fmaxf(v.x, v.y)),
                           fmaxf(fmaxf(u.z, u.w), fmaxf(v.z, v.w))};
}

// A block computes four 16 by 16 products, and a thread four columns of one row.
KERNEL(batched_gemm, float) {
  __shared__ float4 left[256], right[256];
  const int t = threadIdx.x;
  left[t] = ((const float4 *)a)[GX], right[t] = ((const float4 *)b)[GX];
  __syncthreads();
  float4 sum = {};
#pragma unroll
  for (int l = 0; l < 16; l++) {
    const float u = ((float *)left)[t / 4 * 16 + l];
    const float4 v = right[t / 64 * 64 + l * 4 + t % 4];
    sum = {sum.x + u * v.x, sum.y + u * v.y, sum.z + u * v.z, sum.w + u * v.w};
  }
  ((float4 *)out)[GX] = sum;
}

struct MinPlus {
  static constexpr bool transposed = false;
  static constexpr float identity = INFINITY;
  static __device__ float accumulateTerm(float best, float u, float v) {
    return fminf(best, u + v);
  }
  static __device__ float finalizeResult(float best) { return best; }
};

struct Distance {
  static constexpr bool transposed = true;
  static constexpr float identity = 0;
  static __device__ float accumulateTerm(float sum, float u, float v) {
    return sum + (u - v) * (u - v);
  }
  static __device__ float finalizeResult(float sum) { return sqrtf(sum); }
};

// Tiles of 128 by 128 in shared memory, with 8 by 8 outputs for each thread.
template <class Op>
__global__ __launch_bounds__(256, 2) void compute_tiled SIGNATURE(float) {
  __shared__ __align__(16) float left[16][132], right[16][132];
  const int t = threadIdx.x, top = blockIdx.y * 128, first = blockIdx.x * 128;
  auto getTileIndex = [](int lane, int item) { return item / 4 * 64 + lane * 4 + item % 4; };
  float total[8][8];
  for (auto &row : total)
    for (float &value : row)
      value = Op::identity;
  for (int start = 0; start < k; start += 16) {
#pragma unroll
    for (int r = 0; r < 8; r++) {
      const int e = r * 256 + t, l = Op::transposed ? e % 16 : e / 128,
                j = Op::transposed ? e / 16 : e % 128;
      const int offset = Op::transposed ? (first + j) * k + start + l : (start + l) * m + first + j;
      left[e % 16][e / 16] = top + e / 16 < n && start + e % 16 < k
                                 ? a[(top + e / 16) * k + start + e % 16]
                                 : Op::identity;
      right[l][j] = first + j < m && start + l < k ? b[offset] : Op::identity;
    }
    __syncthreads();
#pragma unroll
    for (int l = 0; l < 16; l++)
      for (int u = 0; u < 8; u++)
        for (int v = 0; v < 8; v++)
          total[u][v] = Op::accumulateTerm(total[u][v], left[l][getTileIndex(t / 16, u)],
                                           right[l][getTileIndex(t % 16, v)]);
    __syncthreads();
  }
#pragma unroll
  for (int u = 0; u < 8; u++)
#pragma unroll
    for (int v = 0; v < 8; v += 4)
      if (const int i = top + getTileIndex(t / 16, u), j = first + getTileIndex(t % 16, v);
          i < n && j < m)
        *(float4 *)(out + i * m +
                    j) = {Op::finalizeResult(total[u][v]), Op::finalizeResult(total[u][v + 1]),
                          Op::finalizeResult(total[u][v + 2]), Op::finalizeResult(total[u][v + 3])};
}

// The structs pass through shared memory, so that global accesses are coalesced.
KERNEL(particles, float) {
  __shared__ float fields[7 * 256];
  const int first = blockIdx.x * 7 * 256, t = threadIdx.x;
  for (int r = 0; r < 7; r++)
    fields[r * 256 + t] = a[min(first + r * 256 + t, 7 * n - 1)];
  __syncthreads();
  float *p = fields + 7 * t;
  for (int c = 0; c < 3; c++)
    p[c] += p[3 + c], p[3 + c] *= p[6];
  __syncthreads();
  for (int r = 0; r < 7; r++)
    if (first + r * 256 + t < 7 * n)
      out[first + r * 256 + t] = fields[r * 256 + t];
}

// A transpose of each image, in tiles of 32 channels by 64 pixels.
KERNEL(channels_last, float) {
  __shared__ float tile[32][65];
  const int t = threadIdx.x, pixels = k * k, image = blockIdx.z * m * pixels;
  const int c = blockIdx.x * 32, pixel = blockIdx.y * 64;
  for (int r = 0; r < 32; r += 4)
    tile[r + t / 64][t % 64] = a[image + (c + r + t / 64) * pixels + pixel + t % 64];
  __syncthreads();
  for (int r = 0; r < 64; r += 8)
    out[image + (pixel + r + t / 32) * m + c + t % 32] = tile[t % 32][r + t / 32];
}

/// Calls `store(i, load(i))` for the thread's four of a block's 1024 indices, loads first.
template <class Load, class Store>
__device__ void mapFourElements(int count, Load load, Store store) {
  const int first = blockIdx.x * 1024 + threadIdx.x;
  decltype(load(0)) values[4];
  for (int r = 0; r < 4; r++)
    values[r] = load(min(first + r * 256, count - 1));
  for (int r = 0; r < 4; r++)
    if (first + r * 256 < count)
      store(first + r * 256, values[r]);
}

KERNEL(scale5d, float) {
  const int cells = k * k * k, first = (blockIdx.z * m + blockIdx.y) * cells;
  const float scale = b[blockIdx.y], shift = b[m + blockIdx.z];
  mapFourElements(
      cells, [=](int i) { return a[first + i]; },
      [=](int i, float v) { out[first + i] = v * scale + shift; });
}

KERNEL(unaligned, float) {
  mapFourElements(
      n, [=](int i) { return a[i + 2] + 3 * b[i + 3]; }, [=](int i, float v) { out[i + 1] = v; });
}

// A warp holds a row of up to 1024 in its registers.
KERNEL(layer_norm, float) {
  const int row = GX / 32 * (m / 4), lane = threadIdx.x % 32;
  auto sumOverWarp = [](float value) {
    for (int distance = 16; distance; distance /= 2)
      value += __shfl_xor_sync(~0u, value, distance);
    return value;
  };
  float4 v[8];
  float mean = 0, variance = 0;
#pragma unroll
  for (int r = 0; r < 8; r++)
    v[r] = r * 32 + lane < m / 4 ? ((const float4 *)a)[row + r * 32 + lane] : float4{};
  for (const float4 &u : v)
    mean += u.x + u.y + u.z + u.w;
  mean = sumOverWarp(mean) / m;
#pragma unroll
  for (int r = 0; r < 8; r++)
    if (float4 &u = v[r]; r * 32 + lane < m / 4) {
      u = {u.x - mean, u.y - mean, u.z - mean, u.w - mean};
      variance += u.x * u.x + u.y * u.y + u.z * u.z + u.w * u.w;
    }
  const float scale = rsqrtf(sumOverWarp(variance) / m + 1e-5f);
#pragma unroll
  for (int r = 0; r < 8; r++)
    if (const int j = r * 32 + lane; j < m / 4) {
      const float4 u = v[r], w = ((const float4 *)b)[j];
      ((float4 *)out)[row + j] = {u.x * scale * w.x, u.y * scale * w.y, u.z * scale * w.z,
                                  u.w * scale * w.w};
    }
}

// Two launches, in which a block spans the columns.
KERNEL(column_squares, double) {
  double squares = 0;
#pragma unroll 8
  for (int i = blockIdx.x; i < n; i += gridDim.x)
    squares += a[i * m + threadIdx.x] * a[i * m + threadIdx.x];
  atomicAdd(out + threadIdx.x, squares);
}

KERNEL(column_scale, double) {
  const double scale = rsqrt(b[threadIdx.x]);
#pragma unroll
  for (int r = 0; r < STRIP; r++) {
    const int p = (blockIdx.x * STRIP + r) * m + threadIdx.x;
    out[p] = a[p] * scale;
  }
}

KERNEL(short_rows, double) {
  __shared__ double rows[7 * 256];
  for (int r = 0; r < 7; r++)
    rows[r * 256 + threadIdx.x] = a[(blockIdx.x * 7 + r) * 256 + threadIdx.x];
  __syncthreads();
  double squares = 0;
  for (int j = 0; j < 7; j++)
    squares += rows[threadIdx.x * 7 + j] * rows[threadIdx.x * 7 + j];
  out[GX] = sqrt(squares);
}

void run_box9 SIGNATURE(float) {
  START(compute_box9, dim3(divide_ceil(m, 256), divide_ceil(n - 2, STRIP)), 256);
}
void run_star25 SIGNATURE(float) {
  START(compute_star25, dim3(divide_ceil(k, 32), divide_ceil(m - 8, 8), divide_ceil(n - 8, STRIP)),
        dim3(32, 8));
}
void run_convolve5 SIGNATURE(float) {
  START(compute_convolve5, dim3(divide_ceil(m, 512), divide_ceil(n - 4, STRIP)), 128);
}
void run_max_pool SIGNATURE(float) {
  START(compute_max_pool, divide_ceil(n * m * k / 2, 256), 256);
}
void run_batched_gemm SIGNATURE(float) { START(compute_batched_gemm, n / 4, 256); }
template <class Op>
void run_tiled SIGNATURE(float) {
  START(compute_tiled<Op>, dim3(divide_ceil(m, 128), divide_ceil(n, 128)), 256);
}
void run_particles SIGNATURE(float) { START(compute_particles, divide_ceil(n, 256), 256); }
void run_channels_last SIGNATURE(float) {
  START(compute_channels_last, dim3(m / 32, k * k / 64, n), 256);
}
void run_scale5d SIGNATURE(float) {
  START(compute_scale5d, dim3(divide_ceil(k * k * k, 1024), m, n), 256);
}
void run_layer_norm SIGNATURE(float) { START(compute_layer_norm, n / 4, 128); }
void run_short_rows SIGNATURE(double) { START(compute_short_rows, n / 256, 256); }
void run_unaligned SIGNATURE(float) { START(compute_unaligned, divide_ceil(n, 1024), 256); }

void run_column_norm SIGNATURE(double) {
  CHECK(cudaMemsetAsync(scratch, 0, m * sizeof *scratch));
  compute_column_squares<<<sm_count * 4, m>>>(scratch, a, b, n, m, k);
  LAUNCH(compute_column_scale, n / STRIP, m, out, a, scratch, n, m, k);
}

// In cuBLAS's default math mode, which has no TF32.
static void multiplyWithCublas(float *out, const float *a, const float *b, int n, int m, int k,
                               int count) {
  static cublasHandle_t handle;
  static const float one = 1, zero = 0;
  if (!handle)
    CHECK(cublasCreate(&handle));
  CHECK(cublasSgemmStridedBatched(handle, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, &one, b, m, k * m, a,
                                  k, n * k, &zero, out, m, n * m, count));
  wait_for_gpu();
}
void run_gemm_odd SIGNATURE(float) { multiplyWithCublas(out, a, b, n, m, k, 1); }
void run_batched_cublas SIGNATURE(float) { multiplyWithCublas(out, a, b, m, m, m, n); }

#define HAND(name) ENTRY(#name, "hand", run_##name)
const entry entries[] = {HAND(box9),
                         HAND(star25),
                         HAND(convolve5),
                         HAND(max_pool),
                         HAND(batched_gemm),
                         ENTRY("batched_gemm", "cublas", run_batched_cublas),
                         ENTRY("gemm_odd", "cublas", run_gemm_odd),
                         ENTRY("min_plus", "hand", run_tiled<MinPlus>),
                         ENTRY("distances", "hand", run_tiled<Distance>),
                         HAND(particles),
                         HAND(channels_last),
                         HAND(scale5d),
                         HAND(layer_norm),
                         HAND(column_norm),
                         HAND(short_rows),
                         HAND(unaligned),
                         {}};
