# Tests that run.sh adds to the release's own CMake project, in which PROJECT_SOURCE_DIR is the release.

set(RELEASE_TESTS_DIR "${CMAKE_CURRENT_LIST_DIR}")

function(add_release_tests)
  cmake_path(SET checkout NORMALIZE "${RELEASE_TESTS_DIR}/../..")
  string(REGEX REPLACE "/$" "" checkout "${checkout}")

  # The release's tests `python` and `python-smollm` have its own package on today's library. This has today's package.
  set(today "${WEBNN_CARGO_OUTPUT}")
  webnn_test(todays-wheel package "${CMAKE_COMMAND}" -E env "SOURCE=${checkout}" "BUILD=${today}"
             "PYTHON=${WEBNN_PYTHON}" sh "${checkout}/c-tests/package/wheel.sh")
  set_tests_properties(todays-wheel PROPERTIES FIXTURES_SETUP todays_wheel)
  set(tests "${PROJECT_SOURCE_DIR}/bindings/python/tests")
  webnn_test(python-on-todays-package package "${WEBNN_PYTHON}" -m pytest -q -p no:cacheprovider "${tests}"
             "--ignore=${tests}/test_smollm.py")
  set_tests_properties(python-on-todays-package PROPERTIES FIXTURES_REQUIRED todays_wheel
                       ENVIRONMENT "PYTHONPATH=${today}/python/site")

  webnn_test(example-rust examples "${RELEASE_TESTS_DIR}/rust-example.sh" "${PROJECT_SOURCE_DIR}/examples-rust"
             "${checkout}")
  # Without an earlier `make rust-example`, it compiles wgpu.
  set_tests_properties(example-rust PROPERTIES TIMEOUT 1800)

  webnn_program(test-released-cache "${RELEASE_TESTS_DIR}/cache.c")
  target_link_libraries(test-released-cache PRIVATE harness Vulkan::Vulkan)
  target_compile_definitions(test-released-cache PRIVATE "RELEASED_CACHE=\"${RELEASE_TESTS_DIR}/released.cache\"")
  webnn_test(released-cache api test-released-cache)
endfunction()

# This file is read before the release has defined its functions and targets.
cmake_language(DEFER CALL add_release_tests)
