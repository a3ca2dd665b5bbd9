pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.5)
pkg_check_modules(ffi REQUIRED IMPORTED_TARGET libffi)
pkg_check_modules(dw REQUIRED IMPORTED_TARGET libdw)

perfcal_library(perfcal_protocol protocol/*.cpp)
target_link_libraries(perfcal_protocol PUBLIC perfcal_host PRIVATE nlohmann_json::nlohmann_json)

perfcal_library(perfcal_supervisor supervisor/*.cpp)
target_link_libraries(perfcal_supervisor PUBLIC perfcal_protocol)
target_compile_definitions(perfcal_supervisor PRIVATE PERFCAL_NVCC="${PERFCAL_TOOLKIT}/bin/nvcc")

perfcal_library(perfcal_worker worker/*.cpp)
# Or the hash behind every input byte would be called, and not inlined.
target_compile_options(perfcal_worker PRIVATE -fno-semantic-interposition)
target_link_libraries(perfcal_worker
    PUBLIC perfcal_protocol PkgConfig::dw PkgConfig::ffi PkgConfig::hwloc Threads::Threads ${CMAKE_DL_LIBS}
    PRIVATE nlohmann_json::nlohmann_json)

# Every folder with a CMakeLists.txt is a back end.
file(GLOB backend_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(backend_list IN LISTS backend_lists)
    cmake_path(GET backend_list PARENT_PATH backend)
    add_subdirectory(${backend})
endforeach()
