// The fuzz targets. Each turns its input into files in the scratch folder, or parses it in memory, and then
// runs one of its commands. None opens a socket or looks at a process.
#pragma once

#include "tests/fuzz/targets/harness.h"

typedef struct {
    const char *name;
    // False when there is nothing for a command to do.
    bool (*prepare)(tl_arena *arena, tl_bytes input);
    const char *const *commands;
    size_t command_count;
} fuzz_target;

// Lists the targets and exits if there is none of this name.
const fuzz_target *fuzz_find_target(const char *name);
// Any `choice` picks a command. Aborts after 10 s of processor time.
void fuzz_run(const fuzz_target *target, tl_bytes input, size_t choice);

bool prepare_pe(tl_arena *arena, tl_bytes input);
bool prepare_inlined_names(tl_arena *arena, tl_bytes input);
bool prepare_pdb(tl_arena *arena, tl_bytes input);
bool prepare_bundle(tl_arena *arena, tl_bytes input);
