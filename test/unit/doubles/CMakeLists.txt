# Test doubles of the vendor libraries. A test that links one gets it from dlopen, by its soname.
# They are not built in lib/, where real programs would load them.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_compile_options(-O0)

add_library(double-machine SHARED Machine.cpp)
add_library(double-cuda SHARED Cuda.cpp)
add_library(double-hsa SHARED HsaAgents.cpp HsaEngines.cpp HsaLoader.cpp HsaPackets.cpp)
set_target_properties(double-cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
set_target_properties(double-hsa PROPERTIES OUTPUT_NAME hsa-runtime64 SOVERSION 1)
target_link_libraries(double-cuda PUBLIC double-machine)
target_link_libraries(double-hsa PUBLIC double-machine)
