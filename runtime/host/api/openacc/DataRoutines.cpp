// The routines of `openacc.h` that use the data environment. Most are equivalent to a directive.
#include "host/api/openacc/Routine.h"

using namespace loopgrid;

namespace {

using enum abi::DataAction;
using abi::Directive;

void applyDataAction(Routine routine, Directive directive, abi::DataAction action, const void *host,
                     size_t bytes, int async, bool finalize = false) {
  routine.executeDirective(directive, async, [&](Construct &construct) {
    if (finalize)
      construct.setClause(abi::Setting::Finalize, 1);
    if (action == Attach || action == Detach)
      construct.clauses.addClause(action, "the pointer", nullptr, host, 0, 0);
    else
      construct.clauses.addClause(action, "the data", host, nullptr, 0,
                                  static_cast<int64_t>(bytes));
  });
}

void *enterData(Routine routine, abi::DataAction action, const void *host, size_t bytes,
                int async = asyncSync) {
  applyDataAction(routine, Directive::EnterData, action, host, bytes, async);
  return bytes != 0 && async == asyncSync ? acc_deviceptr(host) : nullptr;
}

void exitData(Routine routine, abi::DataAction action, const void *host, size_t bytes,
              int async = asyncSync, bool finalize = false) {
  applyDataAction(routine, Directive::ExitData, action, host, bytes, async, finalize);
}

} // namespace

void *acc_copyin(const void *host, size_t bytes) {
  return enterData({__func__}, CopyIn, host, bytes);
}
void acc_copyin_async(const void *host, size_t bytes, int async) {
  enterData({__func__}, CopyIn, host, bytes, async);
}
void *acc_create(const void *host, size_t bytes) {
  return enterData({__func__}, Create, host, bytes);
}
void acc_create_async(const void *host, size_t bytes, int async) {
  enterData({__func__}, Create, host, bytes, async);
}
void *acc_pcopyin(const void *host, size_t bytes) { return acc_copyin(host, bytes); }
void *acc_present_or_copyin(const void *host, size_t bytes) { return acc_copyin(host, bytes); }
void *acc_pcreate(const void *host, size_t bytes) { return acc_create(host, bytes); }
void *acc_present_or_create(const void *host, size_t bytes) { return acc_create(host, bytes); }

void acc_copyout(void *host, size_t bytes) { exitData({__func__}, CopyOut, host, bytes); }
void acc_copyout_async(void *host, size_t bytes, int async) {
  exitData({__func__}, CopyOut, host, bytes, async);
}
void acc_copyout_finalize(void *host, size_t bytes) {
  exitData({__func__}, CopyOut, host, bytes, asyncSync, true);
}
void acc_copyout_finalize_async(void *host, size_t bytes, int async) {
  exitData({__func__}, CopyOut, host, bytes, async, true);
}
void acc_delete(const void *host, size_t bytes) { exitData({__func__}, Delete, host, bytes); }
void acc_delete_async(const void *host, size_t bytes, int async) {
  exitData({__func__}, Delete, host, bytes, async);
}
void acc_delete_finalize(const void *host, size_t bytes) {
  exitData({__func__}, Delete, host, bytes, asyncSync, true);
}
void acc_delete_finalize_async(const void *host, size_t bytes, int async) {
  exitData({__func__}, Delete, host, bytes, async, true);
}

void acc_update_device(const void *host, size_t bytes) {
  applyDataAction({__func__}, Directive::Update, UpdateDevice, host, bytes, asyncSync);
}
void acc_update_device_async(const void *host, size_t bytes, int async) {
  applyDataAction({__func__}, Directive::Update, UpdateDevice, host, bytes, async);
}
void acc_update_self(void *host, size_t bytes) {
  applyDataAction({__func__}, Directive::Update, UpdateHost, host, bytes, asyncSync);
}
void acc_update_self_async(void *host, size_t bytes, int async) {
  applyDataAction({__func__}, Directive::Update, UpdateHost, host, bytes, async);
}

void acc_attach(void *pointer) { enterData({__func__}, Attach, pointer, 0); }
void acc_attach_async(void *pointer, int async) {
  enterData({__func__}, Attach, pointer, 0, async);
}
void acc_detach(void *pointer) { exitData({__func__}, Detach, pointer, 0); }
void acc_detach_async(void *pointer, int async) { exitData({__func__}, Detach, pointer, 0, async); }
void acc_detach_finalize(void *pointer) {
  exitData({__func__}, Detach, pointer, 0, asyncSync, true);
}
void acc_detach_finalize_async(void *pointer, int async) {
  exitData({__func__}, Detach, pointer, 0, async, true);
}

void acc_map_data(void *host, void *device, size_t bytes) {
  Routine{__func__}.runBody([&](DeviceSelection &selection) {
    if (host == nullptr || device == nullptr || bytes == 0)
      throw Error("expected non-null host and device addresses and a non-zero length");
    if (Accelerator *accelerator = selection.getAccelerator())
      accelerator->data.mapUserMemory(Range::fromSize(host, bytes), toAddress(device));
  });
}

void acc_unmap_data(void *host) {
  Routine{__func__}.runBody([&](DeviceSelection &selection) {
    if (Accelerator *accelerator = selection.getAccelerator())
      accelerator->data.unmapUserMemory(toAddress(host));
  });
}

void *acc_deviceptr(const void *host) {
  return Routine{__func__}.runBody([&](DeviceSelection &selection) {
    Accelerator *accelerator = selection.getAccelerator();
    if (accelerator == nullptr)
      return toPointer(toAddress(host));
    return toPointer(accelerator->data.exposeDeviceAddress(toAddress(host)).value_or(0));
  });
}

void *acc_hostptr(const void *device) {
  return Routine{__func__}.runBody([&](DeviceSelection &selection) {
    const Accelerator *accelerator = selection.getAccelerator();
    const Address pointer = toAddress(device);
    return toPointer(accelerator != nullptr ? accelerator->data.getHostAddress(pointer) : pointer);
  });
}

int acc_is_present(const void *host, size_t bytes) {
  return Routine{__func__}.runBody([&](DeviceSelection &selection) {
    const Accelerator *accelerator = selection.getAccelerator();
    if (accelerator == nullptr)
      return 1;
    const Range range = Range::fromSize(host, std::max<size_t>(bytes, 1));
    const std::optional<MappingInfo> mapping = accelerator->data.findMapping(range);
    return mapping && mapping->range.contains(range) ? 1 : 0;
  });
}
