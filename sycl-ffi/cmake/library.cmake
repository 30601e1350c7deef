# The shared library that has the runtime and the kernels, with the rules that build and install it.

# Sets `result` to the imported target of the library `name`.
function(_sycl_find_or_add_library name result)
  set(library "sycl-kernels::${name}")
  set(${result} ${library} PARENT_SCOPE)
  if(TARGET ${library})
    return()
  endif()

  set(folder "${CMAKE_BINARY_DIR}/sycl-kernels/${name}")
  set(file "lib${name}.so")
  add_library(${library} SHARED IMPORTED GLOBAL)
  get_property(has_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(has_configurations)
    set(output "${folder}/$<CONFIG>")
    foreach(configuration IN LISTS CMAKE_CONFIGURATION_TYPES)
      string(TOUPPER "${configuration}" suffix)
      set_property(TARGET ${library} APPEND PROPERTY IMPORTED_CONFIGURATIONS ${suffix})
      set_property(TARGET ${library} PROPERTY IMPORTED_LOCATION_${suffix} "${folder}/${configuration}/${file}")
    endforeach()
  else()
    set(output "${folder}")
    set_property(TARGET ${library} PROPERTY IMPORTED_LOCATION "${folder}/${file}")
  endif()
  set_target_properties(${library} PROPERTIES
    IMPORTED_SONAME "${file}" _sycl_folder "${folder}" _sycl_output "${output}")

  get_property(others GLOBAL PROPERTY _sycl_libraries)
  set_property(GLOBAL APPEND PROPERTY _sycl_libraries ${name})
  if(NOT others)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _sycl_finish)
  endif()
endfunction()

# Runs at the end of the top folder, when every crate and every program is known.
function(_sycl_finish)
  set(CARGO_TARGET_DIR "${CMAKE_BINARY_DIR}/sycl-kernels/cargo.target" CACHE PATH "Where cargo builds")
  get_property(names GLOBAL PROPERTY _sycl_libraries)
  foreach(name IN LISTS names)
    _sycl_add_build_rules(${name})
    _sycl_add_install_rules(${name})
  endforeach()
  _sycl_visit_users("${names}")
endfunction()

function(_sycl_add_build_rules name)
  foreach(property folder output targets PROFILE)
    get_property(${property} TARGET sycl-kernels::${name} PROPERTY _sycl_${property})
  endforeach()
  if(NOT targets)
    return() # A call has failed.
  elseif(NOT PROFILE)
    set(PROFILE "$<IF:$<CONFIG:Debug>,dev,release>")
  endif()

  # The hash lets projects share cargo's folder, in which a library goes by its crate's name alone.
  string(MD5 hash "${folder}")
  string(SUBSTRING "${hash}" 0 12 hash)
  _sycl_write_crate("${folder}/crate" "kernels_${hash}" "${targets}")

  # Ninja compiles a file again in the same run only if it knows that the header came from this rule.
  set(products "${output}/lib${name}.so" "${output}/include/sycl/sycl.h" "${output}/include/sycl/config.h")
  foreach(target IN LISTS targets)
    list(APPEND products "${output}/include/${target}.hpp" "${output}/include/${target}_c.h")
  endforeach()
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/build.cmake")
  set(inputs Cargo.toml seed.lock generate.rs lib.rs)
  list(TRANSFORM inputs PREPEND "${folder}/crate/")
  # Cargo and rustup read their settings from the folder in which they start.
  list(GET targets 0 first)
  get_target_property(start ${first} _sycl_crate)
  add_custom_command(
    OUTPUT "${output}/built"
    BYPRODUCTS ${products}
    COMMAND "${CMAKE_COMMAND}" "-DCARGO=${CARGO}" "-DCARGO_TARGET_DIR=${CARGO_TARGET_DIR}"
      "-DPROFILE=${PROFILE}" "-DCRATE=${folder}/crate" "-DSTART=${start}" "-DOUTPUT=${output}"
      "-DSONAME=lib${name}.so" -P "${script}"
    # For Make, CMake adds each list of inputs to the earlier ones in this file, and a source that is gone
    # would then be out of date for ever.
    COMMAND "${CMAKE_COMMAND}" -E rm -f "CMakeFiles/${name}-cargo.dir/compiler_depend.internal"
    DEPENDS ${inputs} "${script}"
    DEPFILE "${output}/built.d"
    COMMENT "Building Rust kernels lib${name}.so"
    USES_TERMINAL VERBATIM)
  add_custom_target(${name}-cargo ALL DEPENDS "${output}/built")
endfunction()

function(_sycl_add_install_rules name)
  set(library sycl-kernels::${name})
  foreach(property DESTINATION COMPONENT)
    get_property(${property} TARGET ${library} PROPERTY _sycl_${property})
  endforeach()
  if(NOT DESTINATION)
    _sycl_install_folder(LIBDIR lib DESTINATION)
    set_property(TARGET ${library} PROPERTY _sycl_DESTINATION "${DESTINATION}")
  endif()
  if(COMPONENT)
    list(PREPEND COMPONENT COMPONENT)
  endif()
  install(PROGRAMS "$<TARGET_FILE:${library}>" DESTINATION "${DESTINATION}" ${COMPONENT})
endfunction()

# Where `install(TARGETS)` puts a kind of file if it is given no destination.
function(_sycl_install_folder kind default result)
  if(CMAKE_INSTALL_${kind})
    set(default "${CMAKE_INSTALL_${kind}}")
  endif()
  set(${result} "${default}" PARENT_SCOPE)
endfunction()
