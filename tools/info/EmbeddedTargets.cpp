#include "EmbeddedTargets.h"

#include "abi/Launch.h"
#include "host/support/Error.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <gelf.h>
#include <memory>
#include <sstream>

namespace loopgrid {
namespace {

using TargetCounts = std::map<std::string, unsigned>;
using ElfHandle = std::unique_ptr<Elf, decltype(&elf_end)>;

template <class Pointer>
Pointer requireNonNull(Pointer result) {
  if (result == nullptr)
    throw Error(elf_errmsg(-1));
  return result;
}

void addTargets(Elf *file, TargetCounts &targets) {
  size_t nameTableIndex = 0;
  if (elf_getshdrstrndx(file, &nameTableIndex) != 0 || elf_nextscn(file, nullptr) == nullptr)
    throw Error("it is truncated, or its section headers have been removed");
  for (Elf_Scn *section = nullptr; (section = elf_nextscn(file, section)) != nullptr;) {
    GElf_Shdr header;
    const char *name =
        elf_strptr(file, nameTableIndex, requireNonNull(gelf_getshdr(section, &header))->sh_name);
    if (std::strcmp(requireNonNull(name), abi::targetsSection) != 0 ||
        header.sh_type != SHT_PROGBITS)
      continue;
    const Elf_Data *data = requireNonNull(elf_rawdata(section, nullptr));
    std::istringstream list(std::string(static_cast<const char *>(data->d_buf), data->d_size));
    for (std::string target; std::getline(list, target, '\0');)
      if (!target.empty())
        ++targets[target];
  }
}

} // namespace

TargetCounts readTargets(const std::string &path) {
  const std::unique_ptr<FILE, int (*)(FILE *)> stream(std::fopen(path.c_str(), "r"), std::fclose);
  if (!stream)
    throw Error(std::strerror(errno));
  elf_version(EV_CURRENT);
  const int descriptor = fileno(stream.get());
  const ElfHandle file(elf_begin(descriptor, ELF_C_READ_MMAP, nullptr), elf_end);
  TargetCounts targets;
  if (elf_kind(file.get()) == ELF_K_ELF) {
    addTargets(file.get(), targets);
  } else if (elf_kind(file.get()) == ELF_K_AR) {
    for (Elf_Cmd next = ELF_C_READ_MMAP; next != ELF_C_NULL;) {
      const ElfHandle member(elf_begin(descriptor, next, file.get()), elf_end);
      if (elf_kind(member.get()) == ELF_K_ELF)
        addTargets(member.get(), targets);
      next = elf_next(member.get());
    }
  } else {
    throw Error("it is not an ELF program, library or object file");
  }
  return targets;
}

} // namespace loopgrid
