// What the profile commands print alike.
#pragma once

#include "cli/output/results.h"
#include "model/totals.h"

// A weight as people read it.
tl_shown tl_show_weight(const tl_profile *profile, int64_t weight);
// The members that say what the numbers mean: metric, unit, total, busy_ticks and share_basis.
void tl_json_profile_basis(tl_json *json, const tl_profile *profile, tl_amount whole);
// "CPU time: 2.52 s in 2,075 samples"
void tl_print_profile_heading(tl_cli *cli, const tl_profile *profile, tl_amount whole);
