// Replaces directives by runtime calls and markers. A subclass for each directive language finds
// that language's directives, and applies its implicit data attributes and execution model.
#pragma once

#include "frontend/common/Loops.h"
#include "frontend/common/NameAnnotator.h"
#include "frontend/common/RuntimeCalls.h"

namespace loopgrid {

class DirectiveEmitter {
public:
  explicit DirectiveEmitter(clang::FunctionDecl &function)
      : function(function), context(function.getASTContext()) {}
  virtual ~DirectiveEmitter() = default;

  void rewriteFunction();

protected:
  /// The state that a statement inherits from its enclosing directives.
  struct Scope {
    std::vector<clang::Stmt *> constructs; ///< outermost first
    const Directive *compute = nullptr;
    /// The compute construct's reductions, until a loop inherits them.
    llvm::ArrayRef<PrivateVariable> reductions;
    DefaultData defaultData = DefaultData::Implicit;
    std::vector<DeviceAlias> aliases;
    bool marksLoops = false; ///< inside a compute construct or a loop directive
  };

  /// Returns the replacement of `node`. An override handles the directives, and defers the rest.
  virtual clang::Stmt *rewriteNode(clang::Stmt &node, const Scope &scope);
  /// Emits the statement of a compute construct, with `createRegion`.
  virtual void addRegion(ASTBuilder &builder, clang::Expr *construct, const Directive &directive,
                         clang::Stmt &statement, const Scope &scope) = 0;
  /// The implicit private copy of the index of `loop`, if it needs one.
  virtual std::optional<PrivateVariable> privatizeIndex(ASTBuilder &builder,
                                                        const Directive &directive,
                                                        clang::Stmt &loop, const Scope &scope) = 0;

  /// Emits the runtime calls of `directive` around `statement`, which is null if it is standalone.
  void addConstruct(ASTBuilder &builder, const Directive &directive, clang::Stmt *statement,
                    Scope scope);
  /// Emits `statement` with the markers of `directive` on its associated loops.
  void addLoop(ASTBuilder &builder, const Directive &directive, clang::Stmt &statement,
               Scope scope);
  clang::Stmt *createRegion(const ASTBuilder &builder, clang::Expr *construct,
                            const Directive &directive, clang::Stmt &statement,
                            std::vector<PrivateVariable> privates, Scope scope);

  clang::FunctionDecl &function;
  clang::ASTContext &context;
  /// The markers of the loops that are associated with a directive.
  llvm::DenseMap<const clang::Stmt *, LoopMarkers> loopMarkers;

private:
  clang::Stmt &getMutableNode(clang::Stmt &node);
  clang::Stmt *rewriteChildren(clang::Stmt &node, const Scope &scope);
  clang::Stmt *rewriteLoop(clang::Stmt &statement, Scope scope);
  clang::Stmt *rewriteInsideLoop(clang::Stmt &statement, const Scope &scope);

  llvm::DenseSet<const clang::Stmt *> patternNodes;
  NameAnnotator names;
};

} // namespace loopgrid
