# Each NAME.cpp here is a separate program, the target unit-NAME, so they share no global state.
find_package(GTest REQUIRED CONFIG)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(unit-${name} ${source})
  set_target_properties(unit-${name} PROPERTIES OUTPUT_NAME ${name}.gtest)
  target_compile_options(unit-${name} PRIVATE -O0)
  target_link_libraries(unit-${name} PRIVATE loopgrid-objects GTest::gmock_main)
endforeach()

# It includes a source of the device runtime, which has Clang-specific pragmas and attributes.
target_compile_options(unit-Report PRIVATE -Wno-unknown-pragmas -Wno-attributes)

add_subdirectory(doubles)
foreach(name GpuBackEnds GpuSelection GpuVendors)
  target_link_libraries(unit-${name} PRIVATE double-cuda double-hsa)
endforeach()

# It links the plugin's stages, which loopgrid-scan collects, in place of the runtime.
if(TARGET loopgrid-stages)
  add_executable(unit-NestVerifier plugin/NestVerifier.cpp)
  set_target_properties(unit-NestVerifier PROPERTIES OUTPUT_NAME NestVerifier.gtest)
  target_link_libraries(unit-NestVerifier PRIVATE loopgrid-stages LLVM GTest::gmock_main)
endif()
