// The state that a construct's launches and its serial code share.
#pragma once

#include "host/data/ImplicitData.h"
#include "host/data/StagedData.h"
#include "host/devices/Devices.h"
#include "host/diagnostics/profile/Events.h"
#include "host/launch/CostModel.h"
#include "host/launch/CpuExecutor.h"
#include "host/launch/DataClauses.h"
#include "host/launch/Inspection.h"
#include "host/support/SafeMemoryReader.h"

namespace loopgrid {

/// The clauses with integer arguments that affect launches.
struct LaunchOptions {
  bool enabled = true; ///< false under `if(0)` and `self(1)`
  int64_t async = asyncSync;
  uint64_t gangCount = 0, workerCount = 0, vectorLength = 0;
  bool defaultPresent = false;
};

/// The state of a compute construct in progress.
struct LaunchProgress {
  bool clausesEntered = false;
  bool hostHasWritten = false;
  bool outOfMemory = false;
  BreakEvenTracker breakEven;
};

class LaunchContext {
public:
  LaunchContext(DeviceSelection &selection, const std::vector<LaunchContext *> &scope)
      : selection(selection), scope(scope) {}

  bool hasPolicy(abi::Policy policy) const { return abi::hasPolicy(directive, policy); }
  /// True if the cost model may keep a nest whose data is on the host off the GPU.
  bool mayChooseDevice() const;
  /// True if a `deviceptr` clause in `scope` names `pointer`.
  bool isDevicePointer(Address pointer) const;
  /// The range of the innermost data clause in `scope` that allocates for `pointer`, if any.
  Range getClauseBounds(Address pointer) const;
  profile::ConstructId getId() const { return this; }
  /// Summarizes `operands` only when profiling.
  profile::LaunchEvent makeLaunchEvent(const abi::Nest &nest, const char *reason) const;

  bool hasStream() const { return cachedStream != nullptr; }
  // These need an `accelerator`. The first `getStream` initializes the device.
  Stream &getStream();
  DataEnvironment &getData() const { return accelerator->data; }
  void enterClauses();
  /// Prepares for another construct, and keeps the containers' capacity.
  void resetContext();

  DeviceSelection &selection;
  const std::vector<LaunchContext *> &scope; ///< the thread's open constructs, outermost first
  abi::Directive directive = abi::Directive::Data;
  Site site;
  LaunchOptions options;
  DataClauses clauses;
  /// Null on the CPU, and while a construct that may choose its device has not needed a GPU.
  Accelerator *accelerator = nullptr;

  LaunchProgress progress;
  ImplicitData implicitData;
  InspectionCache inspections;
  RangeSet usedMappings; ///< the mappings that its launches have accessed
  RangeSet hostDirty;    ///< present data that host code wrote, to upload before its next use
  StagedData stagedData;
  SafeMemoryReader memoryReader;
  RangeSet firstprivateRanges; ///< where its `firstprivate` arrays and structs are read

  // Storage for one launch.
  std::vector<Operand> operands;
  std::vector<ImplicitAccess> accesses;
  std::vector<uint64_t> slots;
  CpuExecutor cpuExecutor;

private:
  Stream *cachedStream = nullptr;
};

} // namespace loopgrid
