// One execution of one directive, and the host thread that it belongs to.
#pragma once

#include "host/launch/LaunchContext.h"

namespace loopgrid {

using abi::Construct;

struct HostThread {
  /// Also valid in static constructors and at exit.
  static HostThread &getCurrent();

  DeviceSelection selection;
  std::vector<LaunchContext *> openConstructs; ///< outermost first
  /// Closed constructs keep their capacity, so that later directives do not allocate.
  std::vector<std::unique_ptr<Construct>> freeConstructs;
};

/// The clauses with integer arguments that are not `LaunchOptions`.
struct DirectiveOptions {
  bool waitsForAll = false, finalize = false, ifPresent = false;
  std::optional<int64_t> waitDevice, deviceNumber, defaultAsync;
};

struct abi::Construct : LaunchContext {
  explicit Construct(HostThread &thread)
      : LaunchContext(thread.selection, thread.openConstructs), thread(thread) {}

  static Construct &openDirective(Directive directive, Site site);
  void setClause(Setting setting, int64_t value);
  void enterDirective();
  void *getUseDeviceAddress(const char *spelling, void *host);
  void *getFirstprivateAddress(void *base, int64_t offset, int64_t bytes);
  void closeDirective();

private:
  void chooseAccelerator();
  void manageDevices();
  /// Orders a construct that `if` or `self` disabled after its `wait` and `async` queues.
  void waitOnHost();
  void waitForQueues(Accelerator &current);
  void applyDataClauses();
  void releaseData();

  HostThread &thread;
  DirectiveOptions directiveOptions;
  std::vector<int64_t> waitQueues;
  std::vector<DeviceKind> deviceTypes;
  std::vector<std::vector<char>> firstprivateCopies;
};

} // namespace loopgrid
