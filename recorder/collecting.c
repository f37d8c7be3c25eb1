#include "recorder/collecting.h"

#include <poll.h>

enum {
    FINALIZER_MS = 30,    // A collection finds a dead context, and the finalizer thread then unloads it.
    MOST_COLLECTIONS = 5, // One context can keep another alive until the next.
    // How long to look for further unloading: if there has been none so far, and if there has.
    SHORT_WATCH_MS = 500,
    LONG_WATCH_MS = 2000
};

typedef struct {
    tl_diag *diag;
    const tl_target *target;
    int64_t work, *pause;
} collector;

bool tl_collect(tl_diag *diag, const tl_target *target, int64_t work, int watch_ms,
                tl_session_progress *progress) {
    tl_provider_config provider = {.name = TL_RUNTIME_PROVIDER,
                                   .keywords = TL_KEYWORD_HEAP_COLLECT | TL_KEYWORD_LOADER,
                                   .level = TL_LEVEL_INFORMATIONAL};
    tl_session_config config = {&provider, 1, TL_SMALL_BUFFER_MB, TL_RUNDOWN_NONE};
    tl_session_plan plan = {.work = work, .collects = true};
    *progress = (tl_session_progress){0};
    tl_session *session = tl_ok(diag) ? tl_start_session(diag, target, &config, plan) : NULL;
    if (!session) return false;
    poll(NULL, 0, watch_ms);
    bool ok = tl_stop_session(diag, session);
    *progress = tl_session_peek(session);
    return tl_close_session(diag, session, true) && ok;
}

static bool collects_quietly(const collector *self, int watch_ms) {
    tl_session_progress progress;
    bool ok = tl_collect(self->diag, self->target, self->work, watch_ms, &progress);
    *self->pause += progress.start_work + progress.stop_work;
    return ok && !progress.unloaded_assemblies && !progress.lost_events;
}

bool tl_finish_unloading(tl_diag *diag, const tl_target *target, int64_t work, bool insist, int64_t *pause) {
    const collector self = {diag, target, work, pause};
    int watch_ms = SHORT_WATCH_MS, collections = 0;
    for (; collections < MOST_COLLECTIONS && !collects_quietly(&self, FINALIZER_MS); collections++)
        watch_ms = LONG_WATCH_MS;
    if (insist) return tl_ok(diag);
    // The second collection finds what was let go during the watch. A context that was dropped without
    // Unload() goes one collection late, so there is a second try.
    for (int tries = 0; collections < MOST_COLLECTIONS && tries < 2; tries++, watch_ms = LONG_WATCH_MS)
        if (collects_quietly(&self, watch_ms) && collects_quietly(&self, FINALIZER_MS)) return true;
    return TL_FAIL(diag, keeps_unloading, target->process.pid);
}
