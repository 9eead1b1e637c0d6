// Markers pass directives from the front end to the IR stages. They are calls to C functions that
// never throw and have no definition; canonicalization removes them. A compute construct becomes
//
//   void *c = loopgrid_open(...), *guard __attribute__((cleanup(loopgrid_close))) = c;
//   ...; loopgrid_enter(c);
//   { void *end __attribute__((cleanup(REGION_END))), *r = REGION(c, directive, &end);
//     PRIVATE(r, ...); REDUCTION(r, ...);
//     STATEMENT }
//
// and each `for` loop in it, or with a `loop` directive anywhere, becomes
//
//   { void *l = LOOP(...); PRIVATE(l, ...); REDUCTION(l, ...);
//     for (...) { ITERATION(l); BODY } }
//
// A marker's debug location is that of its directive, or of the loop if it has none.
#pragma once

#include "support/ReductionOperator.h"

#include <cstdint>

namespace loopgrid::marker {

/// void *(abi::Construct *, uint32_t directive, void **end)
inline constexpr const char *region = "__loopgrid_region";
/// void (void **end)
inline constexpr const char *regionEnd = "__loopgrid_region_end";
/// void *(uint32_t mode, uint32_t levels, uint32_t blocks, uint32_t threads, const char *index)
/// `blocks` and `threads` are non-zero on the outermost loop of an explicit mapping.
inline constexpr const char *loop = "__loopgrid_loop";
/// void (void *loop). Its debug location is that of the `for`.
inline constexpr const char *iteration = "__loopgrid_iteration";
/// void (void *scope, const char *name, void *base, int64_t offset, int64_t bytes, void *source)
/// `base` is the variable's address, or the pointer's value for a section of a pointer. `source` is
/// null, or for `firstprivate` the corresponding base of the initial values.
inline constexpr const char *privateCopy = "__loopgrid_private";
/// void (void *scope, const char *name, void *base, int64_t offset, int64_t bytes, uint32_t op,
///       uint32_t element, uint32_t elementBytes). `op` is a `ReductionOperator`.
inline constexpr const char *reduction = "__loopgrid_reduction";

/// Whether a loop's independence is proved or asserted. `collapse`, `tile` and `blocks`/`threads`
/// give each loop that they cover the same mode.
enum class ParallelismMode : uint32_t {
  None,        ///< no directive, in `acc parallel`: parallel if provably independent
  Auto,        ///< like `None`, but with a diagnostic if the loop stays serial
  Independent, ///< the user asserts that the iterations are independent
  Seq,         ///< `seq`, and every loop of `acc serial`
};

enum Level : uint32_t { Gang = 1, Worker = 2, Vector = 4 };

enum class ElementKind : uint32_t { Signed, Unsigned, Bool, Float, Complex, Other };

} // namespace loopgrid::marker
