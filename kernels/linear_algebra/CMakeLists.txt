# The libraries that the linear algebra manifests name.
function(kernel_library name source)
    add_library(kernels_${name} MODULE ${source})
    perfcal_configure(kernels_${name})
    target_link_libraries(kernels_${name} PRIVATE ${ARGN})
    set_target_properties(kernels_${name} PROPERTIES
        OUTPUT_NAME ${name} PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PERFCAL_PRIVATE_DIR}/kernels/linear_algebra)
    install(TARGETS kernels_${name} DESTINATION ${PERFCAL_INSTALL_PRIVATE_DIR}/kernels/linear_algebra)
    add_dependencies(product kernels_${name})
endfunction()

kernel_library(reference reference.cpp OpenMP::OpenMP_CXX)
kernel_library(tensor_reference tensor_reference.cpp OpenMP::OpenMP_CXX)

find_package(BLAS REQUIRED)
find_library(LAPACKE_LIBRARY NAMES lapacke openblas REQUIRED)
kernel_library(cblas cblas.cpp BLAS::BLAS ${LAPACKE_LIBRARY})

if(TARGET cuda_headers)
    foreach(name cublas cublaslt cusolver)
        kernel_library(${name} ${name}.cpp cuda_headers ${CMAKE_DL_LIBS})
    endforeach()
endif()
