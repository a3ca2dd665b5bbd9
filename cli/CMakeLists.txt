find_package(Boost REQUIRED NO_MODULE)
find_package(CLI11 REQUIRED)

add_executable(perfcal
    calibration/notes.cpp calibration/precedent.cpp calibration/runner.cpp calibration/summary.cpp
    cluster/shard.cpp cluster/survey.cpp
    commands/db.cpp commands/fleet.cpp commands/merge.cpp
    commands/calibrate.cpp commands/codelets.cpp commands/compare.cpp commands/devices.cpp commands/export_csv.cpp
    commands/export_header.cpp commands/export_starpu.cpp commands/feedback.cpp commands/fit.cpp commands/history.cpp commands/import.cpp
    commands/new.cpp commands/place.cpp commands/plan.cpp commands/predict.cpp commands/qualify.cpp
    commands/repro.cpp commands/runs.cpp commands/show.cpp commands/tune.cpp commands/validate.cpp
    comparison/json.cpp comparison/junit.cpp comparison/report.cpp comparison/sections.cpp comparison/sides.cpp
    measuring/compile_ahead.cpp measuring/jobs.cpp measuring/pins.cpp measuring/selection.cpp measuring/session.cpp measuring/visitor.cpp
    planning/costing.cpp planning/overheads.cpp planning/tiles.cpp
    qualification/diagnosis.cpp qualification/qualifier.cpp qualification/repeat.cpp qualification/repro_folder.cpp
    qualification/station.cpp
    starpu/bus_models.cpp starpu/codelet_models.cpp starpu/workers.cpp
    terminal/progress.cpp terminal/table.cpp
    tuning/compilers.cpp tuning/evaluator.cpp tuning/live_search.cpp tuning/report.cpp tuning/requirements.cpp
    tuning/tuner.cpp tuning/workshop.cpp
    coverage.cpp gaps.cpp installation.cpp lookup.cpp main.cpp model_text.cpp output.cpp output_file.cpp query.cpp
    runtime_models.cpp)
perfcal_configure(perfcal)
target_link_libraries(perfcal PRIVATE
    perfcal_formats perfcal_sched perfcal_supervisor perfcal_tune Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(installation.cpp PROPERTIES COMPILE_DEFINITIONS PERFCAL_VERSION="${PROJECT_VERSION}")
# None of this code is hot, and the libraries' templates take far longer to compile with more.
target_compile_options(perfcal PRIVATE $<$<CONFIG:Release>:-O1>)
add_dependencies(product perfcal)

# What `perfcal new` copies.
foreach(ending toml c cu cl)
    configure_file(${PROJECT_SOURCE_DIR}/examples/my_codelet/my_codelet.${ending}
                   ${PERFCAL_PRIVATE_DIR}/my_codelet/my_codelet.${ending} COPYONLY)
endforeach()
