# The imported targets, for the build folder and for an installed copy alike.

add_library(webnn::webnn SHARED IMPORTED ${WEBNN_SCOPE})
set_target_properties(webnn::webnn PROPERTIES
  IMPORTED_LOCATION "${WEBNN_SHARED_DIR}/${WEBNN_SHARED_FILE}"
  INTERFACE_COMPILE_DEFINITIONS WNN_SHARED_LIBRARY
  INTERFACE_INCLUDE_DIRECTORIES "${WEBNN_INCLUDE_DIR}")
if(WIN32)
  set_target_properties(webnn::webnn PROPERTIES IMPORTED_IMPLIB "${WEBNN_LIBRARY_DIR}/${WEBNN_IMPORT_FILE}")
else()
  set(WEBNN_SONAME ${WEBNN_SHARED_LINKS} ${WEBNN_SHARED_FILE})
  list(GET WEBNN_SONAME 0 WEBNN_SONAME)
  if(APPLE)
    string(PREPEND WEBNN_SONAME "@rpath/")
  endif()
  set_target_properties(webnn::webnn PROPERTIES IMPORTED_SONAME ${WEBNN_SONAME})
endif()

add_library(webnn::static STATIC IMPORTED ${WEBNN_SCOPE})
set_target_properties(webnn::static PROPERTIES
  IMPORTED_LOCATION "${WEBNN_LIBRARY_DIR}/${WEBNN_STATIC_FILE}"
  INTERFACE_LINK_LIBRARIES "${WEBNN_SYSTEM_LIBRARIES}"
  INTERFACE_INCLUDE_DIRECTORIES "${WEBNN_INCLUDE_DIR}")
if(UNIX AND NOT APPLE)
  # A plug-in that contains the library has to stay mapped, as the shared library does.
  set_target_properties(webnn::static PROPERTIES INTERFACE_LINK_OPTIONS "LINKER:-z,nodelete")
endif()
