#include "model/heap.h"

#include "base/text.h"

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

const tl_field *tl_copy_field(tl_arena *arena, const tl_field *field) {
    tl_field *copy = TL_NEW(arena, tl_field, 1);
    if (!copy) return NULL;
    *copy = *field;
    copy->name = tl_copy_string(arena, field->name);
    if (field->member) {
        copy->member = tl_copy_string(arena, field->member);
        copy->declared_by = tl_copy_string(arena, field->declared_by);
    }
    return tl_ok(arena->diag) ? copy : NULL;
}

uint32_t tl_find_heap_type(const tl_heap *heap, const char *name) {
    for (uint32_t i = 0; i < heap->types.count; i++)
        if (strcmp(heap->types.items[i].name, name) == 0) return i;
    return TL_NONE;
}

bool tl_has_type_tokens(const tl_heap *heap) {
    return strcmp(heap->snapshot.format, "nettrace") == 0;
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
