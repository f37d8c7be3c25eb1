// The options that say what to read, and opening the command's operands with them.
#pragma once

#include "cli/arguments.h"
#include "library/heaps.h"
#include "library/profiles.h"

// clang-format off
#define TL_SYMBOL_OPTIONS \
    {"symbols", 0, "DIR", "Also look here and below for the program's assemblies and PDBs; may be repeated"}, \
    {"source", 0, "DIR", "Also look here and below for its source files; may be repeated"}
// clang-format on

extern const tl_option tl_profile_options[];  // --metric, the filters, and the next two.
extern const tl_option tl_symbol_options[];   // --symbols, --source
extern const tl_option tl_process_options[];  // --pid
extern const tl_option tl_snapshot_options[]; // --snapshot

// Several patterns for one flag, as one that matches when any of them does. NULL when none was given.
const char *tl_joined_patterns(tl_cli *cli, const char *name);
// False for a usage error, before any file is read.
bool tl_read_profile_options(tl_cli *cli, tl_profile_request *request);
// The operands, and the options above. `needs` are TL_NEED_ bits, and `details` TL_READ_ bits.
tl_open_options tl_read_open_options(tl_cli *cli, unsigned needs, unsigned details);

// Opens the operands as `cli->inputs`, which is closed when the command ends. NULL on failure.
tl_catalogue *tl_open_inputs(tl_cli *cli, unsigned needs, unsigned details);
// Reads the profile options, and opens the operands for that request.
bool tl_open_for_profile(tl_cli *cli, tl_profile_request *request);
// Opens the operands, and gives the snapshot that --snapshot names. `needs` are any further ones.
const tl_heap *tl_load_heap(tl_cli *cli, unsigned needs);
// 0 when --snapshot was not given.
size_t tl_snapshot_number(tl_cli *cli);
