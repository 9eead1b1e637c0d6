// The calls that execute a directive and its clauses. The front end emits them in this order:
// open; set, data and rows in any order; enter; the directive's statement, if it has one; close.
#pragma once

#include <cstdint>

namespace loopgrid::abi {

/// The version of all headers in this directory. The runtime rejects objects of another version.
inline constexpr uint32_t version = 2;

/// One execution of one directive. Opaque to compiled code.
struct Construct;

enum class Directive : uint32_t {
  Parallel, ///< also `#pragma loopgrid blocks(B) threads(T)`
  Serial,
  Kernels,
  Loopgrid, ///< the bare pragma
  Data,
  EnterData,
  ExitData,
  HostData,
  Update,
  Wait,
  Init,
  Shutdown,
  Set,
  Declare,
};

/// The semantics that differ between directives and between directive languages.
enum Policy : uint32_t {
  Compute = 1, ///< its statement launches nests
  /// The cost model places its nests even if it or an enclosing construct has data clauses.
  CostBasedPlacement = 2,
  /// A nest runs on the CPU if the device is out of memory or an array is partly present.
  HostFallback = 4,
  DeferredClauses = 8,    ///< its data clauses take effect when it first offloads a nest
  HostVisibleStores = 16, ///< its serial code's stores to present data update the host copy too
  /// Footprints determine the data that it needs: a mapped section is not trusted to cover them.
  ImplicitMapping = 32,
  HostSideEffects = 64, ///< code with side effects or without a loop runs on the host
};

constexpr uint32_t getPolicy(Directive directive) {
  using enum Directive;
  if (directive == Loopgrid)
    return Compute | CostBasedPlacement | HostFallback | DeferredClauses | HostVisibleStores |
           ImplicitMapping | HostSideEffects;
  return directive == Parallel || directive == Serial || directive == Kernels ? uint32_t{Compute}
                                                                              : 0;
}
constexpr bool hasPolicy(Directive directive, Policy policy) {
  return (getPolicy(directive) & policy) != 0;
}

/// A clause with an integer argument. `Wait` and `DeviceType` may be repeated.
enum class Setting : uint32_t {
  If,
  Self,
  Async,   ///< a queue number or an `acc_async_*` constant
  Wait,    ///< a queue number
  WaitAll, ///< `wait` with no list
  WaitDevice,
  NumGangs,
  NumWorkers,
  VectorLength,
  Finalize,
  IfPresent,
  DefaultPresent,
  DeviceType, ///< a `DeviceKind`, which has the values of `acc_device_t`
  DeviceNum,
  DefaultAsync,
};

enum class DataAction : uint32_t {
  Copy,
  CopyIn,
  CopyOut,
  CopyOutZero,
  Create,
  CreateZero,
  NoCreate,
  Present,
  Delete,
  DevicePointer,
  Attach,
  Detach,
  UpdateHost,
  UpdateDevice,
};

} // namespace loopgrid::abi

extern "C" {

loopgrid::abi::Construct *loopgrid_open(uint32_t version, loopgrid::abi::Directive directive,
                                        const char *file, uint32_t line) noexcept;

void loopgrid_set(loopgrid::abi::Construct *construct, loopgrid::abi::Setting setting,
                  int64_t value) noexcept;

/// Adds one variable of a data clause: `bytes` bytes from `base + offset`. For a section of a
/// pointer, `base` is the pointer's value and `pointerAddress` its address, or null if there is
/// nothing to attach (arrays, scalars and local pointer variables). `spelling` is the source text.
void loopgrid_data(loopgrid::abi::Construct *construct, loopgrid::abi::DataAction action,
                   const char *spelling, void *base, void *pointerAddress, int64_t offset,
                   int64_t bytes) noexcept;

/// Follows `loopgrid_data` once for each further pointer level of a section such as `a[0:n][0:m]`:
/// the previous level holds pointers, and each points to `bytes` bytes at `offset`.
void loopgrid_rows(loopgrid::abi::Construct *construct, int64_t offset, int64_t bytes) noexcept;

void loopgrid_enter(loopgrid::abi::Construct *construct) noexcept;

/// Returns the value of `num_gangs`, at least 1. Call it after `loopgrid_enter`.
int64_t loopgrid_gangs(loopgrid::abi::Construct *construct) noexcept;

/// Returns `base`, or if those bytes of a `firstprivate` variable overlap present data, the
/// corresponding address in an unmapped copy. Call it after `loopgrid_enter`.
void *loopgrid_first_value(loopgrid::abi::Construct *construct, void *base, int64_t offset,
                           int64_t bytes) noexcept;

/// The device address for a `use_device` variable. Call it after `loopgrid_enter`.
void *loopgrid_use_device(loopgrid::abi::Construct *construct, const char *spelling,
                          void *host) noexcept;

/// Takes the variable's address so that it can be a `cleanup` function.
void loopgrid_close(loopgrid::abi::Construct **construct) noexcept;
}
