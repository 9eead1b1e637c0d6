// The functions that a kernel may call although the translation unit has no body for them.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <optional>

namespace llvm {
class CallBase;
class Function;
class Instruction;
} // namespace llvm

namespace loopgrid {

enum class DeviceFunction : uint8_t {
  Pure,           ///< libm and complex arithmetic, ignoring `errno`, and `abs`
  WritesPointers, ///< libm with output parameters: `modf`, `frexp`, `sincos`, ...
  Query,          ///< `acc_on_device` and <loopgrid/mapping.h>
  WaveOperation,  ///< from <loopgrid/reduce.h>
  BlockOperation,
  Print, ///< `printf`, `puts` and `putchar`
  Fail,  ///< `__assert_fail`, `abort`, `exit`, `std::__throw_*`, ...
};

/// Returns nothing for a user's function, whatever its name.
std::optional<DeviceFunction> classifyDeviceFunction(const llvm::Function &function);
/// Also returns nothing for a libm call that `accessesFloatEnvironment`.
std::optional<DeviceFunction> classifyDeviceFunction(const llvm::CallBase &call);

/// Returns true for arithmetic and libm calls under `FENV_ACCESS`, which use the rounding mode and
/// the exception flags of the thread that runs them.
bool accessesFloatEnvironment(const llvm::Instruction &instruction);

/// Returns true for a C library call whose result is constant in each thread and differs between
/// threads, such as `pthread_self()` and the address of `errno`.
bool isThreadQuery(const llvm::CallBase &call);

/// Returns true if `call` is declared to access no memory, but its result may depend on the thread
/// or the stack frame that makes it.
bool mayDependOnCaller(const llvm::CallBase &call);

/// Returns true if libm has a function called `name` that kernels can call.
bool isMathFunctionName(llvm::StringRef name);

/// Returns the `double` name of the real libm function `name`, such as `sin` for `sinf`.
std::optional<llvm::StringRef> findMathFunction(llvm::StringRef name);

} // namespace loopgrid
