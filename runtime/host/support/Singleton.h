// Process-wide state.
#pragma once

namespace loopgrid {

/// The process's `T`. It is never destroyed, because directives may run in static destructors.
template <class T>
T &getSingleton() {
  static T &instance = *new T;
  return instance;
}

} // namespace loopgrid
