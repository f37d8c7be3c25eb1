#include "writers/html/names.h"

#include "dotnet/ownership.h"
#include "model/heap.h"
#include "model/symbols.h"

const char *tl_short_function_name(tl_arena *arena, const tl_profile *profile, const tl_function *function) {
    if (profile->metric == TL_METRIC_RETAINED && function->name[0] != '[')
        return tl_short_type_name(arena, function->name);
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

static bool is_framework(const char *name) {
    return tl_is_framework_module(&(tl_module){.name = name, .path = ""});
}

bool tl_is_own_function(const tl_function *function) {
    if (function->file) return !function->in_library;
    // Native code has no type. The types of some .gcdump files have no module, but their namespace tells.
    return function->type_length && !is_framework(function->module) && !is_framework(function->name);
}
