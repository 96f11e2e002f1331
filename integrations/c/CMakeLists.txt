# Builds the two libraries with cargo, and installs them with the header, a CMake package and a pkg-config file.
cmake_minimum_required(VERSION 3.20)

file(STRINGS Cargo.toml version_line REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(exact_ccd VERSION ${version} LANGUAGES C)
if(WIN32)
  message(FATAL_ERROR "On Windows, run `cargo build --release` and use include/exact_ccd.h.")
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
find_program(CARGO cargo REQUIRED)

set(target_directory "${PROJECT_BINARY_DIR}/cargo")
if(DEFINED ENV{CARGO_TARGET_DIR})
  get_filename_component(target_directory "$ENV{CARGO_TARGET_DIR}" ABSOLUTE)
endif()

# Raise this when a program that was linked before would no longer run.
set(abi 0)
set(static_file libexact_ccd.a)
set(shared_file libexact_ccd${CMAKE_SHARED_LIBRARY_SUFFIX})
if(APPLE)
  set(versioned_file libexact_ccd.${abi}.dylib)
  set(name_flag -Wl,-install_name,@rpath/${versioned_file})
else()
  set(versioned_file ${shared_file}.${abi})
  set(name_flag -Wl,-soname,${versioned_file})
endif()
# What Rust's standard library needs, when the static library is linked.
set(system_libraries -lpthread -ldl -lm)

add_custom_target(libraries ALL
  COMMAND "${CARGO}" rustc --lib --release --locked --target-dir "${target_directory}" -- -C link-arg=${name_flag}
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${target_directory}/release/${static_file}" "${PROJECT_BINARY_DIR}"
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different
    "${target_directory}/release/${shared_file}" "${PROJECT_BINARY_DIR}/${versioned_file}"
  COMMAND "${CMAKE_COMMAND}" -E create_symlink ${versioned_file} "${PROJECT_BINARY_DIR}/${shared_file}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)

# Both descriptions find the files from their own place, so an installed copy can be moved.
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/exact_ccd)
configure_package_config_file(cmake/exact_ccd-config.cmake.in exact_ccd-config.cmake
  INSTALL_DESTINATION ${package_directory}
  PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(exact_ccd-config-version.cmake COMPATIBILITY SameMajorVersion)
file(RELATIVE_PATH to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
file(RELATIVE_PATH to_header "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN system_libraries " " private_libraries)
configure_file(cmake/exact_ccd.pc.in exact_ccd.pc @ONLY)

install(FILES include/exact_ccd.h TYPE INCLUDE)
install(FILES "${PROJECT_BINARY_DIR}/${static_file}" TYPE LIB)
install(PROGRAMS "${PROJECT_BINARY_DIR}/${versioned_file}" "${PROJECT_BINARY_DIR}/${shared_file}" TYPE LIB)
install(FILES "${PROJECT_BINARY_DIR}/exact_ccd-config.cmake" "${PROJECT_BINARY_DIR}/exact_ccd-config-version.cmake"
  DESTINATION ${package_directory})
install(FILES "${PROJECT_BINARY_DIR}/exact_ccd.pc" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
