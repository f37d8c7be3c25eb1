// Building and examining UTF-8 text, the same way in every locale.
#pragma once

#include "base/array.h"
#include "base/cursor.h"

// A growing string. A zeroed one is empty; set `count` to 0 to use it again.
typedef TL_ARRAY(char) tl_text;

bool tl_text_add(tl_arena *arena, tl_text *text, const void *bytes, size_t size);
bool tl_text_add_string(tl_arena *arena, tl_text *text, const char *string);
// Unpaired surrogates and zero units become U+FFFD.
bool tl_text_add_utf16(tl_arena *arena, tl_text *text, tl_bytes utf16);
// Valid until the text changes.
const char *tl_text_string(tl_text *text);
char *tl_copy_utf16(tl_arena *arena, tl_bytes utf16);

enum {
    TL_REPLACEMENT_CHARACTER = 0xfffd
};
// Decodes one character of a terminated string and steps over it. A bad byte gives U+FFFD.
uint32_t tl_utf8_next(const char **text);
// Writes at most 4 bytes and returns how many.
size_t tl_utf8_put(char *out, uint32_t character);
// Controls and direction overrides: characters that act on a terminal instead of showing.
bool tl_is_control(uint32_t character);
// Terminal columns.
size_t tl_character_width(uint32_t character);
size_t tl_text_width(const char *text);

// Inline, so that a literal's length is known and most texts are refused at their first byte.
static inline bool tl_starts_with(const char *text, const char *prefix) {
    return !*prefix || (*text == *prefix && strncmp(text, prefix, strlen(prefix)) == 0);
}

bool tl_ends_with(const char *text, const char *suffix);
bool tl_ends_with_any_case(const char *text, const char *suffix);
// What follows the last slash or backslash: captures hold Windows paths too.
const char *tl_base_name(const char *path);
// Adds a copy of the first `length` bytes of the text, unless the list has that string.
bool tl_add_string_once(tl_arena *arena, tl_string_array *strings, const char *text, size_t length);
// Orders "heap-2" before "heap-10".
int tl_compare_natural(const char *a, const char *b);

// Finds what a user meant by a mistyped word: set `typed`, offer each candidate, read `best` (NULL: none is
// near).
typedef struct {
    const char *typed, *best;
    size_t distance;
} tl_nearest;
void tl_nearest_offer(tl_nearest *nearest, const char *candidate);
