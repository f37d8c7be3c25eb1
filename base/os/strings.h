// The string functions that standard C lacks. Only ASCII letters have a case.
#pragma once

#include <stddef.h>

int tl_compare_any_case(const char *a, const char *b);
int tl_compare_start_any_case(const char *a, const char *b, size_t length);
// These two return NULL if there is no match.
const char *tl_find_any_case(const char *text, const char *wanted);
const void *tl_find_bytes(const void *bytes, size_t size, const void *wanted, size_t wanted_size);
// Cuts the text at the first of the separators and returns the front. `*rest` is NULL after the last field.
char *tl_cut_field(char **rest, const char *separators);
// The same, but it skips empty fields.
char *tl_cut_word(char **rest, const char *separators);
