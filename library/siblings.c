#include "library/siblings.h"

#include "base/os/file.h"
#include "base/text.h"
#include "readers/input/manifest.h"

const char *tl_samples_beside(tl_arena *arena, const char *path) {
    const char *file = tl_base_name(path);
    if (strcmp(file, TL_TRACE_FILE) != 0) return NULL;
    const char *samples = tl_format(arena, "%.*s" TL_SAMPLES_FILE, (int)(file - path), path);
    return samples && tl_os_can_read(samples) ? samples : NULL;
}
