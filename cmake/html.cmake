# The page's and the flame graph's scripts and styles become C arrays.
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS writers/*.js writers/*.css)
set(web_assets ${TRACELIFT_GENERATED}/web_assets.c)
add_custom_command(
    OUTPUT ${web_assets}
    COMMAND ${CMAKE_COMMAND} -DWRITERS=${CMAKE_SOURCE_DIR}/writers -DOUTPUT=${web_assets}
            -P ${CMAKE_SOURCE_DIR}/cmake/scripts/embed_web_assets.cmake
    DEPENDS ${web_sources} ${CMAKE_SOURCE_DIR}/cmake/scripts/embed_web_assets.cmake
    COMMENT "Embedding the report's scripts and styles"
    VERBATIM)
target_sources(tracelift-core PRIVATE ${web_assets})
