#include "analyzer/requests/joining.h"

#include "base/cursor.h"
#include "base/saturate.h"

static const uint32_t ANY_WAITER = TL_NONE;

typedef struct {
    const tl_task_sites *sites;
    size_t last_found;
} site_finder;

typedef struct {
    uint32_t stacks[TL_LONGEST_AWAIT_CHAIN];
    size_t count;
} await_chain;

static void shift_span(int64_t *start, int64_t *end, int64_t by) {
    *start = tl_add_saturating(*start, by);
    *end = tl_add_saturating(*end, by);
}

void tl_shift_request_log(tl_request_log *log, int64_t shift) {
    int64_t by = shift - log->clock_shift;
    log->clock_shift = shift;
    TL_EACH(tl_request, request, &log->requests) shift_span(&request->start, &request->end, by);
    TL_EACH(tl_request_call, call, &log->calls) shift_span(&call->start, &call->end, by);
    TL_EACH(tl_task_wait, wait, &log->task_waits) shift_span(&wait->start, &wait->end, by);
}

// Tasks are numbered as they are made and asked for in about that order, so the search starts at its last
// result.
static size_t first_from(site_finder *finder, uint32_t task, uint32_t waiter) {
    const tl_task_site *sites = finder->sites->items;
    size_t low = finder->last_found, high = low, count = finder->sites->count;
    for (size_t step = 1; low && sites[low - 1].task >= task; step *= 2) low -= TL_MIN(step, low);
    for (size_t step = 1; high < count && sites[high].task <= task; step *= 2)
        high += TL_MIN(step, count - high);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (tl_pair(sites[middle].task, sites[middle].waiter) < tl_pair(task, waiter))
            low = middle + 1;
        else
            high = middle;
    }
    return finder->last_found = low;
}

// NULL if its event was lost, or if any waiter will do and there are several.
static const tl_task_site *find_site(site_finder *finder, uint32_t task, uint32_t waiter) {
    size_t at = first_from(finder, task, waiter == ANY_WAITER ? 0 : waiter), count = finder->sites->count;
    const tl_task_site *sites = finder->sites->items;
    if (at == count || sites[at].task != task) return NULL;
    bool fits =
        waiter == ANY_WAITER ? at + 1 == count || sites[at + 1].task != task : sites[at].waiter == waiter;
    return fits ? &sites[at] : NULL;
}

static void follow_waiters(site_finder *finder, uint32_t task, await_chain *chain) {
    for (const tl_task_site *site = find_site(finder, task, ANY_WAITER);
         site && chain->count < TL_LONGEST_AWAIT_CHAIN; site = find_site(finder, site->waiter, ANY_WAITER))
        chain->stacks[chain->count++] = site->stack;
}

// It ends at an await whose stack is missing, since the next one's line would stand for it.
static void follow_list(site_finder *finder, const tl_interned *pairs, await_chain *chain) {
    for (tl_cursor cursor = tl_cursor_of(pairs->bytes, pairs->size); tl_left(&cursor);) {
        uint32_t task = tl_read_u32(&cursor);
        const tl_task_site *site = find_site(finder, task, tl_read_u32(&cursor));
        if (!site) return;
        chain->stacks[chain->count++] = site->stack;
    }
}

static uint32_t chain_of(tl_arena *arena, site_finder *finder, tl_request_log *log, uint32_t awaits) {
    if (awaits == TL_NONE) return TL_NONE;
    await_chain chain;
    chain.count = 0;
    if (awaits & TL_LISTED_AWAITS)
        follow_list(finder, &log->await_tasks.entries.items[awaits - TL_LISTED_AWAITS], &chain);
    else
        follow_waiters(finder, awaits, &chain);
    return chain.count
               ? tl_intern(arena, &log->await_chains, chain.stacks, chain.count * sizeof *chain.stacks)
               : TL_NONE;
}

static bool join_awaits(tl_arena *arena, const tl_task_sites *sites, tl_request_log *log) {
    site_finder finder = {sites, 0};
    uint32_t *chains = TL_BLOCK(arena, uint32_t, log->runs.count);
    log->await_chains = (tl_intern_table){0};
    for (size_t i = 0; chains && i < log->runs.count; i++)
        chains[i] = chain_of(arena, &finder, log, log->runs.items[i].awaits);
    log->chain_by_run = chains;
    return tl_ok(arena->diag);
}

static bool join_blocking(tl_arena *arena, const tl_task_sites *sites, tl_request_log *log) {
    site_finder finder = {sites, 0};
    if (!log->task_waits.count) return true;
    log->task_waits.items =
        tl_block_copy(arena, log->task_waits.items, log->task_waits.count, sizeof(tl_task_wait));
    if (!log->task_waits.items) return false;
    TL_EACH(tl_task_wait, wait, &log->task_waits) {
        const tl_task_site *site = find_site(&finder, wait->task, wait->thread_id);
        wait->stack = site ? site->stack : TL_NONE;
    }
    return true;
}

bool tl_join_request_logs(tl_arena *arena, const tl_request_log *stackless, const tl_request_log *sites,
                          tl_request_log *joined) {
    tl_request_log log = *stackless;
    if (!join_awaits(arena, &sites->await_sites, &log) || !join_blocking(arena, &sites->blocking_sites, &log))
        return false;
    *joined = log;
    return true;
}
