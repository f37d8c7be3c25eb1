// Writes the files that -o asks for, and announces them.
#pragma once

#include "cli/output/targets.h"

// Prepares a profile for the writers, with what the options add to it.
bool tl_prepare_export(tl_cli *cli, const tl_profile *profile, tl_export *export);
bool tl_export_profile(tl_cli *cli, tl_export_target *target, const tl_export *export);
// For other contents than a profile. Close it with tl_output_close(). NULL on failure.
tl_output *tl_open_target(tl_cli *cli, tl_export_target *target);
// Says what was written and how to open it, unless standard output was a target. `export` may be NULL.
void tl_announce_targets(tl_cli *cli, const tl_targets *targets, const tl_export *export);
