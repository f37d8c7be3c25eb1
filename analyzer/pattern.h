// A PCRE2 pattern that a user typed. Several lines are several patterns, of which one must match, as in grep.
#pragma once

#include "base/arena.h"

typedef struct tl_pattern tl_pattern;

// `role` is the option or operand that errors name: "focus", "TYPE". NULL on failure. Free it before the
// arena.
tl_pattern *tl_pattern_new(tl_arena *arena, const char *role, const char *text);
void tl_pattern_free(tl_pattern *pattern); // NULL is fine.

// Whether the pattern matches anywhere in the name, or the name holds the pattern's very text: names are full
// of "+", "[" and "$", and users paste them. A runaway pattern records an error in the diag and matches
// nothing.
bool tl_pattern_matches(tl_pattern *pattern, const char *name);
