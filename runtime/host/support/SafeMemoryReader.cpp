// Tests whether memory is readable, mostly without a system call.
#include "host/support/SafeMemoryReader.h"

#include <cerrno>
#include <cstring>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <system_error>
#include <unistd.h>

namespace loopgrid {
namespace {

constexpr Address pageBytes = 4096; // or a divisor of the real size

const Address heapStart = toAddress(sbrk(0));

Range findProgramData() {
  Range data;
  dl_iterate_phdr(
      [](dl_phdr_info *program, size_t, void *result) {
        for (const ElfW(Phdr) &segment : std::span(program->dlpi_phdr, program->dlpi_phnum))
          if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0)
            *static_cast<Range *>(result) =
                Range::fromSize(program->dlpi_addr + segment.p_vaddr, segment.p_memsz);
        return 1; // the program comes first, and libraries can be unloaded
      },
      &data);
  return data;
}

Range findStack() {
  pthread_attr_t attributes;
  void *bottom = nullptr;
  size_t bytes = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &bottom, &bytes);
    pthread_attr_destroy(&attributes);
  }
  return Range::fromSize(bottom, bytes);
}

} // namespace

bool SafeMemoryReader::isKnownReadable(Range range) {
  static const Range programData = findProgramData();
  static thread_local const Range stack = findStack();
  const Address frame = toAddress(__builtin_frame_address(0));
  if (frame >= stack.begin && (Range{frame, stack.end}).contains(range))
    return true;
  if (programData.contains(range) || Range{heapStart, toAddress(sbrk(0))}.contains(range))
    return true;
  return std::ranges::any_of(
      std::span(readablePages).first(std::min(pageCount, readablePages.size())),
      [&](Range page) { return page.contains(range); });
}

bool SafeMemoryReader::hasUnreadablePage(Range range) {
  static const Address page = sysconf(_SC_PAGESIZE);
  const Address first = range.begin / page * page, last = (range.end - 1) / page * page;
  if (range.empty() || last - first <= page || isKnownReadable(range))
    return false;
  // One system call for any size: the remap cannot grow into the last page, which is mapped, so it
  // has no effect. It fails with EFAULT only if the pages before it are not all one mapping.
  if (mremap(toPointer(first), last - first, last - first + page, 0) != MAP_FAILED ||
      errno != EFAULT)
    return false;
  const Address middle = first + (last - first) / page / 2 * page;
  char byte = 0;
  return !tryRead(&byte, Range::fromSize(middle, 1)) || hasUnreadablePage({first, middle + 1}) ||
         hasUnreadablePage({middle, range.end});
}

bool SafeMemoryReader::canRead(Range range) {
  char byte = 0;
  return range.empty() ||
         (tryRead(&byte, Range::fromSize(range.begin, 1)) &&
          tryRead(&byte, Range::fromSize(range.end - 1, 1)) && !hasUnreadablePage(range));
}

bool SafeMemoryReader::tryRead(void *destination, Range range) {
  if (range.begin < pageBytes || range.empty())
    return false;
  if (!isKnownReadable(range)) {
    const iovec local{destination, range.size()};
    const iovec remote{range.data(), range.size()};
    const ssize_t copied = process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
    if (copied < 0 && errno != EFAULT)
      throw std::system_error(errno, std::generic_category(), "process_vm_readv");
    if (copied != static_cast<ssize_t>(range.size()))
      return false;
    readablePages[pageCount++ % readablePages.size()] = {
        range.begin / pageBytes * pageBytes, (range.end + pageBytes - 1) / pageBytes * pageBytes};
    return true;
  }
  std::memmove(destination, range.data(), range.size());
  return true;
}

} // namespace loopgrid
