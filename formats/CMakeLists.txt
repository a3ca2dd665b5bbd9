find_package(Boost REQUIRED NO_MODULE)

perfcal_library(perfcal_formats
    starpu/bus_files.cpp starpu/footprint.cpp starpu/model_file.cpp
    chrome_trace.cpp chunks.cpp csv_text.cpp measurement_csv.cpp measurement_table.cpp numbers.cpp parameter_header.cpp space_csv.cpp
    task_graph_json.cpp)
target_link_libraries(perfcal_formats PUBLIC perfcal_core PRIVATE Boost::headers nlohmann_json::nlohmann_json)
