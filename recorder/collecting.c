#include "recorder/collecting.h"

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

static tl_session *listen_to_loader(tl_diag *diag, const tl_target *target, tl_session_plan plan) {
    uint64_t keywords = TL_KEYWORD_LOADER | (plan.collects ? TL_KEYWORD_HEAP_COLLECT : 0);
    tl_provider_config provider = {
        .name = TL_RUNTIME_PROVIDER, .keywords = keywords, .level = TL_LEVEL_INFORMATIONAL};
    tl_session_config config = {&provider, 1, TL_SMALL_BUFFER_MB, .rundown = TL_RUNDOWN_NONE};
    return tl_ok(diag) ? tl_start_session(diag, target, &config, plan) : NULL;
}

static bool end_after(tl_diag *diag, tl_session *session, int watch_ms, tl_session_progress *progress) {
    *progress = (tl_session_progress){0};
    if (!session) return false;
    tl_os_sleep_ms(watch_ms);
    bool ok = tl_stop_session(diag, session);
    *progress = tl_session_peek(session);
    return tl_close_session(diag, session, true) && ok;
}

bool tl_collect(tl_diag *diag, const tl_target *target, int64_t work, int watch_ms,
                tl_session_progress *progress) {
    tl_session *session = listen_to_loader(diag, target, (tl_session_plan){.work = work, .collects = true});
    return end_after(diag, session, watch_ms, progress);
}

static bool is_quiet(const tl_session_progress *progress) {
    return !progress->unloaded_assemblies && !progress->lost_events;
}

static bool collects_quietly(const collector *self, int watch_ms) {
    tl_session_progress progress;
    bool ok = tl_collect(self->diag, self->target, self->work, watch_ms, &progress);
    *self->pause += progress.start_work + progress.stop_work;
    return ok && is_quiet(&progress);
}

// The second collection finds what was let go during the watch. Before .NET 10 a session also collects as
// it stops, too late to hear what that unloads, so another session listens throughout.
static bool stays_quiet(const collector *self, int watch_ms) {
    tl_session *throughout =
        listen_to_loader(self->diag, self->target, (tl_session_plan){.work = self->work});
    bool quiet = collects_quietly(self, watch_ms) && collects_quietly(self, FINALIZER_MS);
    tl_session_progress progress;
    return end_after(self->diag, throughout, FINALIZER_MS, &progress) && is_quiet(&progress) && quiet;
}

bool tl_finish_unloading(tl_diag *diag, const tl_target *target, int64_t work, bool insist, int64_t *pause) {
    const collector self = {diag, target, work, pause};
    int watch_ms = SHORT_WATCH_MS, collections = 0;
    for (; collections < MOST_COLLECTIONS && !collects_quietly(&self, FINALIZER_MS); collections++)
        watch_ms = LONG_WATCH_MS;
    if (insist) return tl_ok(diag);
    // A context that was dropped without Unload() goes one collection late, so there is a second try.
    for (int tries = 0; collections < MOST_COLLECTIONS && tries < 2; tries++, watch_ms = LONG_WATCH_MS)
        if (stays_quiet(&self, watch_ms)) return true;
    return TL_FAIL(diag, keeps_unloading, target->process.pid);
}
