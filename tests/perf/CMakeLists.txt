perfcal_library(perf_datasets dataset.cpp)
target_link_libraries(perf_datasets PUBLIC perfcal_engine)

add_executable(perfcal-accuracy accuracy.cpp)
perfcal_configure(perfcal-accuracy)
target_link_libraries(perfcal-accuracy PRIVATE perf_datasets boost_headers)

add_executable(perfcal-alarms alarms.cpp)
perfcal_configure(perfcal-alarms)
target_link_libraries(perfcal-alarms PRIVATE perf_datasets)

add_executable(perfcal-fleet fleet.cpp)
perfcal_configure(perfcal-fleet)
target_link_libraries(perfcal-fleet PRIVATE perfcal_formats)

add_executable(perfcal-search search.cpp)
perfcal_configure(perfcal-search)
target_link_libraries(perfcal-search PRIVATE perfcal_engine)

add_executable(perfcal-simulate simulate.cpp)
perfcal_configure(perfcal-simulate)
target_link_libraries(perfcal-simulate PRIVATE test_simulator)

find_package(benchmark REQUIRED)
add_executable(perfcal-speed speed.cpp sample_databases.cpp)
perfcal_configure(perfcal-speed)
# The C++ header has names that the library's insides have too.
set_target_properties(perfcal-speed PROPERTIES UNITY_BUILD OFF)
target_link_libraries(perfcal-speed PRIVATE
    libperfcal perf_datasets test_support benchmark::benchmark PkgConfig::StarPU)

find_package(BLAS REQUIRED)
add_executable(perfcal-cholesky cholesky.cpp)
perfcal_configure(perfcal-cholesky)
target_link_libraries(perfcal-cholesky PRIVATE
    libperfcal BLAS::BLAS ${LAPACKE_LIBRARY} PkgConfig::StarPU fmt::fmt nlohmann_json::nlohmann_json)

add_executable(perfcal-plain-blas peers/plain_blas.cpp)
perfcal_configure(perfcal-plain-blas)
target_link_libraries(perfcal-plain-blas PRIVATE BLAS::BLAS ${LAPACKE_LIBRARY} fmt::fmt)

# The kernel is compiled as perfcal compiles it.
find_package(OpenMP REQUIRED)
add_library(perf_triad OBJECT ${PROJECT_SOURCE_DIR}/kernels/triad/triad.c)
target_compile_options(perf_triad PRIVATE -O3 -march=native -fPIC -DCHUNK=16384)
target_link_libraries(perf_triad PUBLIC OpenMP::OpenMP_C)
add_executable(perfcal-cpu-triad peers/cpu_triad.cpp)
perfcal_configure(perfcal-cpu-triad)
target_link_libraries(perfcal-cpu-triad PRIVATE perf_triad benchmark::benchmark_main)

if(TARGET CUDA::nvrtc)
    add_executable(perfcal-cublas peers/cublas.cpp)
    perfcal_configure(perfcal-cublas)
    target_link_libraries(perfcal-cublas PRIVATE CUDA::cublas CUDA::cudart fmt::fmt)
endif()
