find_package(tomlplusplus REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

perfcal_library(perfcal_core *.cpp)
# Outside the batches, so that the linker can leave the TOML parser out of libperfcal and the workers.
set_source_files_properties(application_file.cpp manifest.cpp manifest_table.cpp manifest_writer.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(perfcal_core
    PUBLIC fmt::fmt
    PRIVATE tomlplusplus::tomlplusplus PkgConfig::xxhash)
