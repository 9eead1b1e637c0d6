# Rebuilds the host runtime with each sanitizer, as KIND/libloopgrid.so, and links the unit tests'
# objects to it. Clang compiles it, because the tests load it into programs that have Clang's
# sanitizer runtime.
set(CMAKE_CXX_COMPILER ${LLVM_TOOLS_BINARY_DIR}/clang++)
cmake_path(GET LIBGCC PARENT_PATH gcc_directory)
string(APPEND CMAKE_CXX_FLAGS " --gcc-install-dir=${gcc_directory}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/host/*.cpp)
get_target_property(libraries loopgrid-objects LINK_LIBRARIES)

function(add_sanitized_runtime kind flags)
  add_library(loopgrid-${kind} SHARED ${sources})
  set_target_properties(loopgrid-${kind} PROPERTIES OUTPUT_NAME loopgrid EXPORT_COMPILE_COMMANDS OFF
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${kind})
  target_include_directories(loopgrid-${kind} PRIVATE
    $<TARGET_PROPERTY:loopgrid-objects,INCLUDE_DIRECTORIES>)
  target_compile_definitions(loopgrid-${kind} PRIVATE
    $<TARGET_PROPERTY:loopgrid-objects,COMPILE_DEFINITIONS>)
  target_precompile_headers(loopgrid-${kind} PRIVATE
    $<TARGET_PROPERTY:loopgrid-objects,PRECOMPILE_HEADERS>)
  target_compile_options(loopgrid-${kind} PRIVATE -O0 -gline-tables-only ${flags}
    -fsanitize-ignorelist=${CMAKE_CURRENT_SOURCE_DIR}/ignorelist.txt)
  target_link_libraries(loopgrid-${kind} PRIVATE ${libraries})
  target_link_options(loopgrid-${kind} PUBLIC ${flags} -fuse-ld=lld
    PRIVATE LINKER:--exclude-libs,ALL)
  foreach(name IN LISTS ARGN)
    add_executable(${kind}-${name} $<TARGET_OBJECTS:unit-${name}>)
    set_target_properties(${kind}-${name} PROPERTIES LINKER_LANGUAGE CXX)
    target_link_libraries(${kind}-${name} PRIVATE loopgrid-${kind} GTest::gmock_main)
    if(name MATCHES ^Gpu)
      target_link_libraries(${kind}-${name} PRIVATE double-cuda double-hsa)
    endif()
  endforeach()
endfunction()

find_package(GTest REQUIRED CONFIG)
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost REQUIRED CONFIG COMPONENTS context)
add_sanitized_runtime(address "-fsanitize=address,undefined;-fno-sanitize-recover=all"
  DataEnvironment GpuBackEnds GpuVendors Launches Report)
add_sanitized_runtime(thread -fsanitize=thread GpuBackEnds Launches)
