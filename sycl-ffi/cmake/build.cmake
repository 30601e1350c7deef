# The script that builds a library of kernels. It takes the crate in CRATE, starts cargo in START, and
# leaves in OUTPUT the library SONAME, the headers, the bundles, and the list of all that they came from.
cmake_minimum_required(VERSION 3.20)

# Make closes the pipe of its job server for this rule, and cargo would warn of that.
unset(ENV{MAKEFLAGS})
unset(ENV{MFLAGS})
set(ENV{SYCL_KERNELS_OUTPUT} "${OUTPUT}")

# Sets `messages` to cargo's JSON, and `built` to the last file that it made.
function(cargo command)
  execute_process(
    COMMAND "${CARGO}" ${command} "--manifest-path=${CRATE}/Cargo.toml" "--target-dir=${CARGO_TARGET_DIR}"
      "--profile=${PROFILE}" --message-format=json-render-diagnostics ${ARGN}
    WORKING_DIRECTORY "${START}" RESULT_VARIABLE status OUTPUT_VARIABLE messages)
  if(NOT status MATCHES "^[0-9]+$")
    message(FATAL_ERROR "Cannot run `${CARGO}`: ${status}. Install Rust, or set CARGO to the program's path.")
  elseif(NOT status EQUAL 0)
    message(FATAL_ERROR "Cargo could not build the kernels. Its reasons are above.")
  endif()
  string(FIND "${messages}" "{\"reason\":\"compiler-artifact\"" last REVERSE)
  string(SUBSTRING "${messages}" ${last} -1 artifact)
  string(REGEX MATCH "^[^\n]*" artifact "${artifact}")
  string(JSON file GET "${artifact}" filenames 0)
  set(built "${file}" PARENT_SCOPE)
  set(messages "${messages}" PARENT_SCOPE)
endfunction()

function(copy_if_different from to)
  execute_process(COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${from}" "${to}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# The stamp has the time of the start, so that a file that is edited meanwhile is newer.
file(REMOVE "${OUTPUT}/built")
file(WRITE "${OUTPUT}/started" "")

# Cargo completes the lock file, so the seed replaces it only when the seed itself has changed.
if("${CRATE}/seed.lock" IS_NEWER_THAN "${CRATE}/Cargo.lock")
  file(READ "${CRATE}/seed.lock" seed)
  file(WRITE "${CRATE}/Cargo.lock" "${seed}")
endif()

cargo(build --bins)
execute_process(COMMAND "${built}" "${OUTPUT}" RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "Writing the kernels' headers and bundles failed (${status}). The reason is above.")
endif()

# Cargo lists the sources of the crates that have a path, but not their manifests.
file(READ "${built}.d" rule)
string(FIND "${rule}" ": " colon)
string(SUBSTRING "${rule}" ${colon} -1 inputs)
string(STRIP "${inputs}" inputs)
string(REGEX MATCHALL "\"package_id\":\"path[^\"]*\",\"manifest_path\":\"[^\"]*\"" packages "${messages}")
list(REMOVE_DUPLICATES packages)
foreach(package IN LISTS packages)
  string(JSON manifest GET "{${package}}" manifest_path)
  string(REPLACE " " "\\ " manifest "${manifest}")
  string(APPEND inputs " ${manifest}")
endforeach()
string(REPLACE " " "\\ " stamp "${OUTPUT}/built")
string(REPLACE "#" "\\#" rule "${stamp}${inputs}")
file(WRITE "${OUTPUT}/built.d" "${rule}\n")

cargo(rustc --lib -- "-Clink-arg=-Wl,-soname,${SONAME}")
copy_if_different("${built}" "${OUTPUT}/${SONAME}")
file(RENAME "${OUTPUT}/started" "${OUTPUT}/built")
