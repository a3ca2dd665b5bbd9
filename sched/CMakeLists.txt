perfcal_library(perfcal_sched
    placement/crossovers.cpp placement/platform.cpp placement/queues.cpp placement/scheduler.cpp
    planning/list_scheduler.cpp planning/planner.cpp planning/timeline.cpp
    catalogue.cpp failures.cpp model_loading.cpp model_store.cpp pool.cpp pruning.cpp serving.cpp size_order.cpp snapshot.cpp
    staleness.cpp valid_sizes.cpp)
target_link_libraries(perfcal_sched PUBLIC perfcal_models perfcal_db PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
# Otherwise position-independent code inlines no function that has a name outside its file.
target_compile_options(perfcal_sched PRIVATE -fno-semantic-interposition)

add_library(libperfcal SHARED api/boundary.cpp api/models.cpp api/opencl.cpp api/placement.cpp)
perfcal_configure(libperfcal)
target_include_directories(libperfcal INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_definitions(libperfcal PRIVATE PERFCAL_VERSION="${PROJECT_VERSION}")
target_link_libraries(libperfcal PRIVATE perfcal_sched ${CMAKE_DL_LIBS})
target_link_options(libperfcal PRIVATE
    LINKER:--as-needed LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
# Releases only add to the API, so the SOVERSION stays.
set_target_properties(libperfcal PROPERTIES OUTPUT_NAME perfcal EXPORT_NAME perfcal VERSION ${PROJECT_VERSION} SOVERSION 1)
add_library(perfcal::perfcal ALIAS libperfcal)
install(TARGETS libperfcal EXPORT perfcal INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
add_dependencies(product libperfcal)
