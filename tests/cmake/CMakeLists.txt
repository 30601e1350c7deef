# An application with two crates of kernels. `run` copies it, and writes the crate `scale` beside it.
cmake_minimum_required(VERSION 3.20)
project(application LANGUAGES C CXX Fortran)

if(FROM STREQUAL "FetchContent")
  include(FetchContent)
  FetchContent_Declare(sycl GIT_REPOSITORY "${SYCL_URL}" GIT_TAG "${SYCL_COMMIT}")
  FetchContent_MakeAvailable(sycl)
elseif(FROM STREQUAL "add_subdirectory")
  add_subdirectory("${SYCL}" sycl EXCLUDE_FROM_ALL)
else()
  find_package(sycl-ffi 0.1 REQUIRED)
endif()

sycl_add_kernels(scale CRATE scale FEATURES ${FEATURES} BUNDLE spir64 PROFILE dev)
add_subdirectory(below)

add_executable(both both.cpp)
target_link_libraries(both PRIVATE scale test-kernels)
install(TARGETS both)

add_executable(fortran scale.f90)
target_link_libraries(fortran PRIVATE application::between)
install(TARGETS fortran)
