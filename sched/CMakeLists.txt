perfcal_library(perfcal_sched placement/*.cpp)
target_link_libraries(perfcal_sched PUBLIC perfcal_serve)
target_compile_options(perfcal_sched PRIVATE -fno-semantic-interposition)

if(NOT PERFCAL_LIBRARY_ONLY)
    perfcal_library(perfcal_graph graph/*.cpp)
    target_link_libraries(perfcal_graph PUBLIC perfcal_query perfcal_sched)
    target_compile_options(perfcal_graph PRIVATE -fno-semantic-interposition)
endif()
