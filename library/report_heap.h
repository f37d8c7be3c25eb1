// The memory sections of a report, from the catalogue's heap snapshots.
#pragma once

#include "library/catalogue.h"
#include "model/heap_results.h"
#include "writers/html/page.h"

// Adds nothing if there is no snapshot. The snapshots must have been listed.
// `report` is in the page's arena.
bool tl_add_heap_to_page(tl_catalogue *inputs, tl_page *page, tl_leak_report *report);
