# libelf and libdw read native symbols and unwind tables, and the C++ support library demangles names.
# Static copies add nothing to the start-up time. Only the kernel's sampler needs them.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    find_library(LIBDW NAMES libdw.a dw REQUIRED)
    find_library(LIBELF NAMES libelf.a elf REQUIRED)
    target_link_libraries(tracelift-recorder PUBLIC ${LIBDW} ${LIBELF} supc++ PkgConfig::LIBRARIES)
endif()
