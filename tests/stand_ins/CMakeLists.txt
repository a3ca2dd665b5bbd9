# Libraries that tests put in the place of the system's. Each folder is one for LD_LIBRARY_PATH.
set(stand_ins ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/stand-ins)

function(stand_in name folder file)
    add_library(stand_in_${name} MODULE ${ARGN})
    perfcal_configure(stand_in_${name})
    set_target_properties(stand_in_${name} PROPERTIES
        PREFIX "" SUFFIX "" OUTPUT_NAME ${file} LIBRARY_OUTPUT_DIRECTORY ${stand_ins}/${folder})
    add_dependencies(perfcal-tests stand_in_${name})
endfunction()

stand_in(nvml . libnvidia-ml.so.1 nvml.cpp)
stand_in(no_locks . no_locks.so no_locks.cpp)

if(TARGET cuda_headers)
    stand_in(cuda cuda libcuda.so.1 devices.cpp kernels.cpp memory.cpp streams.cpp)
    target_link_libraries(stand_in_cuda PRIVATE cuda_headers)

    find_package(BLAS REQUIRED)
    stand_in(cublas cuda cublas.so cublas.cpp)
    target_link_libraries(stand_in_cublas PRIVATE BLAS::BLAS)
    file(MAKE_DIRECTORY ${stand_ins}/cuda)
    foreach(file libcublas.so.12 libcublas.so.13 libcublasLt.so.12 libcublasLt.so.13)
        file(CREATE_LINK cublas.so ${stand_ins}/cuda/${file} SYMBOLIC)
    endforeach()
endif()
