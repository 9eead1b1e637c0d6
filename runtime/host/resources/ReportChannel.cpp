#include "host/resources/ReportChannel.h"

#include "host/backends/common/Cleanup.h"
#include "host/diagnostics/KernelFailure.h"
#include "host/diagnostics/Messages.h"

#include <chrono>
#include <cstring>

namespace loopgrid {
namespace {

/// This much output is buffered until `flushReports`, to order it reproducibly with the host's.
constexpr size_t maxPendingBytes = size_t{8} << 20U;

} // namespace

ReportChannel::ReportChannel(Device &device, Address locks)
    : device(device),
      buffer(new (device.allocateHostMemory(sizeof(abi::ReportBuffer))) abi::ReportBuffer) {
  buffer->locks = reinterpret_cast<uint32_t *>(toPointer(locks));
  buffer->channel = this;
  buffer->failure.front() = '\0';
  buffer->portStates.fill(0);
  if (device.runsKernelsOnCallingThread())
    return;
  const SignalBlocker signalBlocker;
  serviceThread = std::jthread([this](const std::stop_token &stopToken) {
    try {
      runServiceThread(stopToken);
    } catch (const std::exception &error) {
      reportFatalError(error);
    }
  });
}

ReportChannel::~ReportChannel() {
  if (serviceThread.joinable()) {
    serviceThread.request_stop();
    activateChannel();
    serviceThread.join();
  }
  tryCleanup([&] { device.freeHostMemory(buffer); });
}

abi::ReportBuffer *ReportChannel::activateChannel() {
  launchErrno = programErrno;
  hasKernels = true;
  hasKernels.notify_one();
  return buffer;
}

void ReportChannel::flushReports() {
  if (!hasKernels.exchange(false))
    return;
  {
    const std::lock_guard lock(outputMutex);
    writeOutput();
  }
  if (buffer->failure.front() == '\0')
    return;
  const std::string text = buffer->failure.data();
  buffer->failure.front() = '\0';
  throw KernelFailure(text, buffer->failureStatus);
}

void ReportChannel::runServiceThread(const std::stop_token &stopToken) {
  using namespace std::chrono_literals;
  constexpr auto spinDuration = 200us;
  constexpr auto recentDuration = 50ms;
  constexpr uint32_t revisitInterval = 256;

  auto lastPacketTime = std::chrono::steady_clock::time_point();
  uint32_t lastPort = 0;
  while (!stopToken.stop_requested()) {
    bool hasServed = false;
    for (uint32_t port = 0; port < abi::portCount; ++port) {
      // A wave reuses its port, so a serial kernel need not wait for a whole scan.
      if (port % revisitInterval == 0)
        hasServed |= servePort(lastPort);
      if (std::atomic_ref(buffer->portStates[port]).load(std::memory_order_relaxed) != 0) {
        hasServed |= servePort(port);
        lastPort = port;
      }
    }
    const auto now = std::chrono::steady_clock::now();
    if (hasServed)
      lastPacketTime = now;
    if (now - lastPacketTime < spinDuration)
      continue;
    // Sleeping first limits how often short kernels that never print wake this thread.
    std::this_thread::sleep_for(now - lastPacketTime < recentDuration ? 50us : 1000us);
    hasKernels.wait(false);
  }
}

bool ReportChannel::servePort(uint32_t port) {
  const std::atomic_ref state(buffer->portStates[port]);
  const uint32_t packet = state.load(std::memory_order_acquire);
  if (packet == 0)
    return false;
  auto &mailbox = buffer->mailboxes[port];
  const uint32_t wordCount = packet & ~(abi::MorePackets | abi::LastPacket);
  exchanges[port].message.append_range(std::span(mailbox).first(wordCount));
  if ((packet & abi::LastPacket) != 0) {
    const abi::Reply reply = processMessage(port);
    std::memcpy(mailbox.data(), &reply, sizeof reply);
  }
  state.store(0, std::memory_order_release);
  return true;
}

abi::Reply ReportChannel::processMessage(uint32_t port) {
  auto &[message, call] = exchanges[port];
  message.push_back(0); // terminates a string that its precision truncated
  if (!call)
    call.emplace(message, launchErrno);
  const abi::Reply reply = call->resumeCall(message);
  message.clear();
  if (reply.action == abi::Reply::Action::Return) {
    queueOutput(call->takeOutput());
    call.reset();
  }
  return reply;
}

void ReportChannel::queueOutput(KernelOutput output) {
  const std::lock_guard lock(outputMutex);
  pendingBytes += sizeof output + output.text.size();
  pendingOutput.push_back(std::move(output));
  // The program may hold the lock of `stdout` while it waits for the kernel.
  if (pendingBytes > maxPendingBytes && ftrylockfile(stdout) == 0) {
    writeOutput();
    funlockfile(stdout);
  }
}

void ReportChannel::writeOutput() {
  for (const auto &[kind, stream, text] : pendingOutput)
    if (kind == abi::PrintKind::Fflush)
      std::fflush(stream);
    else
      std::fwrite(text.data(), 1, text.size(), stream);
  pendingOutput.clear();
  pendingBytes = 0;
}

} // namespace loopgrid

void loopgrid_sim_serve_port(loopgrid::abi::ReportBuffer *buffer, uint32_t port) noexcept {
  static_cast<loopgrid::ReportChannel *>(buffer->channel)->servePort(port);
}
