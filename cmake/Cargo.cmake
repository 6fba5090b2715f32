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
set(WEBNN_CARGO_ARGUMENTS "" CACHE STRING "Further arguments of `cargo build`, as a list")
include("${CMAKE_CURRENT_LIST_DIR}/RustTarget.cmake")
cmake_path(APPEND WEBNN_CARGO_TARGET_DIR ${WEBNN_RUST_TARGET} "$<IF:$<CONFIG:Debug>,debug,release>"
           OUTPUT_VARIABLE WEBNN_CARGO_OUTPUT)

# webnn_cargo_build(TARGET lib|bins COPY from to [from to ...])
# Runs Cargo in every build, since only Cargo knows whether that is needed. `from` is a file that
# Cargo makes and `to` its name in the build folder, where it is touched only if it changed.
function(webnn_cargo_build target kind)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" COPY)
  # Both kinds must ask for the same features, or the dependencies would be compiled twice. The package has no
  # examples, but asking for them brings in the features of its dev-dependency, the tool, without building that.
  if(kind STREQUAL lib)
    set(selection --package webnn --lib --examples)
  else()
    set(selection --workspace --bins)
  endif()
  set(products)
  set(copies)
  while(arg_COPY)
    list(POP_FRONT arg_COPY from to)
    list(APPEND products "${PROJECT_BINARY_DIR}/${to}")
    list(APPEND copies COMMAND "${CMAKE_COMMAND}" -E copy_if_different
         "${WEBNN_CARGO_OUTPUT}/${from}" "${PROJECT_BINARY_DIR}/${to}")
  endwhile()
  add_custom_target(${target} ALL
    COMMAND "${CMAKE_COMMAND}" -E env ${WEBNN_CARGO_ENVIRONMENT}
            "${WEBNN_CARGO}" build --locked ${selection} ${WEBNN_CARGO_FLAGS} ${WEBNN_CARGO_ARGUMENTS}
            --profile $<IF:$<CONFIG:Debug>,dev,release> --target-dir "${WEBNN_CARGO_TARGET_DIR}"
    ${copies}
    BYPRODUCTS ${products}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)
endfunction()
