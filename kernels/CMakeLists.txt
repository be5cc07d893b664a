option(POLYOPS_SHARED "Build polyops as a shared library, not a static one" ON)

if(POLYOPS_SHARED)
  set(polyops_options SHARED)
else()
  set(polyops_options STATIC)
endif()
if(POLYISA_BUILD_TESTS)
  list(APPEND polyops_options TESTS)
endif()
if(POLYISA_BUILD_BENCHMARKS)
  list(APPEND polyops_options BENCHMARKS)
endif()

polyisa_add_library(polyops SPEC ../kernels.yaml ${polyops_options})
add_library(polyisa::polyops ALIAS polyops)

set_target_properties(polyops PROPERTIES
  VERSION "${PROJECT_VERSION}" SOVERSION "${PROJECT_VERSION_MAJOR}")
if(WIN32 AND POLYOPS_SHARED)
  set_target_properties(polyops PROPERTIES PREFIX "")
endif()
