# Defines `sycl_add_kernels`, which docs/cpp.md describes.
#
# A process may have only one runtime, and a Rust library has one inside it. So the crates are not built
# one by one. Each call only notes its crate, and after the last call `library.cmake` makes one shared
# library of them all. A call's target has its crate's headers and C launchers, and links that library.

include_guard(GLOBAL)
cmake_policy(VERSION 3.20)
include("${CMAKE_CURRENT_LIST_DIR}/cargo.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/library.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/users.cmake")

function(_sycl_fail)
  set(text "")
  math(EXPR last "${ARGC} - 1")
  foreach(at RANGE ${last})
    string(APPEND text "${ARGV${at}}")
  endforeach()
  message(FATAL_ERROR "sycl_add_kernels: ${text}")
endfunction()

# The values are written into Rust and TOML, so each must look like what it is meant to be.
function(_sycl_expect keyword pattern example)
  foreach(value IN LISTS arg_${keyword})
    if(NOT value MATCHES "^${pattern}$")
      _sycl_fail("${keyword} cannot be `${value}`. Give a name such as `${example}`.")
    endif()
  endforeach()
endfunction()

# The language in which the C launchers are compiled.
function(_sycl_choose_language result)
  foreach(language C CXX CUDA HIP)
    if(CMAKE_${language}_COMPILER_LOADED)
      set(${result} ${language} PARENT_SCOPE)
      return()
    endif()
  endforeach()
  _sycl_fail("the launchers need a C or C++ compiler. Add C to the LANGUAGES of `project`.")
endfunction()

function(sycl_add_kernels target)
  set(single CRATE NAMESPACE LIBRARY PROFILE DESTINATION COMPONENT)
  cmake_parse_arguments(PARSE_ARGV 1 arg NO_DEFAULT_FEATURES "${single}" "FEATURES;BUNDLE")
  set(usage "Write `sycl_add_kernels(<target> CRATE <folder> ...)`")
  if(NOT target MATCHES "^[A-Za-z0-9_.+-]+$" OR target STREQUAL "CRATE")
    _sycl_fail("`${target}` is no name for a target. ${usage}.")
  elseif(TARGET "${target}")
    _sycl_fail("there is a target `${target}` already. Choose another name.")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    list(GET arg_UNPARSED_ARGUMENTS 0 unknown)
    list(JOIN single ", " keywords)
    _sycl_fail("there is no argument `${unknown}`. ${usage}, and choose from ${keywords}, FEATURES, "
               "NO_DEFAULT_FEATURES and BUNDLE.")
  elseif(NOT DEFINED arg_CRATE)
    _sycl_fail("`${target}` has no CRATE. ${usage}.")
  endif()
  # A list may be empty, as it is when it comes from an option that is not set.
  list(REMOVE_ITEM arg_KEYWORDS_MISSING_VALUES FEATURES BUNDLE)
  if(arg_KEYWORDS_MISSING_VALUES)
    list(GET arg_KEYWORDS_MISSING_VALUES 0 keyword)
    _sycl_fail("${keyword} has no value. Give it one, or leave it out.")
  endif()
  foreach(keyword FEATURES BUNDLE)
    string(REGEX MATCHALL "[^,; ]+" arg_${keyword} "${arg_${keyword}}")
  endforeach()
  _sycl_expect(FEATURES "[A-Za-z0-9_.+-]+" double)
  _sycl_expect(BUNDLE "[A-Za-z0-9_.-]+" nvidia_gpu_sm_90)
  _sycl_expect(NAMESPACE "[A-Za-z_][A-Za-z0-9_]*(::[A-Za-z_][A-Za-z0-9_]*)*" my::kernels)
  _sycl_expect(LIBRARY "[A-Za-z0-9_.+-]+" my_kernels)
  _sycl_expect(PROFILE "[A-Za-z0-9_-]+" release)
  _sycl_choose_language(language)

  if(NOT DEFINED arg_LIBRARY)
    string(MAKE_C_IDENTIFIER "${CMAKE_PROJECT_NAME}_kernels" arg_LIBRARY)
  endif()
  _sycl_find_or_add_library("${arg_LIBRARY}" library)
  foreach(keyword PROFILE DESTINATION COMPONENT)
    get_property(earlier TARGET ${library} PROPERTY _sycl_${keyword})
    if(DEFINED arg_${keyword} AND earlier AND NOT earlier STREQUAL arg_${keyword})
      _sycl_fail("`${target}` has the ${keyword} `${arg_${keyword}}`, but other kernels of the library "
                 "`${arg_LIBRARY}` have `${earlier}`. Give both the same, or if no program links both, "
                 "give one another LIBRARY.")
    elseif(DEFINED arg_${keyword})
      set_property(TARGET ${library} PROPERTY _sycl_${keyword} "${arg_${keyword}}")
    endif()
  endforeach()

  get_property(folder TARGET ${library} PROPERTY _sycl_folder)
  get_property(output TARGET ${library} PROPERTY _sycl_output)
  set(source "${folder}/launchers/${target}.c")
  _sycl_write("${source}" "#define SYCL_DEFINE_LAUNCHERS\n#include <${target}_c.h>\n")
  set_source_files_properties("${source}" PROPERTIES LANGUAGE ${language})
  add_library(${target} STATIC "${source}")
  target_include_directories(${target} SYSTEM PUBLIC "$<BUILD_INTERFACE:${output}/include>")
  target_link_libraries(${target} PUBLIC ${library})
  add_dependencies(${target} ${arg_LIBRARY}-cargo)
  foreach(dialect CXX CUDA)
    if(CMAKE_${dialect}_COMPILER_LOADED)
      string(TOLOWER "${dialect}_std_17" standard)
      target_compile_features(${target} INTERFACE ${standard})
    endif()
  endforeach()
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE TRUE
    ${language}_VISIBILITY_PRESET default
    _sycl_namespace "${arg_NAMESPACE}"
    _sycl_bundle "${arg_BUNDLE}")
  _sycl_read_crate(${target} "${arg_CRATE}" "${arg_FEATURES}" ${arg_NO_DEFAULT_FEATURES})
  set_property(TARGET ${library} APPEND PROPERTY _sycl_targets ${target})
endfunction()
