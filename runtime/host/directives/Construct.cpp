// Executes directives.
#include "host/directives/Construct.h"

#include "host/diagnostics/profile/Profiler.h"
#include "host/directives/DeviceManagement.h"
#include "host/launch/Coherence.h"

#include <cstring>
#include <pthread.h>
#include <utility>

namespace loopgrid {
namespace {

constinit thread_local HostThread *thisThread = nullptr;

/// Unlike a `thread_local`'s, a key's destructor does not precede the main thread's exit handlers.
HostThread &registerThread() {
  static const pthread_key_t key = [] {
    pthread_key_t created = 0;
    pthread_key_create(&created, [](void *) { delete std::exchange(thisThread, nullptr); });
    return created;
  }();
  Profiler::initializeOnce();
  thisThread = new HostThread;
  pthread_setspecific(key, thisThread);
  return *thisThread;
}

} // namespace

HostThread &HostThread::getCurrent() {
  return thisThread != nullptr ? *thisThread : registerThread();
}

Construct &Construct::openDirective(Directive directive, Site site) {
  HostThread &thread = HostThread::getCurrent();
  if (thread.freeConstructs.empty())
    thread.freeConstructs.push_back(std::make_unique<Construct>(thread));
  Construct &construct = *thread.freeConstructs.back().release();
  thread.freeConstructs.pop_back();
  construct.directive = directive;
  construct.site = site;
  // A file-scope `declare` is never closed, and would slow every scan of `openConstructs`. So it is
  // added only if it has a `deviceptr` clause.
  if (directive != Directive::Declare)
    thread.openConstructs.push_back(&construct);
  return construct;
}

void Construct::setClause(Setting setting, int64_t value) {
  // Programs compute counts such as n / 256, which is zero for a small n.
  const uint64_t count = std::clamp<int64_t>(value, 0, INT32_MAX);
  switch (setting) {
  case Setting::If:
  case Setting::Self:
    options.enabled &= (value != 0) == (setting == Setting::If);
    break;
  case Setting::Async:
    options.async = value;
    break;
  case Setting::Wait:
    waitQueues.push_back(value);
    break;
  case Setting::WaitAll:
    directiveOptions.waitsForAll = true;
    break;
  case Setting::WaitDevice:
    directiveOptions.waitDevice = value;
    break;
  case Setting::NumGangs:
    options.gangCount = count;
    break;
  case Setting::NumWorkers:
    options.workerCount = count;
    break;
  case Setting::VectorLength:
    options.vectorLength = count;
    break;
  case Setting::Finalize:
    directiveOptions.finalize = true;
    break;
  case Setting::IfPresent:
    directiveOptions.ifPresent = true;
    break;
  case Setting::DefaultPresent:
    options.defaultPresent = true;
    break;
  case Setting::DeviceType:
    deviceTypes.push_back(static_cast<DeviceKind>(value));
    break;
  case Setting::DeviceNum:
    directiveOptions.deviceNumber = value;
    break;
  case Setting::DefaultAsync:
    directiveOptions.defaultAsync = value;
    break;
  }
}

void Construct::enterDirective() {
  if (!options.enabled) {
    waitOnHost();
    return;
  }
  if (directive == Directive::Init || directive == Directive::Shutdown ||
      directive == Directive::Set) {
    manageDevices();
    return;
  }
  if (directive == Directive::Declare) {
    if (clauses.hasDevicePointers())
      thread.openConstructs.push_back(this);
    registerDeclare(*this);
    return;
  }
  chooseAccelerator();
  if (accelerator == nullptr)
    return;
  if (directiveOptions.waitsForAll || !waitQueues.empty())
    waitForQueues(*accelerator);
  if (hasPolicy(Compute) && options.async != asyncSync && accelerator->hasStarted())
    getStream(); // so that host code waits for the queue's earlier copies
  if (!clauses.empty())
    applyDataClauses();
}

void Construct::chooseAccelerator() {
  const bool mayDeferDiscovery =
      directive == Directive::Wait ||
      (hasPolicy(Compute) && mayChooseDevice() && !clauses.hasDevicePointers());
  accelerator =
      mayDeferDiscovery ? selection.getAcceleratorIfDiscovered() : selection.getAccelerator();
}

void Construct::manageDevices() {
  if (directiveOptions.defaultAsync)
    selection.setDefaultAsync(*directiveOptions.defaultAsync);
  if (deviceTypes.empty() && (directive != Directive::Set || directiveOptions.deviceNumber))
    deviceTypes.push_back(DeviceKind::Current);
  for (const DeviceKind type : deviceTypes) {
    if (directive == Directive::Init)
      startDevice(type, directiveOptions.deviceNumber);
    else if (directive == Directive::Shutdown)
      shutDownDevices(type, directiveOptions.deviceNumber);
    else
      selectDevice(type, directiveOptions.deviceNumber);
  }
}

void Construct::waitOnHost() {
  if (options.async != asyncSync)
    waitQueues.push_back(std::exchange(options.async, asyncSync));
  if (directiveOptions.waitsForAll || !waitQueues.empty())
    if (Accelerator *current = selection.getAcceleratorIfDiscovered())
      waitForQueues(*current);
}

void Construct::waitForQueues(Accelerator &current) {
  Accelerator &owner = directiveOptions.waitDevice
                           ? *selection.getAcceleratorByNumber(*directiveOptions.waitDevice)
                           : current;
  const auto waitForStream = [&](Stream &other) {
    if (options.async != asyncSync && &owner == accelerator && getStream().isAsync)
      getStream().waitForStream(other);
    else
      other.waitUntilIdle();
  };
  if (directiveOptions.waitsForAll)
    owner.forEachAsyncStream(waitForStream);
  for (const int64_t queue : waitQueues)
    if (Stream *other = selection.findStream(owner, queue))
      waitForStream(*other);
}

void Construct::applyDataClauses() {
  if (directive == Directive::EnterData)
    clauses.mapSections(*accelerator, getStream(), Lifetime::Dynamic, false);
  else if (directive == Directive::ExitData)
    clauses.exitData(*accelerator, getStream(), directiveOptions.finalize);
  else if (directive == Directive::Update)
    clauses.updateSections(*accelerator, getStream(), directiveOptions.ifPresent);
  else if (!hasPolicy(DeferredClauses))
    enterClauses();
  // The body of a data region may pass the data to other threads and queues.
  if (directive == Directive::Data && !getStream().isAsync)
    getStream().waitUntilIdle();
}

void *Construct::getUseDeviceAddress(const char *spelling, void *host) {
  if (accelerator == nullptr || host == nullptr)
    return host;
  const Address pointer = toAddress(host);
  if (const std::optional<Address> device = getData().exposeDeviceAddress(pointer))
    return toPointer(*device);
  if (directiveOptions.ifPresent || isDevicePointer(pointer) ||
      !accelerator->pool.findBlock(pointer).empty())
    return host;
  throw Error(getData().formatNotPresentError(spelling, Range::fromSize(host, 1)));
}

void *Construct::getFirstprivateAddress(void *base, int64_t offset, int64_t bytes) {
  constexpr size_t alignment = 256; // the maximum alignment that code may assume
  Range host = Range::fromSize(toAddress(base) + offset, std::max<int64_t>(bytes, 0));
  if (accelerator != nullptr && !host.empty() && getData().findMapping(host)) {
    getStream().waitForHostRange(host);
    const Address copy = toAddress(firstprivateCopies.emplace_back(host.size() + alignment).data());
    const Range alignedCopy = Range::fromSize(copy + (host.begin - copy) % alignment, host.size());
    std::memcpy(alignedCopy.data(), host.data(), host.size());
    host = alignedCopy;
  }
  firstprivateRanges.addRange(host);
  return toPointer(host.begin - offset);
}

void Construct::releaseData() {
  releaseImplicitData(*this);
  flushHostWrites(*this);
  if (progress.clausesEntered)
    clauses.unmapSections(*accelerator, getStream(), !hasPolicy(Compute));
  if (hasStream() && !getStream().isAsync)
    getStream().waitUntilIdle();
}

void Construct::closeDirective() {
  if (profiler != nullptr)
    profiler->closeConstruct(getId());
  if (directive == Directive::Declare)
    unregisterDeclare(*this);
  if (!thread.openConstructs.empty() && thread.openConstructs.back() == this)
    thread.openConstructs.pop_back();
  else
    std::erase(thread.openConstructs, this);
  if (accelerator != nullptr)
    releaseData();

  resetContext();
  directiveOptions = {};
  waitQueues.clear();
  deviceTypes.clear();
  firstprivateCopies.clear();
  thread.freeConstructs.emplace_back(this);
}

} // namespace loopgrid
