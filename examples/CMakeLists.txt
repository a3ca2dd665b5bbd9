# Built with the tests, which run them.
function(perfcal_example name)
    add_executable(example-${name} ${ARGN})
    perfcal_configure(example-${name})
    target_link_libraries(example-${name} PRIVATE libperfcal)
    add_dependencies(examples example-${name})
endfunction()
add_custom_target(examples)

perfcal_example(c c/place.c)
set_target_properties(example-c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(example-c PRIVATE -pedantic)

perfcal_example(cpp cpp/feedback.cpp)
set_target_properties(example-cpp PROPERTIES CXX_STANDARD 17)

perfcal_example(starpu starpu/triads.c)
target_link_libraries(example-starpu PRIVATE PkgConfig::StarPU OpenCL::OpenCL)

add_executable(example-fortran ${PROJECT_SOURCE_DIR}/include/perfcal/perfcal.f90 fortran/place.f90)
target_compile_options(example-fortran PRIVATE -std=f2008 -Wall -Wextra $<$<BOOL:${PERFCAL_WERROR}>:-Werror>)
target_link_libraries(example-fortran PRIVATE libperfcal)
add_dependencies(examples example-fortran)

# Only for warnings and the linter: the tests build it with mkoctfile, as a user would.
pkg_check_modules(Octave REQUIRED octinterp)
find_path(MEX_INCLUDE_DIR mex.h REQUIRED HINTS ${Octave_INCLUDE_DIRS} PATH_SUFFIXES octave)
add_library(example-octave OBJECT octave/task_time.c)
perfcal_configure(example-octave)
target_include_directories(example-octave SYSTEM PRIVATE ${MEX_INCLUDE_DIR})
