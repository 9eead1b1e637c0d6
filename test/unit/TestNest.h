// Constructs and nest descriptors like those that the plugin generates.
#pragma once

#include "FakeDevice.h"

#include "host/directives/Construct.h"

namespace loopgrid {

using abi::DataAction;
using abi::Directive;
using abi::ScheduleKind;

/// A construct that is open for the lifetime of this object.
struct ScopedConstruct {
  explicit ScopedConstruct(Directive directive,
                           const std::function<void(Construct *)> &clauses = {})
      : construct(loopgrid_open(abi::version, directive, "dir/test.c", 7)) {
    if (clauses)
      clauses(construct);
    loopgrid_enter(construct);
  }
  ScopedConstruct(const ScopedConstruct &) = delete;
  ~ScopedConstruct() { loopgrid_close(&construct); }
  Construct *construct;
};

template <class Container>
auto makeClause(DataAction action, Container &data) {
  return [action, &data](Construct *construct) {
    loopgrid_data(construct, action, "a[0:n]", data.data(), nullptr, 0,
                  data.size() * sizeof data[0]);
  };
}

enum class ExecutionPath { Device, CpuThreads, SerialLoop };

/// A nest whose parallel variants require `RuntimeChecksHold`. Its body gets a pointer per array.
class TestNest {
public:
  using Body = std::function<void(char *const *)>;

  explicit TestNest(uint32_t flags = 0) { nest.flags = flags | abi::HasCpuTarget; }
  ~TestNest() { loopgrid_unload(&module); }

  abi::Footprint &addArray(uint32_t flags, void *pointer, abi::Span read, abi::Span written = {}) {
    arrays.push_back({"a", flags, static_cast<uint32_t>(arguments.size()), 0, 0});
    arguments.push_back(toAddress(pointer));
    return footprints.emplace_back(static_cast<char *>(pointer), 1, read, written,
                                   written.end - written.begin, std::array<int64_t, 3>{1, 1, 1},
                                   std::array<int64_t, 3>{});
  }
  void clear() {
    arrays.clear();
    footprints.clear();
    arguments.resize(abi::HeaderSlotCount);
  }

  ExecutionPath launchNest(const ScopedConstruct &region, const Body &body) {
    FakeDevice::body = [body](const uint64_t *launchArguments) {
      body(reinterpret_cast<char *const *>(launchArguments + abi::HeaderSlotCount));
    };
    ranOnCpuThreads = false;
    nest.slotCount = arguments.size();
    nest.arrayCount = arrays.size();
    nest.arrays = arrays.data();
    const uint64_t extent = 1000;
    abi::Launch launch{&nest, arguments.data(),      &extent, footprints.data(), nullptr, 0,
                       work,  satisfiedPreconditions};
    if (loopgrid_launch(region.construct, &launch))
      return ranOnCpuThreads ? ExecutionPath::CpuThreads : ExecutionPath::Device;
    FakeDevice::body(arguments.data());
    return ExecutionPath::SerialLoop;
  }

  static abi::Variant makeVariant(ScheduleKind kind, uint32_t preconditions) {
    constexpr uint32_t none = abi::noExtent;
    abi::VariantInfo shape{};
    shape.kind = kind;
    shape.preconditions = preconditions;
    shape.extentIndex = {0, none, none};
    shape.innerExtentIndex = {none, none, none};
    shape.coarsening = {1, 1, 1};
    shape.maxBlockSize = 256;
    return {shape, 0, "kernel", [](const uint64_t *launchArguments, uint32_t thread, uint32_t) {
              if (thread != 0)
                return;
              ranOnCpuThreads = true;
              FakeDevice::body(launchArguments);
            }};
  }

  static inline thread_local bool ranOnCpuThreads = false;
  double work = 1e6;
  uint32_t satisfiedPreconditions = abi::RuntimeChecksHold;
  std::vector<abi::Array> arrays;
  std::vector<abi::Footprint> footprints;
  std::vector<uint64_t> arguments = std::vector<uint64_t>(abi::HeaderSlotCount);
  std::array<abi::Variant, 3> variants{makeVariant(ScheduleKind::Map, abi::RuntimeChecksHold),
                                       makeVariant(ScheduleKind::Serial, 0),
                                       makeVariant(ScheduleKind::Cpu, abi::RuntimeChecksHold)};
  abi::Module module{};
  void *state = nullptr;
  abi::Nest nest{&module, "dir/test.c",    9,       0,     0, 0, 3, 0, abi::noArray, 0,
                 nullptr, variants.data(), nullptr, &state};
};

} // namespace loopgrid
