# The label `fast-paths`: each fast path is spoilt from outside, on each kind of device. See docs/fast-paths.md.

if(NOT WEBNN_MESA_ICD)
  webnn_lacks("WEBNN_MESA_ICD")
  return()
endif()

add_library(fast-path-checks OBJECT checks.c problems.c saboteur.c)
target_compile_definitions(fast-path-checks PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(fast-path-checks PUBLIC harness)
set(tests)

if(TARGET vulkan-engine)
  webnn_c_test(fast-paths-adopted fast-paths adopted.c spirv.c)
  target_link_libraries(test-fast-paths-adopted PRIVATE fast-path-checks vulkan-engine)
  webnn_test(fast-paths-adopted-validated fast-paths test-fast-paths-adopted --validate)

  webnn_c_test(fast-paths-own fast-paths own.c spirv.c)
  target_compile_definitions(test-fast-paths-own PRIVATE "VULKAN_LOADER=\"${Vulkan_LIBRARY}\"")
  target_link_libraries(test-fast-paths-own PRIVATE fast-path-checks loader-stand-in Vulkan::Headers ${CMAKE_DL_LIBS})
  list(APPEND tests fast-paths-adopted fast-paths-adopted-validated fast-paths-own)
endif()

foreach(host IN LISTS WEBNN_WEBGPU_HOSTS)
  webnn_webgpu_test(fast-paths ${host} "fast-paths;webgpu" SOURCES webgpu.c ../hosts/webgpu_matrices.c
                    LIBRARIES fast-path-checks)
  target_include_directories(fast-paths-${host} PRIVATE ../hosts)
  list(APPEND tests fast-paths-${host})
endforeach()

set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT "VK_DRIVER_FILES=${WEBNN_MESA_ICD}")
