#include "model/heap.h"

#include "base/text.h"

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

const char *tl_static_label(tl_arena *arena, const char *field, bool per_thread) {
    static const char backing[] = ">k__BackingField";
    size_t length = strlen(field);
    const char *mark = strrchr(field, '@');
    if (field[0] == '<' && length > sizeof backing && tl_ends_with(field, backing)) {
        field++;
        length -= sizeof backing;
    } else if (mark && mark != field && !mark[1 + strspn(mark + 1, "0123456789-")]) {
        length = (size_t)(mark - field);
    }
    return tl_format(arena, "%sstatic %.*s", per_thread ? "thread " : "", (int)length, field);
}

size_t tl_namespace_length(const char *name) {
    size_t length = 0;
    // A compiler's own namespaces start with a bracket: <StartupCode$shop>.$Shop.
    const char *close = name[0] == '<' ? strchr(name, '>') : NULL;
    for (size_t at = close ? (size_t)(close - name) : 0; name[at] && !strchr("[<+`@ ", name[at]); at++)
        if (name[at] == '.') length = at;
    return length;
}

static bool opens_array_rank(const char *text) {
    return text[1 + strspn(text + 1, ",*")] == ']';
}

const char *tl_short_type_name(tl_arena *arena, const char *name) {
    char *shortened = tl_alloc(arena, 2 * strlen(name) + 1, 1);
    if (!shortened) return NULL;
    size_t length = 0, word = 0;
    bool in_rank = false;
    for (const char *at = name; *at; at++) {
        char character = *at;
        if (character == '`' && is_digit(at[1])) {
            while (is_digit(at[1])) at++;
            continue;
        }
        size_t bracketed = character == '<' && length == word ? strcspn(at, ">") : 0;
        if (bracketed && at[bracketed] && at[bracketed + 1] == '.') { // <StartupCode$shop>.
            at += bracketed + 1;
            continue;
        }
        if (character == '.' && at[1]) {
            length = word;
            continue;
        }
        if (character == '[') in_rank = opens_array_rank(at);
        if (character == '[' && !in_rank) character = '<';
        if (character == ']' && !in_rank) character = '>';
        if (character == ']') in_rank = false;
        shortened[length++] = character;
        if (character == ',' && !in_rank && !strchr(",> ", at[1])) shortened[length++] = ' ';
        if (character == '<' || character == ',') word = length;
    }
    shortened[length] = '\0';
    return shortened;
}
