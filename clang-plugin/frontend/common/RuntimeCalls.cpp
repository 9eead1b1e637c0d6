// Lowers clauses to calls of the host runtime.
#include "frontend/common/RuntimeCalls.h"

#include "frontend/common/ASTUtils.h"
#include "frontend/common/Section.h"

#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace loopgrid {
namespace {

using abi::DataAction;

/// Programs write `present(p)` and `delete(p)` for the pointee that `p[0:n]` mapped.
BarePointer getBarePointerKind(DataAction action) {
  using enum DataAction;
  return llvm::is_contained({Present, NoCreate, Delete, DevicePointer, Attach, Detach}, action)
             ? BarePointer::Pointee
             : BarePointer::Pointer;
}

struct DataCalls {
  Expr *construct;
  DataAction action;
  const Section &section;

  void addSpan(ASTBuilder &builder, Expr *offset, Expr *bytes) const {
    builder.addCall("loopgrid_data",
                    {construct, builder.getUInt32(action), builder.getString(section.text),
                     section.base, section.pointerAddress, offset, bytes});
    for (const Span &rows : ArrayRef(section.spans).drop_front())
      builder.addCall("loopgrid_rows", {construct, rows.offset, rows.bytes});
  }

  /// An `update` of a non-contiguous section must not copy the elements between its rows.
  void addStridedRows(ASTBuilder &builder, ArrayRef<Dimension> dimensions, Expr *offset) const {
    const auto [lower, length, stride] = dimensions.consume_front();
    offset = builder.createBinary(offset, BO_Add, builder.createBinary(lower, BO_Mul, stride));
    Expr *bytes = builder.createBinary(length, BO_Mul, stride);
    if (dimensions.empty())
      return addSpan(builder, offset, bytes);

    Expr *rowBytes = dimensions.back().stride;
    for (const Dimension &inner : dimensions)
      rowBytes = builder.createBinary(rowBytes, BO_Mul, inner.length);
    ASTBuilder contiguous = builder.createNested();
    addSpan(contiguous, offset, bytes);
    builder.addIf(builder.createBinary(rowBytes, BO_EQ, stride), contiguous);

    Expr *row = builder.declareVariable(builder.context.LongLongTy, builder.getInt64(0));
    ASTBuilder body = builder.createNested();
    addStridedRows(body, dimensions,
                   builder.createBinary(offset, BO_Add, builder.createBinary(row, BO_Mul, stride)));
    body.addStatement(builder.createBinary(row, BO_Assign,
                                           builder.createBinary(row, BO_Add, builder.getInt64(1))));
    builder.addWhile(builder.createBinary(builder.createBinary(rowBytes, BO_NE, stride), BO_And,
                                          builder.createBinary(row, BO_LT, length)),
                     body);
  }
};

void addDataClause(ASTBuilder &builder, Expr *construct, const DataClause &clause) {
  const auto section =
      evaluateSection(builder, *clause.variable, getBarePointerKind(clause.action));
  if (!section)
    return;
  const DataCalls calls{construct, clause.action, *section};
  const Span &span = section->spans[0];
  if (span.dimensions.size() > 1 &&
      (clause.action == DataAction::UpdateHost || clause.action == DataAction::UpdateDevice))
    calls.addStridedRows(builder, span.dimensions, builder.getInt64(0));
  else
    calls.addSpan(builder, span.offset, span.bytes);
}

void addSetting(ASTBuilder &builder, Expr *construct, abi::Setting setting, Expr *value) {
  builder.addCall("loopgrid_set", {construct, builder.getUInt32(setting), value});
}

/// Whether `setting` orders the construct after queued work even if its `if` clause is false.
bool isUnconditional(const Directive &directive, abi::Setting setting) {
  using enum abi::Setting;
  if (setting == Async)
    return directive.isCompute();
  return directive.kind != abi::Directive::Wait &&
         llvm::is_contained({Wait, WaitAll, WaitDevice}, setting);
}

/// The clauses that an `if` clause disables are added to `conditional`, which may be `builder`.
void addClauses(ASTBuilder &builder, ASTBuilder &conditional, Expr *construct,
                const Directive &directive) {
  for (const auto [setting, value, deviceCondition] : directive.settings) {
    ASTBuilder &target = isUnconditional(directive, setting) ? builder : conditional;
    ASTBuilder guarded = target.createNested();
    addSetting(deviceCondition ? guarded : target, construct, setting, value);
    if (deviceCondition)
      target.addIf(deviceCondition, guarded);
  }
  if (directive.isCompute() && directive.defaultData == DefaultData::Present)
    addSetting(conditional, construct, abi::Setting::DefaultPresent, builder.getInt64(1));
  for (const DataClause &clause : directive.dataClauses)
    addDataClause(conditional, construct, clause);
}

} // namespace

Expr *emitConstructEntry(ASTBuilder &builder, const Directive &directive) {
  const PresumedLoc location =
      builder.context.getSourceManager().getPresumedLoc(directive.location);
  SmallString<128> file(location.getFilename());
  builder.context.getLangOpts().remapPathPrefix(file);
  Expr *construct = builder.evaluateOnce(builder.createCall(
      "loopgrid_open", builder.context.VoidPtrTy,
      {builder.getUInt32(abi::version), builder.getUInt32(directive.kind.value()),
       builder.getString(file), builder.getUInt32(location.getLine())}));
  if (directive.condition) {
    // The other clauses may be safe to evaluate only if the condition is true.
    Expr *enabled = builder.evaluateOnce(builder.createTruthValue(directive.condition));
    addSetting(builder, construct, abi::Setting::If, enabled);
    ASTBuilder clauses = builder.createNested();
    addClauses(builder, clauses, construct, directive);
    builder.addIf(enabled, clauses);
  } else {
    addClauses(builder, builder, construct, directive);
  }
  builder.addCall("loopgrid_enter", {construct});
  return construct;
}

void emitConstructCleanup(ASTBuilder &builder, Expr *construct) {
  builder.declareGuard("loopgrid_close", construct);
}

std::optional<DeviceAlias> emitUseDevice(ASTBuilder &builder, Expr *construct, Expr &variable) {
  const ASTContext &context = builder.context;
  Expr *root = getSectionRoot(variable);
  // An array of unknown size cannot be evaluated as a section, but it has an address.
  const bool isPointer = root->getType()->isPointerType();
  const QualType type = isPointer ? root->getType() : context.getPointerType(root->getType());
  Expr *offset = builder.getInt64(0);
  if (root != variable.IgnoreParenImpCasts() || !root->getType()->isIncompleteArrayType()) {
    const auto section = evaluateSection(builder, variable, BarePointer::Pointee);
    if (!section)
      return std::nullopt;
    offset = section->spans[0].offset;
  }
  const auto applyOffset = [&](Expr *pointer, BinaryOperatorKind direction) {
    Expr *bytes = builder.createCast(pointer, context.getPointerType(context.CharTy), CK_BitCast);
    return builder.castToVoidPointer(builder.createBinary(bytes, direction, offset));
  };
  Expr *host =
      applyOffset(isPointer ? builder.createRValue(root) : builder.createAddressOf(root), BO_Add);
  Expr *device =
      builder.createCall("loopgrid_use_device", context.VoidPtrTy,
                         {construct, builder.getString(printExpression(context, variable)), host});
  Expr *alias = builder.declareVariable(
      type, builder.createCast(applyOffset(device, BO_Sub), type, CK_BitCast));
  return DeviceAlias{root, isPointer ? alias : builder.createDeref(alias)};
}

} // namespace loopgrid
