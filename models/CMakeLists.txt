find_package(Eigen3 3.4 REQUIRED NO_MODULE)

perfcal_library(perfcal_models *.cpp)
target_link_libraries(perfcal_models PUBLIC perfcal_core PRIVATE Eigen3::Eigen boost_headers)
# Its vectors pass only between inlined functions, and rounding them at once needs leave to ignore traps.
set_source_files_properties(table/grid_reader.cpp PROPERTIES COMPILE_OPTIONS "-Wno-psabi;-fno-trapping-math")
# GCC lets a member have a file-local type only in a file that is compiled directly.
set_source_files_properties(families/gaussian_process.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
