// Registers the targets that a compiled object has code for.
#pragma once

/// Called for each `abi::Image::target` before the program's own static constructors, so that the
/// default device is one that can run the program.
extern "C" void loopgrid_register_target(const char *target) noexcept;
