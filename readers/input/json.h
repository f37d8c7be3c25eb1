#pragma once

#include "base/cursor.h"

struct json_t;

// NULL when the bytes are no JSON, or there is no memory: only that is recorded in the diag. Release the
// result with json_decref().
struct json_t *tl_parse_json(tl_diag *diag, tl_bytes text);
