# The label `driver`: lavapipe is made slow, or inexact, as the drivers of real GPUs are.

if(NOT TARGET vulkan-engine)
  return()
endif()

# In a folder of its own, so that only the programs that link it find it.
add_library(loader-stand-in SHARED loader.c)
set_target_properties(loader-stand-in PROPERTIES OUTPUT_NAME vulkan SOVERSION 1)
target_link_libraries(loader-stand-in PRIVATE Vulkan::Headers)

add_library(driver-checks OBJECT approximate.c division.c driver.c ordering.c sizes.c)
target_link_libraries(driver-checks PUBLIC harness Vulkan::Headers m)

webnn_c_test(driver-adopted driver adopted.c)
target_link_libraries(test-driver-adopted PRIVATE driver-checks vulkan-engine)
webnn_c_test(driver-own driver own.c)
target_compile_definitions(test-driver-own PRIVATE "VULKAN_LOADER=\"${Vulkan_LIBRARY}\"")
target_link_libraries(test-driver-own PRIVATE driver-checks loader-stand-in ${CMAKE_DL_LIBS})

if(WEBNN_DOWNLOAD_TESTS)
  webnn_program(test-own-queues queues.c)
  target_compile_definitions(test-own-queues PRIVATE "VULKAN_LOADER=\"${Vulkan_LIBRARY}\"")
  target_link_libraries(test-own-queues PRIVATE harness loader-stand-in Vulkan::Headers ${CMAKE_DL_LIBS})
  # The stub brings a loader too, and only the older kind of run path comes before it.
  target_link_options(test-own-queues PRIVATE LINKER:--disable-new-dtags)
  webnn_test(own-queues vulkan "${PROJECT_SOURCE_DIR}/tools/stub-gpu.sh" navi31 $<TARGET_FILE:test-own-queues>)
endif()

if(WEBNN_MESA_ICD)
  foreach(name IN ITEMS driver-adopted driver-own)
    webnn_test(${name}-recent-mesa driver test-${name})
    set_tests_properties(${name}-recent-mesa PROPERTIES ENVIRONMENT "VK_DRIVER_FILES=${WEBNN_MESA_ICD}")
  endforeach()
endif()
