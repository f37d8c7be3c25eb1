// Streams JSON. Each call takes the member's key, or NULL inside an array and at the top.
// Strings come out as valid UTF-8 and are safe inside an HTML script element and on a terminal.
#pragma once

#include "base/output.h"

typedef struct {
    tl_output *out;
    unsigned spread; // Containers nested up to this deep put each member on a line. 0 gives one line.
    unsigned depth;
    bool needs_comma;
} tl_json;

void tl_json_begin_object(tl_json *json, const char *key);
// The outermost container ends with a newline.
void tl_json_end_object(tl_json *json);
void tl_json_begin_array(tl_json *json, const char *key);
void tl_json_end_array(tl_json *json);

void tl_json_null(tl_json *json, const char *key);
void tl_json_bool(tl_json *json, const char *key, bool value);
void tl_json_integer(tl_json *json, const char *key, int64_t value);
void tl_json_unsigned(tl_json *json, const char *key, uint64_t value);
// Infinities and NaN are null.
void tl_json_number(tl_json *json, const char *key, double value);
// Exact, with up to six decimals.
void tl_json_milliseconds(tl_json *json, const char *key, int64_t ns);
// NULL is null.
void tl_json_string(tl_json *json, const char *key, const char *text);
// The member "warnings".
void tl_json_warnings(tl_json *json, const tl_diag *diag);

// The bare values, for writers that lay out their own JSON or CSV.
void tl_write_json_string(tl_output *out, const char *text);
void tl_write_milliseconds(tl_output *out, int64_t ns);
void tl_write_number(tl_output *out, double value);
