find_package(Eigen3 3.4 REQUIRED NO_MODULE)

perfcal_library(perfcal_engine *.cpp)
target_link_libraries(perfcal_engine PUBLIC perfcal_formats PRIVATE boost_headers Eigen3::Eigen)
