# Tells `polyisa matrix` which programs test which library.

include_guard(GLOBAL)

# polyisa_add_to_matrix(<library> <GoogleTest executable>)
# The target <library>_matrix_tests builds all such programs.
function(polyisa_add_to_matrix library test)
  get_target_property(aliased ${library} ALIASED_TARGET)
  if(aliased)
    set(library ${aliased})
  endif()
  get_target_property(generated ${library} POLYISA_GENERATED_DIR)
  if(NOT generated)
    message(FATAL_ERROR "polyisa_add_to_matrix: polyisa_add_library did not make ${library}")
  endif()

  if(NOT TARGET ${library}_matrix_tests)
    add_custom_target(${library}_matrix_tests)
  endif()
  add_dependencies(${library}_matrix_tests ${test})

  # Forget the programs of an earlier configuration.
  set(records "${CMAKE_BINARY_DIR}/polyisa-matrix")
  get_property(started GLOBAL PROPERTY POLYISA_MATRIX_STARTED)
  if(NOT started)
    file(REMOVE_RECURSE "${records}")
    set_property(GLOBAL PROPERTY POLYISA_MATRIX_STARTED TRUE)
  endif()

  file(GENERATE OUTPUT "${records}/${library}-${test}-$<CONFIG>.txt" CONTENT "\
library=${library}
manifest=${generated}/manifest.json
test=${test}
program=$<TARGET_FILE:${test}>
config=$<CONFIG>
system=${CMAKE_SYSTEM_NAME}
launcher=$<TARGET_PROPERTY:${test},CROSSCOMPILING_EMULATOR>
")
endfunction()

function(_polyisa_add_matrix name)
  polyisa_add_to_matrix(${name} ${name}_tests)
  if(POLYISA_MATRIX)
    separate_arguments(options UNIX_COMMAND "${POLYISA_MATRIX_OPTIONS}")
    add_test(NAME ${name}_matrix COMMAND ${POLYISA_COMMAND} matrix "${CMAKE_BINARY_DIR}"
      --library=${name} --config=$<CONFIG> ${options})
    set_tests_properties(${name}_matrix PROPERTIES LABELS matrix)
  endif()
endfunction()
