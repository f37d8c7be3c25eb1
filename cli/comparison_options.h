// The options that say what to compare, and by which criteria.
#pragma once

#include "cli/arguments.h"
#include "library/comparison.h"

extern const tl_option tl_comparison_options[]; // --vs, --by, --heap, --normalize, --per, the thresholds

// Also takes the shared profile options.
bool tl_read_comparison_options(tl_cli *cli, tl_comparison_request *request);
