// What `info` says about heap snapshots.
#pragma once

#include "cli/output/facts.h"

// Adds the facts of the last whole snapshot, all of them if `facts` is empty, and clears "complete" if any
// snapshot is incomplete. The table has a row for each snapshot.
bool tl_add_heap_facts(tl_cli *cli, tl_facts *facts, tl_table *snapshots);
