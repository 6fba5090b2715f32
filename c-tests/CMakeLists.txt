set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  webnn_test(header-compiles header sh "${CMAKE_CURRENT_SOURCE_DIR}/header-compiles.sh"
             "${WEBNN_INCLUDE_DIR}" "${CMAKE_C_COMPILER}" "${CMAKE_CXX_COMPILER}")
  webnn_test(header-exports header sh "${CMAKE_CURRENT_SOURCE_DIR}/header-exports.sh"
             "${WEBNN_INCLUDE_DIR}" "${PROJECT_BINARY_DIR}" "${CMAKE_C_COMPILER}")
endif()
