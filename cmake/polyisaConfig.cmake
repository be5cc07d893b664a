# What find_package(polyisa) loads, from a checkout, a wheel or an installation.

include("${CMAKE_CURRENT_LIST_DIR}/Polyisa.cmake")

# polyisa::polyops, where it was installed beside the toolkit.
find_package(polyops CONFIG QUIET NO_DEFAULT_PATH PATHS "${CMAKE_CURRENT_LIST_DIR}/../../..")
