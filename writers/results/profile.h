// What the results about a profile have in common.
#pragma once

#include "model/totals.h"
#include "writers/text/printer.h"

// A weight as people read it.
tl_shown tl_show_weight(const tl_profile *profile, int64_t weight);
// The members that say what the numbers mean: metric, unit, total, busy_ticks and share_basis.
void tl_json_profile_basis(tl_json *json, const tl_profile *profile, tl_amount whole);
// "CPU time: 2.52 s in 2,075 samples"
void tl_write_profile_heading(const tl_printer *printer, const tl_profile *profile, tl_amount whole);
// "jit 72%, loader 21%, own 3%". NULL when there is no memory.
const char *tl_show_categories(tl_arena *arena, const tl_category_split *split);
// A few words for someone who has not read the manual.
const char *tl_explain_category(tl_category category);
// A function's name as a row shows it.
const char *tl_function_label(tl_arena *arena, const char *display, bool inlined);
// Says so if the captures do not tell what the JIT inlined into the user's code.
void tl_note_unknown_inlining(const tl_printer *printer, const tl_profile *profile);
