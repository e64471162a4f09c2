# The core for C++ programs: `find_package(genetide)` gives `genetide::core`.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

list(GET instruction_sets -1 widest)
genetide_add_core(genetide_core ${widest})
add_library(genetide::core ALIAS genetide_core)
set_target_properties(genetide_core PROPERTIES EXPORT_NAME core)
# Eigen objects cross the interface, so their layout must not vary with the caller's flags.
target_compile_definitions(genetide_core PUBLIC EIGEN_MAX_ALIGN_BYTES=64 EIGEN_MAX_STATIC_ALIGN_BYTES=64)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/genetide)
install(TARGETS genetide_core EXPORT genetideTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY cpp/include/genetide TYPE INCLUDE)
install(EXPORT genetideTargets NAMESPACE genetide:: DESTINATION ${package_folder})
write_basic_package_version_file(genetideConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/genetideConfig.cmake ${PROJECT_BINARY_DIR}/genetideConfigVersion.cmake
  DESTINATION ${package_folder})
