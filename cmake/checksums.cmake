# Nettle checks source files against their PDB. A static copy adds nothing to the start-up time.
find_library(NETTLE NAMES libnettle.a nettle REQUIRED)
target_link_libraries(tracelift-core PUBLIC ${NETTLE})
