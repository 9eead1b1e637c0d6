// Reports the devices, drivers and tools that running and compiling a Loopgrid program needs.
#pragma once

#include <ostream>

namespace loopgrid {

void printDevices(std::ostream &out);
void printToolchain(std::ostream &out);

} // namespace loopgrid
