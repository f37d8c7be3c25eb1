#include "writers/html/names.h"

#include "base/text.h"

const char *tl_short_function_name(tl_arena *arena, const tl_profile *profile, const tl_function *function) {
    char *name = tl_copy_string(arena, function->name);
    if (!name) return NULL;
    size_t type_length = profile->metric == TL_METRIC_RETAINED ? SIZE_MAX : function->type_length;
    char *out = name, *word = name;
    for (size_t i = 0; function->name[i]; i++) {
        char character = function->name[i];
        if (character == '.' && i < type_length && out != word) {
            out = word;
            continue;
        }
        *out++ = character;
        if (strchr("[]<>(),+ ", character)) word = out;
    }
    *out = '\0';
    return name;
}

bool tl_is_own_function(const tl_profile *profile, const tl_function *function) {
    (void)profile;
    return !tl_starts_with(function->name, "System.") && !tl_starts_with(function->name, "Microsoft.");
}
