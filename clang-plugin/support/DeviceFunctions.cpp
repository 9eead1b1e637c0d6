#include "support/DeviceFunctions.h"

#include "support/Attributes.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/IntrinsicInst.h>

#include <array>

using namespace llvm;

namespace loopgrid {
namespace {

// Each name in the first three tables also matches its `float` variant.
constexpr auto realMath = std::to_array<StringLiteral>(
    {"acos",      "acosh",    "asin",      "asinh",     "atan",  "atan2",     "atanh", "cbrt",
     "ceil",      "copysign", "cos",       "cosh",      "erf",   "erfc",      "exp",   "exp10",
     "exp2",      "expm1",    "fabs",      "fdim",      "floor", "fma",       "fmax",  "fmin",
     "fmod",      "hypot",    "ilogb",     "j0",        "j1",    "jn",        "ldexp", "lgamma",
     "llrint",    "llround",  "log",       "log10",     "log1p", "log2",      "logb",  "lrint",
     "lround",    "nan",      "nearbyint", "nextafter", "pow",   "remainder", "rint",  "round",
     "roundeven", "scalbln",  "scalbn",    "sin",       "sinh",  "sqrt",      "tan",   "tanh",
     "tgamma",    "trunc",    "y0",        "y1",        "yn"});

constexpr auto pointerMath = std::to_array<StringLiteral>({"frexp", "modf", "remquo", "sincos"});

constexpr auto complexMath = std::to_array<StringLiteral>(
    {"cabs", "cacos", "cacosh", "carg", "casin", "casinh", "catan", "catanh", "ccos", "ccosh",
     "cexp", "clog", "cpow", "cproj", "csin", "csinh", "csqrt", "ctan", "ctanh"});

constexpr auto otherPure =
    std::to_array<StringLiteral>({"abs", "labs", "llabs", "__mulsc3", "__muldc3", "__divsc3",
                                  "__divdc3", "__fpclassify", "__fpclassifyf"});

constexpr auto queries = std::to_array<StringLiteral>(
    {"acc_on_device", "loopgrid_block_id", "loopgrid_grid_size", "loopgrid_kernel_size",
     "loopgrid_thread_id", "loopgrid_block_size", "loopgrid_thread_rank", "loopgrid_block_threads",
     "loopgrid_is_main_thread", "loopgrid_is_spmd", "loopgrid_wave_size", "loopgrid_wave_count",
     "loopgrid_wave_id", "loopgrid_lane_id", "loopgrid_active_mask", "loopgrid_lanes_below",
     "loopgrid_lanes_above", "loopgrid_is_wave_leader"});

constexpr auto printNames =
    std::to_array<StringLiteral>({"printf", "__printf_chk", "puts", "putchar"});

constexpr auto failures = std::to_array<StringLiteral>(
    {"__assert_fail", "abort", "exit", "_Exit", "_exit", "quick_exit", "__cxa_throw",
     "__cxa_throw_bad_array_new_length", "__cxa_bad_cast", "_ZSt9terminatev", "llvm.trap",
     "llvm.debugtrap", "llvm.ubsantrap"});

constexpr auto threadQueries = std::to_array<StringLiteral>(
    {"pthread_self", "thrd_current", "__errno_location", "__h_errno_location", "__ctype_b_loc",
     "__ctype_tolower_loc", "__ctype_toupper_loc", "__res_state", "__cxa_get_globals",
     "__cxa_get_globals_fast"});

std::optional<StringRef> findFloatOrDoubleName(ArrayRef<StringLiteral> table, StringRef name) {
  // Tries the whole name first, since `erf` and `modf` are `double` functions.
  if (is_contained(table, name) || (name.consume_back("f") && is_contained(table, name)))
    return name;
  return std::nullopt;
}

/// Returns true for the functions through which libstdc++ and libc++ throw or assert.
bool isLibraryFailure(StringRef name) {
  return (name.starts_with("_ZSt") || name.starts_with("_ZNSt") || name.starts_with("_ZNKSt")) &&
         (name.contains("__throw_") || name.contains("__glibcxx_assert_fail") ||
          name.contains("__libcpp_verbose_abort"));
}

std::optional<DeviceFunction> classifyName(StringRef name) {
  if (findFloatOrDoubleName(realMath, name) || findFloatOrDoubleName(complexMath, name) ||
      is_contained(otherPure, name))
    return DeviceFunction::Pure;
  if (findFloatOrDoubleName(pointerMath, name))
    return DeviceFunction::WritesPointers;
  if (is_contained(queries, name))
    return DeviceFunction::Query;
  if (name.starts_with("loopgrid_reduce_block_"))
    return DeviceFunction::BlockOperation;
  if (name.starts_with("loopgrid_reduce_"))
    return DeviceFunction::WaveOperation;
  if (is_contained(printNames, name))
    return DeviceFunction::Print;
  if (is_contained(failures, name) || isLibraryFailure(name))
    return DeviceFunction::Fail;
  return std::nullopt;
}

bool isMath(std::optional<DeviceFunction> kind) {
  return kind == DeviceFunction::Pure || kind == DeviceFunction::WritesPointers;
}

std::optional<DeviceFunction> classifyCallee(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  return callee ? classifyDeviceFunction(*callee) : std::nullopt;
}

} // namespace

std::optional<StringRef> findMathFunction(StringRef name) {
  if (auto found = findFloatOrDoubleName(realMath, name))
    return found;
  return findFloatOrDoubleName(pointerMath, name);
}

bool isMathFunctionName(StringRef name) { return isMath(classifyName(name)); }

std::optional<DeviceFunction> classifyDeviceFunction(const Function &function) {
  if (function.hasFnAttribute(userFunctionAttribute))
    return std::nullopt;
  const std::optional<DeviceFunction> kind = classifyName(function.getName());
  // The library headers define `putchar` and some of the functions that throw, as inline functions.
  const bool isFromLibrary = function.isDeclaration() || isLibraryFailure(function.getName()) ||
                             (function.hasAvailableExternallyLinkage() && !isMath(kind));
  return isFromLibrary ? kind : std::nullopt;
}

std::optional<DeviceFunction> classifyDeviceFunction(const CallBase &call) {
  return accessesFloatEnvironment(call) ? std::nullopt : classifyCallee(call);
}

bool accessesFloatEnvironment(const Instruction &instruction) {
  if (const auto *operation = dyn_cast<ConstrainedFPIntrinsic>(&instruction))
    return operation->getExceptionBehavior() == fp::ebStrict;
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && call->isStrictFP() && isMath(classifyCallee(*call)) &&
         any_of(call->args(),
                [](const Value *value) { return value->getType()->isFPOrFPVectorTy(); });
}

bool isThreadQuery(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  return callee && callee->isDeclaration() && call.arg_empty() &&
         (callee->getIntrinsicID() == Intrinsic::thread_pointer ||
          is_contained(threadQueries, callee->getName()));
}

bool mayDependOnCaller(const CallBase &call) {
  if (isa<IntrinsicInst>(call))
    return is_contained({Intrinsic::frameaddress, Intrinsic::returnaddress,
                         Intrinsic::addressofreturnaddress, Intrinsic::sponentry},
                        call.getIntrinsicID());
  // Libraries declare accessors of thread-local data `const`, as glibc does for `errno`.
  return call.doesNotAccessMemory() && !classifyCallee(call) &&
         (call.arg_empty() || call.getType()->isPointerTy());
}

} // namespace loopgrid
