cmake_minimum_required(VERSION 3.20)
project(application LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)

add_subdirectory(kernels)

add_executable(any_device any_device.cpp)
target_link_libraries(any_device PRIVATE kernels)

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  add_executable(cuda_app cuda_app.cu)
  target_link_libraries(cuda_app PRIVATE kernels)
endif()

# It has only host code, so any compiler will do.
find_path(HIP_INCLUDE hip/hip_runtime_api.h HINTS "$ENV{HIP_PATH}/include" /opt/rocm/include)
find_library(HIP_LIBRARY amdhip64 HINTS "$ENV{HIP_PATH}/lib" /opt/rocm/lib)
if(HIP_INCLUDE AND HIP_LIBRARY)
  add_executable(hip_app hip_app.cpp)
  target_compile_definitions(hip_app PRIVATE __HIP_PLATFORM_AMD__)
  target_include_directories(hip_app SYSTEM PRIVATE "${HIP_INCLUDE}")
  target_link_libraries(hip_app PRIVATE kernels "${HIP_LIBRARY}")
endif()
