find_package(tomlplusplus REQUIRED)
pkg_check_modules(muparser REQUIRED IMPORTED_TARGET muparser)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

perfcal_library(perfcal_core
    application.cpp application_file.cpp call.cpp cgroups.cpp code_cache.cpp codelet_info.cpp codelet_work.cpp
    expression.cpp fingerprint.cpp host_load.cpp ledger.cpp
    machine.cpp manifest.cpp manifest_table.cpp manifest_writer.cpp measurement.cpp node_list.cpp probe.cpp records.cpp
    statistics.cpp system.cpp task_buffers.cpp task_graph.cpp text.cpp transfer.cpp tuning.cpp units.cpp)
target_link_libraries(perfcal_core
    PUBLIC fmt::fmt
    PRIVATE tomlplusplus::tomlplusplus PkgConfig::muparser PkgConfig::xxhash)
