# Defines the libraries sycl-ffi::sycl-ffi and sycl-ffi::static, the program sycl-ffi::sycl, and the function
# sycl_add_kernels. The components are the libraries' backends, which sycl-ffi_BACKENDS lists.

string(REPLACE " " ";" sycl-ffi_BACKENDS "@BACKENDS@")
foreach(_sycl_component IN LISTS sycl-ffi_FIND_COMPONENTS)
  string(TOLOWER "${_sycl_component}" _sycl_backend)
  string(REPLACE "-" "_" _sycl_backend "${_sycl_backend}")
  if(_sycl_backend IN_LIST sycl-ffi_BACKENDS)
    set(sycl-ffi_${_sycl_component}_FOUND TRUE)
  elseif(sycl-ffi_FIND_REQUIRED_${_sycl_component})
    set(sycl-ffi_FOUND FALSE)
    set(sycl-ffi_NOT_FOUND_MESSAGE
        "It has no backend ${_sycl_component}, only: @BACKENDS@. Install it with that feature.")
    return()
  endif()
endforeach()

if(NOT TARGET sycl-ffi::sycl-ffi)
  get_filename_component(_sycl_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  string(REPLACE " " ";" _sycl_libraries "@LIBRARIES@")
  add_library(sycl-ffi::sycl-ffi SHARED IMPORTED)
  set_target_properties(sycl-ffi::sycl-ffi PROPERTIES
    IMPORTED_LOCATION "${_sycl_prefix}/lib/@SONAME@"
    IMPORTED_SONAME "@SONAME@")
  add_library(sycl-ffi::static STATIC IMPORTED)
  set_target_properties(sycl-ffi::static PROPERTIES
    IMPORTED_LOCATION "${_sycl_prefix}/lib/libsycl_ffi.a"
    INTERFACE_LINK_LIBRARIES "${_sycl_libraries}")
  set_target_properties(sycl-ffi::sycl-ffi sycl-ffi::static PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_sycl_prefix}/include")
  if(CMAKE_CXX_COMPILER_LOADED)
    set_target_properties(sycl-ffi::sycl-ffi sycl-ffi::static PROPERTIES
      INTERFACE_COMPILE_FEATURES cxx_std_17)
  endif()
  add_executable(sycl-ffi::sycl IMPORTED)
  set_target_properties(sycl-ffi::sycl PROPERTIES IMPORTED_LOCATION "${_sycl_prefix}/bin/sycl")
endif()

# The libraries serve older versions of CMake too.
if(NOT CMAKE_VERSION VERSION_LESS 3.20)
  include("${CMAKE_CURRENT_LIST_DIR}/kernels/kernels.cmake")
endif()
