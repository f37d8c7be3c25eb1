// From a command's heap snapshots to the memory sections of a report.
#pragma once

#include "cli/input/heap.h"
#include "writers/html/page.h"

// `series` is from tl_expect_heaps(), and the traces have been loaded.
bool tl_add_heap_to_page(tl_cli *cli, tl_heap_series *series, tl_page *page);
