#include "model/assembly.h"

static char *append(char *at, const char *text) {
    size_t length = strlen(text);
    memcpy(at, text, length + 1);
    return at + length;
}

const char *tl_join_type_name(tl_arena *arena, const char *space, const char *const *names, size_t count) {
    size_t size = strlen(space) + 1;
    for (size_t i = 0; i < count; i++) size += strlen(names[i]) + 1;
    char *name = TL_NEW(arena, char, size);
    if (!name) return NULL;
    char *at = append(name, space);
    for (size_t i = count; i-- > 0;) {
        if (at != name) *at++ = i + 1 == count ? '.' : '+';
        at = append(at, names[i]);
    }
    return name;
}

const char *tl_full_type_name(tl_arena *arena, const tl_assembly *assembly, uint32_t type) {
    const char *names[TL_DEEPEST_NESTING], *space = "";
    size_t count = 0;
    for (; type != TL_NONE && count < TL_DEEPEST_NESTING; type = assembly->types.items[type].enclosing) {
        names[count++] = assembly->types.items[type].name;
        space = assembly->types.items[type].space;
    }
    return tl_join_type_name(arena, space, names, count);
}
