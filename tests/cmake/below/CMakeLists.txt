# The second crate has a `saxpy` too, and is a `cdylib` as well as a library.
sycl_add_kernels(test-kernels CRATE "${SYCL}/tests/ffi/Cargo.toml")

# The first crate again, which a program reaches only through an alias of a library that keeps it private.
sycl_add_kernels(2nd.name CRATE ../scale FEATURES ${FEATURES} NAMESPACE my::kernels)
add_library(between STATIC queue.c)
add_library(application::between ALIAS between)
target_link_libraries(between PRIVATE 2nd.name)
