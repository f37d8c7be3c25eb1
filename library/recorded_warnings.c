#include "library/recorded_warnings.h"

static void replay(tl_catalogue *catalogue, tl_kept_warning kind) {
    for (uint32_t i = 0; i < catalogue->recordings.count; i++) {
        const tl_recording_notes *notes = catalogue->recordings.items[i].notes;
        if (!notes || !notes->warnings[kind]) continue;
        const char *place = tl_interned_string(&catalogue->recording_places, i);
        tl_message message = {&tl_kept_warning_kinds[kind],
                              2,
                              {TL_ARGUMENT(*place ? place : "./"), TL_ARGUMENT(notes->warnings[kind])}};
        tl_add_warning(catalogue->arena.diag, &message);
        return;
    }
}

bool tl_replay_recorded_warnings(tl_catalogue *catalogue, bool only_about_heap) {
#define IS_ABOUT_HEAP(code, is_about_heap) is_about_heap,
    static const bool is_about_heap[] = {TL_KEPT_WARNINGS(IS_ABOUT_HEAP)};
    for (size_t kind = 0; kind < TL_KEPT_WARNING_COUNT; kind++)
        if (is_about_heap[kind] || !only_about_heap) replay(catalogue, (tl_kept_warning)kind);
    return tl_ok(catalogue->arena.diag);
}
