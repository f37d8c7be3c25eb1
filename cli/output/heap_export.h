// `convert` for a heap snapshot.
#pragma once

#include "cli/output/exports.h"

// Whether the options or the targets ask for the heap, whatever else the input holds.
bool tl_wants_heap(const tl_cli *cli, const tl_targets *targets);
// Only a .gcdump has use for them.
bool tl_wants_addresses(const tl_targets *targets);
// Writes the chosen snapshot of the open inputs to each target, and announces them.
bool tl_export_heap(tl_cli *cli, tl_targets *targets);
