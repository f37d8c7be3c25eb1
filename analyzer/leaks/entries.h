// One entry for each leak: the accounts that keep growing, without those that are only warming up.
#pragma once

#include "analyzer/leaks/growth.h"

// Fills the report's `leaks` and `has_unexplained_growth`.
bool tl_list_leaks(tl_arena *arena, const tl_growth *growth, tl_leak_report *report);
