// The options that say what to compare and by which criteria, and what to do with the verdict.
#pragma once

#include "cli/arguments.h"
#include "library/comparison.h"
#include "readers/input/pairs_file.h"

extern const tl_option tl_side_options[];     // --vs, --by, --heap, --normalize, --per
extern const tl_option tl_criteria_options[]; // The thresholds, --include-jit, --fail-on

// The operands are the sides, or a folder that `compare` wrote. Also takes the shared profile options.
bool tl_read_comparison_options(tl_cli *cli, tl_comparison_request *request);
// The request for that folder, by the options alone. Set its error rate.
bool tl_request_for_pairs(tl_cli *cli, const char *folder, tl_comparison_request *request);
// Lists the given options that bear on the result, so that reading the folder again gives the same.
bool tl_store_options(tl_cli *cli, tl_pairs_file *file);

// Prints the result, and trips the gate if --fail-on says so.
bool tl_report_comparison(tl_cli *cli, const tl_comparison *comparison);
