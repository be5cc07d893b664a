# The Python package holds the version. In a wheel, this folder lies inside that package.
set(module "${CMAKE_CURRENT_LIST_DIR}/../generator/polyisa/__init__.py")
if(NOT EXISTS "${module}")
  set(module "${CMAKE_CURRENT_LIST_DIR}/../../__init__.py")
endif()
file(STRINGS "${module}" line REGEX "^__version__")
string(REGEX MATCH "([0-9]+)\\.[0-9.]+" PACKAGE_VERSION "${line}")

set(PACKAGE_VERSION_COMPATIBLE FALSE)
if(PACKAGE_FIND_VERSION_MAJOR EQUAL CMAKE_MATCH_1
    AND PACKAGE_FIND_VERSION VERSION_LESS_EQUAL PACKAGE_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
if(PACKAGE_FIND_VERSION VERSION_EQUAL PACKAGE_VERSION)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
