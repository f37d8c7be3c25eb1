// Reference paths as text and JSON. When there is no memory, the diag holds the error and the text is
// incomplete.
#pragma once

#include "model/heap_results.h"
#include "writers/text/json.h"

// "Dictionary<Int32, Session>"; never NULL.
const char *tl_show_type(tl_arena *arena, const char *name);
// "static Shop.sessions", or the bare label when the declaration is not known.
const char *tl_show_root(tl_arena *arena, const tl_reference_path *path);
// "Session.cart"; "Session.(cart|wishes)" if that is ambiguous. `field` may be NULL.
const char *tl_show_member(tl_arena *arena, const char *type, const char *field,
                           tl_field_certainty certainty);
const char *tl_show_step(tl_arena *arena, const tl_path_step *step);
// "static Shop.sessions → Dictionary<Int32, Session>._entries → … → Session"
const char *tl_show_path(tl_arena *arena, const tl_reference_path *path);

// Whether a short form of the path leaves the step out. The user's steps stay, as do the last one, the one at
// `first_held`, and the holder before it.
bool tl_is_step_folded(const tl_reference_path *path, size_t first_held, size_t index);
const char *tl_show_folded_path(tl_arena *arena, const tl_reference_path *path, size_t first_held);

// The full names of a path's types, ending with NULL.
const char *const *tl_path_type_names(tl_arena *arena, const tl_reference_path *path);
// The members "root_type" and "fields", to go beside a root and those names.
void tl_json_path_fields(tl_json *json, const tl_reference_path *path);
// The members "root", "root_type" and "path", whose steps are objects.
void tl_json_path(tl_json *json, const tl_reference_path *path);
// "certain", "ambiguous" or "probable"; NULL for an unknown field.
const char *tl_certainty_name(tl_field_certainty certainty);
