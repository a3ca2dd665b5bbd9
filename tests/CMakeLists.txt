find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

include(GoogleTest)

perfcal_library(test_support support/machine.cpp support/records.cpp support/sandbox.cpp)
target_compile_options(test_support PRIVATE -O0)
target_link_libraries(test_support PUBLIC perfcal_sched GTest::gmock)

# In a batch of their own, as the C++ header has names that the library's insides have too.
file(GLOB api_sources CONFIGURE_DEPENDS api/*_test.cpp)
add_library(api_tests OBJECT ${api_sources})
perfcal_configure(api_tests)
target_compile_options(api_tests PRIVATE -O0)
target_link_libraries(api_tests PRIVATE test_support rapidcheck nlohmann_json::nlohmann_json)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(FILTER sources EXCLUDE REGEX "^(api|engine)/")
if(CMAKE_CROSSCOMPILING)
    list(FILTER sources EXCLUDE REGEX "^cli/")  # they need the other machine's drivers and runtimes
endif()
add_executable(perfcal-tests support/main.cpp support/schemas.cpp ${sources})
set_source_files_properties(support/schemas.cpp PROPERTIES COMPILE_DEFINITIONS VALIJSON_USE_EXCEPTIONS=1)
perfcal_configure(perfcal-tests)
target_compile_options(perfcal-tests PRIVATE -O0)
target_link_libraries(perfcal-tests PRIVATE
    api_tests perfcal_engine perfcal_graph perfcal_worker libperfcal test_support
    rapidcheck nlohmann_json::nlohmann_json)
add_dependencies(perfcal-tests product)

add_library(faulty_driver MODULE support/faulty_driver.cpp)
perfcal_configure(faulty_driver)
target_link_libraries(faulty_driver PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
add_dependencies(perfcal-tests faulty_driver)

add_subdirectory(stand_ins)

perfcal_library(test_simulator support/simulator.cpp)
target_link_libraries(test_simulator PUBLIC perfcal_engine)

# These start no worker, so they are quick, and exact on any machine.
file(GLOB engine_sources CONFIGURE_DEPENDS engine/*_test.cpp)
add_executable(perfcal-engine-tests support/main.cpp ${engine_sources})
perfcal_configure(perfcal-engine-tests)
target_compile_options(perfcal-engine-tests PRIVATE -O0)
target_link_libraries(perfcal-engine-tests PRIVATE test_simulator test_support rapidcheck)
gtest_discover_tests(perfcal-engine-tests DISCOVERY_MODE PRE_TEST)

# Small enough to build again under ThreadSanitizer.
add_executable(perfcal-thread-tests EXCLUDE_FROM_ALL api/threads_test.cpp)
target_include_directories(perfcal-thread-tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(perfcal-thread-tests PRIVATE libperfcal test_support GTest::gtest_main)

file(COPY db/formats DESTINATION ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
file(GLOB schemas CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/schemas/*.json)
foreach(schema ${schemas})
    configure_file(${PROJECT_SOURCE_DIR}/${schema} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${schema} COPYONLY)
endforeach()

# Suites named Slow* are left to scripts/release-check.
gtest_discover_tests(perfcal-tests TEST_FILTER "-Slow*" DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

if(CMAKE_CROSSCOMPILING)
    return()
endif()

add_dependencies(perfcal-tests examples)
find_program(STARPU_CHOLESKY cholesky_implicit REQUIRED
    PATHS ${StarPU_LIBDIR} /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} PATH_SUFFIXES starpu/examples)
target_compile_definitions(perfcal-tests PRIVATE STARPU_CHOLESKY="${STARPU_CHOLESKY}")

add_executable(starpu-tasks support/starpu_tasks.c)
perfcal_configure(starpu-tasks)
target_link_libraries(starpu-tasks PRIVATE PkgConfig::StarPU)
add_dependencies(perfcal-tests starpu-tasks)

add_subdirectory(fuzz)
add_subdirectory(perf)

# Debian's Python, which has Debian's pytest.
find_program(PYTEST pytest-3 REQUIRED)
add_test(NAME Installed COMMAND ${PYTEST} ${CMAKE_CURRENT_SOURCE_DIR}/install)
add_test(NAME Pages COMMAND ${PYTEST} ${CMAKE_CURRENT_SOURCE_DIR}/docs)
add_test(NAME Python COMMAND ${PYTEST} ${CMAKE_CURRENT_SOURCE_DIR}/python)
set_tests_properties(Installed Pages Python PROPERTIES
    ENVIRONMENT "PERFCAL_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
