cmake_minimum_required(VERSION 3.20...4.0)
project(genetide VERSION 0.2.0 LANGUAGES CXX)

option(GENETIDE_PYTHON "Build the Python extension modules instead of the C++ package" OFF)
option(GENETIDE_WERROR "Treat compiler warnings as errors" OFF)
option(GENETIDE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(GENETIDE_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  # The build requirement cmeel-eigen unpacks into site-packages. It comes before a system Eigen.
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c "import sys; print(';'.join(p + '/cmeel.prefix' for p in sys.path if p))"
    OUTPUT_VARIABLE eigen_wheel_prefixes OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
if(APPLE)
  # Apple's compiler comes without OpenMP, and Homebrew keeps it off the search path.
  list(APPEND CMAKE_PREFIX_PATH /opt/homebrew/opt/libomp /usr/local/opt/libomp)
endif()
find_package(Eigen3 REQUIRED NO_MODULE HINTS ${eigen_wheel_prefixes})
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "genetide needs Eigen 3.4 or later, but found ${Eigen3_VERSION}")
endif()
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)

include(cmake/InstructionSets.cmake)
include(cmake/Core.cmake)
if(GENETIDE_PYTHON)
  add_subdirectory(cpp/bindings)
else()
  include(cmake/Package.cmake)
endif()
