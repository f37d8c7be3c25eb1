// The suspects of a leak report: the types that grew, grouped by their roots.
#pragma once

#include "writers/results/leaks.h"

// The members "groups" and "suspects".
void tl_json_suspects(tl_json *json, tl_arena *arena, const tl_leaks_view *view);
// As text, Markdown or CSV.
void tl_write_suspects(const tl_printer *printer, const tl_leaks_view *view);
