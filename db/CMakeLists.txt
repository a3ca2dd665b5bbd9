find_package(SQLite3 3.37 REQUIRED)

perfcal_library(perfcal_db
    columns.cpp database.cpp feedback.cpp inserts.cpp lenders.cpp maintenance.cpp merger.cpp models.cpp read.cpp
    run_writer.cpp runs.cpp schema.cpp sqlite.cpp trials.cpp)
target_link_libraries(perfcal_db PUBLIC perfcal_core perfcal_models PRIVATE SQLite::SQLite3 nlohmann_json::nlohmann_json)
