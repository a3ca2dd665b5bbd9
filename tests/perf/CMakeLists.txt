find_package(Boost REQUIRED NO_MODULE)

perfcal_library(perf_datasets dataset.cpp)
target_link_libraries(perf_datasets PUBLIC perfcal_formats perfcal_models)

add_executable(perfcal-accuracy accuracy.cpp)
perfcal_configure(perfcal-accuracy)
target_link_libraries(perfcal-accuracy PRIVATE perf_datasets Boost::headers)

add_executable(perfcal-alarms alarms.cpp)
perfcal_configure(perfcal-alarms)
target_link_libraries(perfcal-alarms PRIVATE perf_datasets)

add_executable(perfcal-search search.cpp)
perfcal_configure(perfcal-search)
target_link_libraries(perfcal-search PRIVATE perfcal_formats perfcal_tune)

find_package(benchmark REQUIRED)
add_executable(perfcal-speed speed.cpp sample_databases.cpp)
perfcal_configure(perfcal-speed)
target_link_libraries(perfcal-speed PRIVATE
    libperfcal perf_datasets test_support benchmark::benchmark PkgConfig::StarPU)

find_package(BLAS REQUIRED)
add_executable(perfcal-cholesky cholesky.cpp)
perfcal_configure(perfcal-cholesky)
target_link_libraries(perfcal-cholesky PRIVATE
    libperfcal BLAS::BLAS ${LAPACKE_LIBRARY} PkgConfig::StarPU fmt::fmt nlohmann_json::nlohmann_json)
