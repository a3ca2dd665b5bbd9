find_package(tomlplusplus REQUIRED)
pkg_check_modules(muparser REQUIRED IMPORTED_TARGET muparser)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

perfcal_library(perfcal_core *.cpp)
perfcal_batch_apart(perfcal_core "^(application|call|codelet_work|expression|manifest|task_buffers)")
target_link_libraries(perfcal_core
    PUBLIC fmt::fmt
    PRIVATE tomlplusplus::tomlplusplus PkgConfig::muparser PkgConfig::xxhash)
