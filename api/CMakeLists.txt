add_library(libperfcal SHARED boundary.cpp models.cpp opencl.cpp placement.cpp)
perfcal_configure(libperfcal)
target_include_directories(libperfcal INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_definitions(libperfcal PRIVATE PERFCAL_VERSION="${PROJECT_VERSION}")
target_link_libraries(libperfcal PRIVATE perfcal_sched ${CMAKE_DL_LIBS})
target_link_options(libperfcal PRIVATE
    LINKER:--as-needed LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# Releases only add to the API, so the SOVERSION stays.
set_target_properties(libperfcal PROPERTIES OUTPUT_NAME perfcal EXPORT_NAME perfcal VERSION 1.${PROJECT_VERSION} SOVERSION 1)
add_library(perfcal::perfcal ALIAS libperfcal)
install(TARGETS libperfcal EXPORT perfcal INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
add_dependencies(product libperfcal)

# The same code with a few more functions, which only the Python package may rely on.
if(NOT PERFCAL_LIBRARY_ONLY)
    add_library(python-models MODULE python.cpp $<TARGET_OBJECTS:libperfcal>)
    perfcal_configure(python-models)
    target_link_libraries(python-models PRIVATE perfcal_sched ${CMAKE_DL_LIBS})
    target_link_options(python-models PRIVATE $<TARGET_PROPERTY:libperfcal,LINK_OPTIONS>)
    perfcal_python_module(python-models python-models)
endif()
