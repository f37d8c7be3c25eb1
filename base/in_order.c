#include "base/in_order.h"

#include "base/array.h"
#include "base/os/thread.h"
#include "base/parallel.h"

#include <stdatomic.h>

enum {
    SPINS = 200 * 1000, // Some 100 µs. Most waits are shorter than falling asleep and being woken.
    CACHE_LINE = 128
};

typedef struct {
    _Alignas(CACHE_LINE) atomic_size_t ticket; // Whose turn it is.
} turn;

typedef struct {
    const tl_ordered_work *work;
    tl_os_monitor *monitor; // NULL when there is one thread.
    atomic_size_t next_ticket, sleepers;
    atomic_bool is_exhausted, is_stopped;
    turn taking, committing;
} shared_state;

typedef struct {
    shared_state *shared;
    size_t number;
    tl_os_thread *thread;
} worker;

static void await_turn(shared_state *shared, turn *place, size_t ticket) {
    for (int spin = 0; spin < SPINS; spin++)
        if (place->ticket == ticket) return;
    tl_os_lock(shared->monitor);
    shared->sleepers++;
    while (place->ticket != ticket) tl_os_wait(shared->monitor);
    shared->sleepers--;
    tl_os_unlock(shared->monitor);
}

static void pass_turn(shared_state *shared, turn *place) {
    place->ticket++;
    if (!shared->sleepers) return;
    // Taking the lock waits for a sleeper that has looked at the ticket but is not asleep yet.
    tl_os_lock(shared->monitor);
    tl_os_unlock(shared->monitor);
    tl_os_wake_all(shared->monitor);
}

static void *work_on_pieces(void *context) {
    const worker *self = context;
    shared_state *shared = self->shared;
    const tl_ordered_work *work = shared->work;
    for (;;) {
        size_t ticket = shared->next_ticket++;
        await_turn(shared, &shared->taking, ticket);
        bool has_piece =
            !shared->is_exhausted && !shared->is_stopped && work->take(work->context, self->number);
        if (!has_piece) shared->is_exhausted = true;
        pass_turn(shared, &shared->taking);
        if (!has_piece) return NULL;
        work->prepare(work->context, self->number);
        await_turn(shared, &shared->committing, ticket);
        if (!shared->is_stopped && !work->commit(work->context, self->number)) shared->is_stopped = true;
        pass_turn(shared, &shared->committing);
    }
}

void tl_run_in_order(const tl_ordered_work *work, size_t threads) {
    shared_state shared = {.work = work, .monitor = threads > 1 ? tl_os_new_monitor() : NULL};
    worker workers[TL_MOST_THREADS] = {{.shared = &shared}};
    threads = shared.monitor ? TL_MIN(threads, TL_MOST_THREADS) : 1;
    for (size_t i = 1; i < threads; i++) {
        workers[i] = (worker){.shared = &shared, .number = i};
        workers[i].thread = tl_os_start_thread(work_on_pieces, &workers[i]);
    }
    work_on_pieces(workers);
    for (size_t i = 1; i < threads; i++)
        if (workers[i].thread) tl_os_join(workers[i].thread);
    tl_os_free_monitor(shared.monitor);
}
