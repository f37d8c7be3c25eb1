#include "model/parameters.h"

#include "base/text.h"

#include <string.h>

// The length of the keyword or the "`1" that the text begins with; otherwise 0.
static size_t noise_at(const char *text, bool starts_name) {
    if (starts_name && tl_starts_with(text, "value class ")) return strlen("value class ");
    if (starts_name && tl_starts_with(text, "class ")) return strlen("class ");
    return *text == '`' ? 1 + strspn(text + 1, "0123456789") : 0;
}

const char *tl_short_parameters(tl_arena *arena, const char *parameters) {
    char *result = TL_NEW(arena, char, 2 * strlen(parameters) + 1), *end = result, *name = result;
    if (!result) return NULL;
    for (const char *at = parameters; *at;) {
        size_t noise = noise_at(at, end == name);
        if (noise) {
            at += noise;
            continue;
        }
        char character = *end++ = *at++;
        if (character == '.' && !strchr("0123456789.", *name)) end = name; // A namespace.
        if (character == ',' && !strchr(",] ", *at)) *end++ = ' ';
        if (strchr("(<[, ", character)) name = end;
    }
    *end = 0;
    return result;
}
