find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
add_executable(perfcal ${sources})
perfcal_configure(perfcal)
target_link_libraries(perfcal PRIVATE perfcal_graph perfcal_report CLI11::CLI11)
# None of this code is hot, and the libraries' templates take far longer to compile with more.
target_compile_options(perfcal PRIVATE $<$<CONFIG:Release>:-O1>)
add_dependencies(product perfcal)

file(GLOB template CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/my_codelet/*)
perfcal_data(my_codelet ${template})

install(TARGETS perfcal)
install(FILES flags/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME perfcal)
install(FILES flags/completion.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _perfcal)
# The program writes its own man page, so it must be able to run here.
if(NOT CMAKE_CROSSCOMPILING)
    add_custom_command(TARGET perfcal POST_BUILD COMMAND perfcal --man-page > perfcal.1 BYPRODUCTS perfcal.1)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/perfcal.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
