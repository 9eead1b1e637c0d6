// The device's side of the protocol in "abi/Report.h". The plugin generates the calls.
#include "abi/Report.h"

#include "device/Primitives.h"

#include <loopgrid/mapping.h>

#include <bit>

using namespace loopgrid::abi;

namespace {

bool tryLock(uint32_t *lock) {
  if (__atomic_exchange_n(lock, 1, __ATOMIC_RELAXED) != 0)
    return false;
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
  return true;
}

/// Holds a port's lock for its lifetime.
class Port {
public:
  explicit Port(ReportBuffer *buffer) : buffer(buffer), locks(buffer->locks) {
    const uint32_t row = loopgrid_block_id(2) * loopgrid_grid_size(1) + loopgrid_block_id(1);
    const uint32_t block = row * loopgrid_grid_size(0) + loopgrid_block_id(0);
    index = (block * loopgrid_wave_count() + loopgrid_wave_id()) % portCount;
#pragma nounroll
    while (!tryLock(locks + index))
      index = (index + 1) % portCount;
  }
  Port(const Port &) = delete;
  Port &operator=(const Port &) = delete;
  ~Port() { __atomic_store_n(locks + index, 0, __ATOMIC_RELEASE); }

  void appendWord(uint64_t word) {
    if (wordCount == mailboxWordCount)
      sendPacket(MorePackets);
    __atomic_store_n(&buffer->mailboxes[index][wordCount++], word, __ATOMIC_RELAXED);
  }

  /// See `Reply::Action::Load`. `elementBytes` is zero or a power of two.
  void appendBytes(const unsigned char *bytes, uint64_t byteCount, uint64_t elementBytes) {
    uint64_t word = 0;
    uint32_t elementBits = 0;
#pragma nounroll
    for (uint64_t offset = 0; offset < byteCount;) {
      const unsigned char byte = bytes[offset];
      word |= uint64_t{byte} << (offset % sizeof word * 8);
      elementBits |= byte;
      ++offset;
      if ((offset & (elementBytes - 1)) == 0) {
        byteCount = elementBits == 0 ? offset : byteCount;
        elementBits = 0;
      }
      if (offset % sizeof word == 0 || offset == byteCount) {
        appendWord(word);
        word = 0;
      }
    }
  }

  Reply sendMessage() {
    sendPacket(LastPacket);
    return std::bit_cast<Reply>(std::array{loadWord(0), loadWord(1), loadWord(2)});
  }

private:
  [[nodiscard]] uint64_t loadWord(uint32_t wordIndex) const {
    return __atomic_load_n(&buffer->mailboxes[index][wordIndex], __ATOMIC_RELAXED);
  }

  void sendPacket(PortFlag flag) {
    uint32_t *state = &buffer->portStates[index];
    __atomic_store_n(state, flag | wordCount, __ATOMIC_RELEASE);
#pragma nounroll
    do
      loopgrid_target_yield_to_host(buffer, index);
    while (__atomic_load_n(state, __ATOMIC_ACQUIRE) != 0);
    wordCount = 0;
  }

  ReportBuffer *buffer;
  uint32_t *locks;
  uint32_t index = 0;
  uint32_t wordCount = 0;
};

int32_t callHost(ReportBuffer *buffer, const unsigned char *format, const uint64_t *words) {
  Port port(buffer);
  const uint64_t *arguments = words + 1;
  const uint32_t argumentCount = std::bit_cast<PrintHeader>(words[0]).argumentCount;
#pragma nounroll
  for (uint32_t index = 0; index <= argumentCount; ++index)
    port.appendWord(words[index]);

  Reply reply{.action = Reply::Action::Load, .elementBytes = 1, .value = UINT64_MAX};
#pragma nounroll
  for (auto *address = const_cast<unsigned char *>(format); reply.action != Reply::Action::Return;
       address = std::bit_cast<unsigned char *>(arguments[reply.argumentIndex])) {
    if (reply.action == Reply::Action::Load)
      port.appendBytes(address, reply.value, reply.elementBytes);
    else
#pragma nounroll
      for (uint64_t offset = 0; offset < reply.elementBytes; ++offset)
        address[offset] = reply.value >> (offset * 8);
    reply = port.sendMessage();
  }
  return static_cast<int32_t>(reply.value);
}

} // namespace

extern "C" {

/// `words` holds a `PrintHeader` and the arguments. Returns the result of the host's call.
int32_t loopgrid_report_print(ReportBuffer *buffer, const unsigned char *format,
                              const uint64_t *words) {
  // Lanes call one at a time, since a lane that holds a port could be descheduled while another
  // lane of its wave spins. The barrier is convergent, so the optimizer keeps the call in the loop.
  const uint64_t activeLanes = loopgrid_target_active_mask();
  int32_t result = 0;
#pragma nounroll
  for (uint64_t lanes = activeLanes; lanes != 0; lanes &= lanes - 1) {
    if (static_cast<uint32_t>(std::countr_zero(lanes)) == loopgrid_lane_id())
      result = callHost(buffer, format, words);
    loopgrid_target_wave_barrier(activeLanes);
  }
  return result;
}

/// `text` is shorter than `failureBytes`. The caller then leaves the kernel.
void loopgrid_report_failure(ReportBuffer *buffer, const char *text, int32_t status) {
  if (__atomic_exchange_n(buffer->locks + portCount, 1, __ATOMIC_RELAXED) == 0) {
    buffer->failureStatus = status;
    char *to = buffer->failure.data();
#pragma nounroll
    do
      *to++ = *text;
    while (*text++ != '\0');
  }
  loopgrid_target_abandon();
}
}
