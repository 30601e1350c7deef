# A project that has not added sycl itself gets `sycl_add_kernels` from the checkout that Cargo.toml names.
if(NOT COMMAND sycl_add_kernels)
  file(READ Cargo.toml manifest)
  if(NOT manifest MATCHES "\nsycl-ffi *=[^}]*path *= *[\"']([^\"']*)")
    message(FATAL_ERROR "Cargo.toml gives sycl-ffi no path. Give it one, or add sycl with FetchContent first.")
  endif()
  include("${CMAKE_MATCH_1}/cmake/kernels.cmake")
endif()

sycl_add_kernels(kernels CRATE .)
