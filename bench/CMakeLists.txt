pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.5)
pkg_check_modules(ffi REQUIRED IMPORTED_TARGET libffi)

perfcal_library(perfcal_protocol protocol/channel.cpp protocol/messages.cpp)
target_link_libraries(perfcal_protocol PUBLIC perfcal_core PRIVATE nlohmann_json::nlohmann_json)

perfcal_library(perfcal_supervisor
    supervisor/autopsy.cpp supervisor/child.cpp supervisor/discovery.cpp supervisor/host_compiler.cpp
    supervisor/library_cache.cpp supervisor/scratch_folder.cpp supervisor/worker.cpp)
target_link_libraries(perfcal_supervisor PUBLIC perfcal_protocol)

find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(Boost REQUIRED NO_MODULE)
perfcal_library(perfcal_tune
    tune/encoding.cpp tune/experience.cpp tune/finals.cpp tune/guide.cpp tune/ranges.cpp tune/replay.cpp tune/search.cpp 
    tune/space.cpp tune/surrogate.cpp)
target_link_libraries(perfcal_tune PUBLIC perfcal_models PRIVATE Eigen3::Eigen Boost::headers)

perfcal_library(perfcal_worker
    worker/assistant.cpp worker/comparison.cpp worker/copy_probe.cpp worker/core_load.cpp worker/crash_report.cpp
    worker/energy.cpp
    worker/host_function.cpp worker/host_memory.cpp worker/kernel_trial.cpp worker/machine_map.cpp worker/nvml.cpp
    worker/parallel.cpp worker/patterns.cpp worker/sampling.cpp worker/serve.cpp worker/transfer_trial.cpp
    worker/workspace.cpp worker/yardstick.cpp)
# Or the hash behind every input byte would be called, and not inlined.
target_compile_options(perfcal_worker PRIVATE -fno-semantic-interposition)
target_link_libraries(perfcal_worker
    PUBLIC perfcal_protocol PkgConfig::ffi PkgConfig::hwloc Threads::Threads ${CMAKE_DL_LIBS})

# Every folder with a CMakeLists.txt is a back end.
file(GLOB backend_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(backend_list IN LISTS backend_lists)
    cmake_path(GET backend_list PARENT_PATH backend)
    add_subdirectory(${backend})
endforeach()
