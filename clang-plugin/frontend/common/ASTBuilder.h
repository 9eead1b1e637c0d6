// Builds statements and expressions for code generation. Semantic analysis has already run, so
// nodes are created directly, and operands must have the types that their operators require.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/Stmt.h>

#include <vector>

namespace loopgrid {

/// Builds a compound statement whose nodes all have one source location. Expressions may be shared.
class ASTBuilder {
public:
  ASTBuilder(clang::FunctionDecl &function, clang::SourceLocation location)
      : context(function.getASTContext()), function(function), location(location) {}

  /// Returns an empty builder with the same location.
  [[nodiscard]] ASTBuilder createNested() const { return {function, location}; }

  void addStatement(clang::Stmt *statement);
  void addIf(clang::Expr *condition, const ASTBuilder &then);
  void addWhile(clang::Expr *condition, const ASTBuilder &body);
  [[nodiscard]] clang::CompoundStmt *createCompound() const;

  /// Declares a variable, whose `initializer` may be null, and returns it as an lvalue.
  clang::Expr *declareVariable(clang::QualType type, clang::Expr *initializer);
  /// Declares a `void *` whose address is passed to the C function `cleanup` at scope exit.
  clang::Expr *declareGuard(llvm::StringRef cleanup, clang::Expr *initializer);
  /// Evaluates `expression` once at the insertion point. Integer constants are folded.
  clang::Expr *evaluateOnce(clang::Expr *expression);

  /// A call of a C function that does not throw, declared with the types of `arguments`.
  [[nodiscard]] clang::Expr *createCall(llvm::StringRef symbol, clang::QualType resultType,
                                        llvm::ArrayRef<clang::Expr *> arguments) const;
  void addCall(llvm::StringRef symbol, llvm::ArrayRef<clang::Expr *> arguments) {
    addStatement(createCall(symbol, context.VoidTy, arguments));
  }

  [[nodiscard]] clang::Expr *getInt64(int64_t number) const;
  template <typename Number>
  [[nodiscard]] clang::Expr *getUInt32(Number number) const {
    return getInteger(static_cast<uint32_t>(number), context.UnsignedIntTy);
  }
  [[nodiscard]] clang::Expr *getString(llvm::StringRef text) const;
  [[nodiscard]] clang::Expr *getNull() const;
  [[nodiscard]] clang::Expr *createDeclRef(clang::ValueDecl &declaration) const;
  [[nodiscard]] clang::Expr *getFunctionPointer(clang::FunctionDecl &callee) const;
  /// The size of `type` as an `int64`. A variable-length array has its size at declaration.
  [[nodiscard]] clang::Expr *createSizeOf(clang::QualType type) const;

  [[nodiscard]] clang::Expr *createCast(clang::Expr *operand, clang::QualType type,
                                        clang::CastKind kind) const;
  /// `operand` as an rvalue.
  [[nodiscard]] clang::Expr *createRValue(clang::Expr *operand) const;
  [[nodiscard]] clang::Expr *castToInt64(clang::Expr *integer) const;
  /// `type` is an integer or real floating type.
  [[nodiscard]] clang::Expr *castInteger(clang::Expr *integer, clang::QualType type) const;
  [[nodiscard]] clang::Expr *castToVoidPointer(clang::Expr *pointer) const;
  [[nodiscard]] clang::Expr *createAddressOf(clang::Expr *lvalue) const;
  [[nodiscard]] clang::Expr *createDeref(clang::Expr *pointer) const;
  /// The result has the type of `left`, also for comparisons.
  [[nodiscard]] clang::Expr *createBinary(clang::Expr *left, clang::BinaryOperatorKind op,
                                          clang::Expr *right) const;
  /// A comparison or a logical operator, whose result is an `int`.
  [[nodiscard]] clang::Expr *createCompare(clang::Expr *left, clang::BinaryOperatorKind op,
                                           clang::Expr *right) const;
  [[nodiscard]] clang::Expr *createSelect(clang::Expr *condition, clang::Expr *ifTrue,
                                          clang::Expr *ifFalse) const;
  /// 1 or 0, as an `int64`, for a `condition` of any scalar type.
  [[nodiscard]] clang::Expr *createTruthValue(clang::Expr *condition) const {
    return createSelect(condition, getInt64(1), getInt64(0));
  }

  clang::ASTContext &context;
  clang::FunctionDecl &function;
  const clang::SourceLocation location;

private:
  [[nodiscard]] clang::Expr *getInteger(int64_t number, clang::QualType type) const;
  [[nodiscard]] clang::Expr *wrapInCleanups(clang::Expr *expression) const;

  std::vector<clang::Stmt *> statements;
};

/// Creates a prototyped function declaration that is invisible to name lookup.
clang::FunctionDecl *declareFunction(clang::DeclContext &scope, llvm::StringRef name,
                                     clang::QualType type, clang::StorageClass storage);

/// Like `declareFunction`, for the external function whose linkage name is `symbol`.
clang::FunctionDecl *declareSymbol(clang::ASTContext &context, llvm::StringRef symbol,
                                   clang::QualType type);

} // namespace loopgrid
