#include "Fix.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

using namespace llvm;

namespace loopgrid::scan {
namespace {

/// `insertions` must be sorted by offset. `file` is replaced atomically.
Error rewriteFile(const std::string &file, ArrayRef<Insertion> insertions) {
  const auto buffer = MemoryBuffer::getFile(file);
  if (!buffer)
    return errorCodeToError(buffer.getError());
  const StringRef text = (*buffer)->getBuffer();
  const uint64_t hash = xxh3_64bits(text);
  if (any_of(insertions, [&](const Insertion &insertion) { return insertion.fileHash != hash; }))
    return createStringError("it changed during the scan");
  if (!sys::fs::can_write(file))
    return createStringError("it is read-only");
  Expected<FilePermissionsApplier> permissions = FilePermissionsApplier::create(file);
  if (!permissions)
    return permissions.takeError();
  if (Error error = writeToOutput(file, [&](raw_ostream &out) {
        size_t copied = 0;
        for (const Insertion &insertion : insertions)
          out << text.slice(std::exchange(copied, insertion.offset), insertion.offset)
              << insertion.text;
        out << text.drop_front(copied);
        return Error::success();
      }))
    return error;
  return permissions->apply(file);
}

} // namespace

Error insertPragmas(const Findings &findings, unsigned &insertedCount) {
  std::map<std::string, std::vector<Insertion>> files;
  for (const auto &[position, finding] : findings)
    if (finding.isFixable())
      files[position.file].push_back(finding.insertion);
  Error errors = Error::success();
  for (const auto &[file, insertions] : files)
    if (Error error = rewriteFile(file, insertions))
      errors =
          joinErrors(std::move(errors), createFileError(getDisplayPath(file), std::move(error)));
    else
      insertedCount += insertions.size();
  return errors;
}

} // namespace loopgrid::scan
