# What `cmake --install` installs, and the .deb and tarball that CPack makes of it.
include(GNUInstallDirs)
install(TARGETS tracelift)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
include(${CMAKE_CURRENT_LIST_DIR}/library.cmake)

# The program writes its own man page and completions, so it must be one that runs here.
if(NOT CMAKE_CROSSCOMPILING AND NOT TRACELIFT_SANITIZE AND NOT TRACELIFT_COVERAGE)
    function(install_manual format name folder)
        set(file ${TRACELIFT_GENERATED}/manual.${format})
        add_custom_command(TARGET tracelift POST_BUILD COMMAND tracelift help --format ${format} > ${file}
                           BYPRODUCTS ${file} VERBATIM)
        install(FILES ${file} DESTINATION ${folder} RENAME ${name})
    endfunction()
    install_manual(man tracelift.1 ${CMAKE_INSTALL_MANDIR}/man1)
    install_manual(bash tracelift ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
    install_manual(zsh _tracelift ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
endif()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY ${CMAKE_BINARY_DIR}/packages)
string(TOLOWER tracelift-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}-with-library
       CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_VENDOR "")
set(CPACK_PACKAGE_CONTACT "The tracelift project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Profiler and leak finder for .NET programs")
set(CPACK_PACKAGE_DESCRIPTION "Records F# and C# programs to raw nettrace and gcdump files, and later,
without .NET, finds the hot source lines, the leaks and the regressions.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_layout.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
