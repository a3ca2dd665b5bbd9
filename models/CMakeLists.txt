perfcal_library(perfcal_models campaign.cpp history.cpp size_grid.cpp sweep.cpp)
target_link_libraries(perfcal_models PUBLIC perfcal_core)
