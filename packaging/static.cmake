# tracelift-static: the same objects, linked with the static twin of each library.
linked_files(tracelift-front-ends so a static_libraries)
add_executable(tracelift-static EXCLUDE_FROM_ALL cli/main.c packaging/static_charset.c)
add_dependencies(tracelift-static tracelift-front-ends)
target_include_directories(tracelift-static PRIVATE ${CMAKE_SOURCE_DIR})
target_link_options(tracelift-static PRIVATE -static -s -Wl,--wrap=nl_langinfo)
target_link_libraries(tracelift-static PRIVATE -Wl,--start-group ${static_libraries} -Wl,--end-group)
