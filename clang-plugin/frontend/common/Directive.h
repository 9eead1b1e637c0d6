// One directive, in a form that is independent of the directive language.
#pragma once

#include "abi/Construct.h"
#include "frontend/common/ASTBuilder.h"
#include "support/Markers.h"

#include <optional>

namespace loopgrid {

struct SettingClause {
  abi::Setting setting;
  clang::Expr *value;           ///< an `int64`
  clang::Expr *deviceCondition; ///< a test of the current device type, or null
};

struct DataClause {
  abi::DataAction action;
  clang::Expr *variable;
};

/// One variable of a `private`, `firstprivate` or `reduction` clause.
struct PrivateClause {
  clang::Expr *variable;
  bool isFirstprivate = false;
  std::optional<ReductionOperator> reduction;
};

enum class DefaultData : uint8_t { Implicit, None, Present };

struct Directive {
  clang::SourceLocation location;
  std::string name;
  /// Empty for `loop`, which makes no runtime call.
  std::optional<abi::Directive> kind;

  clang::Expr *condition = nullptr;
  std::vector<SettingClause> settings;
  std::vector<DataClause> dataClauses;
  std::vector<clang::Expr *> useDeviceVariables;
  std::vector<PrivateClause> privates;
  DefaultData defaultData = DefaultData::Implicit;
  /// The mode of the loops in a compute construct that have no directive of their own.
  marker::ParallelismMode defaultParallelism = marker::ParallelismMode::None;
  /// No variable is implicitly private, so each keeps the serial program's final value.
  bool hasSerialSemantics = false;

  /// True for `loop`, a combined construct or an explicit mapping. The fields below apply to those.
  bool isLoop = false;
  std::optional<marker::ParallelismMode> parallelism;
  uint32_t levels = 0;
  /// The number of associated loops.
  uint32_t depth = 1;
  uint32_t blockDims = 0;
  uint32_t threadDims = 0;

  [[nodiscard]] bool isCompute() const { return kind && abi::hasPolicy(*kind, abi::Compute); }
  [[nodiscard]] bool hasPrivateIndices() const { return isLoop && !hasSerialSemantics; }
};

} // namespace loopgrid
