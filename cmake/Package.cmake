# What other builds find the library by, the manual, and CPack's packages. Each folder installs its own targets.
include(CMakePackageConfigHelpers)

install(DIRECTORY include/perfcal TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/perfcal)
install(EXPORT perfcal FILE perfcalTargets.cmake NAMESPACE perfcal:: DESTINATION ${package_folder})
configure_package_config_file(cmake/perfcalConfig.cmake.in perfcalConfig.cmake
    INSTALL_DESTINATION ${package_folder} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
# A program that is written against one release works with every later one.
write_basic_package_version_file(perfcalConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/perfcalConfig.cmake ${PROJECT_BINARY_DIR}/perfcalConfigVersion.cmake
    DESTINATION ${package_folder})

file(RELATIVE_PATH library_to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/perfcal.pc.in perfcal.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/perfcal.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

configure_file(packaging/modulefile modulefile @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/modulefile DESTINATION ${CMAKE_INSTALL_DATADIR}/modulefiles/perfcal
    RENAME ${PROJECT_VERSION})

if(NOT PERFCAL_LIBRARY_ONLY)
    install(DIRECTORY schemas DESTINATION ${CMAKE_INSTALL_DATADIR}/perfcal)
endif()

install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS
    REGEX "examples/CMakeLists.txt$" EXCLUDE PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The perfcal developers")
set(CPACK_PACKAGE_FILE_NAME perfcal-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "perfcal measures what computations and copies cost, checks their results, and keeps models for schedulers.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(NOT PERFCAL_LIBRARY_ONLY)
    # Host code is compiled when it is measured.
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc, libc6-dev")
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS g++)
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS opencl-icd)
endif()
include(CPack)
