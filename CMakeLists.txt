cmake_minimum_required(VERSION 3.19)
project(tracelift VERSION 0.1.0 LANGUAGES C)

option(TRACELIFT_TESTS "Build the unit tests" OFF)
option(TRACELIFT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TRACELIFT_COVERAGE "Count executed lines for gcov" OFF)
option(TRACELIFT_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1")
# The same objects go into the program and into the shared library, which exports only tracelift.h.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(TRACELIFT_WARNINGS -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wvla)
if(WIN32)
    list(APPEND TRACELIFT_WARNINGS -Wno-float-conversion) # MinGW's own isnan() trips it.
elseif(APPLE)
    list(APPEND TRACELIFT_WARNINGS -Wno-enum-float-conversion) # Our named constants are enumerators.
endif()
if(TRACELIFT_WERROR)
    list(APPEND TRACELIFT_WARNINGS -Werror)
endif()
if(TRACELIFT_SANITIZE)
    add_compile_options(-O1 -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_compile_definitions(TL_SANITIZE)
    add_link_options(-fsanitize=address,undefined)
endif()
if(TRACELIFT_COVERAGE)
    add_compile_options(--coverage)
    add_link_options(--coverage)
endif()
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
# Every platform must round alike, so no multiplication is fused with an addition.
add_compile_options(-ffile-prefix-map=${CMAKE_SOURCE_DIR}/= $<$<BOOL:${APPLE}>:-ffp-contract=off>)

set(TRACELIFT_GENERATED ${CMAKE_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${TRACELIFT_GENERATED})

include(packaging/platforms/sources.cmake)

# add_layer(TARGET FOLDER...): a static library of those folders' sources, less the entry points.
function(add_layer target)
    list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    list(FILTER sources EXCLUDE REGEX "/cli/main\\.c$|/library/public/[^/]*$")
    keep_platform_sources(sources)
    add_library(${target} STATIC ${sources})
    target_compile_options(${target} PRIVATE ${TRACELIFT_WARNINGS})
endfunction()

add_layer(tracelift-core base model dotnet readers analyzer writers library)
target_include_directories(tracelift-core PUBLIC ${CMAKE_SOURCE_DIR})
target_include_directories(tracelift-core SYSTEM PUBLIC ${TRACELIFT_GENERATED})
add_layer(tracelift-recorder recorder)
target_link_libraries(tracelift-recorder PUBLIC tracelift-core)
add_layer(tracelift-front-ends cli lsp)
target_link_libraries(tracelift-front-ends PUBLIC tracelift-recorder)

# Each of these adds libraries, generated code or targets around tracelift-core.
file(GLOB parts CONFIGURE_DEPENDS cmake/*.cmake)
foreach(part IN LISTS parts)
    include(${part})
endforeach()

if(WIN32 OR APPLE)
    include(packaging/platforms/program.cmake)
    return()
endif()

add_executable(tracelift cli/main.c)
target_compile_options(tracelift PRIVATE ${TRACELIFT_WARNINGS})
target_link_libraries(tracelift PRIVATE tracelift-front-ends)

include(packaging/linked_files.cmake)
include(packaging/install.cmake)
include(packaging/static.cmake)
