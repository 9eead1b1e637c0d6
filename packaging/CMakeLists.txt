# The CMake and pkg-config package files, and the CPack configuration.
include(CMakePackageConfigHelpers)

set(lib ${PROJECT_BINARY_DIR}/lib)
configure_file(LoopgridConfig.cmake.in ${lib}/cmake/Loopgrid/LoopgridConfig.cmake @ONLY)
configure_file(LoopgridCompilers.cmake ${lib}/cmake/Loopgrid/ COPYONLY)
configure_file(LoopgridTargets.cmake ${lib}/cmake/Loopgrid/ COPYONLY)
write_basic_package_version_file(${lib}/cmake/Loopgrid/LoopgridConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)

function(add_pkg_config name libraries)
  configure_file(loopgrid.pc.in ${lib}/pkgconfig/${name}.pc @ONLY)
endfunction()
add_pkg_config(loopgrid "-Wl,-rpath,\${libdir} -lloopgrid -lm")
add_pkg_config(loopgrid-static -lloopgrid-static)

install(DIRECTORY ${lib}/cmake ${lib}/pkgconfig DESTINATION lib)
install(DIRECTORY ../docs ../examples DESTINATION share/doc/loopgrid)
file(GLOB pages CONFIGURE_DEPENDS ../*.md)
install(FILES ${pages} DESTINATION share/doc/loopgrid)
install(FILES ../LICENSE DESTINATION share/doc/loopgrid RENAME copyright)

# Every installed target, and no tests.
add_custom_target(product)
add_dependencies(product loopgrid-plugin loopgrid loopgrid-static)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME loopgrid)
set(CPACK_PACKAGE_CONTACT "The Loopgrid maintainers")
set(CPACK_PACKAGE_DESCRIPTION
  "A Clang plugin and a runtime for one-line loop annotations and for OpenACC.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME loopgrid-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "clang-${LLVM_VERSION_MAJOR}, clang-tools-${LLVM_VERSION_MAJOR}, lld-${LLVM_VERSION_MAJOR}, rocm-device-libs")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, make, pkgconf")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libhsa-runtime64-1, libcuda1, nvidia-cuda-toolkit")
include(CPack)
