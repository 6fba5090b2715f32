# For `make test-windows`: MinGW builds the programs, Rust's MSVC target the DLL, and Wine runs them.
# WINDOWS_TOOLS in the environment is the folder that `make windows` has filled.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_CROSSCOMPILING_EMULATOR "${CMAKE_CURRENT_LIST_DIR}/wine.sh" run)

# Only the headers that are there, and not Linux's own beside them.
set(CMAKE_FIND_ROOT_PATH "$ENV{WINDOWS_TOOLS}" /usr/x86_64-w64-mingw32)
foreach(kind IN ITEMS INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()

set(WEBNN_RUST_TARGET x86_64-pc-windows-msvc CACHE STRING "")
set(WEBNN_RUST_LINKER "$ENV{WINDOWS_TOOLS}/lld-link" CACHE FILEPATH "")
set(WEBNN_RUST_FLAGS "--sysroot;$ENV{WINDOWS_TOOLS}/rust" CACHE STRING "")
