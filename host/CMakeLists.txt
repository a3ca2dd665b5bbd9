find_package(ZLIB REQUIRED)

perfcal_library(perfcal_host *.cpp)
# Outside the batches, so that the linker can leave zlib out of libperfcal and the workers.
set_source_files_properties(chunks.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(installation.cpp PROPERTIES COMPILE_DEFINITIONS PERFCAL_VERSION="${PROJECT_VERSION}")
target_link_libraries(perfcal_host PUBLIC perfcal_core PRIVATE PkgConfig::xxhash ZLIB::ZLIB)
