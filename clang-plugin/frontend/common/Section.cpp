// Lowers variables and array sections to addresses, offsets and sizes.
#include "frontend/common/Section.h"

#include "frontend/common/ASTUtils.h"
#include "frontend/common/Diagnostics.h"

#include <clang/AST/ExprCXX.h>

using namespace clang;

namespace loopgrid {
namespace {

/// Whether `node` is the 0 that a front end substitutes for the length in `a[LOWER:]`.
bool isOmittedLength(const ASTContext &context, const Stmt &node) {
  return isa<IntegerLiteral>(node) && getOriginalSpelling(context, node.getBeginLoc()) == "]";
}

/// The parenthesized `f()` of a section `f()[LOWER:LENGTH]` if `node` is its substitute; or null.
Expr *unwrapComputedPointer(Stmt &node) {
  auto *member = dyn_cast<MemberExpr>(&node);
  if (!member ||
      getOriginalSpelling(member->getMemberDecl()->getASTContext(), member->getMemberLoc()) != "[")
    return nullptr;
  return cast<CStyleCastExpr>(member->getBase()->IgnoreParenImpCasts())->getSubExprAsWritten();
}

struct OriginalSpellingPrinter final : PrinterHelper {
  explicit OriginalSpellingPrinter(const ASTContext &context) : context(context) {}
  bool handledStmt(Stmt *node, raw_ostream &stream) override {
    const Expr *pointer = unwrapComputedPointer(*node);
    if (pointer)
      stream << printExpression(context, *cast<ParenExpr>(pointer)->getSubExpr());
    return pointer || isOmittedLength(context, *node);
  }
  const ASTContext &context;
};

/// The `[LOWER:LENGTH]` subscripts of `variable`, outermost dimension first.
SmallVector<ArraySectionExpr *> getRanges(Expr &variable) {
  SmallVector<ArraySectionExpr *> ranges;
  for (Expr *base = &variable;
       auto *range = dyn_cast<ArraySectionExpr>(base->IgnoreParenImpCasts());
       base = range->getBase())
    ranges.insert(ranges.begin(), range);
  return ranges;
}

QualType getElementType(const ASTContext &context, QualType type) {
  const ArrayType *array = context.getAsArrayType(type);
  const QualType element = array ? array->getElementType() : type->getPointeeType();
  return element->isVoidType() ? context.CharTy : element;
}

bool hasOmittedLength(const ASTContext &context, const ArraySectionExpr &range) {
  return range.getLength() && isOmittedLength(context, *range.getLength()->IgnoreImplicit());
}

Dimension evaluateRange(ASTBuilder &builder, ArraySectionExpr &range, QualType array) {
  Dimension dimension{};
  dimension.stride =
      builder.evaluateOnce(builder.createSizeOf(getElementType(builder.context, array)));
  dimension.lower = range.getLowerBound()
                        ? builder.evaluateOnce(builder.castToInt64(range.getLowerBound()))
                        : builder.getInt64(0);
  Expr *length = range.getLength() ? builder.castToInt64(range.getLength()) : builder.getInt64(1);
  if (hasOmittedLength(builder.context, range)) {
    // The stride of a variable-length row may be 0, and then so is the array's size.
    Expr *divisor = builder.createSelect(dimension.stride, dimension.stride, builder.getInt64(1));
    Expr *extent = builder.createBinary(builder.createSizeOf(array), BO_Div, divisor);
    length = builder.createBinary(extent, BO_Sub, dimension.lower);
  }
  dimension.length = builder.evaluateOnce(length);
  return dimension;
}

void computeByteRange(ASTBuilder &builder, Span &span) {
  for (const auto [lower, length, stride] : llvm::reverse(span.dimensions)) {
    Expr *offset = builder.createBinary(lower, BO_Mul, stride);
    Expr *bytes = builder.createBinary(length, BO_Mul, stride);
    if (span.bytes) {
      offset = builder.createBinary(offset, BO_Add, span.offset);
      // The last row contributes only the bytes of the inner ranges.
      bytes = builder.createBinary(builder.createBinary(bytes, BO_Sub, stride), BO_Add, span.bytes);
      Expr *isEmpty =
          builder.createBinary(builder.createBinary(length, BO_LE, builder.getInt64(0)), BO_Or,
                               builder.createBinary(span.bytes, BO_LE, builder.getInt64(0)));
      bytes = builder.createSelect(isEmpty, builder.getInt64(0), bytes);
    }
    span.offset = builder.evaluateOnce(offset);
    span.bytes = builder.evaluateOnce(bytes);
  }
}

void evaluateBase(ASTBuilder &builder, Section &section, bool isIndirect) {
  Expr *root = section.root;
  section.pointerAddress = builder.getNull();
  if (root->isPRValue()) {
    section.base = builder.evaluateOnce(builder.castToVoidPointer(root));
    return;
  }
  const VarDecl *variable = getVarDecl(root);
  Expr *address = variable ? builder.createAddressOf(root)
                           : builder.evaluateOnce(builder.createAddressOf(root));
  section.base = builder.castToVoidPointer(address);
  if (!isIndirect)
    return;
  if (!variable || !variable->hasLocalStorage() || variable->getType()->isReferenceType())
    section.pointerAddress = section.base;
  section.base = builder.evaluateOnce(
      builder.castToVoidPointer(variable ? root : builder.createDeref(address)));
}

} // namespace

std::string printExpression(const ASTContext &context, const Expr &expression) {
  PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressImplicitBase = true;
  std::string text;
  llvm::raw_string_ostream stream(text);
  OriginalSpellingPrinter printer(context);
  expression.printPretty(stream, &printer, policy);
  return text;
}

QualType getDeclaredType(Expr &root) {
  const auto *parameter = dyn_cast_or_null<ParmVarDecl>(getVarDecl(&root));
  const bool isArray = parameter && parameter->getOriginalType()->isArrayType();
  return isArray ? parameter->getOriginalType() : root.getType();
}

bool isBarePointer(Expr &variable) {
  Expr &root = *variable.IgnoreParenImpCasts();
  const QualType type = getDeclaredType(root);
  return root.isGLValue() && root.getType()->isPointerType() &&
         (type->isPointerType() || type->isIncompleteArrayType());
}

Expr *getSectionRoot(Expr &variable) {
  const auto ranges = getRanges(variable);
  Expr *root = (ranges.empty() ? &variable : ranges[0]->getBase())->IgnoreParenImpCasts();
  Expr *pointer = unwrapComputedPointer(*root);
  return pointer ? pointer->IgnoreParenImpCasts() : root;
}

std::optional<Section> evaluateSection(ASTBuilder &builder, Expr &variable,
                                       BarePointer barePointer) {
  const auto ranges = getRanges(variable);
  Section section;
  section.text = printExpression(builder.context, variable);
  section.root = getSectionRoot(variable);
  const auto reportInvalid = [&](StringRef reason) {
    reportError(builder.context.getDiagnostics(), variable.getExprLoc(),
                "'" + section.text + "' " + reason);
    return std::nullopt;
  };
  const bool isPointer = section.root->getType()->isPointerType();
  if (section.root->refersToBitField() || section.root->refersToVectorElement() ||
      (section.root->isPRValue() && !isPointer))
    return reportInvalid("is not addressable");

  QualType type = getDeclaredType(*section.root);
  if (isPointer && type->isIncompleteArrayType())
    type = section.root->getType();
  if (ranges.empty() && isa<CXXThisExpr>(section.root))
    type = type->getPointeeType();
  else if (ranges.empty() && type->isPointerType() && barePointer == BarePointer::Pointee)
    type = builder.context.CharTy;
  if (ranges.empty() && (type->isIncompleteType() || type->isFunctionType()))
    return reportInvalid("has an incomplete type; specify a section, as in 'a[0:n]'");
  evaluateBase(builder, section,
               isPointer && (!ranges.empty() ||
                             !builder.context.hasSameType(type, section.root->getType())));

  section.spans.emplace_back();
  if (ranges.empty())
    section.spans[0] = {{}, builder.getInt64(0), builder.evaluateOnce(builder.createSizeOf(type))};
  for (ArraySectionExpr *range : ranges) {
    if (!type->isArrayType() && !type->isObjectPointerType())
      return reportInvalid("is not a section of an array or a pointer");
    if (hasOmittedLength(builder.context, *range) &&
        (type->isPointerType() || type->isIncompleteType()))
      return reportInvalid("needs a length, because its size is not known");
    if (type->isPointerType() && range != ranges[0])
      section.spans.emplace_back();
    section.spans.back().dimensions.push_back(evaluateRange(builder, *range, type));
    type = getElementType(builder.context, type);
  }
  for (Span &span : section.spans)
    computeByteRange(builder, span);
  section.elementType = builder.context.getBaseElementType(type);
  return section;
}

} // namespace loopgrid
