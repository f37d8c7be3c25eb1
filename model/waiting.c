#include "model/waiting.h"

#include "base/text.h"

static void own_strings(tl_arena *arena, tl_wait_site *site) {
    const char **strings[] = {&site->function, &site->display, &site->file, &site->call};
    for (size_t i = 0; i < TL_COUNT_OF(strings); i++)
        if (*strings[i]) *strings[i] = tl_copy_string(arena, *strings[i]);
}

bool tl_own_wait_strings(tl_arena *arena, tl_waiting *waiting) {
    for (size_t i = 0; i < waiting->site_count; i++) own_strings(arena, &waiting->sites[i]);
    own_strings(arena, &waiting->pool.cause);
    return tl_ok(arena->diag);
}

tl_waiting *tl_copy_waiting(tl_arena *arena, const tl_waiting *waiting) {
    tl_waiting *copy = TL_NEW(arena, tl_waiting, 1);
    if (!copy) return NULL;
    *copy = *waiting;
    return tl_own_wait_strings(arena, copy) ? copy : NULL;
}
