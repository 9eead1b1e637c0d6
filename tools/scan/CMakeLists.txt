# The plugin's objects, as an archive, so that the linker omits the plugin entry point.
add_library(loopgrid-stages STATIC $<FILTER:$<TARGET_OBJECTS:loopgrid-plugin>,EXCLUDE,[gp]ch$>
  $<FILTER:$<TARGET_OBJECTS:loopgrid-frontend>,EXCLUDE,[gp]ch$>)
set_target_properties(loopgrid-stages PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(loopgrid-stages PUBLIC loopgrid-plugin-settings loopgrid-bitcode)

find_library(LIBCLANG_CPP clang-cpp REQUIRED PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH)
add_executable(loopgrid-scan
  Candidates.cpp CompileCommands.cpp Findings.cpp Fix.cpp LoopScanner.cpp Main.cpp ScanFile.cpp
  Serialization.cpp Workers.cpp)
target_compile_definitions(loopgrid-scan PRIVATE
  LOOPGRID_RESOURCE_DIR="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")
target_link_libraries(loopgrid-scan PRIVATE loopgrid-stages ${LIBCLANG_CPP} LLVM)
add_dependencies(product loopgrid-scan)
install(TARGETS loopgrid-scan DESTINATION bin)
