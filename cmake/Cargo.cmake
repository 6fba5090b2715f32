# Runs Cargo from CMake. Debug uses Cargo's dev profile, and every other configuration its release profile.

find_program(WEBNN_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin")
if(NOT WEBNN_CARGO)
  message(FATAL_ERROR "libwebnn is written in Rust, and cargo was not found. Install it from https://rustup.rs")
endif()

# A checkout shares its compiled dependencies with plain `cargo`. A dependency writes only to the build folder.
if(DEFINED ENV{CARGO_TARGET_DIR})
  set(default_target_dir "$ENV{CARGO_TARGET_DIR}")
elseif(PROJECT_IS_TOP_LEVEL)
  set(default_target_dir "${PROJECT_SOURCE_DIR}/target")
else()
  set(default_target_dir "${PROJECT_BINARY_DIR}/target")
endif()
set(WEBNN_CARGO_TARGET_DIR "${default_target_dir}" CACHE PATH "Where Cargo builds")
set(WEBNN_CARGO_OUTPUT "${WEBNN_CARGO_TARGET_DIR}/$<IF:$<CONFIG:Debug>,debug,release>")

# webnn_cargo_build(TARGET PACKAGE name COPY from to [from to ...])
# Builds a package on every run, since only Cargo knows whether that is needed. `from` is a file that
# Cargo makes and `to` its name in the build folder, where it is touched only if it changed.
function(webnn_cargo_build target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" PACKAGE COPY)
  set(products)
  set(copies)
  while(arg_COPY)
    list(POP_FRONT arg_COPY from to)
    list(APPEND products "${PROJECT_BINARY_DIR}/${to}")
    list(APPEND copies COMMAND "${CMAKE_COMMAND}" -E copy_if_different
         "${WEBNN_CARGO_OUTPUT}/${from}" "${PROJECT_BINARY_DIR}/${to}")
  endwhile()
  # Packages that are built apart differ in the features of their dependencies, which would compile twice.
  set(packages "$<IF:$<BOOL:${WEBNN_BUILD_PROGRAMS}>,--workspace,--package=${arg_PACKAGE}>")
  add_custom_target(${target} ALL
    COMMAND "${WEBNN_CARGO}" build --locked ${packages}
            --profile $<IF:$<CONFIG:Debug>,dev,release> --target-dir "${WEBNN_CARGO_TARGET_DIR}"
    ${copies}
    BYPRODUCTS ${products}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)
endfunction()
