# libtracelift: the public header's functions as a shared library, with its pkg-config file.
file(GLOB public_sources CONFIGURE_DEPENDS library/public/*.c)
add_library(libtracelift SHARED ${public_sources})
set_target_properties(libtracelift PROPERTIES OUTPUT_NAME tracelift VERSION ${PROJECT_VERSION} SOVERSION 0
                                              PUBLIC_HEADER library/public/tracelift.h)
target_compile_options(libtracelift PRIVATE ${TRACELIFT_WARNINGS})
target_include_directories(libtracelift PRIVATE ${CMAKE_SOURCE_DIR} ${TRACELIFT_GENERATED})
# The system's static libraries are not built for use in a shared one.
linked_files(tracelift-core a so shared_libraries)
add_dependencies(libtracelift tracelift-core)
set_property(TARGET libtracelift PROPERTY LINK_DEPENDS $<TARGET_FILE:tracelift-core>)
target_link_options(libtracelift PRIVATE -Wl,--as-needed -Wl,--exclude-libs,ALL)
target_link_libraries(libtracelift PRIVATE -Wl,--start-group ${shared_libraries} -Wl,--end-group)
install(TARGETS libtracelift)

# Its paths start from its own folder, so that the installed tree can be moved.
file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(CONCAT description
    "libdir=\${pcfiledir}/..\n"
    "includedir=\${pcfiledir}/${headers}\n\n"
    "Name: tracelift\n"
    "Description: Reads .NET traces and heap snapshots\n"
    "Version: ${PROJECT_VERSION}\n"
    "Cflags: -I\${includedir}\n"
    "Libs: -L\${libdir} -ltracelift\n")
file(WRITE ${TRACELIFT_GENERATED}/tracelift.pc "${description}")
install(FILES ${TRACELIFT_GENERATED}/tracelift.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(TRACELIFT_TESTS)
    # For the linters. The tests build it against the installed files.
    add_executable(example examples/hot_lines_and_leaks.c)
    target_compile_options(example PRIVATE ${TRACELIFT_WARNINGS})
    target_include_directories(example PRIVATE library/public)
    target_link_libraries(example PRIVATE libtracelift)

    add_executable(library-shell tests/tools/library_shell.c)
    target_compile_options(library-shell PRIVATE -Wall -Wextra)
    target_include_directories(library-shell PRIVATE library/public)
    target_link_libraries(library-shell PRIVATE libtracelift)
endif()
