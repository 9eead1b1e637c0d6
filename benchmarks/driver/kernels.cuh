// Helpers for the hand-written kernels.
#pragma once
#include "cuda_common.h"

#define R __restrict__
#define GX int(blockIdx.x * blockDim.x + threadIdx.x)
#define GY int(blockIdx.y * blockDim.y + threadIdx.y)
#define LAUNCH(kernel, grid, block, ...) (kernel<<<grid, block>>>(__VA_ARGS__), wait_for_gpu())

struct Add {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return a + b;
  }
};
struct Max {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return a > b ? a : b;
  }
};

// Every thread of a 256-thread block gets the block's result.
template <class T, class Op>
__device__ T reduce_block(T v, Op op) {
  __shared__ T part[8];
  int t = threadIdx.y * blockDim.x + threadIdx.x;
  for (int o = 16; o; o /= 2)
    v = op(v, __shfl_xor_sync(~0u, v, o));
  __syncthreads();
  if (t % 32 == 0)
    part[t / 32] = v;
  __syncthreads();
  v = part[t % 8];
  for (int o = 4; o; o /= 2)
    v = op(v, __shfl_xor_sync(~0u, v, o));
  return v;
}
