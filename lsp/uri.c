#include "lsp/uri.h"

#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

static bool starts_with_drive(const char *path) {
    return isalpha((unsigned char)path[0]) && path[1] == ':';
}

static char next_character(const char **text) {
    const char *at = *text;
    bool is_escape = at[0] == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
    *text += is_escape ? 3 : 1;
    if (!is_escape) return *at;
    return (char)strtol((const char[]){at[1], at[2], '\0'}, NULL, 16);
}

const char *tl_path_of_uri(tl_arena *arena, const char *uri) {
    if (!uri || !tl_starts_with(uri, "file:")) return NULL;
    const char *rest = uri + strlen("file:");
    if (tl_starts_with(rest, "///")) rest += 2;
    char *path = tl_copy_string(arena, rest), *end = path;
    if (!path) return NULL;
    while (*rest) *end++ = next_character(&rest);
    *end = '\0';
    return path[0] == '/' && starts_with_drive(path + 1) ? path + 1 : path;
}

const char *tl_uri_of_path(tl_arena *arena, const char *path) {
    bool has_drive = starts_with_drive(path);
    tl_text uri = {0};
    tl_text_add_string(arena, &uri,
                       has_drive                    ? "file:///"
                       : tl_starts_with(path, "//") ? "file:"
                                                    : "file://");
    for (const char *at = path; *at; at++) {
        char text[4] = {has_drive && *at == '\\' ? (char)'/' : *at};
        unsigned char byte = (unsigned char)text[0];
        if (byte >= 0x80 || (!isalnum(byte) && !strchr("/-._~", byte)))
            snprintf(text, sizeof text, "%%%02X", byte);
        tl_text_add_string(arena, &uri, text);
    }
    return tl_ok(arena->diag) ? tl_text_string(&uri) : NULL;
}
