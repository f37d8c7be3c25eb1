#include "model/module.h"

#include "base/text.h"

const char *tl_module_name(tl_arena *arena, const char *path) {
    const char *name = tl_base_name(path);
    size_t length = strlen(name);
    if (tl_ends_with_any_case(name, ".ni.dll") || tl_ends_with_any_case(name, ".ni.exe"))
        length -= strlen(".ni.dll");
    else if (tl_ends_with_any_case(name, ".dll") || tl_ends_with_any_case(name, ".exe"))
        length -= strlen(".dll");
    return tl_copy(arena, name, length);
}
