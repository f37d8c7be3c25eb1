#include "writers/html/names.h"

#include "model/heap.h"
#include "model/symbols.h"

const char *tl_short_function_name(tl_arena *arena, const tl_profile *profile, const tl_function *function) {
    if (profile->metric == TL_METRIC_RETAINED) return function->name;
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

bool tl_is_own_function(const tl_function *function) {
    if (function->file) return !function->in_library;
    // A .gcdump may not say which module a type is from, and then its namespace must do.
    tl_module module = {.name = *function->module ? function->module : function->name, .path = ""};
    return function->name[0] != '[' && !tl_is_framework_module(&module);
}
