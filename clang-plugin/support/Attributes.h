// The function attributes that pass information from one stage to a later one.
#pragma once

namespace loopgrid {

/// Marks a function, or its declaration, that has an `acc routine` directive.
inline constexpr const char *routineAttribute = "loopgrid-routine";

/// Marks the declaration of a user's function that has the name of a libm function.
inline constexpr const char *userFunctionAttribute = "loopgrid-user-function";

/// Marks a function that contains a compute construct. Its launches and CPU kernels inherit it.
inline constexpr const char *hasNestsAttribute = "loopgrid-has-nests";

/// On a kernel: the maximum block size of its launches.
inline constexpr const char *maxThreadsAttribute = "loopgrid-max-threads";
/// Optional: the minimum number of resident blocks per compute unit, which limits register use.
inline constexpr const char *minBlocksAttribute = "loopgrid-min-blocks";

} // namespace loopgrid
