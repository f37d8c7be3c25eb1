// A comparison's rows as a table, and its numbers as people read them.
#pragma once

#include "base/units.h"
#include "model/comparison.h"
#include "writers/text/json.h"

// The first `limit` of the comparison's rows or calls. A failure sticks in the arena's diag.
tl_table tl_comparison_table(tl_arena *arena, const tl_comparison *comparison, const tl_comparison_rows *rows,
                             const char *name_title, size_t limit);

const char *tl_display_name_of(const tl_comparison *comparison, const tl_comparison_row *row);
double tl_in_json_unit(const tl_comparison *comparison, double amount);
// "+30.2%", "-4.0%" or "new".
tl_shown tl_show_change(double change);
// "+21% to +40%"; empty when there is no interval.
tl_shown tl_show_interval(const tl_change *change);
// An amount or a cost: "612 ms", or "30.1%" where amounts are shares.
tl_shown tl_show_amount(const tl_comparison *comparison, double amount);
// What follows an amount: "per recording", "per second", "of the total" or "per unit of work".
const char *tl_amount_basis(const tl_comparison *comparison);
