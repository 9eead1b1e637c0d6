# The plugin takes its Clang and LLVM symbols from the compiler that loads it.
add_library(loopgrid-plugin-settings INTERFACE)
target_include_directories(loopgrid-plugin-settings INTERFACE . ${PROJECT_SOURCE_DIR}/runtime)
target_include_directories(loopgrid-plugin-settings SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
set(LOOPGRID_PLUGIN_FLAGS -O1 CACHE STRING "Flags for the plugin and for loopgrid-scan")
target_compile_options(loopgrid-plugin-settings INTERFACE
  -fvisibility=hidden ${LOOPGRID_PLUGIN_FLAGS})
# GCC reports these in LLVM's containers once they are inlined, although the headers are system ones.
target_compile_options(loopgrid-plugin-settings INTERFACE
  "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-array-bounds;-Wno-stringop-overread>")
target_link_libraries(loopgrid-plugin-settings INTERFACE loopgrid-static-libstdcxx)

add_library(loopgrid-plugin MODULE)
set_target_properties(loopgrid-plugin PROPERTIES PREFIX "" OUTPUT_NAME loopgrid-compiler)
target_link_libraries(loopgrid-plugin PRIVATE loopgrid-plugin-settings loopgrid-bitcode)
set_source_files_properties(targets/amdgcn/Amdgcn.cpp PROPERTIES
  COMPILE_DEFINITIONS LOOPGRID_LLD="${LLVM_TOOLS_BINARY_DIR}/ld.lld")
set_source_files_properties(routines/SeparateCompilation.cpp PROPERTIES
  COMPILE_DEFINITIONS LOOPGRID_LINK_STEP="${LOOPGRID_LINK_STEP}")

foreach(stage support nest canonicalize analysis transforms schedule lowering launch targets
    routines pipeline)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${stage}/*.cpp)
  target_sources(loopgrid-plugin PRIVATE ${sources})
endforeach()

# isl is Polly's copy, which libLLVM exports.
target_include_directories(loopgrid-plugin SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS}/polly)

# Parsing these headers would take most of the build's time, and of clang-tidy's.
target_precompile_headers(loopgrid-plugin PRIVATE
  <llvm/Analysis/LoopInfo.h> <llvm/Analysis/ValueTracking.h> <llvm/IR/DebugInfo.h>
  <llvm/IR/Dominators.h> <llvm/IR/IRBuilder.h> <llvm/IR/InstIterator.h> <llvm/IR/IntrinsicInst.h>
  <llvm/IR/Module.h> <llvm/IR/PatternMatch.h> <llvm/Transforms/Utils/BasicBlockUtils.h>
  <llvm/Transforms/Utils/Cloning.h> <llvm/Transforms/Utils/Local.h>)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS frontend/*.cpp)
add_library(loopgrid-frontend OBJECT Entry.cpp ${sources})
target_link_libraries(loopgrid-frontend PRIVATE loopgrid-plugin-settings)
target_precompile_headers(loopgrid-frontend PRIVATE
  <clang/AST/DeclOpenACC.h> <clang/AST/StmtOpenACC.h> <clang/Lex/Preprocessor.h>
  <clang/Sema/Sema.h>)
target_link_libraries(loopgrid-plugin PRIVATE loopgrid-frontend)
set_source_files_properties(frontend/Consumer.cpp
  PROPERTIES COMPILE_DEFINITIONS LOOPGRID_OPENACC="${LOOPGRID_OPENACC}")

add_library(loopgrid-loader MODULE Loader.cpp)
set_target_properties(loopgrid-loader PROPERTIES PREFIX "" OUTPUT_NAME loopgrid-plugin)
target_link_libraries(loopgrid-loader PRIVATE loopgrid-plugin-settings ${CMAKE_DL_LIBS})
add_dependencies(loopgrid-plugin loopgrid-loader)

install(TARGETS loopgrid-plugin loopgrid-loader DESTINATION lib)

add_executable(loopgrid-link-routines LinkRoutines.cpp)
set_target_properties(loopgrid-link-routines PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/loopgrid INSTALL_RPATH_USE_LINK_PATH ON)
target_compile_definitions(loopgrid-link-routines PRIVATE
  LOOPGRID_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang")
target_link_libraries(loopgrid-link-routines PRIVATE loopgrid-plugin-settings LLVM)
add_dependencies(loopgrid-plugin loopgrid-link-routines)
install(TARGETS loopgrid-link-routines DESTINATION lib/loopgrid)
