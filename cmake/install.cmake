# What `cmake --install` copies, and the Debian package that `cpack` makes of it.
include(GNUInstallDirs)

# The program keeps the paths of a site's libraries, and so starts with no module loaded.
set_target_properties(morphvq PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS morphvq)
install(FILES README.md CHANGELOG.md CITATION.cff LICENSE NOTICES.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY jobs TYPE DOC USE_SOURCE_PERMISSIONS
        FILES_MATCHING REGEX "/jobs/slurm/" PATTERN environment.yml)
# The terms of the libraries that are compiled in, as the build machine's Debian states them.
foreach(package libcli11-dev libeigen3-dev libfmt-dev libhwy-dev libtomlplusplus-dev nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences
          RENAME ${package} OPTIONAL)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The morphvq developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "morphometrics of 3D bone scans without landmarks")
set(CPACK_PACKAGE_DESCRIPTION
    "Takes a folder of scans of one kind of bone, and returns correspondences,
shape variables, statistics and a report. It runs alone or under mpirun.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)  # For mpirun; dpkg-shlibdeps adds the libraries.
include(CPack)
