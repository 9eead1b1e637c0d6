// Adds and removes the `nodebug` attributes.
#include "frontend/common/LazyLocations.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>

using namespace clang;

namespace loopgrid {

void LazyLocations::disableLocations(Decl &declaration) {
  if (isa<NamespaceDecl, LinkageSpecDecl>(declaration))
    for (Decl *member : cast<DeclContext>(declaration).decls())
      disableLocations(*member);
  auto *function = dyn_cast<FunctionDecl>(&declaration);
  if (!function || !function->doesThisDeclarationHaveABody() || function->isDependentContext() ||
      function->hasAttr<NoDebugAttr>())
    return;
  function->addAttr(NoDebugAttr::CreateImplicit(function->getASTContext()));
  markedFunctions.push_back(function);
}

void LazyLocations::restoreLocations() {
  for (FunctionDecl *function : markedFunctions)
    function->dropAttr<NoDebugAttr>();
  markedFunctions.clear();
}

} // namespace loopgrid
