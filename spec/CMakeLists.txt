find_package(tomlplusplus REQUIRED)

perfcal_library(perfcal_spec *.cpp)
target_link_libraries(perfcal_spec PUBLIC perfcal_host PRIVATE tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json)
