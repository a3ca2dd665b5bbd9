# The build needs only the toolkit's headers, of CUDA 12 or 13. Every library of NVIDIA's is loaded by name.
if(CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit)
    return()
endif()
find_package(CUDAToolkit 12 QUIET)
if(CUDAToolkit_FOUND)
    cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH PERFCAL_TOOLKIT)
endif()
find_path(PERFCAL_CUDA_HEADERS nvrtc.h HINTS ${CUDAToolkit_INCLUDE_DIRS}
    PATH_SUFFIXES targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include targets/sbsa-linux/include)
if(PERFCAL_CUDA_HEADERS AND EXISTS ${PERFCAL_CUDA_HEADERS}/cuda.h)
    file(STRINGS ${PERFCAL_CUDA_HEADERS}/cuda.h is_recent REGEX "#define CUDA_VERSION 1[2-9]")
endif()
if(is_recent)
    add_library(cuda_headers INTERFACE)
    # NVIDIA's HPC SDK keeps the mathematical libraries' apart.
    target_include_directories(cuda_headers SYSTEM INTERFACE ${PERFCAL_CUDA_HEADERS} ${CUDAToolkit_INCLUDE_DIRS})
endif()
