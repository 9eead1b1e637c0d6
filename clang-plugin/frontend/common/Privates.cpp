// Validates private and reduction variables, and describes their types to the IR stages.
#include "frontend/common/Privates.h"

#include "frontend/common/Diagnostics.h"

#include <clang/AST/DeclTemplate.h>

using namespace clang;

namespace loopgrid {
namespace {

using marker::ElementKind;

/// A contiguous range of scalars of one type within a reduction variable.
struct ScalarRange {
  ElementKind element;
  int64_t elementBytes;
  int64_t offset;
  int64_t bytes;
};

ElementKind classifyElement(QualType type) {
  if (type->isBooleanType())
    return ElementKind::Bool;
  if (type->isIntegralOrEnumerationType())
    return type->isSignedIntegerOrEnumerationType() ? ElementKind::Signed : ElementKind::Unsigned;
  if (type->isRealFloatingType())
    return ElementKind::Float;
  const auto *instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsRecordDecl());
  if (instance && instance->isInStdNamespace() && instance->getName() == "complex")
    type = instance->getASTContext().getComplexType(instance->getTemplateArgs()[0].getAsType());
  return type->isComplexType() ? ElementKind::Complex : ElementKind::Other;
}

/// Appends the scalar ranges of a `type` at byte `offset`. A struct is reduced member by member.
void collectScalarRanges(const ASTContext &context, QualType type, int64_t offset,
                         SmallVectorImpl<ScalarRange> &ranges) {
  const QualType scalar = context.getBaseElementType(type);
  const int64_t bytes = context.getTypeSizeInChars(type).getQuantity();
  const int64_t scalarBytes = context.getTypeSizeInChars(scalar).getQuantity();
  const ElementKind element = classifyElement(scalar);
  const RecordDecl *record = scalar->getAsRecordDecl();
  const auto *cxxRecord = dyn_cast_or_null<CXXRecordDecl>(record);
  if (element == ElementKind::Other && record && !record->isUnion() && scalarBytes != 0 &&
      (!cxxRecord || cxxRecord->getNumBases() == 0) &&
      llvm::none_of(record->fields(), std::mem_fn(&FieldDecl::isBitField))) {
    for (int64_t start = offset; start < offset + bytes; start += scalarBytes)
      for (const FieldDecl *field : record->fields())
        collectScalarRanges(context, field->getType(),
                            start + static_cast<int64_t>(context.getFieldOffset(field) / 8),
                            ranges);
  } else if (!ranges.empty() && ranges.back().element == element &&
             ranges.back().elementBytes == scalarBytes &&
             ranges.back().offset + ranges.back().bytes == offset) {
    ranges.back().bytes += bytes;
  } else {
    ranges.push_back({element, scalarBytes, offset, bytes});
  }
}

SmallVector<ScalarRange> getScalarRanges(const ASTContext &context, QualType type) {
  SmallVector<ScalarRange> ranges;
  collectScalarRanges(context, type, 0, ranges);
  return ranges;
}

bool isHomogeneous(const ASTContext &context, QualType type, ArrayRef<ScalarRange> ranges) {
  return ranges.size() == 1 && ranges[0].bytes == context.getTypeSizeInChars(type).getQuantity();
}

bool isDefinedFor(ReductionOperator op, ElementKind element) {
  using enum ReductionOperator;
  if (element == ElementKind::Complex)
    return op == Add || op == Mul;
  if (element == ElementKind::Float)
    return op != And && op != Or && op != Xor;
  return element != ElementKind::Other;
}

/// The error message for the clause, to follow the variable's name. Empty if the clause is valid.
StringRef findClauseError(const ASTContext &context, const PrivateVariable &variable) {
  const auto &[clause, section, source] = variable;
  if (section.spans.size() > 1)
    return "has several levels of indirection, and cannot be private or reduced";
  if (section.root->isPRValue() || isa<CallExpr>(section.root))
    return "cannot be private or reduced; assign the pointer to a variable";
  if (!clause.reduction)
    return section.elementType.isTriviallyCopyableType(context)
               ? ""
               : "cannot be private, because its type is not trivially copyable";
  const SmallVector<ScalarRange> ranges = getScalarRanges(context, section.elementType);
  if (!llvm::all_of(ranges, [&](const ScalarRange &range) {
        return isDefinedFor(variable.clause.reduction.value(), range.element);
      }))
    return "has a type for which this reduction is not defined";
  if (!isHomogeneous(context, section.elementType, ranges) &&
      !context.hasSameUnqualifiedType(clause.variable->getType(), section.elementType))
    return "is an array of structs with members of several types, which cannot be reduced";
  return "";
}

void captureInitialValue(ASTBuilder &builder, Expr *construct, PrivateVariable &variable) {
  Expr *expression = variable.clause.variable->IgnoreParenImpCasts();
  const Span &span = variable.section.spans[0];
  variable.source = expression == variable.section.root && expression->getType()->isScalarType()
                        ? copyScalar(builder, *expression)
                        : builder.evaluateOnce(builder.createCall(
                              "loopgrid_first_value", builder.context.VoidPtrTy,
                              {construct, variable.section.base, span.offset, span.bytes}));
}

} // namespace

std::optional<PrivateVariable> evaluatePrivate(ASTBuilder &builder, const PrivateClause &clause) {
  std::optional<Section> section = evaluateSection(builder, *clause.variable, BarePointer::Pointer);
  if (!section)
    return std::nullopt;
  PrivateVariable variable{clause, std::move(*section)};
  const StringRef error = findClauseError(builder.context, variable);
  if (error.empty())
    return variable;
  reportError(builder.context.getDiagnostics(), clause.variable->getExprLoc(),
              "'" + variable.section.text + "' " + error);
  return std::nullopt;
}

Expr *copyScalar(ASTBuilder &builder, Expr &variable) {
  return builder.castToVoidPointer(builder.createAddressOf(
      builder.declareVariable(variable.getType().getUnqualifiedType(), &variable)));
}

std::vector<PrivateVariable> evaluateRegionPrivates(ASTBuilder &builder, Expr *construct,
                                                    const Directive &directive,
                                                    ArrayRef<PrivateClause> clauses) {
  std::vector<PrivateVariable> privates;
  for (const PrivateClause &clause : clauses)
    if (clause.isFirstprivate || !directive.isLoop)
      if (auto variable = evaluatePrivate(builder, clause))
        privates.push_back(std::move(*variable));
  for (PrivateVariable &variable : privates)
    if (variable.clause.isFirstprivate)
      captureInitialValue(builder, construct, variable);
  return privates;
}

void markPrivate(ASTBuilder &builder, Expr *scope, const PrivateVariable &variable) {
  const auto &[clause, section, source] = variable;
  const Span &span = section.spans[0];
  Expr *name = builder.getString(section.text);
  if (!clause.reduction)
    return builder.addCall(marker::privateCopy, {scope, name, section.base, span.offset, span.bytes,
                                                 source ? source : builder.getNull()});
  const SmallVector<ScalarRange> ranges = getScalarRanges(builder.context, section.elementType);
  const bool isSingleRange = isHomogeneous(builder.context, section.elementType, ranges);
  for (const ScalarRange &range : ranges)
    builder.addCall(marker::reduction,
                    {scope, name, section.base,
                     isSingleRange ? span.offset : builder.getInt64(range.offset),
                     isSingleRange ? span.bytes : builder.getInt64(range.bytes),
                     builder.getUInt32(*clause.reduction), builder.getUInt32(range.element),
                     builder.getUInt32(range.elementBytes)});
}

} // namespace loopgrid
