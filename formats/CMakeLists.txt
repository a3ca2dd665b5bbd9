perfcal_library(perfcal_formats *.cpp)
target_link_libraries(perfcal_formats
    PUBLIC perfcal_query perfcal_sched perfcal_supervisor
    PRIVATE boost_headers nlohmann_json::nlohmann_json)
