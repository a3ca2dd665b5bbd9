find_package(Boost REQUIRED NO_MODULE)
find_package(ZLIB REQUIRED)

perfcal_library(perfcal_formats *.cpp)
target_link_libraries(perfcal_formats PUBLIC perfcal_core PRIVATE Boost::headers nlohmann_json::nlohmann_json ZLIB::ZLIB)
