# The label `wire`. See docs/wire.md.

add_library(pipe STATIC pipe.c)
target_include_directories(pipe PUBLIC .)
target_link_libraries(pipe PUBLIC harness)

webnn_c_test(wire-loans wire loans.c)
target_link_libraries(test-wire-loans PRIVATE pipe)

# The tests of the hosts, in a client whose server is on the host's device.
add_library(on-host OBJECT on_host.c)
target_include_directories(on-host PRIVATE ../hosts)
target_link_libraries(on-host PUBLIC pipe)
foreach(name IN ITEMS use_host host_close host_hold_queue host_resume_queue
                      host_import_image host_write_image host_read_image host_free_image)
  target_link_options(on-host INTERFACE LINKER:--wrap=${name})
endforeach()
set(frame_sources ../hosts/frame.c)
set(textures_sources ../hosts/textures.c ../hosts/texels.c)
foreach(name IN ITEMS frame textures)
  foreach(host IN ITEMS vulkan d3d12)
    if(TARGET ${host}-engine AND NOT MSVC)
      webnn_c_test(wire-${name}-${host} wire ../hosts/${host}_host.c ${${name}_sources})
      target_link_libraries(test-wire-${name}-${host} PRIVATE on-host ${host}-engine)
    endif()
  endforeach()
  if(wgpu29 IN_LIST WEBNN_WEBGPU_HOSTS)
    webnn_webgpu_test(wire-${name} wgpu29 wire SOURCES ../hosts/webgpu_host.c ${${name}_sources} LIBRARIES on-host)
  endif()
endforeach()
if(TARGET vulkan-engine AND NOT MSVC)
  webnn_c_test(wire-video-vulkan wire ../hosts/vulkan_host.c ../hosts/vulkan_video.c on_vulkan.c)
  target_include_directories(test-wire-video-vulkan PRIVATE ../hosts)
  target_link_libraries(test-wire-video-vulkan PRIVATE on-host vulkan-engine)
  foreach(name IN ITEMS wnnContextImportVulkanImage engine_read_image engine_free_image)
    target_link_options(test-wire-video-vulkan PRIVATE LINKER:--wrap=${name})
  endforeach()
endif()

if(NOT TARGET process)
  return()
endif()

if(NOT WEBNN_SANITIZE)
  set(hostile "${WEBNN_CARGO}" test --locked --workspace --lib --target-dir "${WEBNN_CARGO_TARGET_DIR}"
      --manifest-path "${PROJECT_SOURCE_DIR}/Cargo.toml" server::)
  webnn_test(wire-hostile wire ${hostile})
  if(WEBNN_MESA_ICD)
    webnn_test(wire-hostile-recent-mesa wire ${hostile})
    set_tests_properties(wire-hostile-recent-mesa PROPERTIES ENVIRONMENT "VK_DRIVER_FILES=${WEBNN_MESA_ICD}")
  endif()
endif()

webnn_program(wire-server server.c)
target_link_libraries(wire-server PRIVATE harness socket-transport)
add_library(remote STATIC remote.c)
add_dependencies(remote wire-server)
target_compile_definitions(remote PRIVATE _POSIX_C_SOURCE=200809L SERVER_PROGRAM="$<TARGET_FILE:wire-server>")
target_link_libraries(remote PUBLIC harness socket-transport)

# The tests of the API, of passes and of queues, from the same objects, in two processes.
foreach(name IN ITEMS lifecycle builder callbacks cache precision passes views queues model sizes cpp)
  webnn_c_test(wire-${name} wire two_processes.c $<TARGET_OBJECTS:test-${name}>)
  set_target_properties(test-wire-${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(test-wire-${name} PRIVATE remote)
  target_link_options(test-wire-${name} PRIVATE LINKER:--wrap=wnnInstanceCreateContext)
endforeach()

webnn_c_test(wire-deaths wire deaths.c ../onnx_file.c)
add_dependencies(test-wire-deaths wire-plugin)
target_compile_definitions(test-wire-deaths PRIVATE PLUGIN_PROGRAM="$<TARGET_FILE:wire-plugin>")
target_include_directories(test-wire-deaths PRIVATE ../faults)
target_link_libraries(test-wire-deaths PRIVATE process remote sandbox)
# What is freed into a thread's cache would count as in use.
set_tests_properties(wire-deaths PROPERTIES ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0)

webnn_program(write-model write_model.c ../onnx_file.c)
add_dependencies(write-model wire-host)
target_link_libraries(write-model PRIVATE harness)
webnn_test(example-wire wire sh -c [["$0" thrice.onnx && "$1" "$2" thrice.onnx 10 1000]]
           $<TARGET_FILE:write-model> $<TARGET_FILE:wire-host> $<TARGET_FILE:wire-plugin>)
set_tests_properties(example-wire PROPERTIES FAIL_REGULAR_EXPRESSION "gone"
                     PASS_REGULAR_EXPRESSION "finds 0 adapters.*frame 9: 0.375 0.75 1.125")
