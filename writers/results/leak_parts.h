// What the entries for leaks and those for suspects print alike.
#pragma once

#include "model/heap_results.h"
#include "writers/text/printer.h"

#define TL_DETAIL_INDENT "    "

// Begins an entry's first line.
void tl_write_badge(const tl_printer *printer, tl_confidence confidence, const char *badge);
// An indented paragraph. `text` may be NULL, as when there was no memory for it.
void tl_write_detail(const tl_printer *printer, const char *text);
// "Shop.Cart.Add (Cart.cs:12) ← Program.Main (Program.cs:5)"; never NULL.
const char *tl_show_site_stack(tl_arena *arena, const tl_allocation_site *site);

// The members "file" and "line".
void tl_json_line(tl_json *json, const char *file, uint32_t line);
void tl_json_series(tl_json *json, const char *key, const int64_t *values, size_t count);
// The member "allocated_at".
void tl_json_allocation_sites(tl_json *json, const tl_allocation_site_array *sites);
