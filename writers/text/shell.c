#include "writers/text/shell.h"

#include "base/os/process.h"
#include "base/text.h"

// Both cmd and PowerShell read double quotes, in which a quote is doubled.
static const char *windows_word(tl_arena *arena, const char *text) {
    if (*text && !strpbrk(text, " \t\n\"'$`&|;,<>(){}#@^")) return text;
    tl_text word = {0};
    bool ok = tl_text_add_string(arena, &word, "\"");
    for (const char *at = text; ok && *at; at++) {
        bool is_doubled = *at == '"' || (*at == '\\' && !at[1]);
        ok = tl_text_add(arena, &word, at, 1) && tl_text_add(arena, &word, at, is_doubled);
    }
    return ok && tl_text_add_string(arena, &word, "\"") ? tl_text_string(&word) : text;
}

const char *tl_shell_word(tl_arena *arena, const char *text) {
    if (!tl_os_has_posix_shell) return windows_word(arena, text);
    if (*text && !strpbrk(text, " \t\n\"'\\$`&|;<>()*?[]{}#~!^")) return text;
    tl_text word = {0};
    bool ok = tl_text_add_string(arena, &word, "'");
    for (const char *at = text; ok && *at; at++)
        ok = *at == '\'' ? tl_text_add_string(arena, &word, "'\\''") : tl_text_add(arena, &word, at, 1);
    return ok && tl_text_add_string(arena, &word, "'") ? tl_text_string(&word) : text;
}
