// The functions of `abi/Construct.h` and `abi/Launch.h`, which compiled code calls.
#pragma GCC visibility push(default)
#include "abi/Launch.h"
#pragma GCC visibility pop

#include "abi/Report.h"
#include "host/diagnostics/Messages.h"
#include "host/diagnostics/profile/Profiler.h"
#include "host/directives/Construct.h"
#include "host/launch/Coherence.h"
#include "host/launch/Kernels.h"
#include "host/launch/Launch.h"

using namespace loopgrid;

namespace {

/// The program's `errno` must be accessed outside `enterRuntime`, which saves and restores it.
bool isErrno(const void *address, uint64_t bytes) {
  return address == &errno && bytes == sizeof errno;
}

} // namespace

Construct *loopgrid_open(uint32_t version, abi::Directive directive, const char *file,
                         uint32_t line) noexcept {
  return enterRuntime({file, line}, [&] {
    if (version != abi::version)
      throw Error("this file was compiled for version " + std::to_string(version) +
                  " of Loopgrid's runtime, but the library has version " +
                  std::to_string(abi::version) + "; recompile it");
    return &Construct::openDirective(directive, {file, line});
  });
}

void loopgrid_set(Construct *construct, abi::Setting setting, int64_t value) noexcept {
  enterRuntime(construct->site, [&] { construct->setClause(setting, value); });
}

void loopgrid_data(Construct *construct, abi::DataAction action, const char *spelling, void *base,
                   void *pointerAddress, int64_t offset, int64_t bytes) noexcept {
  enterRuntime(construct->site, [&] {
    construct->clauses.addClause(action, spelling, base, pointerAddress, offset, bytes);
  });
}

void loopgrid_rows(Construct *construct, int64_t offset, int64_t bytes) noexcept {
  enterRuntime(construct->site, [&] { construct->clauses.addLevel(offset, bytes); });
}

void loopgrid_enter(Construct *construct) noexcept {
  enterRuntime(construct->site, [&] { construct->enterDirective(); });
}

int64_t loopgrid_gangs(Construct *construct) noexcept {
  return construct->options.enabled ? std::max<int64_t>(construct->options.gangCount, 1) : 1;
}

void *loopgrid_first_value(Construct *construct, void *base, int64_t offset,
                           int64_t bytes) noexcept {
  return enterRuntime(construct->site,
                      [&] { return construct->getFirstprivateAddress(base, offset, bytes); });
}

void *loopgrid_use_device(Construct *construct, const char *spelling, void *host) noexcept {
  return enterRuntime(construct->site,
                      [&] { return construct->getUseDeviceAddress(spelling, host); });
}

void loopgrid_close(Construct **construct) noexcept {
  enterRuntime((*construct)->site, [&] { (*construct)->closeDirective(); });
}

bool loopgrid_launch(Construct *construct, abi::Launch *launch) noexcept {
  return enterRuntime({launch->nest->file, launch->nest->line},
                      [&] { return launchNest(*construct, *launch); });
}

void loopgrid_inspect_row(uint32_t array, const void *pointerAddress, int64_t begin, int64_t end,
                          bool written) noexcept {
  enterRuntime(currentSite, [&] {
    recordIndirectArray(array, toAddress(pointerAddress), {begin, end}, written);
  });
}

void loopgrid_inspect_end() noexcept { recordNormalExit(); }

void loopgrid_read(Construct *construct, void *destination, const void *address, uint64_t bytes,
                   bool speculative) noexcept {
  if (isErrno(address, bytes)) {
    std::memmove(destination, address, bytes);
    return;
  }
  enterRuntime(construct->site, [&] {
    readCoherently(*construct, static_cast<char *>(destination), Range::fromSize(address, bytes),
                   speculative);
  });
}

void loopgrid_write(Construct *construct, void *address, const void *source,
                    uint64_t bytes) noexcept {
  if (isErrno(address, bytes)) {
    std::memmove(address, source, bytes);
    return;
  }
  enterRuntime(construct->site, [&] {
    writeCoherently(*construct, Range::fromSize(address, bytes), static_cast<const char *>(source));
  });
}

void loopgrid_flush(Construct *construct, bool mayWrite) noexcept {
  enterRuntime(construct->site, [&] {
    if (profiler != nullptr)
      profiler->endSerial(construct->getId());
    flushForHostCall(*construct, mayWrite);
  });
}

void loopgrid_await_output(Construct *construct) noexcept {
  enterRuntime(construct->site, [&] { awaitKernelOutput(*construct); });
}

void loopgrid_unload(const abi::Module *module) noexcept {
  // At exit the queues have been drained, and other threads may still be launching.
  if (!areDriversUnavailable())
    enterRuntime({"dlclose"}, [&] { unloadModule(*module); });
}
