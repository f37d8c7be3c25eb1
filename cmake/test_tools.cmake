# Lets the end-to-end tests compare the PDB reader with .NET's own.
if(TRACELIFT_TESTS)
    add_executable(sequence-points tests/tools/sequence_points.c)
    target_link_libraries(sequence-points PRIVATE tracelift-core)
endif()
