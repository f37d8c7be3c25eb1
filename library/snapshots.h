// The catalogue's heap snapshots, in the order in which they were taken. A .gcdump that is the twin of a
// heap walk is left out.
#pragma once

#include "library/catalogue.h"
#include "model/heap.h"

// Call one of these two first. The second fails, saying how to take one, unless there is a snapshot.
bool tl_list_snapshots(tl_catalogue *catalogue);
bool tl_require_snapshots(tl_catalogue *catalogue);

size_t tl_snapshot_count(const tl_catalogue *catalogue);
// A .gcdump's `objects`, and whether it was cut, are known only once its graph has been visited.
const tl_snapshot *tl_snapshot_at(const tl_catalogue *catalogue, size_t index);
// Its index, or that of the last one if none is whole. There must be a snapshot.
size_t tl_last_whole_snapshot(const tl_catalogue *catalogue);
// The index for a number that counts from 1, where 0 is the last whole snapshot. There must be a snapshot.
bool tl_choose_snapshot(const tl_catalogue *catalogue, size_t number, size_t *index);

// Warns if it is incomplete or sampled.
bool tl_report_snapshot(tl_diag *diag, const tl_snapshot *snapshot);
// Warns when the snapshots are of several processes, or are in another order than they were given in.
void tl_check_snapshot_order(const tl_catalogue *catalogue);
