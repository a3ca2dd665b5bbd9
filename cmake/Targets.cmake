# Gives a target the project's include root and warnings.
function(perfcal_configure target)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
    target_compile_options(${target} PRIVATE
        -Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${PERFCAL_WERROR}>:-Werror>)
endfunction()

# A static library of the sources that match the patterns, here and in the folders below.
function(perfcal_library target)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
    add_library(${target} STATIC ${sources})
    perfcal_configure(${target})
endfunction()

# The worker executable of one back end.
function(perfcal_worker backend)
    set(target perfcal-worker-${backend})
    add_executable(${target} ${ARGN})
    perfcal_configure(${target})
    target_link_libraries(${target} PRIVATE perfcal_worker)
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PERFCAL_PRIVATE_DIR})
    install(TARGETS ${target} DESTINATION ${PERFCAL_INSTALL_PRIVATE_DIR})
    add_dependencies(product ${target})
endfunction()

# Files that the program reads at run time, from that folder under its private one.
function(perfcal_data folder)
    foreach(file IN LISTS ARGN)
        cmake_path(GET file FILENAME name)
        configure_file(${file} ${PERFCAL_PRIVATE_DIR}/${folder}/${name} COPYONLY)
    endforeach()
    install(FILES ${ARGN} DESTINATION ${PERFCAL_INSTALL_PRIVATE_DIR}/${folder})
endfunction()
