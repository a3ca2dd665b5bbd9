find_package(Boost REQUIRED NO_MODULE)
find_package(ZLIB REQUIRED)

perfcal_library(perfcal_formats
    results/entries.cpp results/google_benchmark.cpp results/json_file.cpp results/kernel_tuner.cpp results/nvbench.cpp
    results/results.cpp results/starpu.cpp
    starpu/bus_files.cpp starpu/footprint.cpp starpu/model_file.cpp
    chrome_trace.cpp chunks.cpp csv_text.cpp measurement_csv.cpp measurement_table.cpp numbers.cpp parameter_header.cpp space_file.cpp
    task_graph_json.cpp)
target_link_libraries(perfcal_formats PUBLIC perfcal_core PRIVATE Boost::headers nlohmann_json::nlohmann_json ZLIB::ZLIB)
