# Compiles each module once per target, and seals each copy. docs/modules.md is the reference.

include_guard(GLOBAL)

include("${CMAKE_CURRENT_LIST_DIR}/PolyisaBinutils.cmake")

function(_polyisa_add_modules name)
  _polyisa_reads_objects(readable)
  if(NOT readable)
    message(FATAL_ERROR
      "${name} has modules, which cannot be sealed on ${CMAKE_SYSTEM_NAME} with this compiler. "
      "They need ELF objects, as on Linux, or MinGW on x86-64. C++ kernels work everywhere.")
  endif()
  if(MINGW)
    _polyisa_find_binutils(tools missing as objdump objcopy)
  else()
    _polyisa_find_binutils(tools missing ld objdump objcopy)
  endif()
  if(missing)
    message(FATAL_ERROR
      "${name} has modules, and sealing them needs ${missing}. "
      "Install binutils for this compiler's architecture, or set those variables.")
  endif()
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang" AND NOT MINGW)
    include(CheckCXXSymbolExists)
    set(CMAKE_REQUIRED_QUIET TRUE)
    check_cxx_symbol_exists(_LIBCPP_VERSION cstddef _POLYISA_USES_LIBCXX)
  endif()
  include("${POLYISA_GENERATED_DIR}/modules.cmake")
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _polyisa_make_headers_first ${name})")
endfunction()

# A generated header among the library's sources would otherwise be made after the copies.
function(_polyisa_make_headers_first name)
  get_property(sources TARGET ${name} PROPERTY SOURCES)
  list(FILTER sources INCLUDE REGEX "^[^$]*[.](h|hh|hpp|hxx|inc|inl|ipp|def)$")
  set(headers "")
  foreach(source IN LISTS sources)
    get_source_file_property(is_generated "${source}" GENERATED)
    if(is_generated)
      get_source_file_property(header "${source}" LOCATION)
      list(APPEND headers "${header}")
    endif()
  endforeach()
  if(headers)
    add_custom_target(${name}_generated_headers DEPENDS ${headers})
    add_dependencies(${name} ${name}_generated_headers)
  endif()
endfunction()

# The generated modules.cmake calls this for each module and target.
function(_polyisa_add_module_copy name copy)
  cmake_parse_arguments(PARSE_ARGV 2 copy "RELAXED" "DECLARATIONS" "FLAGS;SOURCES")
  _polyisa_note_languages(${copy_SOURCES})

  # Two libraries may be built from one spec, so the spec's prefix does not make a unique name.
  string(REGEX REPLACE "^${POLYISA_LIBRARY}_" "" objects ${copy})
  set(objects ${name}_${objects})
  add_library(${objects} OBJECT EXCLUDE_FROM_ALL ${copy_SOURCES})
  _polyisa_compile_like(${objects} ${name})

  set(folder "${POLYISA_GENERATED_DIR}/objects/$<CONFIG>")
  set(sealed "${folder}/${copy}.0.o")
  if(MINGW)
    list(LENGTH copy_SOURCES count)
    foreach(index RANGE 1 ${count})
      list(APPEND sealed "${folder}/${copy}.${index}.o")
    endforeach()
  endif()
  _polyisa_list_objects(list ${copy} ${objects})
  add_custom_command(OUTPUT ${sealed} VERBATIM
    COMMAND ${POLYISA_COMMAND} seal "${POLYISA_GENERATED_DIR}" ${copy} "@${list}" -o "${folder}"
            ${tools}
    DEPENDS ${objects} "$<TARGET_OBJECTS:${objects}>" "${list}"
            "${POLYISA_GENERATED_DIR}/modules.json"
    COMMENT "Sealing ${copy}")
  target_sources(${name} PRIVATE ${sealed})
  set_property(TARGET ${name} APPEND PROPERTY POLYISA_SEALED_OBJECTS ${sealed})
endfunction()

# Gives <objects> the settings of <library>, those that are made later too, and then the copy's own.
function(_polyisa_compile_like objects library)
  foreach(property INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_FEATURES COMPILE_OPTIONS)
    set_property(TARGET ${objects} PROPERTY ${property} "$<TARGET_PROPERTY:${library},${property}>")
  endforeach()
  # The links tell which include folders are system ones, and what must be built first.
  set_property(TARGET ${objects} PROPERTY LINK_LIBRARIES
    "$<TARGET_GENEX_EVAL:${library},$<TARGET_PROPERTY:${library},LINK_LIBRARIES>>")
  set_target_properties(${objects} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden
    CXX_VISIBILITY_PRESET hidden
    INTERPROCEDURAL_OPTIMIZATION OFF
    DISABLE_PRECOMPILE_HEADERS ON
    UNITY_BUILD OFF)
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==]
    CALL _polyisa_copy_late_settings ${objects} ${library})")

  # GCC 12 does not vectorise at -O2. The library's own options come later, and so win.
  target_compile_options(${objects} BEFORE PRIVATE "$<$<NOT:$<CONFIG:Debug,MinSizeRel>>:-O3>")
  # Unlike a kernel, existing code may look at errno and the floating-point exception flags.
  set(options BASELINE ${copy_FLAGS} -fno-lto STRICT -fmath-errno)
  if(copy_RELAXED)
    list(APPEND options RELAXED)
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    list(APPEND options -ftrapping-math)
  endif()
  # GCC warns unless an -mcpu is of -march's own level. This one is plain Armv8.2.
  _polyisa_options(so_far ${options})
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND so_far MATCHES "-mcpu=.*-march=armv8[.]2")
    list(APPEND options -mcpu=cortex-a55+norcpc+nodotprod+nofp16)
  endif()
  if(_POLYISA_USES_LIBCXX)
    # libc++ compares the addresses of types' names, so a shared library must export those.
    list(APPEND options -fvisibility-ms-compat)
  endif()
  if(MINGW)
    # Templates at -O0 make more sections than plain COFF can number.
    list(APPEND options -Wa,-mbig-obj)
  endif()
  _polyisa_target_options(${objects} ${options})
  target_compile_options(${objects} PRIVATE "-include${copy_DECLARATIONS}")
endfunction()

# These properties take no generator expressions, so they are read when the project ends.
function(_polyisa_copy_late_settings objects library)
  foreach(property C_STANDARD C_EXTENSIONS CXX_STANDARD CXX_EXTENSIONS COMPILE_FLAGS FOLDER)
    get_property(value TARGET ${library} PROPERTY ${property})
    if(NOT "${value}" STREQUAL "")
      set_property(TARGET ${objects} PROPERTY ${property} "${value}")
    endif()
  endforeach()
  get_property(dependencies TARGET ${library} PROPERTY MANUALLY_ADDED_DEPENDENCIES)
  if(dependencies)
    add_dependencies(${objects} ${dependencies})
  endif()
endfunction()
