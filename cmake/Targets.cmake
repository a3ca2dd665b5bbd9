# `cmake --build build --target tidy` lints the files that changed since it last passed.
find_program(CLANG_TIDY clang-tidy)
add_custom_target(tidy)

# Gives a target the project's include root, warnings and linting.
function(perfcal_configure target)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
    target_compile_options(${target} PRIVATE
        -Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${PERFCAL_WERROR}>:-Werror>)
    if(NOT CLANG_TIDY)
        return()
    endif()
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
        # The object file is rebuilt whenever the source or a header that it includes changes.
        set(object ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/${source}.o)
        add_custom_command(OUTPUT ${object}.tidy
            COMMAND ${CLANG_TIDY} --quiet -p ${PROJECT_BINARY_DIR} --extra-arg=-fno-caret-diagnostics
                    ${CMAKE_CURRENT_SOURCE_DIR}/${source}
            COMMAND ${CMAKE_COMMAND} -E touch ${object}.tidy
            DEPENDS ${object} ${PROJECT_SOURCE_DIR}/.clang-tidy
            COMMENT "Linting ${source}" VERBATIM)
        list(APPEND stamps ${object}.tidy)
    endforeach()
    add_custom_target(${target}_tidy DEPENDS ${stamps})
    add_dependencies(${target}_tidy ${target})
    add_dependencies(tidy ${target}_tidy)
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
