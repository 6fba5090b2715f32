# Defines webnn::webnn, the shared library, and webnn::static.

if(WIN32)
  set(triple "${WEBNN_RUST_TARGET}")
  if(NOT triple)
    execute_process(COMMAND "${WEBNN_CARGO}" --version --verbose OUTPUT_VARIABLE triple)
  endif()
  set(WEBNN_SHARED_FILE webnn.dll)
  if(triple MATCHES "windows-msvc")
    set(WEBNN_STATIC_FILE webnn.lib)
    set(WEBNN_IMPORT_FILE webnn.dll.lib)
  else()
    set(WEBNN_STATIC_FILE libwebnn.a)
    set(WEBNN_IMPORT_FILE libwebnn.dll.a)
  endif()
  set(WEBNN_SYSTEM_LIBRARIES advapi32 bcrypt dbghelp ntdll ole32 oleaut32 userenv ws2_32)
  set(copies webnn.dll webnn.dll ${WEBNN_IMPORT_FILE} ${WEBNN_IMPORT_FILE} ${WEBNN_STATIC_FILE} ${WEBNN_STATIC_FILE})
elseif(ANDROID)
  # An APK takes no library with a version in its name.
  set(WEBNN_SHARED_FILE libwebnn.so)
  set(WEBNN_STATIC_FILE libwebnn.a)
  set(WEBNN_SYSTEM_LIBRARIES dl log m)
  set(copies libwebnn.so libwebnn.so)
elseif(APPLE)
  set(WEBNN_SHARED_FILE libwebnn.${PROJECT_VERSION}.dylib)
  set(WEBNN_SHARED_LINKS libwebnn.${PROJECT_VERSION_MAJOR}.dylib libwebnn.dylib)
  set(WEBNN_STATIC_FILE libwebnn.a)
  set(WEBNN_SYSTEM_LIBRARIES objc "-framework CoreGraphics" "-framework Foundation" "-framework Metal"
      "-framework QuartzCore")
  set(copies libwebnn.dylib ${WEBNN_SHARED_FILE} libwebnn.a libwebnn.a)
else()
  set(WEBNN_SHARED_FILE libwebnn.so.${PROJECT_VERSION})
  set(WEBNN_SHARED_LINKS libwebnn.so.${PROJECT_VERSION_MAJOR} libwebnn.so)
  set(WEBNN_STATIC_FILE libwebnn.a)
  set(WEBNN_SYSTEM_LIBRARIES dl m pthread)
  set(copies libwebnn.so ${WEBNN_SHARED_FILE})
endif()

webnn_cargo_build(webnn_shared_build lib COPY ${copies})
foreach(link IN LISTS WEBNN_SHARED_LINKS)
  file(CREATE_LINK ${WEBNN_SHARED_FILE} "${PROJECT_BINARY_DIR}/${link}" SYMBOLIC)
endforeach()

if(WIN32 OR APPLE)
  add_custom_target(webnn_static_build ALL)
else()
  # Cargo's archive shows every Rust symbol, which would collide with another Rust library in the same
  # program. The shared library changes whenever that archive does.
  add_custom_command(OUTPUT "${PROJECT_BINARY_DIR}/libwebnn.a"
    COMMAND "${CMAKE_COMMAND}" -E env "LD=${CMAKE_LINKER}" "NM=${CMAKE_NM}" "OBJCOPY=${CMAKE_OBJCOPY}"
            "AR=${CMAKE_AR}" sh "${PROJECT_SOURCE_DIR}/cmake/seal-archive.sh" "${WEBNN_CARGO_OUTPUT}/libwebnn.a"
            "${PROJECT_BINARY_DIR}/${WEBNN_SHARED_FILE}" "${PROJECT_BINARY_DIR}/libwebnn.a"
    DEPENDS "${PROJECT_BINARY_DIR}/${WEBNN_SHARED_FILE}" "${PROJECT_SOURCE_DIR}/cmake/seal-archive.sh"
    VERBATIM)
  add_custom_target(webnn_static_build ALL DEPENDS "${PROJECT_BINARY_DIR}/libwebnn.a")
endif()
add_dependencies(webnn_static_build webnn_shared_build)

set(WEBNN_LIBRARY_DIR "${PROJECT_BINARY_DIR}")
set(WEBNN_SHARED_DIR "${PROJECT_BINARY_DIR}")
set(WEBNN_INCLUDE_DIR "${PROJECT_SOURCE_DIR}/include")
set(WEBNN_SCOPE GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/Targets.cmake")
add_dependencies(webnn::webnn webnn_shared_build)
add_dependencies(webnn::static webnn_static_build)
