pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

perfcal_library(perfcal_core *.cpp)
target_link_libraries(perfcal_core PUBLIC fmt::fmt PRIVATE PkgConfig::xxhash)
