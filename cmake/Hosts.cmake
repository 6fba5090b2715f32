# The hosts whose devices the examples and tests lend to the library: Vulkan, Direct3D 12 and three WebGPU libraries.
# Without WEBNN_REQUIRE_HOSTS, what needs a host that is not there is left out.

set(WEBNN_WEBGPU_DIR "" CACHE PATH "Where `make webgpu` has put wgpu-native and Dawn")
option(WEBNN_REQUIRE_HOSTS "Fail unless the programs for every host can be built" OFF)

function(webnn_lacks what)
  if(WEBNN_REQUIRE_HOSTS)
    message(FATAL_ERROR "WEBNN_REQUIRE_HOSTS needs ${what}")
  endif()
  message(STATUS "Some examples and tests are left out: they need ${what}")
endfunction()

set(examples "${PROJECT_SOURCE_DIR}/examples-c")

find_package(Vulkan 1.3 QUIET)
find_program(WEBNN_GLSLANG glslangValidator)
find_library(WEBNN_VALIDATION_LAYER VkLayer_khronos_validation)
if(Vulkan_FOUND AND WEBNN_GLSLANG AND WEBNN_VALIDATION_LAYER AND UNIX AND NOT APPLE AND NOT CMAKE_CROSSCOMPILING)
  add_library(vulkan-engine STATIC "${examples}/vulkan/device.c" "${examples}/vulkan/engine.c")
  set(shaders "${PROJECT_BINARY_DIR}/shaders")
  foreach(name IN ITEMS blend consume produce)
    add_custom_command(OUTPUT "${shaders}/${name}.comp.h"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${shaders}"
      COMMAND "${WEBNN_GLSLANG}" --quiet -V --vn ${name}_comp -o "${shaders}/${name}.comp.h" "${examples}/vulkan/${name}.comp"
      DEPENDS "${examples}/vulkan/${name}.comp" VERBATIM)
    target_sources(vulkan-engine PRIVATE "${shaders}/${name}.comp.h")
  endforeach()
  target_include_directories(vulkan-engine PUBLIC "${examples}/vulkan" "${shaders}")
  target_link_libraries(vulkan-engine PUBLIC webnn::webnn Vulkan::Vulkan)
else()
  webnn_lacks("Vulkan's headers and validation layers, and glslang")
endif()

if(WIN32)
  add_library(d3d12-engine STATIC "${examples}/d3d12/engine.c")
  target_include_directories(d3d12-engine PUBLIC "${examples}/d3d12")
  target_link_libraries(d3d12-engine PUBLIC d3d12 d3dcompiler)
endif()

# webnn_webgpu_engine(HOST VERSION) defines HOST-engine, on the header of that version of wgpu-native.
function(webnn_webgpu_engine host version)
  set(folder "${WEBNN_WEBGPU_DIR}/wgpu-native-${version}/wgpu/resources")
  add_library(${host}-engine STATIC "${examples}/webgpu/engine.c")
  target_compile_definitions(${host}-engine PRIVATE _POSIX_C_SOURCE=200809L)
  target_compile_definitions(${host}-engine PUBLIC HOST_IS_DAWN=$<STREQUAL:${host},dawn>)
  target_include_directories(${host}-engine PUBLIC "${examples}/webgpu")
  target_include_directories(${host}-engine SYSTEM PUBLIC "${folder}")
  if(host STREQUAL dawn)
    # This Dawn is a Python extension that exports no symbols, so each call looks its function up.
    file(STRINGS "${folder}/webgpu.h" declarations REGEX "^WGPU_EXPORT .* wgpu[A-Za-z]+\\(")
    string(REGEX MATCHALL " wgpu[A-Za-z]+\\(" names "${declarations}")
    list(TRANSFORM names REPLACE " wgpu(.*)\\(" "#define wgpu\\1 ((WGPUProc\\1)dawn_find((WGPUStringView){\"wgpu\\1\", WGPU_STRLEN}))")
    list(JOIN names "\n" macros)
    file(CONFIGURE OUTPUT dawn.h CONTENT "#include <webgpu.h>\n__attribute__((weak)) WGPUProcGetProcAddress dawn_find;\n${macros}\n")
    target_compile_options(${host}-engine PUBLIC "SHELL:-include \"${CMAKE_CURRENT_BINARY_DIR}/dawn.h\"")
  else()
    target_link_directories(${host}-engine PUBLIC "${folder}")
    target_link_libraries(${host}-engine PUBLIC wgpu_native-release)
  endif()
endfunction()

if(WEBNN_WEBGPU_DIR AND WEBNN_PYTHON AND WEBNN_MESA_ICD)
  set(WEBNN_WEBGPU_HOSTS wgpu27 wgpu29 dawn)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  webnn_webgpu_engine(wgpu27 27)
  webnn_webgpu_engine(wgpu29 29)
  webnn_webgpu_engine(dawn 29)
else()
  webnn_lacks("WEBNN_WEBGPU_DIR, WEBNN_PYTHON and WEBNN_MESA_ICD")
endif()

# webnn_webgpu_test(NAME HOST LABELS SOURCES source... [LIBRARIES library...] [ARGUMENTS argument...])
# builds a program on one host, and runs it.
function(webnn_webgpu_test name host labels)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "SOURCES;LIBRARIES;ARGUMENTS")
  set(target ${name}-${host})
  if(host STREQUAL dawn)
    add_library(${target} MODULE ${arg_SOURCES})
    target_compile_definitions(${target} PRIVATE _POSIX_C_SOURCE=200809L)
    target_link_libraries(${target} PRIVATE webnn::webnn m)
    add_test(NAME ${target} COMMAND "${WEBNN_PYTHON}" "${PROJECT_SOURCE_DIR}/tools/run_on_dawn.py"
             $<TARGET_FILE:${target}> ${arg_ARGUMENTS})
    set_tests_properties(${target} PROPERTIES FAIL_REGULAR_EXPRESSION "workgroup count of 0")
    # Dawn refuses the software driver of Mesa 22.
    set_tests_properties(${target} PROPERTIES
                         ENVIRONMENT "PYTHONPATH=${WEBNN_WEBGPU_DIR}/dawn;VK_DRIVER_FILES=${WEBNN_MESA_ICD}")
  else()
    webnn_program(${target} ${arg_SOURCES})
    add_test(NAME ${target} COMMAND ${target} ${arg_ARGUMENTS})
  endif()
  target_link_libraries(${target} PRIVATE ${host}-engine ${arg_LIBRARIES})
  set_tests_properties(${target} PROPERTIES LABELS "${labels}" TIMEOUT 900)
endfunction()
