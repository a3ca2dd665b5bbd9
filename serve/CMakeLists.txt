file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(perfcal_serve STATIC ${sources})
perfcal_configure(perfcal_serve)
target_link_libraries(perfcal_serve PUBLIC perfcal_db PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
# Otherwise position-independent code inlines no function that has a name outside its file.
target_compile_options(perfcal_serve PRIVATE -fno-semantic-interposition)

# Apart, as libperfcal reads no manifest.
if(NOT PERFCAL_LIBRARY_ONLY)
    perfcal_library(perfcal_query query/*.cpp)
    target_link_libraries(perfcal_query PUBLIC perfcal_serve perfcal_spec)
endif()
