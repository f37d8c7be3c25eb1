// From the two sides on a command line to their comparison.
#pragma once

#include "cli/arguments.h"
#include "model/comparison.h"

extern const tl_option tl_comparison_options[]; // --vs, --by, --heap, --normalize, --per, the thresholds

// Also takes the shared profile options.
bool tl_load_comparison(tl_cli *cli, tl_comparison *comparison);
