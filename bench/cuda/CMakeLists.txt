if(NOT TARGET CUDA::nvrtc)
    message(STATUS "No CUDA Toolkit: building without the CUDA back end")
    return()
endif()

# The driver and NVML are loaded at run time, so neither's stub library is needed here.
perfcal_worker(cuda compiler.cpp device.cpp driver.cpp gate.cpp kernel.cpp main.cpp stand_ins.cpp textures.cpp)
target_link_libraries(perfcal-worker-cuda PRIVATE CUDA::nvrtc)
list(GET CUDAToolkit_INCLUDE_DIRS 0 toolkit_headers)
target_compile_definitions(perfcal-worker-cuda PRIVATE PERFCAL_CUDA_INCLUDE_DIR="${toolkit_headers}")
