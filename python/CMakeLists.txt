# The package finds its compiled parts in its folder `native`, which is a link to the build here. A wheel installs
# into that folder.
set(package ${CMAKE_CURRENT_BINARY_DIR}/perfcal)
file(MAKE_DIRECTORY ${package}/native)
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/perfcal perfcal/*)
list(REMOVE_ITEM entries __pycache__)
foreach(entry IN LISTS entries)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/perfcal/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
foreach(folder bin lib)
    file(CREATE_LINK ../../../${folder} ${package}/native/${folder} SYMBOLIC)
endforeach()
