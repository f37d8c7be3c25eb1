# cli/commands/NAME.c defines tl_command_NAME; this lists them for cli/dispatch.c.
file(GLOB command_files CONFIGURE_DEPENDS ${CMAKE_SOURCE_DIR}/cli/commands/*.c)
set(commands "")
foreach(file IN LISTS command_files)
    get_filename_component(name ${file} NAME_WE)
    string(APPEND commands " X(${name})")
endforeach()
file(CONFIGURE OUTPUT ${TRACELIFT_GENERATED}/command_list.h CONTENT "#define TL_COMMANDS(X)${commands}\n")
file(CONFIGURE OUTPUT ${TRACELIFT_GENERATED}/tracelift_version.h CONTENT "#define TL_VERSION \"${PROJECT_VERSION}\"\n")
