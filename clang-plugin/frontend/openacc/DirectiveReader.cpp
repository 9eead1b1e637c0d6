#include "frontend/openacc/DirectiveReader.h"

#include "frontend/common/ASTUtils.h"
#include "frontend/common/Diagnostics.h"
#include "frontend/common/Loops.h"
#include "frontend/common/Section.h"
#include "frontend/openacc/PragmaTranslation.h"
#include "include/openacc.h"

#include <llvm/ADT/TypeSwitch.h>

using namespace clang;

namespace loopgrid {
namespace {

using abi::DataAction;
using abi::Setting;
using marker::ParallelismMode;

std::optional<abi::Directive> parseDirectiveKind(StringRef firstWord) {
  using enum abi::Directive;
  return llvm::StringSwitch<std::optional<abi::Directive>>(firstWord)
      .Case("parallel", Parallel)
      .Case("serial", Serial)
      .Case("kernels", Kernels)
      .Case("loopgrid", Loopgrid)
      .Case("data", Data)
      .Case("enter", EnterData)
      .Case("exit", ExitData)
      .Case("host_data", HostData)
      .Case("update", Update)
      .Case("wait", Wait)
      .Case("init", Init)
      .Case("shutdown", Shutdown)
      .Case("set", Set)
      .Case("declare", Declare)
      .Default(std::nullopt);
}

std::optional<DataAction> parseDataAction(StringRef clause) {
  using enum DataAction;
  return llvm::StringSwitch<std::optional<DataAction>>(clause)
      .Cases({"copy", "pcopy", "present_or_copy"}, Copy)
      .Cases({"copyin", "pcopyin", "present_or_copyin"}, CopyIn)
      .Cases({"copyout", "pcopyout", "present_or_copyout"}, CopyOut)
      .Cases({"create", "pcreate", "present_or_create", "device_resident"}, Create)
      .Case("no_create", NoCreate)
      .Case("present", Present)
      .Case("delete", Delete)
      .Case("deviceptr", DevicePointer)
      .Case("attach", Attach)
      .Case("detach", Detach)
      .Cases({"host", "self"}, UpdateHost)
      .Case("device", UpdateDevice)
      .Default(std::nullopt);
}

/// The setting for a `clause` that takes at most one integer argument.
std::optional<Setting> parseSetting(StringRef clause) {
  using enum Setting;
  return llvm::StringSwitch<std::optional<Setting>>(clause)
      .Case("async", Async)
      .Case("num_workers", NumWorkers)
      .Case("vector_length", VectorLength)
      .Case("finalize", Finalize)
      .Case("if_present", IfPresent)
      .Case("device_num", DeviceNum)
      .Case("default_async", DefaultAsync)
      .Default(std::nullopt);
}

uint32_t parseLevel(StringRef clause) {
  return llvm::StringSwitch<uint32_t>(clause)
      .Case("gang", marker::Gang)
      .Case("worker", marker::Worker)
      .Case("vector", marker::Vector)
      .Default(0);
}

/// Clang has validated `name`, which is null for `*`.
acc_device_t parseDeviceType(const IdentifierInfo *name) {
  return llvm::StringSwitch<acc_device_t>(name ? name->getName() : "")
      .CasesLower({"nvidia", "acc_device_nvidia"}, acc_device_nvidia)
      .CaseLower("radeon", acc_device_radeon)
      .CasesLower({"host", "multicore"}, acc_device_host)
      .Default(acc_device_default);
}

OpenACCModifierKind getModifiers(const OpenACCClause &clause) {
  return llvm::TypeSwitch<const OpenACCClause *, OpenACCModifierKind>(&clause)
      .Case<OpenACCCopyClause, OpenACCCopyInClause, OpenACCCopyOutClause, OpenACCCreateClause>(
          [](const auto *data) { return data->getModifierList(); })
      .Default(OpenACCModifierKind::Invalid);
}

class DirectiveReader {
public:
  DirectiveReader(const ASTBuilder &builder, SourceLocation nameLocation,
                  ArrayRef<const OpenACCClause *> clauses)
      : builder(builder), clauses(clauses) {
    directive.location = builder.location;
    directive.name = getOriginalSpelling(builder.context, nameLocation);
    directive.kind = parseDirectiveKind(directive.name);
    directive.hasSerialSemantics = directive.name == "loopgrid";
    if (directive.name == "enter" || directive.name == "exit")
      directive.name += " data";
  }

  Directive readClauses() {
    for (const OpenACCClause *clause : clauses)
      readClause(const_cast<OpenACCClause &>(*clause)); // NOLINT(*-const-cast): for its children
    if (directive.blockDims != 0 && directive.threadDims != 0) {
      directive.kind = abi::Directive::Parallel;
      directive.isLoop = true;
      directive.depth = directive.blockDims + directive.threadDims;
    } else if (directive.kind == abi::Directive::Loopgrid) {
      directive.parallelism = directive.defaultParallelism = ParallelismMode::Auto;
    } else if (directive.kind == abi::Directive::Kernels) {
      directive.defaultParallelism = ParallelismMode::Auto;
    } else if (directive.kind == abi::Directive::Serial) {
      directive.defaultParallelism = ParallelismMode::Seq;
    }
    return std::move(directive);
  }

  void readWait(Expr *device, ArrayRef<Expr *> queues) {
    if (device)
      addSetting(Setting::WaitDevice, device);
    if (queues.empty())
      addSetting(Setting::WaitAll, builder.getInt64(1));
    for (Expr *queue : queues)
      addSetting(Setting::Wait, queue);
  }

private:
  void reportClauseError(const OpenACCClause &clause, const Twine &message) const {
    reportError(builder.context.getDiagnostics(), clause.getBeginLoc(), message);
  }

  void addSetting(Setting setting, Expr *value) {
    directive.settings.push_back({setting, builder.castToInt64(value), deviceCondition});
  }

  void readClause(OpenACCClause &clause) {
    const std::string name = getOriginalSpelling(builder.context, clause.getBeginLoc());
    SmallVector<Expr *> arguments;
    for (Stmt *child : clause.children())
      if (child)
        arguments.push_back(unwrapBinding(*cast<Expr>(child)));
    if (!readVariables(clause, name, arguments) && !readSetting(clause, name, arguments) &&
        !readLoopClause(clause, name, arguments))
      reportClauseError(clause, "the '" + name + "' clause is not implemented");
  }

  bool readVariables(const OpenACCClause &clause, StringRef name, ArrayRef<Expr *> variables) {
    if (name == "private" || name == "firstprivate" || name == "reduction") {
      const SourceLocation operatorLocation = cast<OpenACCClauseWithParams>(clause).getLParenLoc();
      for (Expr *variable : variables)
        directive.privates.push_back(
            {variable, name == "firstprivate",
             parseReductionOperator(getOriginalSpelling(builder.context, operatorLocation))});
    } else if (name == "use_device") {
      llvm::append_range(directive.useDeviceVariables, variables);
    } else if (const auto action = parseDataAction(name);
               action && (name != "self" || directive.kind == abi::Directive::Update)) {
      const DataAction modified = applyModifiers(clause, *action);
      for (Expr *variable : variables)
        directive.dataClauses.push_back({preservePointer(modified, *variable), variable});
    } else {
      // `link` needs no action: like any global variable, it is copied only by a data clause.
      return name == "link";
    }
    return true;
  }

  /// Programs write `copyout(p)` for the pointee of `p`, which is then mapped implicitly. The
  /// device copy of `p` is initialized, so that `p` is not overwritten with an indeterminate value.
  [[nodiscard]] DataAction preservePointer(DataAction action, Expr &variable) const {
    return action == DataAction::CopyOut && directive.kind != abi::Directive::ExitData &&
                   isBarePointer(variable)
               ? DataAction::Copy
               : action;
  }

  [[nodiscard]] DataAction applyModifiers(const OpenACCClause &clause, DataAction action) const {
    using enum OpenACCModifierKind;
    const OpenACCModifierKind modifiers = getModifiers(clause);
    if (const OpenACCModifierKind unsupported = modifiers & ~(Zero | Readonly);
        unsupported != Invalid) {
      std::string names;
      llvm::raw_string_ostream stream(names);
      stream << unsupported;
      reportClauseError(clause, "the '" + names + "' modifier is not implemented");
    }
    if (!isOpenACCModifierBitSet(modifiers, Zero))
      return action;
    return action == DataAction::Create ? DataAction::CreateZero : DataAction::CopyOutZero;
  }

  bool readSetting(OpenACCClause &clause, StringRef name, ArrayRef<Expr *> arguments) {
    if (const auto setting = parseSetting(name)) {
      addSetting(*setting, arguments.empty()
                               ? builder.getInt64(name == "async" ? acc_async_noval : 1)
                               : arguments[0]);
    } else if (name == "if") {
      directive.condition = arguments[0];
    } else if (name == "self") {
      addSetting(Setting::Self,
                 arguments.empty() ? builder.getInt64(1) : builder.createTruthValue(arguments[0]));
    } else if (name == "wait") {
      auto &wait = cast<OpenACCWaitClause>(clause);
      readWait(wait.getDevNumExpr(), wait.getQueueIdExprs());
    } else if (name == "num_gangs") {
      Expr *product = builder.castToInt64(arguments[0]);
      for (Expr *factor : arguments.drop_front())
        product = builder.createBinary(product, BO_Mul, builder.castToInt64(factor));
      addSetting(Setting::NumGangs, product);
    } else if (name == "default") {
      const auto kind = cast<OpenACCDefaultClause>(clause).getDefaultClauseKind();
      directive.defaultData =
          kind == OpenACCDefaultClauseKind::None ? DefaultData::None : DefaultData::Present;
    } else if (name == "device_type" || name == "dtype") {
      readDeviceType(cast<OpenACCDeviceTypeClause>(clause));
    } else {
      // `translatePragma` adds a clause of its own at the location of these two directive names.
      return name == "loopgrid" || name == "loop";
    }
    return true;
  }

  /// Tests whether the current device matches a `device_type` clause in `groups`.
  [[nodiscard]] Expr *createDeviceTest(ArrayRef<const OpenACCClause *> groups) const {
    Expr *matches = builder.getUInt32(0);
    for (const OpenACCClause *clause : groups)
      if (const auto *group = dyn_cast<OpenACCDeviceTypeClause>(clause);
          group && !group->hasAsterisk())
        for (const IdentifierLoc &name : group->getArchitectures()) {
          Expr *current =
              builder.createCall("loopgrid_acc_get_device_type", builder.context.UnsignedIntTy, {});
          Expr *type = builder.getUInt32(parseDeviceType(name.getIdentifierInfo()));
          matches =
              builder.createBinary(matches, BO_Or, builder.createBinary(current, BO_EQ, type));
        }
    return matches;
  }

  void readDeviceType(const OpenACCDeviceTypeClause &clause) {
    using enum abi::Directive;
    if (directive.kind == Init || directive.kind == Shutdown || directive.kind == Set) {
      for (const IdentifierLoc &name : clause.getArchitectures())
        addSetting(Setting::DeviceType,
                   builder.getInt64(parseDeviceType(name.getIdentifierInfo())));
      return;
    }
    deviceCondition = clause.hasAsterisk() ? builder.createBinary(createDeviceTest(clauses), BO_EQ,
                                                                  builder.getUInt32(0))
                                           : createDeviceTest({&clause});
  }

  [[nodiscard]] uint32_t readDimensionCount(const OpenACCClause &clause, StringRef name,
                                            const Expr &argument) const {
    const std::optional<llvm::APSInt> count = argument.getIntegerConstantExpr(builder.context);
    if (count && *count >= 1 && *count <= 3)
      return count->getZExtValue();
    if (count && *count > 3)
      reportClauseError(clause, "too many dimensions: '" + name + "' takes at most 3");
    else
      reportClauseError(clause, "'" + name + "' takes a constant from 1 to 3");
    return 0;
  }

  /// One kernel is generated for all devices, so a clause after `device_type` applies only if it is
  /// safe on all of them.
  bool readLoopClause(const OpenACCClause &clause, StringRef name, ArrayRef<Expr *> arguments) {
    if (name == "seq" || name == "auto") {
      directive.parallelism = name == "seq" || directive.parallelism == ParallelismMode::Seq
                                  ? ParallelismMode::Seq
                                  : ParallelismMode::Auto;
    } else if (name == "independent") {
      directive.parallelism = ParallelismMode::Independent;
    } else if (name == "collapse" || name == "tile") {
      const uint64_t depth =
          name == "tile" ? arguments.size()
                         : arguments[0]->EvaluateKnownConstInt(builder.context).getZExtValue();
      if (!deviceCondition)
        directive.depth = std::max<uint64_t>(directive.depth, depth);
    } else if (name == "blocks" || name == "threads") {
      (name == "blocks" ? directive.blockDims : directive.threadDims) =
          readDimensionCount(clause, name, *arguments[0]);
    } else {
      directive.levels |= parseLevel(name);
      return parseLevel(name) != 0;
    }
    return true;
  }

  const ASTBuilder &builder;
  ArrayRef<const OpenACCClause *> clauses;
  Directive directive;
  Expr *deviceCondition = nullptr;
};

} // namespace

Directive readDirective(const ASTBuilder &builder, OpenACCConstructStmt &construct) {
  DirectiveReader reader(builder, construct.getDirectiveLoc(), construct.clauses());
  if (auto *wait = dyn_cast<OpenACCWaitConstruct>(&construct))
    reader.readWait(wait->getDevNumExpr(), wait->getQueueIdExprs());
  Directive directive = reader.readClauses();
  directive.isLoop |=
      isa<OpenACCLoopConstruct, OpenACCCombinedConstruct>(construct) ||
      (directive.kind == abi::Directive::Loopgrid && getForLoop(getAssociatedStatement(construct)));
  return directive;
}

Directive readDirective(const ASTBuilder &builder, OpenACCConstructDecl &declare) {
  return DirectiveReader(builder, declare.getDirectiveLoc(), declare.clauses()).readClauses();
}

Stmt *getAssociatedStatement(Stmt &node) {
  const bool hasStatement = isa<OpenACCComputeConstruct, OpenACCCombinedConstruct,
                                OpenACCLoopConstruct, OpenACCDataConstruct>(node);
  return hasStatement ? *node.child_begin() : nullptr;
}

} // namespace loopgrid
