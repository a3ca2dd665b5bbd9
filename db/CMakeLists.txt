find_package(SQLite3 3.37 REQUIRED)

perfcal_library(perfcal_db *.cpp)
target_link_libraries(perfcal_db PUBLIC perfcal_host perfcal_models PRIVATE SQLite::SQLite3 nlohmann_json::nlohmann_json)
