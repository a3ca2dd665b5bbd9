perfcal_library(perfcal_report *.cpp)
target_link_libraries(perfcal_report PUBLIC perfcal_engine nlohmann_json::nlohmann_json PRIVATE boost_headers)
# None of this code is hot, and the libraries' templates take far longer to compile with more.
target_compile_options(perfcal_report PRIVATE $<$<CONFIG:Release>:-O1>)

perfcal_data(report html/page.css html/page.js)
