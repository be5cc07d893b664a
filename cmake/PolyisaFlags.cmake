# The options that make a library the same whatever its parent project passes to the compiler.
# The last option on a command line wins, and a source's own options come last.

include_guard(GLOBAL)

function(_polyisa_check_compiler)
  set(id "${CMAKE_CXX_COMPILER_ID}")
  if(id STREQUAL "MSVC")
    message(FATAL_ERROR
      "polyisa cannot build with cl.exe, which has no per-function targets. Use clang-cl "
      "(-T ClangCL, or -DCMAKE_CXX_COMPILER=clang-cl) or MinGW-w64. Programs built with cl.exe "
      "can call the library.")
  elseif(NOT id MATCHES "GNU|Clang|IntelLLVM")
    message(FATAL_ERROR "polyisa needs GCC or Clang; the C++ compiler is '${id}'.")
  elseif((id STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
         OR (id STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 14))
    message(FATAL_ERROR "polyisa needs GCC 12, Clang 14 or later; the C++ compiler is "
                        "${id} ${CMAKE_CXX_COMPILER_VERSION}.")
  endif()
endfunction()

# Sets <result> to the options of each group named, in the compiler's spelling:
#   BASELINE  the baseline's instruction set
#   ORDINARY  the same for a user's own files, whose functions may have target attributes
#   STRICT    IEEE 754 arithmetic as written
#   RELAXED   after STRICT: may fuse and reorder, and still keeps NaN, infinities and subnormals
#   OBJECT    optimised machine code, in sections that a linker can drop
#   LIGHT     after OBJECT: only the passes that light expressions need
# Anything else is an option of GCC's and Clang's. POLYISA_GENERATED_DIR must be set.
function(_polyisa_options result)
  include("${POLYISA_GENERATED_DIR}/flags.cmake")
  set(group_BASELINE ${POLYISA_BASELINE_OPTIONS})
  set(group_STRICT -fno-fast-math -ffp-contract=off -fno-math-errno -fno-trapping-math)
  set(group_RELAXED -ffp-contract=fast -fassociative-math -fno-signed-zeros)
  set(group_OBJECT -O3 -fno-lto)
  # In COFF, Clang would mark every such section as shared, and the audit could not tell a leak.
  if(NOT (MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang"))
    list(APPEND group_OBJECT -ffunction-sections -fdata-sections)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    set(group_LIGHT ${POLYISA_LIGHT_OPTIONS})
    list(APPEND group_STRICT -fno-cx-limited-range)
    if(POLYISA_ARCHITECTURE STREQUAL "x86_64")
      list(APPEND group_STRICT -mfpmath=sse)
    endif()
    if(WIN32 AND POLYISA_ARCHITECTURE STREQUAL "x86_64")
      # GCC spills wide registers to a stack that Windows aligns to 16 bytes only (GCC bug 54412).
      list(APPEND group_BASELINE -Wa,-muse-unaligned-vector-move)
    endif()
  endif()
  # -march does not override -mcpu, but GCC warns of an -mcpu beside a module's higher -march.
  get_directory_property(inherited COMPILE_OPTIONS)
  if(POLYISA_ARCHITECTURE STREQUAL "aarch64" AND (NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU"
     OR "${CMAKE_CXX_FLAGS};${inherited}" MATCHES "-mcpu="))
    list(APPEND group_BASELINE -mcpu=generic)
  endif()

  # Once popcnt is turned off by name, target("sse4.2") and target("avx2") no longer bring it.
  set(group_ORDINARY ${group_BASELINE})
  string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
  set(parent_flags "${CMAKE_C_FLAGS};${CMAKE_CXX_FLAGS};${CMAKE_CXX_FLAGS_${config}};${inherited}")
  if(NOT parent_flags MATCHES "-m(popcnt|abm)")
    list(REMOVE_ITEM group_ORDINARY -mno-popcnt)
  endif()

  set(options "")
  foreach(item IN LISTS ARGN)
    if(item MATCHES "^-")
      list(APPEND options ${item})
    else()
      list(APPEND options ${group_${item}})
    endif()
  endforeach()
  if(CMAKE_CXX_COMPILER_FRONTEND_VARIANT STREQUAL "MSVC")
    list(TRANSFORM options PREPEND "/clang:")
  endif()
  set(${result} "${options}" PARENT_SCOPE)
endfunction()

# Adds options to a target's C and C++ as one word, which CMake cannot thin out as duplicates.
function(_polyisa_target_options target)
  _polyisa_options(options ${ARGN})
  if(options)
    list(JOIN options " " options)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:SHELL:${options}>")
  endif()
endfunction()

# With any fast-math option on its link line, a binary turns on flush-to-zero as it loads. Only a
# later -O cancels -Ofast.
function(_polyisa_link_strictly target)
  if(NOT CMAKE_CXX_SIMULATE_ID STREQUAL "MSVC")
    target_link_options(${target} PRIVATE "SHELL:-O3 -fno-fast-math -fno-unsafe-math-optimizations")
  endif()
endfunction()

# For programs that must run wherever the library does, and compute as it does.
function(_polyisa_use_baseline target)
  _polyisa_target_options(${target} BASELINE STRICT)
  _polyisa_link_strictly(${target})
endfunction()

function(_polyisa_set_flags name)
  set_target_properties(${name} PROPERTIES
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

  # On the target for sources added later and for precompiled headers. On SOURCES too, to follow
  # what linked targets bring, but only in this target: another may compile the same file.
  _polyisa_target_options(${name} ORDINARY)
  _polyisa_options(baseline ORDINARY)
  set(is_ours "$<BOOL:$<TARGET_PROPERTY:POLYISA_GENERATED_DIR>>")
  set_property(SOURCE ${arg_SOURCES} APPEND PROPERTY
    COMPILE_OPTIONS "$<$<AND:${is_ours},$<COMPILE_LANGUAGE:C,CXX>>:${baseline}>")

  _polyisa_options(support BASELINE STRICT OBJECT -fno-exceptions -funwind-tables)
  _polyisa_options(variants BASELINE STRICT OBJECT -Wno-psabi -Werror=return-type)
  _polyisa_options(relaxed RELAXED)
  _polyisa_options(light LIGHT)
  set_property(SOURCE ${POLYISA_SUPPORT_SOURCES} APPEND PROPERTY COMPILE_OPTIONS ${support})
  set_property(SOURCE ${POLYISA_VARIANTS_SOURCES} APPEND PROPERTY COMPILE_OPTIONS ${variants})
  set_property(SOURCE ${POLYISA_RELAXED_SOURCES} APPEND PROPERTY COMPILE_OPTIONS ${relaxed})
  set_property(SOURCE ${POLYISA_LIGHT_SOURCES} APPEND PROPERTY COMPILE_OPTIONS ${light})
  set_source_files_properties(${POLYISA_SUPPORT_SOURCES} ${POLYISA_VARIANTS_SOURCES} PROPERTIES
    SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
  _polyisa_set_dispatcher_flags()

  get_target_property(type ${name} TYPE)
  if(type STREQUAL "SHARED_LIBRARY")
    _polyisa_link_strictly(${name})
    _polyisa_limit_exports(${name})
  endif()
endfunction()

function(_polyisa_set_dispatcher_flags)
  set(source "${POLYISA_GENERATED_DIR}/${POLYISA_LIBRARY}_dispatch.cc")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # Against -Os, this costs 4 KB and saves two fifths of the time to compile.
    set(runs_once -Og)
  else()
    _polyisa_options(runs_once -Os)
  endif()
  set_property(SOURCE "${source}" APPEND PROPERTY COMPILE_OPTIONS ${runs_once})
  # A split stack's limit is thread-local, and a static program's resolvers run before that exists.
  # POLYISA_EARLY cannot say this, since GCC refuses no_split_stack on a definition.
  _polyisa_options(early -fno-split-stack)
  set_property(SOURCE "${source}" "${POLYISA_GENERATED_DIR}/${POLYISA_LIBRARY}_entry_points.cc"
    APPEND PROPERTY COMPILE_OPTIONS ${early})
  # Only cpuinfo's header is used, and the compiler looks for it: the library never links cpuinfo.
  if(NOT CMAKE_DISABLE_FIND_PACKAGE_cpuinfo)
    set_property(SOURCE "${source}" APPEND PROPERTY COMPILE_DEFINITIONS POLYISA_TRY_CPUINFO)
  endif()
endfunction()

# Windows and macOS export only what is marked.
function(_polyisa_limit_exports name)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    set(exports "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map")
    target_link_options(${name} PRIVATE
      "LINKER:--as-needed,--gc-sections,--exclude-libs=ALL"
      "SHELL:-Xlinker \"--version-script=${exports}\"")
    set_property(TARGET ${name} APPEND PROPERTY LINK_DEPENDS "${exports}")
  endif()
endfunction()
