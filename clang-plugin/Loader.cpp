// loopgrid-plugin.so: loads loopgrid-compiler.so if the LLVM version matches the build's. With any
// other version Clang would fail on an undefined symbol, or crash, without a diagnostic.
#include <llvm/Config/llvm-config.h>

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

/// Undefined before LLVM 16.
extern "C" [[gnu::weak]] void LLVMGetVersion(unsigned *major, unsigned *minor, unsigned *patch);

namespace {

[[gnu::constructor]] void loadPlugin() {
  unsigned major = 0;
  unsigned minor = 0;
  if (LLVMGetVersion)
    LLVMGetVersion(&major, &minor, nullptr);
  if (major != LLVM_VERSION_MAJOR || minor != LLVM_VERSION_MINOR)
    std::fprintf(stderr,
                 "error: Loopgrid requires Clang %d.%d, the version that it was built for\n",
                 LLVM_VERSION_MAJOR, LLVM_VERSION_MINOR);
  else if (dlopen("$ORIGIN/loopgrid-compiler.so", RTLD_LAZY))
    return;
  else
    std::fprintf(stderr, "error: cannot load Loopgrid: %s\n", dlerror());
  std::_Exit(EXIT_FAILURE);
}

} // namespace
