find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(Boost REQUIRED NO_MODULE)

perfcal_library(perfcal_models
    comparison/comparison.cpp comparison/devices.cpp comparison/differences.cpp comparison/evidence.cpp
    comparison/fleets.cpp comparison/run_set.cpp comparison/shift.cpp comparison/times.cpp comparison/tracks.cpp
    families/cliffs.cpp families/covariance.cpp families/gaussian_process.cpp families/history.cpp
    families/learned.cpp families/least_squares.cpp families/observations.cpp families/piecewise.cpp
    families/polynomial.cpp families/power_laws.cpp families/regression.cpp families/trend.cpp families/waves.cpp
    fleet/fleet.cpp fleet/lenders.cpp fleet/node.cpp fleet/siblings.cpp
    fitting/fit.cpp fitting/growth.cpp fitting/outliers.cpp fitting/spread.cpp fitting/tabulate.cpp
    planning/campaign.cpp planning/chooser.cpp planning/refiner.cpp planning/rungs.cpp planning/size_grid.cpp
    planning/spots.cpp planning/sweep.cpp
    table/bytes.cpp table/curves.cpp table/grid.cpp table/grid_reader.cpp table/measured.cpp table/power.cpp
    table/time_table.cpp
    feedback.cpp points.cpp validation.cpp)
target_link_libraries(perfcal_models PUBLIC perfcal_core PRIVATE Eigen3::Eigen Boost::headers)
# Its vectors pass only between inlined functions, and rounding them at once needs leave to ignore traps.
set_source_files_properties(table/grid_reader.cpp PROPERTIES COMPILE_OPTIONS "-Wno-psabi;-fno-trapping-math")
