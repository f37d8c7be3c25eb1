#include "dotnet/versions.h"

#include <string.h>

enum {
    MONO_EDITION = 4,
    DESKTOP_MAJOR = 4
};

// The shared runtime lives in a folder named after its version.
static const char *version_in_path(const char *path) {
    static const char folder[] = "Microsoft.NETCore.App";
    const char *found = strstr(path, folder);
    if (!found || !found[strlen(folder)]) return NULL;
    found += strlen(folder) + 1;
    return *found >= '1' && *found <= '9' ? found : NULL;
}

const char *tl_runtime_version(tl_arena *arena, const tl_runtime_info *info) {
    const char *in_path = version_in_path(info->engine_path);
    if (in_path) return tl_copy(arena, in_path, strcspn(in_path, "/\\"));
    // Mono gives its file's version as the engine's, and the product's as the library's.
    if (info->edition == MONO_EDITION && info->library_major)
        return tl_format(arena, "%u.%u.%u", info->library_major, info->library_minor, info->library_patch);
    // .NET Core 3 still reports the version of the .NET Framework's runtime.
    if (info->engine_major == DESKTOP_MAJOR) return "3";
    return info->engine_major ? tl_format(arena, "%u.%u", info->engine_major, info->engine_minor) : "";
}

uint64_t tl_address_tag_bits(const char *architecture) {
    return strcmp(architecture, "arm32") == 0 ? 1 : 0;
}
