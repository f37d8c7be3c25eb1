// Which of the snapshots that were found count, and in which order.
#pragma once

#include "library/catalogue_state.h"

// Leaves out twins and copies, and puts the rest in the order in which they were taken.
void tl_order_snapshots(const tl_string_array *paths, tl_snapshot_list *snapshots);
// Whether there is nothing to say that two snapshots are of different processes.
bool tl_may_be_one_process(const tl_snapshot *a, const tl_snapshot *b);
