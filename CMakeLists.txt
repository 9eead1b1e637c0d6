# An enclosing project may use an older CMake, since Loopgrid gets a separate build there.
if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  cmake_minimum_required(VERSION 4.4)
else()
  cmake_minimum_required(VERSION 3.25)
endif()
project(Loopgrid VERSION 0.1.0 LANGUAGES NONE
  DESCRIPTION "Runs annotated C and C++ loop nests on AMD GPUs, NVIDIA GPUs and CPU cores")

# The release of Clang that loads the plugin and compiles the device bitcode.
set(LOOPGRID_CLANG 22.1)
# The value of _OPENACC: version 3.3 of the specification.
set(LOOPGRID_OPENACC 202211)
# The symbol that is undefined when a program needs wrappers/ld.in and is linked without it.
set(LOOPGRID_LINK_STEP link_with_loopgrid_cc_for_routines_in_other_files)

if(NOT PROJECT_IS_TOP_LEVEL)
  include(packaging/Subproject.cmake)
  return()
endif()

set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type")
set(CMAKE_CXX_FLAGS_RELEASE -O2 CACHE STRING "Flags for a release build")
enable_language(C CXX)
# utils/lint configures with Clang, for clang-tidy's precompiled headers.
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Building Loopgrid needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Set CXX, and use a new build directory.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

# Installed binaries link libstdc++ and libgcc's arithmetic statically, with hidden symbols, so they run
# on a machine whose libraries are older than the compiler's. Only the unwinder stays shared.
add_library(loopgrid-static-libstdcxx INTERFACE)
target_link_options(loopgrid-static-libstdcxx INTERFACE -static-libstdc++
  LINKER:--exclude-libs,ALL,--gc-sections $<$<CONFIG:Release>:LINKER:--strip-debug>)
find_library(LIBSTDCXX libstdc++.a REQUIRED HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
find_library(LIBGCC libgcc.a REQUIRED HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
target_link_libraries(loopgrid-static-libstdcxx INTERFACE ${LIBSTDCXX} ${LIBGCC})
add_link_options(LINKER:--enable-new-dtags)

# The build directory has the layout of an installed tree, and can be used as one.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_package(LLVM ${LOOPGRID_CLANG} REQUIRED CONFIG HINTS /usr/lib/llvm-22)

add_subdirectory(clang-plugin)
add_subdirectory(runtime)
add_subdirectory(wrappers)
add_subdirectory(packaging)

option(LOOPGRID_TOOLS "Build loopgrid-scan and loopgrid-info" ON)
if(LOOPGRID_TOOLS)
  add_subdirectory(tools)
endif()

option(LOOPGRID_TESTS "Set up the tests" OFF)
if(LOOPGRID_TESTS)
  add_subdirectory(test)
endif()
