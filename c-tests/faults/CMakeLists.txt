# The label `faults`: what the library guarantees to the process that it runs in. See docs/robustness.md.

add_library(process STATIC process.c)
target_compile_definitions(process PRIVATE _POSIX_C_SOURCE=200809L)

foreach(name IN ITEMS leaks reentry threads)
  webnn_c_test(${name} faults ${name}.c)
  target_link_libraries(test-${name} PRIVATE process)
endforeach()
# What is freed into a thread's cache would count as in use.
set_tests_properties(leaks PROPERTIES ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0)

webnn_c_test(large-graphs faults large_graphs.c)
if(WEBNN_MESA_ICD)
  webnn_test(large-graphs-recent-mesa faults test-large-graphs a_long_recurrence_builds_or_runs_out_of_mappings)
  set_tests_properties(large-graphs-recent-mesa PROPERTIES ENVIRONMENT "VK_DRIVER_FILES=${WEBNN_MESA_ICD}")
endif()

add_executable(test-unload unload.c)
target_compile_definitions(test-unload PRIVATE _POSIX_C_SOURCE=200809L)
target_include_directories(test-unload PRIVATE "${WEBNN_INCLUDE_DIR}")
target_link_libraries(test-unload PRIVATE process Threads::Threads ${CMAKE_DL_LIBS})
webnn_test(unload faults test-unload $<TARGET_FILE:webnn::webnn>)

if(TARGET vulkan-engine)
  webnn_c_test(vulkan-faults faults vulkan_faults.c)
  target_link_libraries(test-vulkan-faults PRIVATE vulkan-engine)
  webnn_test(vulkan-faults-recording faults test-vulkan-faults --record)
endif()

if(NOT Python3_FOUND)
  return()
endif()

set(tools "${PROJECT_SOURCE_DIR}/tools")
add_custom_command(OUTPUT reflection.c
  COMMAND Python3::Interpreter -B "${tools}/reflect.py" "${WEBNN_INCLUDE_DIR}/webnn.json" reflection.c
  DEPENDS "${tools}/reflect.py" "${tools}/interface.py" "${WEBNN_INCLUDE_DIR}/webnn.json" VERBATIM)
set_source_files_properties(reflection.c PROPERTIES COMPILE_OPTIONS -O0)
add_library(misuse OBJECT arguments.c misuse.c reflection.c wire_arguments.c ../onnx_file.c)
target_compile_definitions(misuse PRIVATE _POSIX_C_SOURCE=200809L)
target_include_directories(misuse PUBLIC . ../hosts)
target_link_libraries(misuse PUBLIC pipe)

if(TARGET vulkan-engine)
  webnn_c_test(misuse-vulkan faults vulkan_arguments.c ../hosts/vulkan_host.c)
  target_link_libraries(test-misuse-vulkan PRIVATE misuse vulkan-engine)
endif()
if(wgpu29 IN_LIST WEBNN_WEBGPU_HOSTS)
  webnn_webgpu_test(misuse wgpu29 faults SOURCES webgpu_arguments.c ../hosts/webgpu_host.c LIBRARIES misuse)
endif()
