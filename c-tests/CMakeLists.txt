if(NOT WIN32)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
endif()

if(WEBNN_SANITIZE)
  add_library(sanitizers OBJECT sanitizers.c)
  link_libraries(sanitizers)
endif()

add_library(harness STATIC harness.c thread.c)
target_compile_definitions(harness PRIVATE _POSIX_C_SOURCE=200809L)
target_include_directories(harness PUBLIC .)
target_link_libraries(harness PUBLIC webnn::webnn Threads::Threads)

# webnn_c_test(NAME LABEL SOURCE...) builds a program on the harness, and runs it.
function(webnn_c_test name label)
  webnn_program(test-${name} ${ARGN})
  target_link_libraries(test-${name} PRIVATE harness)
  webnn_test(${name} ${label} test-${name})
endfunction()

webnn_c_test(lifecycle api lifecycle.c)
webnn_c_test(builder api builder.c)
webnn_c_test(callbacks api callbacks.c)
webnn_c_test(cache api cache.c)
webnn_c_test(precision api precision.c)
webnn_c_test(passes passes passes.c)
webnn_c_test(views passes views.c)
webnn_c_test(queues queues queues.c)
webnn_c_test(model onnx model.c onnx_file.c)
webnn_c_test(sizes onnx sizes.c onnx_file.c)
webnn_c_test(cpp api cpp.cpp)
target_compile_options(test-cpp PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-fno-exceptions -fno-rtti -Wshadow -Wconversion>)

if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT CMAKE_CROSSCOMPILING)
  webnn_c_test(no-adapter api no_adapter.c)
  set_tests_properties(no-adapter PROPERTIES ENVIRONMENT "VK_DRIVER_FILES=/dev/null;VK_ICD_FILENAMES=/dev/null")

  webnn_test(header-exports header sh "${CMAKE_CURRENT_SOURCE_DIR}/header-exports.sh"
             "${WEBNN_INCLUDE_DIR}" "${PROJECT_BINARY_DIR}" "${CMAKE_C_COMPILER}")
  add_subdirectory(package)

  find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
  if(Python3_FOUND)
    webnn_test(header-compiles header sh "${CMAKE_CURRENT_SOURCE_DIR}/header-compiles.sh"
               "${WEBNN_INCLUDE_DIR}" "${CMAKE_C_COMPILER}" "${CMAKE_CXX_COMPILER}" "${Python3_EXECUTABLE}")
  else()
    webnn_lacks("Python 3.10")
  endif()
  if(Python3_FOUND AND CMAKE_SIZEOF_VOID_P EQUAL 8)
    set(python "${CMAKE_COMMAND}" -E env "CC=${CMAKE_C_COMPILER}")
    if(WEBNN_WEBGPU_DIR)
      # With webgpu.h at hand, the check covers webnn_webgpu.h too.
      list(APPEND python "C_INCLUDE_PATH=${WEBNN_WEBGPU_DIR}/wgpu-native-29/wgpu/resources")
    endif()
    list(APPEND python "${Python3_EXECUTABLE}" -B)
    webnn_test(abi header ${python} "${PROJECT_SOURCE_DIR}/tools/abi.py" check "${WEBNN_INCLUDE_DIR}"
               "${CMAKE_CURRENT_SOURCE_DIR}/abi-baseline.txt")
    webnn_test(abi-check-fails header ${python} "${PROJECT_SOURCE_DIR}/tools/test_abi.py")
  endif()
  add_subdirectory(driver)
  add_subdirectory(fast-paths)
  add_subdirectory(faults)
endif()

add_subdirectory(hosts)
add_subdirectory(wire)
add_subdirectory(conformance)
