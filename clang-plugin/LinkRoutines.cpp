// loopgrid-link-routines DIRECTORY: compiles the functions that were deferred to link time; see
// `routines/Format.h`. DIRECTORY contains `program`, which was linked without them, and `inputs`,
// the list of its link inputs. The resulting object files are written to DIRECTORY.
#include "routines/Format.h"
#include "support/Attributes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/ThreadPool.h>

using namespace llvm;
using namespace loopgrid;

namespace {

// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
const ExitOnError exitOnError("loopgrid: error: cannot link the routines: ");

std::unique_ptr<Module> parseModule(StringRef bitcode, LLVMContext &context) {
  return exitOnError(parseBitcodeFile(MemoryBufferRef(bitcode, "routines"), context));
}

std::vector<StringRef> extractModules(const object::ObjectFile &file, StringRef sectionName) {
  std::vector<StringRef> modules;
  for (const object::SectionRef &section : file.sections()) {
    if (exitOnError(section.getName()) != sectionName)
      continue;
    DataExtractor data(exitOnError(section.getContents()), file.isLittleEndian(), 0);
    DataExtractor::Cursor cursor(0);
    while (cursor && !data.eof(cursor))
      modules.push_back(data.getBytes(cursor, data.getU32(cursor)));
    exitOnError(cursor.takeError());
  }
  return modules;
}

bool isRoutineBody(const Function &function) {
  return function.hasFnAttribute(routineAttribute) && function.hasAvailableExternallyLinkage();
}

class RoutineIndex {
public:
  /// As in host symbol resolution, the first definition of a name takes precedence.
  const object::ObjectFile &addFile(StringRef path) {
    const object::ObjectFile &file =
        *files.emplace_back(exitOnError(object::ObjectFile::createObjectFile(path))).getBinary();
    for (const StringRef bitcode : extractModules(file, routines::definedSection)) {
      LLVMContext context;
      const std::unique_ptr<Module> module = parseModule(bitcode, context);
      for (const Function &function : make_filter_range(*module, isRoutineBody))
        definingModules.try_emplace(function.getName(), bitcode);
    }
    for (const object::ELFSymbolRef &symbol :
         cast<object::ELFObjectFileBase>(file).getDynamicSymbolIterators())
      if ((exitOnError(symbol.getFlags()) & object::SymbolRef::SF_Undefined) == 0)
        definingModules.try_emplace(exitOnError(symbol.getName()));
    return file;
  }

  /// Links into `module` the body of each routine that it calls, directly or transitively.
  void linkRoutinesInto(Module &module) const {
    StringSet<> visited;
    const auto isUnresolvedRoutine = [&](const Function &function) {
      return function.isDeclaration() && !definingModules.lookup(function.getName()).empty() &&
             visited.insert(function.getName()).second;
    };
    for (auto unresolved = find_if(module, isUnresolvedRoutine); unresolved != module.end();
         unresolved = find_if(module, isUnresolvedRoutine)) {
      const StringRef bitcode = definingModules.lookup(unresolved->getName());
      std::unique_ptr<Module> definingModule = parseModule(bitcode, module.getContext());
      for (Function &function : make_filter_range(*definingModule, isRoutineBody))
        if (definingModules.lookup(function.getName()).data() != bitcode.data())
          function.deleteBody();
      if (NamedMDNode *flags = definingModule->getModuleFlagsMetadata())
        flags->eraseFromParent();
      Linker::linkModules(module, std::move(definingModule), Linker::LinkOnlyNeeded);
    }
  }

private:
  std::vector<object::OwningBinary<object::ObjectFile>> files;
  StringMap<StringRef> definingModules; ///< bitcode by routine; empty for other symbols
};

/// Returns the flags of the original compilation that still apply to the IR of `module`.
std::vector<StringRef> getCompilerFlags(const Module &module) {
  const auto hasAttribute = [&](Attribute::AttrKind kind) {
    return any_of(module, [&](const Function &function) {
      return !function.isDeclarationForLinker() && function.hasFnAttribute(kind);
    });
  };
  std::vector<StringRef> flags;
  for (const auto &[flag, isNeeded] :
       {std::pair("-Rpass=loopgrid", module.getModuleFlag(routines::passedRemarksFlag) != nullptr),
        {"-Rpass-missed=loopgrid", module.getModuleFlag(routines::missedRemarksFlag) != nullptr},
        {"-fsanitize=address", hasAttribute(Attribute::SanitizeAddress)},
        {"-fsanitize=memory", hasAttribute(Attribute::SanitizeMemory)},
        {"-fsanitize=thread", hasAttribute(Attribute::SanitizeThread)},
        {"-mcmodel=medium", module.getCodeModel() == CodeModel::Medium},
        {"-mcmodel=large", module.getCodeModel() == CodeModel::Large}})
    if (isNeeded)
      flags.emplace_back(flag);
  return flags;
}

bool compileDeferredModule(StringRef deferred, const RoutineIndex &routines,
                           const std::string &stem) {
  LLVMContext context;
  const std::unique_ptr<Module> module = parseModule(deferred, context);
  std::vector<StringRef> command = getCompilerFlags(*module);
  routines.linkRoutinesInto(*module);
  const std::string source = stem + ".bc", object = stem + ".o";
  exitOnError(writeToOutput(source, [&](raw_ostream &file) {
    WriteBitcodeToFile(*module, file);
    return Error::success();
  }));
  const std::string executablePath = sys::fs::getMainExecutable(nullptr, nullptr);
  const std::string plugin =
      ("-fpass-plugin=" + sys::path::parent_path(executablePath) + "/../loopgrid-compiler.so")
          .str();
  command.insert(command.begin(), {LOOPGRID_CLANG, plugin, "-O2", "-fPIC",
                                   "-fno-discard-value-names", "-c", source, "-o", object});
  return sys::ExecuteAndWait(command.front(), command) == 0;
}

} // namespace

int main(int argumentCount, char **arguments) {
  if (argumentCount != 2)
    exitOnError(createStringError("expected one argument, the work directory"));
  const std::string workDirectory = arguments[1];
  RoutineIndex routines;
  const object::ObjectFile &program = routines.addFile(workDirectory + "/program");
  const auto inputs =
      exitOnError(errorOrToExpected(MemoryBuffer::getFile(workDirectory + "/inputs")));
  for (const StringRef path : split(inputs->getBuffer(), '\n'))
    if (file_magic kind; !identify_magic(path, kind) && kind == file_magic::elf_shared_object)
      routines.addFile(path);

  DefaultThreadPool pool;
  std::vector<std::shared_future<bool>> jobs;
  for (const StringRef deferred : extractModules(program, routines::deferredSection))
    jobs.push_back(pool.async(compileDeferredModule, deferred, std::cref(routines),
                              workDirectory + "/" + utostr(jobs.size())));
  pool.wait();
  return all_of(jobs, [](const auto &job) { return job.get(); }) ? 0 : 1;
}
