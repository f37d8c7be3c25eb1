#include "writers/html/names.h"

#include "dotnet/ownership.h"
#include "model/heap.h"

// The type's name and those of its arguments lose their namespaces.
static const char *without_namespaces(tl_arena *arena, const tl_function *function) {
    char *name = tl_copy_string(arena, function->name);
    if (!name) return NULL;
    char *out = name, *word = name;
    for (size_t i = 0; function->name[i]; i++) {
        char character = function->name[i];
        if (character == '.' && i < function->type_length && out != word) {
            out = word;
            continue;
        }
        *out++ = character;
        if (strchr("[]<>(),+ ", character)) word = out;
    }
    *out = '\0';
    return name;
}

// With the dot that ends it.
static size_t namespace_length(const tl_function *function) {
    size_t length = TL_MIN(strcspn(function->name, "[<+"), function->type_length);
    while (length && function->name[length - 1] != '.') length--;
    return length;
}

const char *tl_short_function_name(tl_arena *arena, const tl_profile *profile, const tl_function *function) {
    if (profile->metric == TL_METRIC_RETAINED && function->name[0] != '[')
        return tl_short_type_name(arena, function->name);
    if (!function->display || strcmp(function->display, function->name) == 0)
        return without_namespaces(arena, function);
    size_t skipped = namespace_length(function);
    bool has_namespace = strncmp(function->display, function->name, skipped) == 0;
    return tl_copy_string(arena, function->display + (has_namespace ? skipped : 0));
}

tl_category tl_shown_category(const tl_function *function) {
    if (function->category != TL_CATEGORY_NONE) return function->category;
    // A heap's types come without a category. Native code and labels have no type name.
    if (function->file) return function->in_library ? TL_CATEGORY_PACKAGE : TL_CATEGORY_OWN;
    return function->type_length ? tl_owner_of_type(function->name, function->module) : TL_CATEGORY_NONE;
}
