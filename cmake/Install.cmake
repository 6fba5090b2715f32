# Installs and packages the library. Every path in the result is relative, so it can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE-APACHE LICENSE-MIT README.md TYPE DOC)
foreach(file IN LISTS WEBNN_STATIC_FILE WEBNN_IMPORT_FILE WEBNN_SHARED_LINKS)
  install(FILES "${PROJECT_BINARY_DIR}/${file}" TYPE LIB)
endforeach()
install(PROGRAMS "${PROJECT_BINARY_DIR}/${WEBNN_SHARED_FILE}" TYPE LIB)
set(shared_dir "${CMAKE_INSTALL_LIBDIR}")
if(WIN32)
  # Windows looks for a DLL beside the program. The copy above is for those who expect it there.
  set(shared_dir "${CMAKE_INSTALL_BINDIR}")
  install(PROGRAMS "${PROJECT_BINARY_DIR}/${WEBNN_SHARED_FILE}" TYPE BIN)
endif()
if(WEBNN_BUILD_PROGRAMS)
  install(PROGRAMS "${PROJECT_BINARY_DIR}/wnn${CMAKE_EXECUTABLE_SUFFIX}" TYPE BIN)
endif()
if(TARGET webnn_onnxruntime)
  install(TARGETS webnn_onnxruntime LIBRARY DESTINATION "${shared_dir}")
endif()

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/webnn")
configure_package_config_file(cmake/webnn-config.cmake.in package/webnn-config.cmake
  INSTALL_DESTINATION "${package_dir}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR shared_dir)
write_basic_package_version_file(package/webnn-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/Targets.cmake "${PROJECT_BINARY_DIR}/package/webnn-config.cmake"
        "${PROJECT_BINARY_DIR}/package/webnn-config-version.cmake" DESTINATION "${package_dir}")

file(RELATIVE_PATH pc_includedir "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM WEBNN_SYSTEM_LIBRARIES PREPEND -l REGEX "^[^-]" OUTPUT_VARIABLE pc_system)
list(JOIN pc_system " " pc_system)
# A linker prefers the shared library even with `pkg-config --static`, so the archive has a file of its own.
set(pc_libs "-L\${libdir} -lwebnn")
configure_file(cmake/webnn.pc.in package/webnn.pc @ONLY)
set(pc_libs "\${libdir}/${WEBNN_STATIC_FILE} ${pc_system}")
configure_file(cmake/webnn.pc.in package/webnn-static.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/package/webnn.pc" "${PROJECT_BINARY_DIR}/package/webnn-static.pc"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  string(TOLOWER "webnn-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_PACKAGE_FILE_NAME)
  include(CPack)
endif()
