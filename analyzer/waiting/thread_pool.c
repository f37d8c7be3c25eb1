#include "analyzer/waiting/thread_pool.h"

#include "analyzer/waiting/work_items.h"
#include "base/units.h"

enum {
    // A worker that is seen this soon was there before the recording.
    FIRST_MOMENTS = 20 * TL_NS_PER_MS,
    // A healthy pool fills up within a few milliseconds, and a starved one adds two threads a second or more.
    LEAST_STARVATION = 250 * TL_NS_PER_MS,
    LEAST_THREADS_ADDED = 2,
    NOTABLE_DELAY = 100 * TL_NS_PER_MS,
};

// In the order in which changes of one time apply.
typedef enum {
    GROWTH, // The pool adds a thread.
    WORKERS,
    PARKED,
    BLOCKED,
    COUNTERS
} counter;

typedef struct {
    int64_t time;
    counter what;
    int by;
} change;

typedef struct {
    tl_arena *scratch;
    TL_ARRAY(change) changes;
    tl_map life_by_thread;
    TL_ARRAY(tl_time_span) lives;
} pool_history;

static bool count_during(pool_history *history, counter what, int64_t start, int64_t end) {
    return TL_PUSH(history->scratch, &history->changes, (change){start, what, 1}) &&
           TL_PUSH(history->scratch, &history->changes, (change){end, what, -1});
}

// Not every stack of a worker shows that it is one.
static bool find_workers(pool_history *history, const tl_thread_spans *spans) {
    TL_EACH(const tl_thread_span, span, &spans->list) {
        if (span->is_of_pool && tl_map_get(&history->life_by_thread, span->thread_id) == TL_NONE &&
            !(tl_map_put(history->scratch, &history->life_by_thread, span->thread_id,
                         (uint32_t)history->lives.count) &&
              TL_PUSH(history->scratch, &history->lives, (tl_time_span){span->start, span->end})))
            return false;
    }
    return true;
}

static bool add_waits(pool_history *history, const tl_thread_spans *spans) {
    TL_EACH(const tl_thread_span, span, &spans->list) {
        uint32_t worker = tl_map_get(&history->life_by_thread, span->thread_id);
        if (worker == TL_NONE) continue;
        tl_time_span *life = &history->lives.items[worker];
        *life = (tl_time_span){TL_MIN(life->start, span->start), TL_MAX(life->end, span->end)};
        if ((span->kind == TL_SPAN_PARKED || (span->kind == TL_SPAN_BLOCKED && !span->is_for_runtime)) &&
            !count_during(history, span->kind == TL_SPAN_PARKED ? PARKED : BLOCKED, span->start, span->end))
            return false;
    }
    return true;
}

static bool add_growth(pool_history *history, int64_t time) {
    return TL_PUSH(history->scratch, &history->changes, (change){time, GROWTH, 1});
}

// Where only waits are seen, a worker's first is not its start. Then the pool's own events tell of growth.
static bool add_lives(pool_history *history, const tl_trace *trace, bool are_whole, tl_thread_pool *pool) {
    int64_t first = trace->ticks.count ? trace->ticks.items[0] : 0;
    TL_EACH(const tl_time_span, life, &history->lives) {
        bool is_new = life->start - FIRST_MOMENTS > first;
        pool->threads_at_first += !is_new;
        if (!count_during(history, WORKERS, life->start, life->end) ||
            (are_whole && is_new && !add_growth(history, life->start)))
            return false;
    }
    uint32_t threads = 0;
    TL_EACH(const tl_pool_adjustment, adjustment, &trace->pool_adjustments) {
        bool has_grown = adjustment->is_for_blocking && adjustment->threads > threads;
        if (!are_whole && has_grown && !add_growth(history, adjustment->time)) return false;
        threads = adjustment->threads;
    }
    return true;
}

static int compare_changes(const void *left, const void *right) {
    const change *a = left, *b = right;
    if (a->time != b->time) return TL_COMPARE(a->time, b->time);
    return a->what != b->what ? TL_COMPARE(a->what, b->what) : TL_COMPARE(a->by, b->by);
}

static bool is_exhausted(const int64_t *counts) {
    return !counts[PARKED] && counts[BLOCKED] >= 2 && 2 * counts[BLOCKED] > counts[WORKERS];
}

static void follow_changes(pool_history *history, tl_thread_pool *pool) {
    int64_t counts[COUNTERS] = {0}, time = 0;
    TL_SORT(&history->changes, compare_changes);
    TL_EACH(const change, next, &history->changes) {
        if (is_exhausted(counts)) {
            pool->exhausted += next->time - time;
            pool->threads_added += next->what == GROWTH;
        }
        time = next->time;
        counts[next->what] += next->by;
        pool->most_threads = TL_MAX(pool->most_threads, (uint32_t)counts[WORKERS]);
    }
}

static bool measure_queue(tl_arena *scratch, const tl_trace *trace, tl_thread_pool *pool) {
    tl_work_items items;
    tl_i64_array delays = {0};
    if (!tl_list_work_items(scratch, trace, &items)) return false;
    TL_EACH(const tl_work_item, item, &items) {
        if (!TL_PUSH(scratch, &delays, item->dequeued - item->enqueued)) return false;
    }
    if (!(pool->work_items = delays.count)) return true;
    TL_SORT(&delays, tl_compare_i64);
    pool->median_delay = delays.items[(delays.count - 1) / 2];
    pool->p99_delay = delays.items[(delays.count * 99 - 1) / 100];
    pool->longest_delay = TL_LAST(&delays);
    return true;
}

bool tl_assess_thread_pool(tl_arena *scratch, const tl_trace *trace, const tl_thread_spans *spans,
                           tl_thread_pool *pool) {
    pool_history history = {.scratch = scratch};
    *pool = (tl_thread_pool){.sees_growth = spans->sees_parked_threads || trace->pool_adjustments.count};
    if (!find_workers(&history, spans) || !add_waits(&history, spans) ||
        !add_lives(&history, trace, spans->sees_parked_threads, pool) || !measure_queue(scratch, trace, pool))
        return false;
    follow_changes(&history, pool);
    bool had_queue = pool->threads_added >= LEAST_THREADS_ADDED || pool->p99_delay >= NOTABLE_DELAY;
    pool->is_starved = pool->exhausted >= LEAST_STARVATION && had_queue;
    return true;
}
