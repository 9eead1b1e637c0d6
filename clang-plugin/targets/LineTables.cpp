#include "targets/LineTables.h"

#include "targets/Passes.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace loopgrid {
namespace {

/// The innermost frame that is in the same file as the nest.
const DILocation *getUserLocation(const Instruction &instruction) {
  const DILocation *location = instruction.getDebugLoc();
  if (location == nullptr)
    return nullptr;
  const DIFile *file = location->getInlinedAtLocation()->getFile();
  while (location->getFile() != file)
    location = location->getInlinedAt();
  return location;
}

DISubprogram *createKernelSubprogram(DIBuilder &builder, Function &kernel,
                                     const DILocation &location) {
  return builder.createFunction(location.getFile(), kernel.getName(), "", location.getFile(),
                                location.getLine(), builder.createSubroutineType({}),
                                location.getLine(), DINode::FlagZero,
                                DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized);
}

} // namespace

std::string formatSourceLine(const Instruction &instruction) {
  const DILocation *location = getUserLocation(instruction);
  if (location == nullptr || location->getLine() == 0)
    return instruction.getModule()->getSourceFileName();
  return (location->getFilename() + ":" + Twine(location->getLine())).str();
}

void reduceToLineTables(Module &module, DICompileUnit::DebugEmissionKind kind) {
  std::vector<std::pair<Instruction *, const DILocation *>> lines;
  for (Function &kernel : make_filter_range(module, isKernel))
    for (Instruction &instruction : instructions(kernel))
      if (const DILocation *location = getUserLocation(instruction))
        lines.emplace_back(&instruction, location);
  StripDebugInfo(module);
  if (lines.empty())
    return;

  DIBuilder builder(module);
  builder.createCompileUnit(DISourceLanguageName(dwarf::DW_LANG_C_plus_plus),
                            lines.front().second->getFile(), "Loopgrid", /*isOptimized=*/true, "",
                            0, "", kind);
  for (const auto &[instruction, location] : lines) {
    Function &kernel = *instruction->getFunction();
    if (kernel.getSubprogram() == nullptr)
      kernel.setSubprogram(createKernelSubprogram(builder, kernel, *location));
    DIScope *scope = kernel.getSubprogram();
    if (scope->getFile() != location->getFile())
      scope = builder.createLexicalBlockFile(scope, location->getFile());
    instruction->setDebugLoc(
        DILocation::get(module.getContext(), location->getLine(), location->getColumn(), scope));
  }
  builder.finalize();
  module.setModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
}

} // namespace loopgrid
