// The leaks of a report, each led by its holder.
#pragma once

#include "writers/results/leaks.h"

void tl_json_leaks(tl_json *json, const tl_leaks_view *view);
// As text or Markdown.
void tl_write_leak_entries(const tl_printer *printer, const tl_leaks_view *view);
