// What the program's code and its allocation samples add to a leak report.
#pragma once

#include "library/catalogue.h"
#include "model/heap_results.h"

// Gives each leak its line, and leaks and suspects the stacks that allocate them. Only those stacks point
// into the catalogue.
bool tl_locate_leaks(tl_catalogue *catalogue, tl_arena *arena, tl_leak_report *report);
