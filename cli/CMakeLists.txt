set(suffix "${CMAKE_EXECUTABLE_SUFFIX}")
webnn_cargo_build(wnn-tool bins COPY wnn${suffix} wnn${suffix} run-cases${suffix} run-cases${suffix})
add_dependencies(wnn-tool webnn_shared_build)

if(WEBNN_PYTHON)
  set(tests "${CMAKE_CURRENT_SOURCE_DIR}/tests")
  set(pytest "${WEBNN_PYTHON}" -m pytest -q -p no:cacheprovider "--programs=${PROJECT_BINARY_DIR}")
  webnn_test(onnx-tool onnx ${pytest} "${tests}/test_tool.py")
  webnn_test(onnx-operators onnx ${pytest} "${tests}/test_operators.py")
  webnn_test(onnx-edges onnx ${pytest} "${tests}/test_edges.py" "${tests}/test_equivalents.py")
  webnn_test(onnx-folding onnx ${pytest} "${tests}/test_folding.py")
  webnn_test(onnx-differential onnx ${pytest} "${tests}/test_differential.py")
  webnn_test(onnx-node-tests onnx "${WEBNN_PYTHON}" "${tests}/node_tests.py" "${PROJECT_BINARY_DIR}/run-cases${suffix}")
  webnn_test(bench-harness bench "${WEBNN_PYTHON}" -m unittest bench/tests/test_bench.py)
  set_tests_properties(bench-harness PROPERTIES WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
                       ENVIRONMENT "WNN=${PROJECT_BINARY_DIR}/wnn${suffix}")
  webnn_test(gpu-report-harness bench "${WEBNN_PYTHON}" -m unittest bench/tests/test_gpu_drivers.py
             bench/tests/test_gpu_report.py)
  set_tests_properties(gpu-report-harness PROPERTIES WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  webnn_test(kit-harness bench "${WEBNN_PYTHON}" -m unittest bench/tests/test_kit.py)
  set_tests_properties(kit-harness PROPERTIES WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
                       ENVIRONMENT "WNN=${PROJECT_BINARY_DIR}/wnn${suffix}")
  if(WEBNN_DOWNLOAD_TESTS)
    webnn_test(onnx-models onnx ${pytest} "--models=${WEBNN_MODEL_DIR}" "${tests}/test_models.py")
    webnn_test(onnx-converted-models onnx ${pytest} "--models=${WEBNN_MODEL_DIR}" "${tests}/test_converted_models.py")
    # Both download into one folder.
    set_tests_properties(onnx-models onnx-converted-models PROPERTIES RESOURCE_LOCK onnx-model-files)
  endif()
endif()
