# Loopgrid under FetchContent or add_subdirectory. It is a part of the compiler, so it has a
# separate build, which the enclosing project's flags and build type do not affect.
include(ExternalProject)
include(${CMAKE_CURRENT_LIST_DIR}/LoopgridCompilers.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/LoopgridTargets.cmake)

loopgrid_check_compilers(${LOOPGRID_CLANG} languages problem)
if(NOT languages)
  message(FATAL_ERROR "${problem}")
endif()
list(GET languages 0 language)
execute_process(COMMAND ${CMAKE_${language}_COMPILER} -print-prog-name=clang++
  OUTPUT_VARIABLE clangxx OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET clangxx PARENT_PATH tools)

function(loopgrid_validate_cmake result program)
  execute_process(COMMAND ${program} --version OUTPUT_VARIABLE output)
  string(REGEX MATCH "[0-9.]+" version "${output}")
  if(version VERSION_LESS 4.4)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
cmake_path(GET CMAKE_COMMAND PARENT_PATH cmake_directory)
find_program(LOOPGRID_CMAKE cmake HINTS ${cmake_directory} VALIDATOR loopgrid_validate_cmake)
if(NOT LOOPGRID_CMAKE)
  message(FATAL_ERROR "Building Loopgrid needs CMake 4.4 or later. Add it to PATH, or set LOOPGRID_CMAKE.")
endif()
find_program(LOOPGRID_GXX NAMES g++-16 g++ REQUIRED DOC "GCC 16 or later, which builds Loopgrid")

set(prefix ${PROJECT_BINARY_DIR}/tree)
ExternalProject_Add(loopgrid-build SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${prefix}
  CMAKE_COMMAND ${LOOPGRID_CMAKE}
  CMAKE_ARGS -DCMAKE_C_COMPILER=${tools}/clang -DCMAKE_CXX_COMPILER=${LOOPGRID_GXX}
    -DLLVM_ROOT=${tools}/.. -DCMAKE_BUILD_TYPE=Release
    -DCMAKE_C_FLAGS= -DCMAKE_CXX_FLAGS= -DLOOPGRID_TOOLS=OFF ${LOOPGRID_CMAKE_ARGS}
  CMAKE_GENERATOR Ninja
  BUILD_COMMAND ${LOOPGRID_CMAKE} --build <BINARY_DIR>
  INSTALL_COMMAND ""
  BUILD_ALWAYS TRUE
  USES_TERMINAL_BUILD TRUE
  BUILD_BYPRODUCTS ${prefix}/lib/libloopgrid.so ${prefix}/lib/libloopgrid-static.a)

file(MAKE_DIRECTORY ${prefix}/include)
loopgrid_import_targets(${prefix} ${LOOPGRID_OPENACC} "${languages}" "${problem}")
add_dependencies(Loopgrid::loopgrid loopgrid-build)
add_dependencies(Loopgrid::static loopgrid-build)
