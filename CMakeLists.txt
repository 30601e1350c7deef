# For `add_subdirectory` and FetchContent. It builds nothing, and defines `sycl_add_kernels`.
cmake_minimum_required(VERSION 3.20)
project(sycl LANGUAGES NONE)

include(sycl-ffi/cmake/kernels.cmake)

# A crate that asks the registry for sycl gets this checkout.
file(REAL_PATH . checkout)
set_property(GLOBAL PROPERTY _sycl_checkout "${checkout}")
