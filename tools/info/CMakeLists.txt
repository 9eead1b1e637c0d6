# loopgrid-info does not link LLVM, so that it runs wherever a compiled program does.
find_library(LIBELF elf REQUIRED)
add_executable(loopgrid-info EmbeddedTargets.cpp Main.cpp SystemInfo.cpp
  ${PROJECT_SOURCE_DIR}/clang-plugin/targets/MathLibraries.cpp)
target_include_directories(loopgrid-info PRIVATE ${PROJECT_SOURCE_DIR}/clang-plugin)
target_compile_definitions(loopgrid-info PRIVATE LOOPGRID_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}"
  LOOPGRID_LLVM_MAJOR="${LLVM_VERSION_MAJOR}")
target_link_libraries(loopgrid-info PRIVATE loopgrid-objects loopgrid-static-libstdcxx ${LIBELF})
add_dependencies(product loopgrid-info)
install(TARGETS loopgrid-info DESTINATION bin)
