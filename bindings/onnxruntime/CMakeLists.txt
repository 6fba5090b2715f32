# The execution provider for ONNX Runtime. It needs only headers, since ONNX Runtime hands a plug-in its functions.

set(WEBNN_ONNXRUNTIME_DIR "${PROJECT_BINARY_DIR}/onnxruntime" CACHE PATH
    "A prefix with the headers of ONNX Runtime 1.24 or later (make onnxruntime)")
find_path(headers onnxruntime_ep_c_api.h HINTS "${WEBNN_ONNXRUNTIME_DIR}/include"
          PATH_SUFFIXES onnxruntime onnxruntime/core/session NO_CACHE)
set(api_version 0)
if(headers)
  file(STRINGS "${headers}/onnxruntime_c_api.h" line REGEX "^#define ORT_API_VERSION ")
  string(REGEX MATCH "[0-9]+" api_version "${line}")
endif()
if(api_version LESS 24)
  message(STATUS "The provider for ONNX Runtime is left out: it needs the headers of 1.24 or later (make onnxruntime)")
  return()
endif()

set(sources device dispatcher factory fallback graph kernel onnx options partition placement provider roles support
    weights)
list(TRANSFORM sources REPLACE ".+" "src/\\0.cpp")
add_library(webnn_onnxruntime MODULE ${sources})
target_include_directories(webnn_onnxruntime SYSTEM PRIVATE "${headers}")
target_compile_definitions(webnn_onnxruntime PRIVATE PROVIDER_VERSION="${PROJECT_VERSION}")
target_link_libraries(webnn_onnxruntime PRIVATE webnn::webnn Threads::Threads)
# Most of the time goes to the two libraries' headers, so the sources are compiled as one.
set_target_properties(webnn_onnxruntime PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>"
  # libwebnn is beside it, in the build folder and wherever it is installed.
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$<IF:$<BOOL:${APPLE}>,@loader_path,$ORIGIN>")
if(UNIX AND NOT APPLE)
  # libwebnn's threads may still call it after ONNX Runtime has unregistered it.
  target_link_options(webnn_onnxruntime PRIVATE "LINKER:-z,nodelete" "LINKER:-z,defs"
                      "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/src/exports.map")
endif()

if(WEBNN_PYTHON AND CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT CMAKE_CROSSCOMPILING AND NOT WEBNN_SANITIZE)
  # The other networks and the random nodes take minutes, and are left to `make test-onnxruntime`.
  set(folder "${CMAKE_CURRENT_SOURCE_DIR}/tests")
  set(pytest "${WEBNN_PYTHON}" -m pytest -q -p no:cacheprovider)
  set(tests onnxruntime)
  webnn_test(onnxruntime onnxruntime ${pytest} "${folder}/test_placement.py" "${folder}/test_running.py"
             "${folder}/test_setup.py")
  if(WEBNN_DOWNLOAD_TESTS)
    list(APPEND tests onnxruntime-minilm)
    webnn_test(onnxruntime-minilm onnxruntime ${pytest} "${folder}/test_networks.py" -k minilm
               "--models=${WEBNN_MODEL_DIR}")
    set_tests_properties(onnxruntime-minilm PROPERTIES RESOURCE_LOCK onnx-model-files)
  endif()
  set_tests_properties(${tests} PROPERTIES FIXTURES_REQUIRED wheel
                       ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python/site")
endif()
