find_library(LIBOMP omp REQUIRED PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH)
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost REQUIRED CONFIG COMPONENTS context)

add_subdirectory(device)

# The objects are a target of their own so that unit tests can link to their hidden symbols.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS host/*.cpp)
add_library(loopgrid-objects OBJECT ${sources})
target_include_directories(loopgrid-objects PUBLIC . include)
target_compile_options(loopgrid-objects PRIVATE -fvisibility=hidden -fvisibility-inlines-hidden)
target_precompile_headers(loopgrid-objects PRIVATE
  <algorithm> <atomic> <format> <functional> <map> <memory> <mutex> <optional> <ranges> <set>
  <shared_mutex> <span> <string> <thread> <vector>)
target_link_libraries(loopgrid-objects PUBLIC ${LIBOMP} Boost::context ${CMAKE_DL_LIBS})

# A linker script that defines each standard acc_* name as an alias of its loopgrid_acc_* symbol.
set(symbols_header ${CMAKE_CURRENT_SOURCE_DIR}/include/loopgrid/acc_symbols.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${symbols_header})
file(STRINGS ${symbols_header} aliases REGEX "^#pragma redefine_extname")
list(TRANSFORM aliases REPLACE "^#pragma redefine_extname (.+) (.+)$" "\\1 = \\2")
set(alias_script ${CMAKE_CURRENT_BINARY_DIR}/aliases.ld)
file(CONFIGURE OUTPUT ${alias_script} CONTENT "${aliases};\n")

# It is never unmapped, because drivers and thread-exit handlers keep pointers into it.
add_library(loopgrid SHARED)
target_link_libraries(loopgrid PRIVATE loopgrid-objects loopgrid-static-libstdcxx)
target_link_options(loopgrid PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic-functions
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map ${alias_script})
set_property(TARGET loopgrid
  PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map ${alias_script})
set_target_properties(loopgrid PROPERTIES INSTALL_RPATH ${LLVM_LIBRARY_DIR} BUILD_WITH_INSTALL_RPATH ON)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} include/*.h)
foreach(header ${headers})
  configure_file(${header} ${PROJECT_BINARY_DIR}/${header} COPYONLY)
endforeach()

# libloopgrid.a has one member, which contains Boost.Context and libstdc++ too and exports only what
# libloopgrid.so does. libloopgrid-static.a is a linker script that adds the libraries that it needs.
set(archive ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libloopgrid.a)
add_custom_command(OUTPUT ${archive} BYPRODUCTS loopgrid.o
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/ld.lld -r --force-group-allocation -o loopgrid.o
    $<FILTER:$<TARGET_OBJECTS:loopgrid-objects>,EXCLUDE,[gp]ch$> $<TARGET_FILE:Boost::context>
    ${LIBSTDCXX} ${LIBGCC} ${alias_script} $<$<CONFIG:Release>:--strip-debug>
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-objcopy --wildcard -G loopgrid_* -G acc_* loopgrid.o
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-ar rcs ${archive} loopgrid.o
  DEPENDS loopgrid-objects $<TARGET_OBJECTS:loopgrid-objects> ${alias_script}
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(loopgrid-static ALL DEPENDS ${archive})
set(script ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libloopgrid-static.a)
file(REAL_PATH ${LIBOMP} libomp)
file(CONFIGURE OUTPUT ${script} CONTENT "INPUT(libloopgrid.a \"${libomp}\" -lgcc_s -lm)\n")

install(TARGETS loopgrid DESTINATION lib)
install(FILES ${archive} ${script} DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
