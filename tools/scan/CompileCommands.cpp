#include "CompileCommands.h"

#include <clang/Tooling/ArgumentsAdjusters.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <filesystem>

using namespace clang::tooling;
using namespace llvm;

namespace loopgrid::scan {
namespace {

constexpr StringLiteral databaseName = "compile_commands.json";

bool isCOrCxx(StringRef file) {
  return is_contained({".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".C", ".CPP"},
                      sys::path::extension(file));
}

Expected<std::unique_ptr<CompilationDatabase>> loadDatabase(StringRef directory) {
  std::string message;
  if (!sys::fs::exists(directory + "/" + databaseName))
    return createStringError("there is no " + databaseName + " in '" + directory +
                             "'; CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and "
                             "'bear -- make' does for a Makefile");
  if (auto database = CompilationDatabase::loadFromDirectory(directory, message))
    return database;
  const StringRef label = "json-compilation-database: ";
  return createStringError("cannot read " + directory + "/" + databaseName + ": " +
                           StringRef(message).split(label).second.split('\n').first);
}

/// Removes the outputs of `command`, and adds the include paths of Clang and Loopgrid.
void adjustCommand(CompileCommand &command) {
  const std::string executable = sys::fs::getMainExecutable(nullptr, nullptr);
  const CommandLineArguments extraArguments = {
      "-resource-dir=" LOOPGRID_RESOURCE_DIR, "-w", "-idirafter",
      (sys::path::parent_path(executable) + "/../include").str()};
  for (const ArgumentsAdjuster &adjuster :
       {getClangStripOutputAdjuster(), getClangSyntaxOnlyAdjuster(),
        getClangStripDependencyFileAdjuster(),
        getInsertArgumentAdjuster(extraArguments, ArgumentInsertPosition::BEGIN)})
    command.CommandLine = adjuster(command.CommandLine, command.Filename);
  command.Filename = std::filesystem::absolute(command.Directory) / command.Filename;
}

} // namespace

Expected<std::vector<CompileCommand>>
findCompileCommands(ArrayRef<std::string> inputs, std::unique_ptr<CompilationDatabase> flags) {
  std::vector<std::string> files, directories;
  for (const std::string &input : inputs) {
    if (const std::error_code error = sys::fs::access(input, sys::fs::AccessMode::Exist))
      return createFileError(input, error);
    const std::string path = std::filesystem::absolute(input);
    if (sys::fs::is_directory(path))
      directories.push_back(input);
    else if (sys::path::filename(path) == databaseName)
      directories.emplace_back(sys::path::parent_path(path));
    else
      files.emplace_back(path);
  }
  if (directories.size() + (flags ? 1 : 0) > 1)
    return createStringError("specify one " + databaseName + ", or compiler flags after '--'");
  if (directories.empty() && files.empty())
    return createStringError("specify source files, or a " + databaseName + "; see --help");

  std::unique_ptr<CompilationDatabase> database = std::move(flags);
  if (!directories.empty()) {
    if (Error error = loadDatabase(directories.front()).moveInto(database))
      return error;
  } else if (!database) {
    database = std::make_unique<FixedCompilationDatabase>(".", std::vector<std::string>{"-O2"});
  }

  std::vector<CompileCommand> commands;
  if (files.empty())
    copy_if(database->getAllCompileCommands(), std::back_inserter(commands),
            [](const CompileCommand &command) { return isCOrCxx(command.Filename); });
  for (const std::string &file : files)
    append_range(commands, database->getCompileCommands(file));
  if (commands.empty())
    return createStringError("the " + databaseName + " has no C or C++ file");
  for (CompileCommand &command : commands)
    adjustCommand(command);
  return commands;
}

} // namespace loopgrid::scan
