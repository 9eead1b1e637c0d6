#include "targets/SaveTemps.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/ScopedPrinter.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace loopgrid {

void saveTempFile(const Module &module, const Twine &suffix, StringRef contents,
                  const Options &options) {
  if (options.saveTempsDirectory.empty())
    return;
  SmallString<128> path(options.saveTempsDirectory);
  sys::path::append(path, sys::path::stem(module.getSourceFileName()) + "." + suffix);
  Error error = writeToOutput(path, [&](raw_ostream &file) {
    file << contents;
    return Error::success();
  });
  if (error)
    module.getContext().emitError("loopgrid: cannot write '" + path +
                                  "': " + toString(std::move(error)));
}

void saveTempModule(const Module &module, const Twine &stage, const Options &options) {
  // Several values may share a source name. Cloning makes the names unique.
  if (!options.saveTempsDirectory.empty())
    saveTempFile(module, stage + ".ll", to_string(*CloneModule(module)), options);
}

} // namespace loopgrid
