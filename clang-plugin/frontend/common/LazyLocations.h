// Avoids the cost of debug locations in files that have no directive.
//
// The IR stages need debug locations, which must be enabled before the first pragma is parsed.
// Tracking them adds up to 20% to the compile time. So until then, each function is marked
// `nodebug`. A function that is emitted by that time has no locations, and a diagnostic about it
// points at its call site.
#pragma once

#include <vector>

namespace clang {
class Decl;
class FunctionDecl;
} // namespace clang

namespace loopgrid {

class LazyLocations {
public:
  /// Marks `declaration` `nodebug` if it is a function definition. Recurses into namespaces.
  void disableLocations(clang::Decl &declaration);
  /// Removes the attributes that `disableLocations` added.
  void restoreLocations();

private:
  std::vector<clang::FunctionDecl *> markedFunctions;
};

} // namespace loopgrid
