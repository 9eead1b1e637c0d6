// Encodes packets per the HSA system architecture, and arguments per code object v5.
#include "host/backends/hsa/Packets.h"

#include "abi/Amdgcn.h"

#include <algorithm>
#include <cstring>

namespace loopgrid::hsa {
namespace {

constexpr uint16_t dimensions = 3;

/// The layout is in LLVM's AMDGPUUsage, under "Code Object V5 Metadata". The `zero` fields are
/// global offsets, remainder sizes, and pointers to services that generated kernels do not use.
struct HiddenArguments {
  Dim3 blockCount{};
  std::array<uint16_t, 3> blockSize{};
  std::array<uint8_t, 46> zero0{};
  uint16_t gridDimensions = dimensions;
  std::array<uint8_t, 54> zero1{};
  uint32_t dynamicLdsBytes = 0;
  std::array<uint8_t, 76> zero2{};
  const hsa_queue_t *queue = nullptr;
  std::array<uint8_t, 40> zero3{};
  uint32_t mayUseFineGrainedMemory = 0;
  uint32_t zero4 = 0;
};
static_assert(offsetof(HiddenArguments, gridDimensions) == 64);
static_assert(offsetof(HiddenArguments, dynamicLdsBytes) == 120);
static_assert(offsetof(HiddenArguments, queue) == 200);
static_assert(offsetof(HiddenArguments, mayUseFineGrainedMemory) == abi::fineGrainedFlagOffset);
static_assert(sizeof(HiddenArguments) == hiddenArgumentBytes);

constexpr uint16_t makeHeader(hsa_packet_type_t type) {
  return type << HSA_PACKET_HEADER_TYPE | 1 << HSA_PACKET_HEADER_BARRIER |
         HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
         HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
}

uint32_t getWorkItemCount(const Geometry &geometry, size_t axis) {
  const uint64_t items = uint64_t{geometry.grid[axis]} * geometry.block[axis];
  if (items == 0 || items > UINT32_MAX)
    throw Error("HSA cannot launch " + std::to_string(items) + " threads along one axis");
  return static_cast<uint32_t>(items);
}

} // namespace

hsa_barrier_and_packet_t makeBarrierPacket(hsa_signal_t dependency, hsa_signal_t completion) {
  hsa_barrier_and_packet_t packet{};
  packet.header = makeHeader(HSA_PACKET_TYPE_BARRIER_AND);
  packet.dep_signal[0] = dependency;
  packet.completion_signal = completion;
  return packet;
}

hsa_kernel_dispatch_packet_t
makeDispatchPacket(const LoadedKernel &kernel, const Geometry &geometry,
                   std::span<const uint64_t> arguments, const hsa_queue_t *queue, char *kernargs,
                   hsa_signal_t completion, bool mayUseFineGrainedMemory) {
  if (arguments.size() > maxArgumentCount)
    throw Error("this nest uses " + std::to_string(arguments.size()) +
                " argument words, and a kernel takes at most " + std::to_string(maxArgumentCount));
  if (kernel.kernargBytes > arguments.size_bytes() + hiddenArgumentBytes)
    throw Error("the kernel takes more arguments than its nest passes");

  const std::array block{static_cast<uint16_t>(geometry.block[0]),
                         static_cast<uint16_t>(geometry.block[1]),
                         static_cast<uint16_t>(geometry.block[2])};
  const HiddenArguments hidden{.blockCount = geometry.grid,
                               .blockSize = block,
                               .dynamicLdsBytes = geometry.sharedBytes,
                               .queue = queue,
                               .mayUseFineGrainedMemory = mayUseFineGrainedMemory};
  std::ranges::copy(std::as_bytes(arguments), reinterpret_cast<std::byte *>(kernargs));
  std::memcpy(kernargs + arguments.size_bytes(), &hidden, sizeof hidden);

  hsa_kernel_dispatch_packet_t packet{};
  packet.header = makeHeader(HSA_PACKET_TYPE_KERNEL_DISPATCH);
  packet.setup = dimensions << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS;
  packet.workgroup_size_x = block[0];
  packet.workgroup_size_y = block[1];
  packet.workgroup_size_z = block[2];
  packet.grid_size_x = getWorkItemCount(geometry, 0);
  packet.grid_size_y = getWorkItemCount(geometry, 1);
  packet.grid_size_z = getWorkItemCount(geometry, 2);
  packet.private_segment_size = kernel.privateBytes;
  packet.group_segment_size = kernel.resources.sharedBytes + geometry.sharedBytes;
  packet.kernel_object = kernel.object;
  packet.kernarg_address = kernargs;
  packet.completion_signal = completion;
  return packet;
}

} // namespace loopgrid::hsa
