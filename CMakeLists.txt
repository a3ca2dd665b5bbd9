cmake_minimum_required(VERSION 3.25)
project(perfcal VERSION 0.1.0 LANGUAGES C CXX)

option(PERFCAL_WERROR "Treat compiler warnings as errors" OFF)
option(PERFCAL_TESTS "Build the tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The program finds its workers and built-ins from its own path, so the build tree can be moved.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(PERFCAL_PRIVATE_DIR ${PROJECT_BINARY_DIR}/lib/perfcal)

include(cmake/Targets.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CUDAToolkit QUIET)

# Everything that a user runs, without the tests.
add_custom_target(product)

foreach(folder core formats models db sched bench kernels cli)
    add_subdirectory(${folder})
endforeach()

if(PERFCAL_TESTS)
    enable_testing()
    enable_language(Fortran)
    find_package(OpenCL REQUIRED)
    pkg_search_module(StarPU REQUIRED IMPORTED_TARGET starpu-1.4 starpu-1.3)
    add_subdirectory(examples)
    add_subdirectory(tests)
endif()
