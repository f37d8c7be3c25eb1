#include "base/parallel.h"

#include "base/array.h"
#include "base/os/thread.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
    tl_part_work work;
    void *context;
    size_t count;
    atomic_size_t next;
} part_queue;

typedef struct {
    part_queue *queue;
    tl_diag diag;
    tl_arena arena;
    size_t failed_part; // SIZE_MAX if none did.
    tl_os_thread *thread;
} worker;

size_t tl_thread_count(const tl_diag *diag) {
    size_t wanted = diag->threads ? diag->threads : tl_os_core_count();
    return TL_MIN(wanted, TL_MOST_THREADS);
}

size_t tl_part_count(const tl_diag *diag, size_t items, size_t least) {
    if (items / least < 2) return 1;
    size_t threads = tl_thread_count(diag);
    return TL_MIN(items / least, threads);
}

static void *take_parts(void *context) {
    worker *self = context;
    part_queue *queue = self->queue;
    for (size_t part; (part = atomic_fetch_add(&queue->next, 1)) < queue->count;) {
        if (queue->work(queue->context, part, &self->arena)) continue;
        self->failed_part = part;
        queue->next = queue->count;
    }
    return NULL;
}

static bool collect(tl_arena *arena, worker *workers, size_t count) {
    const worker *first_failed = workers;
    for (worker *each = workers; each < workers + count; each++) {
        if (each->thread) tl_os_join(each->thread);
        if (each->failed_part < first_failed->failed_part) first_failed = each;
        tl_arena_adopt(arena, &each->arena);
        tl_diag_free(&each->diag);
    }
    if (!tl_ok(&first_failed->diag))
        tl_fail(arena->diag, first_failed->diag.error, "%s", first_failed->diag.message);
    return first_failed->failed_part == SIZE_MAX;
}

bool tl_run_parts(tl_arena *arena, size_t count, tl_part_work work, void *context) {
    size_t threads = count > 1 ? tl_thread_count(arena->diag) : 1;
    threads = TL_MAX(TL_MIN(threads, count), 1);
    part_queue queue = {.work = work, .context = context, .count = count};
    worker *workers = malloc(threads * sizeof *workers);
    if (!workers) return tl_out_of_memory(arena->diag);
    for (size_t i = 0; i < threads; i++) {
        workers[i] = (worker){.queue = &queue, .diag.threads = 1, .failed_part = SIZE_MAX};
        workers[i].arena = tl_arena_new(&workers[i].diag);
        if (i) workers[i].thread = tl_os_start_thread(take_parts, &workers[i]);
    }
    // The front end expects these calls on its own thread, which is the first worker.
    workers->diag.on_progress = arena->diag->on_progress;
    workers->diag.is_cancelled = arena->diag->is_cancelled;
    workers->diag.progress_context = arena->diag->progress_context;
    take_parts(workers);
    bool ok = collect(arena, workers, threads);
    free(workers);
    return ok;
}
