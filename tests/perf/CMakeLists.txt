find_package(Boost REQUIRED NO_MODULE)

add_executable(perfcal-accuracy accuracy.cpp dataset.cpp)
perfcal_configure(perfcal-accuracy)
target_link_libraries(perfcal-accuracy PRIVATE perfcal_formats perfcal_models Boost::headers)
