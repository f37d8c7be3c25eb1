# Lets the end-to-end tests compare the PDB reader with .NET's own.
if(TRACELIFT_TESTS)
    add_executable(sequence-points tests/tools/sequence_points.c)
    target_link_libraries(sequence-points PRIVATE tracelift-core)
endif()

set_source_files_properties(tests/unit/test_symbols.c PROPERTIES
    COMPILE_DEFINITIONS TEST_SYMBOLS="${CMAKE_SOURCE_DIR}/tests/data/symbols")
