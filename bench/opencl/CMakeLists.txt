find_package(OpenCL QUIET)
find_path(OPENCL_HPP_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS})
if(NOT OpenCL_FOUND OR NOT OPENCL_HPP_DIR)
    message(STATUS "No OpenCL loader or C++ headers: building without the OpenCL back end")
    return()
endif()

perfcal_worker(opencl compiler.cpp device.cpp images.cpp kernel.cpp main.cpp runtime.cpp)
target_include_directories(perfcal_opencl SYSTEM PRIVATE ${OPENCL_HPP_DIR})
target_link_libraries(perfcal_opencl PRIVATE OpenCL::OpenCL)
target_compile_definitions(perfcal_opencl PRIVATE
    CL_HPP_TARGET_OPENCL_VERSION=120 CL_HPP_MINIMUM_OPENCL_VERSION=120)
