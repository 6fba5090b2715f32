cmake_minimum_required(VERSION 3.21)

file(STRINGS Cargo.toml version_line REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(webnn VERSION ${version} DESCRIPTION "W3C WebNN as a C library" LANGUAGES C)

option(WEBNN_BUILD_PROGRAMS "Build the tools, examples and tests" ${PROJECT_IS_TOP_LEVEL})
option(WEBNN_INSTALL "Add the rules that install and package the library" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(cmake/Cargo.cmake)
include(cmake/Libraries.cmake)

if(WEBNN_BUILD_PROGRAMS)
  enable_language(CXX)
  enable_testing()
  include(cmake/Programs.cmake)
  include(cmake/Hosts.cmake)
  add_subdirectory(cli)
  add_subdirectory(examples-c)
  add_subdirectory(c-tests)
  add_subdirectory(bindings/onnxruntime)
endif()

if(WEBNN_INSTALL)
  include(cmake/Install.cmake)
endif()
