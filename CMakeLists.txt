cmake_minimum_required(VERSION 3.25)
project(perfcal VERSION 2.0.0 LANGUAGES C CXX DESCRIPTION "Calibrated costs of tasks on CPUs and GPUs, for schedulers")

option(PERFCAL_WERROR "Treat compiler warnings as errors" OFF)
option(PERFCAL_TESTS "Build the tests" OFF)
option(PERFCAL_LIBRARY_ONLY "Build libperfcal alone, with no program and no back end" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Most of a file's time goes to the templates that its neighbours instantiate too.
option(CMAKE_UNITY_BUILD "Compile a target's files in batches" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)

# The program finds its workers and built-ins from its own path, so the build and an installation can be moved.
include(GNUInstallDirs)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(PERFCAL_PRIVATE_DIR ${PROJECT_BINARY_DIR}/lib/perfcal)
cmake_path(SET PERFCAL_INSTALL_PRIVATE_DIR NORMALIZE ${CMAKE_INSTALL_BINDIR}/../lib/perfcal)
# Libraries from modules, Spack or the CUDA Toolkit are found where they were at the build.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON CACHE BOOL "Keep the folders of other projects' libraries when installing")

include(cmake/Targets.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
# Only its headers are used, and conda-forge's package of those has no CMake files.
find_path(BOOST_HEADERS boost/version.hpp REQUIRED)
add_library(boost_headers INTERFACE)
target_include_directories(boost_headers SYSTEM INTERFACE ${BOOST_HEADERS})

# A wheel's libraries are loaded into a Python process, which may already have an older C++ runtime.
set(PERFCAL_FMT fmt::fmt)
if(SKBUILD)
    set(PERFCAL_FMT fmt::fmt-header-only)
    add_link_options(-static-libstdc++ LINKER:--exclude-libs,libstdc++.a)
endif()

# Everything that a user runs, without the tests.
add_custom_target(product)

foreach(folder core host models db serve sched api)
    add_subdirectory(${folder})
endforeach()
if(NOT PERFCAL_LIBRARY_ONLY)
    include(cmake/Cuda.cmake)
    foreach(folder spec bench formats engine report kernels cli python)
        add_subdirectory(${folder})
    endforeach()
endif()
include(cmake/Package.cmake)

if(PERFCAL_TESTS AND NOT PERFCAL_LIBRARY_ONLY)
    enable_testing()
    find_package(OpenCL REQUIRED)
    if(NOT CMAKE_CROSSCOMPILING)
        enable_language(Fortran)
        pkg_search_module(StarPU REQUIRED IMPORTED_TARGET starpu-1.4 starpu-1.3)
        add_subdirectory(examples)
    endif()
    add_subdirectory(tests)
endif()
