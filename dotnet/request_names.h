// Names under which similar requests and calls are counted together. Each function appends to `to`.
#pragma once

#include "base/text.h"

// "/orders/{id}" for the path "/orders/7" and the values "[id, 7]", as ASP.NET Core lists them.
bool tl_add_route_template(tl_arena *arena, tl_text *to, const char *path, const char *values);
// For a path whose route is not known: numbers and GUIDs become {id}, and a query string is left out.
bool tl_add_path_without_ids(tl_arena *arena, tl_text *to, const char *path);
// On one line, with ? for each string and number.
bool tl_add_sql_without_literals(tl_arena *arena, tl_text *to, const char *sql);
