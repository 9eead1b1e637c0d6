# bin/loopgrid-cc and bin/loopgrid-c++, which run the Clang that the plugin was built against.
function(add_wrapper name driver)
  set(compiler ${LLVM_TOOLS_BINARY_DIR}/${driver})
  configure_file(loopgrid-cc.in ${PROJECT_BINARY_DIR}/bin/${name} @ONLY)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/${name} DESTINATION bin)
endfunction()

add_wrapper(loopgrid-cc clang)
add_wrapper(loopgrid-c++ clang++)

configure_file(loopgrid-link.cfg ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/loopgrid-link.cfg COPYONLY)
install(FILES loopgrid-link.cfg DESTINATION lib)

# lib/loopgrid/, the linker wrappers for programs that call routines across files.
set(linkers ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/loopgrid)
foreach(name ld ld.bfd ld.gold ld.lld ld.mold)
  configure_file(ld.in ${linkers}/${name} @ONLY)
  install(PROGRAMS ${linkers}/${name} DESTINATION lib/loopgrid)
endforeach()
