// Writes the one-file report: begin a page, add sections in any order, and end it. Each section is a member
// of one JSON object, which page/core/data.js describes. A failure sticks in the arena's diag.
#pragma once

#include "model/profile.h"
#include "writers/text/json.h"

typedef struct {
    const char *short_name;
    tl_category category;
} tl_page_function_style;

typedef struct {
    tl_arena *arena;
    tl_json json;
    tl_profile functions; // Those of all sections, each once.
    TL_ARRAY(tl_page_function_style) styles;
    tl_intern_table files; // Those that sections point into, in order of first mention.
} tl_page;

tl_page tl_page_begin(tl_arena *arena, tl_output *out, const char *title);
// Adds the diag's warnings, so call it last.
bool tl_page_end(tl_page *page);

// The page's index for one of a profile's functions; TL_NONE when there is no memory.
uint32_t tl_page_function(tl_page *page, const tl_profile *profile, const tl_function *function);
// The same for a "[pruned]" frame. One that hides own code stays when only own code is shown.
uint32_t tl_page_pruned_function(tl_page *page, bool hides_own_code);
// The members `file` and `line`, null when not known.
void tl_page_place(tl_page *page, const char *file, uint32_t line);
// The members `name` and `short_name`.
void tl_page_type_name(tl_page *page, const char *name);
// The member `unit`.
void tl_page_unit(tl_page *page, tl_cell_kind kind);
