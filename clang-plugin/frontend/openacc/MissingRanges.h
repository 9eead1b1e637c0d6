// Diagnoses `copy(a[n])` and `exit data copyout(p)` where `a[0:n]` and `p[0:n]` are meant. They
// name one element and the pointer itself, which is valid if the program uses just that object.
#pragma once

namespace clang {
class FunctionDecl;
} // namespace clang

namespace loopgrid {

/// The body of `function` must not have been rewritten yet.
void checkMissingRanges(clang::FunctionDecl &function);

} // namespace loopgrid
