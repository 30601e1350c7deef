# The test programs, against an installed package. KERNELS is a folder with a bundle file's kernels.hpp.
cmake_minimum_required(VERSION 3.20)
project(programs LANGUAGES C CXX)

find_package(sycl-ffi 0.1 REQUIRED COMPONENTS OpenCL)
find_package(Threads REQUIRED)

foreach(source api.c kernels.cpp interop.cpp standard.cpp)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} programs/${source})
  target_include_directories(${name} PRIVATE "${KERNELS}")
  target_link_libraries(${name} PRIVATE ${LIBRARY} Threads::Threads -l:libOpenCL.so.1)
endforeach()

add_executable(snippets programs/snippets.c)
target_link_libraries(snippets PRIVATE sycl-ffi::sycl-ffi)
