pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

perfcal_library(perfcal_core *.cpp)
target_link_libraries(perfcal_core PUBLIC ${PERFCAL_FMT} PRIVATE PkgConfig::xxhash)
