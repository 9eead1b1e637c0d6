// Runs the device's side of the print protocol on host threads, against the real service thread.
#include "host/resources/ReportChannel.h"

#include "FakeDevice.h"
#include "device/Report.cpp" // NOLINT(bugprone-suspicious-include): it is otherwise only bitcode
#include "host/diagnostics/KernelFailure.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <format>
#include <sstream>

// Each thread is a wave of one lane. All are in block 0, so they compete for the same port.
uint64_t loopgrid_target_active_mask() { return 1; }
void loopgrid_target_wave_barrier(uint64_t /*mask*/) {}
void loopgrid_target_abandon() {}
void loopgrid_target_yield_to_host(void * /*reportBuffer*/, uint32_t /*port*/) {
  std::this_thread::yield();
}

namespace loopgrid {
namespace {

class Report : public testing::Test {
protected:
  int callPrintf(const char *format, const std::vector<uint64_t> &values) const {
    const abi::PrintHeader header{abi::PrintKind::Printf, static_cast<uint32_t>(values.size() + 1)};
    std::vector<uint64_t> words{std::bit_cast<uint64_t>(header), 0};
    words.append_range(values);
    return loopgrid_report_print(buffer, reinterpret_cast<const unsigned char *>(format),
                                 words.data());
  }

  std::string deliverOutput() {
    testing::internal::CaptureStdout();
    channel.flushReports();
    buffer = channel.activateChannel();
    return testing::internal::GetCapturedStdout();
  }

  std::string formatText(const char *format, const std::vector<uint64_t> &values) {
    callPrintf(format, values);
    return deliverOutput();
  }

  FakeDevice device;
  std::vector<char> locks = std::vector<char>(ReportChannel::lockBytes);
  ReportChannel channel{device, toAddress(locks.data())};
  abi::ReportBuffer *buffer = channel.activateChannel();
};

TEST_F(Report, LengthModifierSelectsTheLowBits) {
  const uint64_t ones = ~uint64_t{0};
  EXPECT_EQ(formatText("%hhx %hx %x %lx %d %w16x", {ones, ones, ones, ones, ones, ones}),
            "ff ffff ffffffff ffffffffffffffff -1 ffff");
}

TEST_F(Report, NegativeStarMeansLeftAlignedOrNoPrecision) {
  EXPECT_EQ(formatText("[%*d] %.*f", {uint64_t(-3), 7, uint64_t(-1), std::bit_cast<uint64_t>(0.5)}),
            "[7  ] 0.500000");
}

TEST_F(Report, MissingValuesAreZeroAndAccessNoMemory) {
  EXPECT_EQ(formatText("%d %d %s%n %9$d", {1}), "1 0 (null) 0");
}

TEST_F(Report, IncompleteConversionIsAnError) {
  EXPECT_EQ(callPrintf("100%", {}), -1);
  EXPECT_EQ(deliverOutput(), "100");
}

TEST_F(Report, StringsOfEveryLengthCrossPacketBoundaries) {
  constexpr size_t mailboxBytes = abi::mailboxWordCount * sizeof(uint64_t);
  for (size_t length = mailboxBytes - 9; length <= mailboxBytes + 9; ++length) {
    const std::string text(length, 'x');
    EXPECT_EQ(formatText("%s|", {toAddress(text.c_str())}), text + "|");
    EXPECT_EQ(formatText("%.*s|", {length - 1, toAddress(text.c_str())}), text.substr(1) + "|");
  }
}

TEST_F(Report, ConcurrentCallsAreAtomicAndOrderedPerThread) {
  constexpr uint64_t threadCount = 4, callCount = 20;
  const std::string padding(300, '.');
  {
    std::vector<std::jthread> threads;
    threads.reserve(threadCount);
    for (uint64_t thread = 0; thread < threadCount; ++thread)
      threads.emplace_back([&, thread] {
        for (uint64_t call = 0; call < callCount; ++call)
          callPrintf("%d %s %d\n", {thread, toAddress(padding.c_str()), call});
      });
  }
  std::array<uint64_t, threadCount> nextCall{};
  std::istringstream lines(deliverOutput());
  for (std::string line; std::getline(lines, line);) {
    const size_t thread = line.front() - '0';
    EXPECT_EQ(line, std::format("{} {} {}", thread, padding, nextCall.at(thread)++));
  }
  EXPECT_EQ(std::ranges::count(nextCall, callCount), threadCount);
}

TEST_F(Report, OnlyTheFirstFailureIsDeliveredAndOnlyOnce) {
  const std::string kind(1, static_cast<char>(abi::FailureKind::Error));
  loopgrid_report_failure(buffer, (kind + "a.c:3: first %s").c_str(), 0);
  loopgrid_report_failure(buffer, (kind + "a.c:4: second").c_str(), 0);
  try {
    channel.flushReports();
    ADD_FAILURE() << "deliver did not throw";
  } catch (const KernelFailure &failure) {
    EXPECT_STREQ(failure.what(), "a.c:3: first %s");
  }
  channel.activateChannel();
  EXPECT_NO_THROW(channel.flushReports());
}

} // namespace
} // namespace loopgrid
