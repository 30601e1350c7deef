# Builds the crate with cargo, as the target `kernels`: its library, which has the runtime, and its headers.

find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
set(CARGO_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/target" CACHE PATH "Where cargo builds")
if(CMAKE_BUILD_TYPE STREQUAL "Debug")
  set(profile dev)
  set(built "${CARGO_TARGET_DIR}/debug")
else()
  set(profile release)
  set(built "${CARGO_TARGET_DIR}/release")
endif()
set(include "${CMAKE_CURRENT_BINARY_DIR}/include")
file(MAKE_DIRECTORY "${include}")

# Cargo knows what is out of date, and no header is touched unless it has changed.
add_custom_target(kernels-cargo
  COMMAND "${CARGO}" build --profile ${profile} --target-dir "${CARGO_TARGET_DIR}"
  COMMAND "${built}/kernel-headers" "${include}"
  BYPRODUCTS "${built}/libkernels.so" "${include}/kernels.hpp"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)

add_library(kernels SHARED IMPORTED GLOBAL)
add_dependencies(kernels kernels-cargo)
set_target_properties(kernels PROPERTIES
  IMPORTED_LOCATION "${built}/libkernels.so"
  IMPORTED_NO_SONAME TRUE
  INTERFACE_INCLUDE_DIRECTORIES "${include}")
