# Defines Loopgrid::loopgrid and Loopgrid::static for the tree at `prefix`. `languages` and
# `problem` come from `loopgrid_check_compilers`.
function(loopgrid_import_targets prefix openacc languages problem)
  if(problem)
    message(WARNING "Only ${languages} sources will be compiled with Loopgrid. ${problem}")
  endif()

  # A target's property is initialized from the variable at its creation. A target created before
  # this call, or before the variable was set, falls back on the variable's current value.
  define_property(TARGET PROPERTY LOOPGRID_TARGETS INITIALIZE_FROM_VARIABLE LOOPGRID_TARGETS)
  set(own "$<TARGET_PROPERTY:LOOPGRID_TARGETS>")
  list(JOIN LOOPGRID_TARGETS "," inherited)
  set(targets "$<JOIN:${own},$<COMMA>>$<$<NOT:$<BOOL:${own}>>:${inherited}>")

  list(JOIN languages "," languages)
  set(applies "$<COMPILE_LANGUAGE:${languages}>")

  add_library(Loopgrid::loopgrid SHARED IMPORTED GLOBAL)
  add_library(Loopgrid::static STATIC IMPORTED GLOBAL)
  set_target_properties(Loopgrid::loopgrid PROPERTIES
    IMPORTED_LOCATION "${prefix}/lib/libloopgrid.so"
    IMPORTED_SONAME libloopgrid.so
    # CMake removes its own RPATH when the program is installed.
    INTERFACE_LINK_OPTIONS "LINKER:-rpath,${prefix}/lib"
    INTERFACE_LINK_LIBRARIES m)
  set_target_properties(Loopgrid::static PROPERTIES
    IMPORTED_LOCATION "${prefix}/lib/libloopgrid-static.a")
  foreach(target Loopgrid::loopgrid Loopgrid::static)
    target_include_directories(${target} INTERFACE "${prefix}/include")
    target_link_options(${target} INTERFACE "-B${prefix}/lib/loopgrid")
    target_compile_definitions(${target} INTERFACE "$<${applies}:_OPENACC=${openacc}>")
    target_compile_options(${target} INTERFACE
      "$<${applies}:-fplugin=${prefix}/lib/loopgrid-plugin.so>"
      "$<$<AND:${applies},$<BOOL:${targets}>>:-fplugin-arg-loopgrid-targets=${targets}>")
  endforeach()
endfunction()
