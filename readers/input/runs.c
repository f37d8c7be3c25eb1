#include "readers/input/runs.h"

#include "readers/input/inputs.h"

#include <sys/stat.h>

static bool stop_at_capture(void *context, const tl_input *input) {
    bool *found = context;
    *found = input->kind == TL_INPUT_NETTRACE || input->kind == TL_INPUT_GCDUMP;
    return !*found;
}

// Whatever is wrong with the folder is reported when it is read.
static bool holds_capture(const char *folder) {
    tl_diag ignored = {0};
    bool found = false;
    tl_visit_inputs(&ignored, folder, stop_at_capture, &found);
    tl_diag_free(&ignored);
    return found;
}

bool tl_list_runs(tl_arena *arena, const char *path, tl_string_array *paths) {
    size_t before = paths->count;
    struct stat status;
    tl_string_array folders = {0};
    if (strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISDIR(status.st_mode) &&
        !holds_capture(path) && !tl_list_folder(arena, path, S_IFDIR, &folders))
        return false;
    TL_EACH(const char *const, folder, &folders) {
        if (holds_capture(*folder) && !TL_PUSH(arena, paths, *folder)) return false;
    }
    return paths->count > before || TL_PUSH(arena, paths, path);
}
