// loopgrid-info: lists the system's devices and toolchain, or the GPU targets in the given files.
#include "EmbeddedTargets.h"
#include "SystemInfo.h"

#include "host/support/Error.h"

#include <iostream>
#include <span>

using namespace loopgrid;

namespace {

constexpr const char *usage =
    "usage: loopgrid-info [FILE...]\n"
    "Without a file, lists this machine's devices, drivers and device libraries.\n"
    "Otherwise lists the GPU targets inside each program, library or object file.\n";

bool printTargets(const std::string &path) try {
  const auto targets = readTargets(path);
  std::cout << path << (targets.empty() ? ": no GPU code\n" : ":\n");
  for (const auto &[target, fileCount] : targets)
    std::cout << "  " << target << " in " << fileCount << " source file"
              << (fileCount == 1 ? "\n" : "s\n");
  return true;
} catch (const Error &error) {
  std::cerr << "loopgrid-info: error: " << path << ": " << error.what() << '\n';
  return false;
}

} // namespace

int main(int argc, char **argv) try {
  const std::string first = argc > 1 ? argv[1] : "";
  if (first == "--help" || first == "-h") {
    std::cout << usage;
  } else if (first == "--version" || argc == 1) {
    std::cout << "Loopgrid " LOOPGRID_VERSION "\n";
  } else if (first.starts_with('-')) {
    std::cerr << "loopgrid-info: error: unknown option '" << first << "'\n" << usage;
    return 2;
  } else {
    bool succeeded = true;
    for (const char *path : std::span(argv + 1, argc - 1))
      succeeded &= printTargets(path);
    return succeeded ? 0 : 1;
  }
  if (argc == 1) {
    printDevices(std::cout << '\n');
    printToolchain(std::cout << '\n');
  }
  return 0;
} catch (const Error &error) {
  std::cerr << "loopgrid-info: error: " << error.what() << '\n';
  return 1;
}
