// The protocol through which kernels print and fail.
//
// A print is a remote procedure call. A wave locks a free port, sends packets through the port's
// mailbox, and waits for the host's reply to each. So nothing is buffered on the device, and a wave
// that holds a port waits only for the host. Locks are in device memory; host memory is accessed by
// loads and stores alone, which need no PCIe atomics.
#pragma once

#include "abi/Construct.h"

#include <array>
#include <cstdint>

namespace loopgrid::abi {

/// More than the waves that are resident on any GPU, so no wave waits for another's port.
inline constexpr uint32_t portCount = 16384;
inline constexpr uint32_t mailboxWordCount = 32;

/// A port's state is zero while the device owns the mailbox. To send a packet, the device stores
/// the packet's word count and one of these flags. The host stores zero when it has read the packet
/// and, after the `LastPacket` of a message, has written a `Reply` to the mailbox.
enum PortFlag : uint32_t { MorePackets = 1U << 8U, LastPacket = 1U << 9U };

enum class PrintKind : uint32_t {
  Printf,  ///< the values follow the format; the stream is unused
  Fprintf, ///< the same, to the stream
  Fwrite,  ///< the values are the address and the byte count
  Fflush,
};

/// A call's first message is a `PrintHeader`, the argument words, and the NUL-terminated format.
/// Argument 0 is the host's `FILE *`, and the values follow.
struct PrintHeader {
  PrintKind kind;
  uint32_t argumentCount;
};

/// Each reply but `Return` is answered by one message.
struct Reply {
  enum class Action : uint32_t {
    /// Send at most `value` bytes from the address in `argumentIndex`. If `elementBytes` is not
    /// zero, stop after the first element that is zero.
    Load,
    /// Store the low `elementBytes` bytes of `value` at that address, and send an empty message.
    Store,
    Return, ///< `value` is the call's result
  };

  Action action;
  uint32_t argumentIndex = 0;
  uint64_t elementBytes = 0;
  uint64_t value = 0;
};

/// The first character of a failure's text. A located message follows, which may be empty.
enum class FailureKind : char {
  Error = '1', ///< an exception, which cannot leave a kernel
  Abort,
  Trap,
  /// The message is followed by the condition, file and function. The status is the line.
  Assertion,
  Exit,
  QuickExit,
  ImmediateExit,
};
inline constexpr char failureFieldSeparator = '\x1f';
inline constexpr uint32_t failureBytes = 8192;

/// In host memory that the device maps, at `ReportSlot`.
struct ReportBuffer {
  /// Device memory, initially zero: a lock for each port, then one for `failure`.
  uint32_t *locks;
  void *channel; ///< the host's `ReportChannel`
  int32_t failureStatus;
  std::array<char, failureBytes> failure; ///< empty until a thread fails
  std::array<uint32_t, portCount> portStates;
  std::array<std::array<uint64_t, mailboxWordCount>, portCount> mailboxes;
};

} // namespace loopgrid::abi

#pragma GCC visibility push(default)
extern "C" {

/// Precedes host output inside a compute construct. Waits for the construct's kernels that may
/// print or fail, and writes their output.
void loopgrid_await_output(loopgrid::abi::Construct *construct) noexcept;

/// A simulator runs kernels on the launching thread, which serves their packets through this call.
void loopgrid_sim_serve_port(loopgrid::abi::ReportBuffer *buffer, uint32_t port) noexcept;
}
#pragma GCC visibility pop
