// Keeps host and device memory coherent when host code runs inside a compute construct: serial code
// between nests, calls, inspectors, and nests that run on the CPU.
#pragma once

#include "host/launch/LaunchContext.h"

namespace loopgrid {

// These implement `loopgrid_read`, `loopgrid_write` and `loopgrid_flush`.
void readCoherently(LaunchContext &context, char *destination, Range range, bool isSpeculative);
void writeCoherently(LaunchContext &context, Range range, const char *source);
void flushForHostCall(LaunchContext &context, bool mayWrite);
/// Implements `loopgrid_await_output`.
void awaitKernelOutput(LaunchContext &context);

/// Updates the host copy of `operand`; with `includeIndirect`, also of its pointers' targets.
void syncOperandToHost(LaunchContext &context, const Operand &operand, bool includeIndirect);
/// Marks the bytes that `operand` writes as host-dirty. Call `syncOperandToHost` first.
void recordHostWrite(LaunchContext &context, const Operand &operand, bool includeIndirect);
/// For host code that may dereference any pointer: stages all other present data in host memory,
/// until `commitStagedData` or `flushHostWrites`. Call `recordHostWrite` first.
void stagePresentData(LaunchContext &context);
void commitStagedData(LaunchContext &context);
/// Copies the host-dirty present data to the device.
void flushHostWrites(LaunchContext &context);

/// Writes back the implicit data and frees its device buffers.
void releaseImplicitData(LaunchContext &context);

} // namespace loopgrid
