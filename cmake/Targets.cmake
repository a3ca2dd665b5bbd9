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

# The worker executable of one back end. Its code is the target perfcal_<backend>.
function(perfcal_worker backend)
    add_library(perfcal_${backend} OBJECT ${ARGN})
    perfcal_configure(perfcal_${backend})
    target_link_libraries(perfcal_${backend} PUBLIC perfcal_worker)

    set(target perfcal-worker-${backend})
    add_executable(${target})
    target_link_libraries(${target} PRIVATE perfcal_${backend})
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PERFCAL_PRIVATE_DIR})
    install(TARGETS ${target} DESTINATION ${PERFCAL_INSTALL_PRIVATE_DIR})
    add_dependencies(product ${target})
endfunction()

# A library that only the Python package loads, and so only a wheel installs.
function(perfcal_python_module target name)
    set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PERFCAL_PRIVATE_DIR})
    if(SKBUILD)
        install(TARGETS ${target} DESTINATION ${PERFCAL_INSTALL_PRIVATE_DIR})
    endif()
    add_dependencies(product ${target})
endfunction()

# A worker as a library, which a Python process loads to run a function on that back end.
function(perfcal_python_worker backend)
    set(target perfcal-python-${backend})
    add_library(${target} MODULE)
    target_link_libraries(${target} PRIVATE perfcal_${backend})
    target_link_options(${target} PRIVATE LINKER:--undefined=perfcal_python_compare
        LINKER:--version-script=${PROJECT_SOURCE_DIR}/bench/worker/python.map)
    perfcal_python_module(${target} perfcal-worker-${backend})
endfunction()

# Files that the program reads at run time, from that folder under its private one.
function(perfcal_data folder)
    foreach(file IN LISTS ARGN)
        cmake_path(GET file FILENAME name)
        configure_file(${file} ${PERFCAL_PRIVATE_DIR}/${folder}/${name} COPYONLY)
    endforeach()
    install(FILES ${ARGN} DESTINATION ${PERFCAL_INSTALL_PRIVATE_DIR}/${folder})
endfunction()
