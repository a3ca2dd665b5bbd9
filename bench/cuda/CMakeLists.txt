if(NOT TARGET cuda_headers)
    message(STATUS "No CUDA Toolkit: building without the CUDA back end")
    return()
endif()

perfcal_worker(cuda
    all_streams.cpp compiler.cpp cycle_counter.cpp device.cpp driver.cpp gate.cpp kernel.cpp library_hooks.cpp
    main.cpp stand_ins.cpp textures.cpp toolkit.cpp toolkit_folders.cpp)
perfcal_python_worker(cuda)
target_link_libraries(perfcal_cuda PRIVATE cuda_headers)
target_link_options(perfcal-worker-cuda PRIVATE LINKER:--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/exports.list)
target_compile_definitions(perfcal_cuda PRIVATE PERFCAL_BUILT_WITH_TOOLKIT="${PERFCAL_TOOLKIT}")
