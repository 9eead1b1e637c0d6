// Loads a vendor library and formats its errors.
#include "host/backends/common/Library.h"

#include "host/support/Error.h"

#include <dlfcn.h>

namespace loopgrid {

DriverLibrary::DriverLibrary(const char *soname) : handle(dlopen(soname, RTLD_LAZY | RTLD_LOCAL)) {
  if (!handle)
    throw Error(dlerror());
}

void *DriverLibrary::findSymbol(const char *name) const {
  void *symbol = dlsym(handle, name);
  if (!symbol)
    throw Error(std::string("the driver is too old: it has no ") + name);
  return symbol;
}

void DriverLibrary::throwError(const char *call, int status, const std::string &detail) const {
  throw Error(std::string(call) + " failed: " + describeStatus(status) + detail);
}

} // namespace loopgrid
