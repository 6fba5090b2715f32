webnn_program(hello hello.c)
webnn_test(example-hello examples hello)
webnn_program(hello-cpp hello.cpp)
webnn_test(example-hello-cpp examples hello-cpp)
set_tests_properties(example-hello example-hello-cpp PROPERTIES PASS_REGULAR_EXPRESSION "0 2 0 4\n")

webnn_program(two-queues two_queues.c)
webnn_test(example-two-queues queues two-queues)

webnn_program(run-onnx run_onnx.c)

find_path(WEBNN_STB_DIR stb_image.h PATH_SUFFIXES stb)
if(WEBNN_STB_DIR AND UNIX)
  add_library(resnet18 STATIC resnet/photo.c resnet/resnet18.c resnet/safetensors.c)
  target_include_directories(resnet18 PUBLIC resnet)
  target_include_directories(resnet18 SYSTEM PUBLIC "${WEBNN_STB_DIR}")
  target_link_libraries(resnet18 PUBLIC webnn::webnn m)

  webnn_program(classify resnet/classify.c resnet/options.c)
  target_link_libraries(classify PRIVATE resnet18)
elseif(WEBNN_DOWNLOAD_TESTS)
  message(FATAL_ERROR "The ResNet-18 example needs stb_image.h")
else()
  message(STATUS "stb_image.h was not found, so the ResNet-18 example is left out")
endif()

if(WEBNN_DOWNLOAD_TESTS)
  webnn_test(demo-files demo "${WEBNN_PYTHON}" "${PROJECT_SOURCE_DIR}/tools/demo_files.py" "${WEBNN_MODEL_DIR}")
  set_tests_properties(demo-files PROPERTIES FIXTURES_SETUP demo_files)
  webnn_test(demo-logits demo "${WEBNN_PYTHON}" "${PROJECT_SOURCE_DIR}/tools/check_demo.py"
             $<TARGET_FILE:classify> "${WEBNN_MODEL_DIR}")
  set_tests_properties(demo-logits PROPERTIES FIXTURES_REQUIRED demo_files)
  if(WEBNN_MESA_ICD)
    webnn_test(demo-matrix-units demo "${WEBNN_PYTHON}" "${PROJECT_SOURCE_DIR}/tools/check_demo.py"
               $<TARGET_FILE:classify> "${WEBNN_MODEL_DIR}" --matrix-units)
    set_tests_properties(demo-matrix-units PROPERTIES FIXTURES_REQUIRED demo_files
                         ENVIRONMENT "VK_DRIVER_FILES=${WEBNN_MESA_ICD}")
  endif()
endif()

if(TARGET vulkan-engine)
  webnn_program(vulkan-frames vulkan/main.c frames.c)
  target_include_directories(vulkan-frames PRIVATE .)
  target_link_libraries(vulkan-frames PRIVATE vulkan-engine)
  webnn_test(example-vulkan vulkan vulkan-frames --validate)
  webnn_test(example-vulkan-minimal vulkan vulkan-frames --validate --minimal)
endif()

if(TARGET vulkan-engine AND TARGET resnet18)
  webnn_program(heat-map vulkan/heat_map.c)
  target_link_libraries(heat-map PRIVATE vulkan-engine resnet18)
  if(WEBNN_DOWNLOAD_TESTS)
    webnn_test(example-heat-map frame heat-map "${WEBNN_MODEL_DIR}/resnet18.safetensors"
               "${WEBNN_MODEL_DIR}/chelsea.png" heat-map.png --validate)
    set_tests_properties(example-heat-map PROPERTIES FIXTURES_REQUIRED demo_files)
  endif()
endif()

foreach(host IN LISTS WEBNN_WEBGPU_HOSTS)
  webnn_webgpu_test(example-frames ${host} webgpu SOURCES webgpu/main.c frames.c)
  target_include_directories(example-frames-${host} PRIVATE .)
endforeach()
