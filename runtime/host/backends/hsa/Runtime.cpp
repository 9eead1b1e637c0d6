// Initializes and shuts down ROCr, and formats its status codes.
#include "host/backends/hsa/Runtime.h"

#include "host/support/Error.h"

namespace loopgrid::hsa {

Runtime::Runtime() : DriverLibrary(amdDriver) {
  const hsa_status_t status = hsa_init.callUnchecked();
  // ROCr returns this status for any failure to open the kernel driver.
  if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES)
    throw Error("hsa_init found no AMD GPU: the amdgpu driver is not loaded, or this user may not "
                "open /dev/kfd");
  hsa_init.checkStatus(status);
}

Runtime::~Runtime() { hsa_shut_down.callUnchecked(); }

std::string Runtime::describeStatus(int status) const {
  const char *text = nullptr;
  if (hsa_status_string.callUnchecked(static_cast<hsa_status_t>(status), &text) !=
      HSA_STATUS_SUCCESS)
    return "HSA error " + std::to_string(status);
  std::string message = text;
  if (message.ends_with('.'))
    message.pop_back();
  return message;
}

} // namespace loopgrid::hsa
