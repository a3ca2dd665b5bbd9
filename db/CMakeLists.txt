pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET GLOBAL sqlite3>=3.37)

perfcal_library(perfcal_db *.cpp)
target_link_libraries(perfcal_db PUBLIC perfcal_host perfcal_models PRIVATE PkgConfig::sqlite nlohmann_json::nlohmann_json)
