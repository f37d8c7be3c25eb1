#include "library/recorded_warnings.h"

// False if the recording has none of that kind.
static bool repeat(tl_diag *diag, const char *recording, const tl_recording_notes *notes, size_t kind) {
    if (!notes || !notes->warnings[kind]) return false;
    tl_message message = {
        &tl_kept_warning_kinds[kind], 2, {TL_ARGUMENT(recording), TL_ARGUMENT(notes->warnings[kind])}};
    tl_add_warning(diag, &message);
    return true;
}

void tl_replay_warnings_of(tl_diag *diag, const char *recording, const tl_recording_notes *notes) {
    for (size_t kind = 0; kind < TL_KEPT_WARNING_COUNT; kind++) repeat(diag, recording, notes, kind);
}

static void repeat_first(tl_catalogue *catalogue, size_t kind) {
    for (uint32_t i = 0; i < catalogue->recordings.count; i++) {
        const char *place = tl_interned_string(&catalogue->recording_places, i);
        if (repeat(catalogue->arena.diag, *place ? place : "./", catalogue->recordings.items[i].notes, kind))
            return;
    }
}

bool tl_replay_recorded_warnings(tl_catalogue *catalogue, bool only_about_heap) {
#define IS_ABOUT_HEAP(code, is_about_heap) is_about_heap,
    static const bool is_about_heap[] = {TL_KEPT_WARNINGS(IS_ABOUT_HEAP)};
    for (size_t kind = 0; kind < TL_KEPT_WARNING_COUNT; kind++)
        if (is_about_heap[kind] || !only_about_heap) repeat_first(catalogue, kind);
    return tl_ok(catalogue->arena.diag);
}
