#include "frontend/common/NameAnnotator.h"

#include "frontend/common/ASTBuilder.h"
#include "frontend/common/ASTUtils.h"
#include "frontend/common/VariableNames.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace loopgrid {
namespace {

/// LLVM truncates a value's name to 1024 characters.
constexpr size_t maxListLength = 700;

/// Null for a class from a system header, whose members are implementation details.
const RecordDecl *getUserStruct(const ASTContext &context, QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  record = record ? record->getDefinition() : nullptr;
  return record && !record->isUnion() && !record->isInvalidDecl() && !record->isDependentType() &&
                 !context.getSourceManager().isInSystemHeader(record->getLocation())
             ? record
             : nullptr;
}

/// Returns the end offset of the last member that it appended to `list`.
int64_t appendMembers(const ASTContext &context, const RecordDecl &record, int64_t start,
                      const std::string &prefix, std::string &list) {
  const ASTRecordLayout &layout = context.getASTRecordLayout(&record);
  for (const FieldDecl *field : record.fields()) {
    const int64_t offset = start + context
                                       .toCharUnitsFromBits(static_cast<int64_t>(
                                           layout.getFieldOffset(field->getFieldIndex())))
                                       .getQuantity();
    if (list.size() > maxListLength)
      return offset;
    const std::string name = prefix + field->getName().str();
    if (const RecordDecl *inner = getUserStruct(context, field->getType()))
      appendMembers(context, *inner, offset, field->getIdentifier() ? name + ":" : prefix, list);
    else
      list += std::to_string(offset) + "=" +
              (field->getIdentifier() && !field->isBitField() ? name : "") + ",";
  }
  return start + layout.getSize().getQuantity();
}

/// Empty unless `type` is a user-defined struct, or a reference or a pointer to one.
std::string listMembers(const ASTContext &context, QualType type) {
  type = type.getNonReferenceType();
  const bool isPointer = type->isPointerType();
  const RecordDecl *record = getUserStruct(context, isPointer ? type->getPointeeType() : type);
  if (!record)
    return "";
  std::string list = "{";
  const int64_t end = appendMembers(context, *record, 0, isPointer ? "->" : ":", list);
  return list + std::to_string(end) + "=}";
}

void annotateName(VarDecl &variable, StringRef name) {
  ASTContext &context = variable.getASTContext();
  const std::string text = (nameAnnotation + name + listMembers(context, variable.getType())).str();
  variable.addAttr(AnnotateAttr::CreateImplicit(context, text, nullptr, 0));
}

} // namespace

void NameAnnotator::recordUse(Stmt &node) {
  if (auto *self = dyn_cast<CXXThisExpr>(&node))
    usedThis = self;
  annotateVariable(getVarDecl(dyn_cast<DeclRefExpr>(&node)));
  annotateCallee(node);
}

void NameAnnotator::annotateVariable(VarDecl *variable) {
  if (variable && variable->hasLocalStorage() && !variable->isImplicit() &&
      variable->getIdentifier() && visitedDecls.insert(variable).second)
    annotateName(*variable, variable->getName());
}

/// This affects the callees that Clang has not emitted yet, which include static and inline ones.
void NameAnnotator::annotateCallee(Stmt &node) {
  const auto *call = dyn_cast<CallExpr>(&node);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  if (!callee || !visitedDecls.insert(callee).second ||
      callee->getASTContext().getSourceManager().isInSystemHeader(callee->getLocation()))
    return;
  forEachOwnNode(callee->getBody(), [&](Stmt &calleeNode) {
    // The caller's name for an array is more useful than that of a pointer in the callee.
    if (VarDecl *variable = getVarDecl(dyn_cast<DeclRefExpr>(&calleeNode));
        variable && !variable->getType()->isPointerOrReferenceType())
      annotateVariable(variable);
    annotateCallee(calleeNode);
  });
}

void NameAnnotator::annotateThis(FunctionDecl &function) const {
  if (!usedThis || isLambdaCallOperator(&function) || !isa<CompoundStmt>(function.getBody()))
    return;
  ASTBuilder body(function, function.getBody()->getBeginLoc());
  annotateName(*getVarDecl(body.declareVariable(usedThis->getType(), usedThis)), "this");
  body.addStatement(function.getBody());
  function.setBody(body.createCompound());
}

} // namespace loopgrid
