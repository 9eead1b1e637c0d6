# The device runtime is bitcode inside the plugin, so Clang compiles it, without the host's flags.
set(CMAKE_CXX_COMPILER ${LLVM_TOOLS_BINARY_DIR}/clang++)
set(CMAKE_CXX_FLAGS "")
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(CMAKE_CXX_FLAGS_${build_type} "")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")

# The plugin optimizes it after inlining, when sizes and callbacks are constants.
add_compile_options(-Wall -Wextra -emit-llvm -O2 "SHELL:-Xclang -disable-llvm-passes"
  -fno-exceptions -fno-strict-aliasing -fno-math-errno -ffp-contract=off)
include_directories(.. ../include)

# Builds SOURCES into the array that Bitcode.h declares as `${name}Bitcode`.
function(add_device_bitcode name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;FLAGS")
  set(objects loopgrid-device-${name})
  add_library(${objects} OBJECT ${arg_SOURCES})
  target_compile_options(${objects} PRIVATE ${arg_FLAGS})
  add_custom_command(OUTPUT ${name}.cpp BYPRODUCTS ${name}.bc
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link $<TARGET_OBJECTS:${objects}> -o ${name}.bc
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -P ${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake
    DEPENDS ${objects} $<TARGET_OBJECTS:${objects}> Embed.cmake
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(loopgrid-bitcode PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
endfunction()

add_library(loopgrid-bitcode STATIC)
set_target_properties(loopgrid-bitcode PROPERTIES COMPILE_OPTIONS -fvisibility=hidden)

# Like kernels, the portable part starts as the host's IR.
add_device_bitcode(portable
  SOURCES Atomics.cpp Complex.cpp Kernel.cpp Mapping.cpp Math.cpp OrderedReduce.cpp Reduce.cpp
          Report.cpp Translation.cpp)
add_device_bitcode(sim SOURCES sim/Primitives.cpp)
add_device_bitcode(amdgcn SOURCES amdgcn/Primitives.cpp
  FLAGS --target=amdgcn-amd-amdhsa -mcpu=gfx906 -nogpulib -ffreestanding -nostdlibinc)
add_device_bitcode(nvptx SOURCES nvptx/Primitives.cpp
  FLAGS --target=nvptx64-nvidia-cuda -march=sm_80 --cuda-feature=+ptx70 -nogpulib -ffreestanding
        -nostdlibinc)
