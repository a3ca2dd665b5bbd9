find_package(Boost REQUIRED NO_MODULE)
find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
add_executable(perfcal ${sources})
perfcal_configure(perfcal)
target_link_libraries(perfcal PRIVATE
    perfcal_formats perfcal_sched perfcal_supervisor perfcal_tune Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(installation.cpp PROPERTIES COMPILE_DEFINITIONS PERFCAL_VERSION="${PROJECT_VERSION}")
# None of this code is hot, and the libraries' templates take far longer to compile with more.
target_compile_options(perfcal PRIVATE $<$<CONFIG:Release>:-O1>)
add_dependencies(product perfcal)

file(GLOB template CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/my_codelet/*)
perfcal_data(my_codelet ${template})
perfcal_data(report html/page.css html/page.js)
