if(WIN32 OR APPLE)
    return() # See packaging/platforms/program.cmake.
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET libzstd zlib libpcre2-8 jansson libxxhash)
pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET libarchive)

# The shared libarchive loads libxml2, ICU and libstdc++ for formats that we never read, which takes longer
# than analysing a small capture. Link only the parts that we use, where a static build of it works.
include(CheckCSourceCompiles)
find_library(ARCHIVE_STATIC libarchive.a)
set(archive_parts -Wl,--gc-sections ${ARCHIVE_STATIC})
foreach(name nettle lzma bz2)
    find_library(ARCHIVE_NEEDS_${name} NAMES lib${name}.a ${name})
    list(APPEND archive_parts ${ARCHIVE_NEEDS_${name}})
endforeach()
if(NOT archive_parts MATCHES NOTFOUND)
    set(CMAKE_REQUIRED_LIBRARIES ${archive_parts} ${LIBRARIES_LINK_LIBRARIES})
    check_c_source_compiles([[
        #include <archive.h>
        int main(void) {
            return archive_read_support_format_zip_streamable(archive_read_new()) +
                   archive_write_set_format_pax_restricted(archive_write_new());
        }]] ARCHIVE_LINKS_STATICALLY)
    unset(CMAKE_REQUIRED_LIBRARIES)
endif()
if(NOT ARCHIVE_LINKS_STATICALLY)
    set(archive_parts PkgConfig::ARCHIVE)
endif()

target_link_libraries(tracelift-core PUBLIC ${archive_parts} PkgConfig::LIBRARIES Threads::Threads m)
