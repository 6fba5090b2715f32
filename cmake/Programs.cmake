# How the project's own C and C++ programs are built. They see nothing of the library but include/.

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
# The headers of imported targets would count as system headers, whose warnings are hidden.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
# Programs find the library by a relative path, so that a copy of the build folder runs anywhere.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
# On Windows they find it beside them. The expression keeps a generator from adding a folder for each configuration.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>")
find_package(Threads REQUIRED)
if(WIN32)
  enable_language(RC)
endif()

# What tests need beyond the checkout. Those that lack it are left out; .ci/run gives everything.
set(WEBNN_WPT_DIR "" CACHE PATH "WebNN's Web Platform Tests as JSON")
set(WEBNN_PYTHON "" CACHE FILEPATH "A Python that has tools/requirements.txt")
set(WEBNN_MESA_ICD "" CACHE FILEPATH "The manifest of a second, recent lavapipe (make mesa)")
set(WEBNN_MODEL_DIR "${PROJECT_BINARY_DIR}/models" CACHE PATH "Where downloaded models are kept")
option(WEBNN_DOWNLOAD_TESTS "Run the tests that download models or packages. Needs WEBNN_PYTHON" OFF)

option(WEBNN_WARNINGS_AS_ERRORS "Fail on a warning in the project's own programs" OFF)
if(MSVC)
  add_compile_options(/utf-8)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
  add_compile_options(-Wall -Wextra -pedantic $<$<BOOL:${WEBNN_WARNINGS_AS_ERRORS}>:-Werror>)
endif()

if(MINGW)
  # Its own run-time libraries are on no search path.
  add_link_options(-static)
endif()

# The library is not instrumented, but its malloc, free and memcpy are the sanitizer's too.
option(WEBNN_SANITIZE "Build the programs with AddressSanitizer, LeakSanitizer and UBSan" OFF)
if(WEBNN_SANITIZE)
  add_compile_options(-g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

# webnn_program(NAME SOURCE...)
function(webnn_program name)
  add_executable(${name} ${ARGN})
  target_compile_definitions(${name} PRIVATE _POSIX_C_SOURCE=200809L)
  target_link_libraries(${name} PRIVATE webnn::webnn Threads::Threads $<$<BOOL:${UNIX}>:m>)
  if(WIN32)
    target_sources(${name} PRIVATE "${PROJECT_SOURCE_DIR}/cmake/utf8.$<IF:$<BOOL:${MSVC}>,manifest,rc>")
  endif()
endfunction()

# webnn_test(NAME LABEL COMMAND...)
function(webnn_test name label)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 600)
endfunction()
