// The routines of `openacc.h` that test and wait for queues.
#include "host/api/openacc/Routine.h"
#include "host/support/Polling.h"

using namespace loopgrid;

namespace {

/// No number means the current device, and no queue means all of them.
using OptionalNumber = std::optional<int>;

bool isIdle(DeviceSelection &selection, OptionalNumber queue, OptionalNumber number) {
  Accelerator *accelerator =
      number ? selection.getAcceleratorByNumber(*number) : selection.getAcceleratorIfDiscovered();
  if (accelerator == nullptr)
    return true;
  if (queue) {
    Stream *stream = selection.findStream(*accelerator, *queue);
    return stream == nullptr || stream->isIdle();
  }
  bool idle = true;
  accelerator->forEachAsyncStream([&](Stream &stream) { idle = idle && stream.isIdle(); });
  return idle;
}

int testQueues(Routine routine, OptionalNumber queue, OptionalNumber number) {
  return routine.runBody(
      [&](DeviceSelection &selection) { return isIdle(selection, queue, number) ? 1 : 0; });
}

void waitForQueues(Routine routine, OptionalNumber queue, int async, OptionalNumber number = {}) {
  routine.executeDirective(abi::Directive::Wait, async, [&](Construct &construct) {
    construct.setClause(queue ? abi::Setting::Wait : abi::Setting::WaitAll, queue.value_or(1));
    if (number)
      construct.setClause(abi::Setting::WaitDevice, *number);
  });
}

int waitForAny(Routine routine, int count, const int *queues, OptionalNumber number) {
  return routine.runBody([&](DeviceSelection &selection) {
    int found = -1;
    pollUntil([&] {
      bool anyBusy = false;
      for (int index = 0; index < count && found < 0; ++index) {
        if (queues[index] == acc_async_sync)
          continue;
        if (isIdle(selection, queues[index], number))
          found = index;
        else
          anyBusy = true;
      }
      return found >= 0 || !anyBusy;
    });
    return found;
  });
}

} // namespace

int acc_async_test(int queue) { return testQueues({__func__}, queue, {}); }
int acc_async_test_device(int queue, int number) { return testQueues({__func__}, queue, number); }
int acc_async_test_all() { return testQueues({__func__}, {}, {}); }
int acc_async_test_all_device(int number) { return testQueues({__func__}, {}, number); }

void acc_wait(int queue) { waitForQueues({__func__}, queue, asyncSync); }
void acc_wait_device(int queue, int number) { waitForQueues({__func__}, queue, asyncSync, number); }
void acc_wait_async(int queue, int async) { waitForQueues({__func__}, queue, async); }
void acc_wait_device_async(int queue, int async, int number) {
  waitForQueues({__func__}, queue, async, number);
}
void acc_wait_all() { waitForQueues({__func__}, {}, asyncSync); }
void acc_wait_all_device(int number) { waitForQueues({__func__}, {}, asyncSync, number); }
void acc_wait_all_async(int async) { waitForQueues({__func__}, {}, async); }
void acc_wait_all_device_async(int async, int number) {
  waitForQueues({__func__}, {}, async, number);
}
void acc_async_wait(int queue) { acc_wait(queue); }
void acc_async_wait_all() { acc_wait_all(); }

int acc_wait_any(int count, int queues[]) { return waitForAny({__func__}, count, queues, {}); }
int acc_wait_any_device(int count, int queues[], int number) {
  return waitForAny({__func__}, count, queues, number);
}

int acc_get_default_async() {
  return Routine{__func__}.runBody(
      [](DeviceSelection &selection) { return static_cast<int>(selection.getDefaultAsync()); });
}

void acc_set_default_async(int async) {
  Routine{__func__}.runBody([&](DeviceSelection &selection) { selection.setDefaultAsync(async); });
}

void *acc_get_cuda_stream(int async) {
  return Routine{__func__}.runBody([&](DeviceSelection &selection) {
    return selection.getType() == DeviceKind::Nvidia
               ? selection.getStream(*selection.getAccelerator(), async).getNativeHandle()
               : nullptr;
  });
}
