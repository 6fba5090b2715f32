# Each way to get the library, tried from outside the checkout.

# package_test(NAME SCRIPT ARGUMENT...) runs a script that starts from common.sh.
function(package_test name script)
  webnn_test(${name} package "${CMAKE_COMMAND}" -E env "SOURCE=${PROJECT_SOURCE_DIR}" "BUILD=${PROJECT_BINARY_DIR}"
             "CONFIG=$<CONFIG>" "CARGO_OUTPUT=${WEBNN_CARGO_OUTPUT}" "PYTHON=${WEBNN_PYTHON}"
             "CC=${CMAKE_C_COMPILER}" "CXX=${CMAKE_CXX_COMPILER}" sh "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200)
endfunction()

package_test(package-archive archive.sh)
package_test(docs-c-samples samples.sh c)

if(WEBNN_PYTHON)
  package_test(python-wheel wheel.sh)
  set_tests_properties(python-wheel PROPERTIES FIXTURES_SETUP wheel)
  package_test(docs-python-samples samples.sh python)

  set(tests "${PROJECT_SOURCE_DIR}/bindings/python/tests")
  set(pytest "${WEBNN_PYTHON}" -m pytest -q -p no:cacheprovider)
  webnn_test(python package ${pytest} "${tests}" "--ignore=${tests}/test_smollm.py"
             "--ignore=${tests}/test_examples.py")
  set(on_wheel python docs-python-samples)

  if(WEBNN_DOWNLOAD_TESTS)
    webnn_test(python-smollm package ${pytest} "${tests}/test_smollm.py")
    webnn_test(python-examples package ${pytest} "${tests}/test_examples.py")
    list(APPEND on_wheel python-smollm python-examples)
    package_test(package-fetch-content fetch-content.sh)
    package_test(package-pip pip.sh)
    set_tests_properties(package-pip PROPERTIES FIXTURES_REQUIRED wheel)
  endif()
  set_tests_properties(${on_wheel} PROPERTIES FIXTURES_REQUIRED wheel
                       ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python/site")
endif()
