#include "writers/text/shell.h"

#include "base/text.h"

const char *tl_shell_word(tl_arena *arena, const char *text) {
    if (*text && !strpbrk(text, " \t\n\"'\\$`&|;<>()*?[]{}#~!^")) return text;
    tl_text word = {0};
    bool ok = tl_text_add_string(arena, &word, "'");
    for (const char *at = text; ok && *at; at++)
        ok = *at == '\'' ? tl_text_add_string(arena, &word, "'\\''") : tl_text_add(arena, &word, at, 1);
    return ok && tl_text_add_string(arena, &word, "'") ? tl_text_string(&word) : text;
}
