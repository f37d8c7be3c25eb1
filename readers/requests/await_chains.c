// Finds what a request awaited before each of its runs. Of the awaits that are open then, the one that ends
// first is what lets it go on. Its callers are the awaits of its method's task, of theirs, and so on.
#include "base/units.h"
#include "readers/requests/reader.h"

enum {
    MOST_OPEN = 128,
    LONGEST_RETURN = 5000,             // In nanoseconds. Too short for another request to have run.
    LONGEST_RESUMPTION = TL_NS_PER_MS, // From the end of an await to the run that it starts.
};

typedef struct {
    const tl_await *items[MOST_OPEN];
    size_t count;
} open_awaits;

typedef struct {
    const tl_await *awaits[TL_LONGEST_AWAIT_CHAIN];
    size_t count;
} await_chain;

// Of two that end together, the inner one began first.
static size_t first_to_end(const open_awaits *open) {
    size_t first = 0;
    for (size_t i = 1; i < open->count; i++) {
        const tl_await *await = open->items[i], *best = open->items[first];
        if (await->end < best->end || (await->end == best->end && await->start < best->start)) first = i;
    }
    return first;
}

// The awaits that end last are those around the others, so they are the ones to keep.
static void add_open(open_awaits *open, const tl_await *await) {
    open->items[open->count < MOST_OPEN ? open->count++ : first_to_end(open)] = await;
}

static const tl_await *take(open_awaits *open, size_t index) {
    const tl_await *taken = open->items[index];
    open->items[index] = open->items[--open->count];
    return taken;
}

static const tl_await *take_caller(open_awaits *open, const tl_await *await) {
    for (size_t i = 0; i < open->count; i++)
        if (open->items[i]->task == await->waiter) return take(open, i);
    return NULL;
}

static const tl_await *take_callee(open_awaits *open, const tl_await *await) {
    for (size_t i = 0; i < open->count; i++)
        if (open->items[i]->waiter == await->task) return take(open, i);
    return NULL;
}

// Task.WhenAll and the like break the links. The chain then goes on with the awaits that lead to the one
// that ends last, since that is around all the others.
static void add_outermost(open_awaits *open, const tl_await *top, await_chain *chain) {
    size_t last = 0, first_added = chain->count;
    for (size_t i = 1; i < open->count; i++)
        if (open->items[i]->end > open->items[last]->end) last = i;
    if (!open->count || open->items[last]->end <= top->end) return;
    for (const tl_await *await = take(open, last); await && chain->count < TL_LONGEST_AWAIT_CHAIN;
         await = take_callee(open, await))
        chain->awaits[chain->count++] = await;
    for (size_t low = first_added, high = chain->count; low + 1 < high; low++, high--) {
        const tl_await *inner = chain->awaits[high - 1];
        chain->awaits[high - 1] = chain->awaits[low];
        chain->awaits[low] = inner;
    }
}

static uint32_t describe_by_stacks(tl_request_reader *reader, const await_chain *chain) {
    uint32_t stacks[TL_LONGEST_AWAIT_CHAIN];
    for (size_t i = 0; i < chain->count; i++) stacks[i] = chain->awaits[i]->stack;
    return tl_intern(reader->arena, &reader->log->await_chains, stacks, chain->count * sizeof *stacks);
}

static bool follows_from_first_task(const await_chain *chain) {
    for (size_t i = 0; i < chain->count; i++)
        if (chain->awaits[i]->is_shared || (i && chain->awaits[i]->task != chain->awaits[i - 1]->waiter))
            return false;
    return chain->awaits[0]->task < TL_LISTED_AWAITS;
}

static uint32_t describe_by_tasks(tl_request_reader *reader, const await_chain *chain) {
    if (follows_from_first_task(chain)) return chain->awaits[0]->task;
    uint32_t pairs[TL_LONGEST_AWAIT_CHAIN][2];
    for (size_t i = 0; i < chain->count; i++) {
        pairs[i][0] = chain->awaits[i]->task;
        pairs[i][1] = chain->awaits[i]->waiter;
    }
    return TL_LISTED_AWAITS |
           tl_intern(reader->arena, &reader->log->await_tasks, pairs, chain->count * sizeof *pairs);
}

static uint32_t describe_chain(tl_request_reader *reader, const open_awaits *open) {
    if (!open->count) return TL_NONE;
    open_awaits left;
    left.count = open->count;
    for (size_t i = 0; i < open->count; i++) left.items[i] = open->items[i];
    await_chain chain = {.count = 0};
    const tl_await *top = take(&left, first_to_end(&left));
    for (const tl_await *await = top; await && chain.count < TL_LONGEST_AWAIT_CHAIN;
         await = take_caller(&left, await)) {
        chain.awaits[chain.count++] = await;
        top = await;
    }
    add_outermost(&left, top, &chain);
    return (reader->log->lacks_stacks ? describe_by_tasks : describe_by_stacks)(reader, &chain);
}

static int compare_awaits(const void *left, const void *right) {
    const tl_await *a = left, *b = right;
    return a->start != b->start ? TL_COMPARE(a->start, b->start) : TL_COMPARE(a->task, b->task);
}

// How many of the ordered runs have started by that time.
static size_t runs_started_by(const tl_request_run *runs, size_t count, int64_t time) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (runs[middle].start <= time)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

// Those who await one task take turns to go on. This request's turn came when it next ran.
static int64_t end_of_shared(const tl_open_request *request, const tl_await *await) {
    const tl_request_run *runs = request->runs.items;
    size_t started = runs_started_by(runs, request->runs.count, await->end);
    bool is_running = started && runs[started - 1].end > await->end;
    return is_running || started == request->runs.count ? await->end : runs[started].start;
}

// A request did not wait for what outlasted it.
static void keep_ordered_awaits(tl_open_request *request) {
    size_t kept = 0;
    bool is_ordered = true;
    TL_EACH(tl_await, await, &request->awaits) {
        // The others' turns may come only after a sequence point, and so not be known yet.
        int64_t resumed = end_of_shared(request, await);
        await->is_shared |= resumed - await->end > LONGEST_RESUMPTION;
        if (await->is_shared) await->end = resumed;
        if (request->has_ended && await->end > request->end) continue;
        is_ordered &= !kept || request->awaits.items[kept - 1].start <= await->start;
        request->awaits.items[kept++] = *await;
    }
    request->awaits.count = kept;
    if (!is_ordered) TL_SORT(&request->awaits, compare_awaits);
}

// When an async method returns, its caller goes on at once, and the thread leaves the request for that
// instant. Unless an await has begun in between, such runs are one: the first one's chain has the callers
// too.
static void join_resumed_runs(tl_open_request *request) {
    const tl_await *awaits = request->awaits.items;
    size_t kept = 0, next = 0;
    TL_EACH(const tl_request_run, run, &request->runs) {
        tl_request_run *last = kept ? &request->runs.items[kept - 1] : NULL;
        while (last && next < request->awaits.count && awaits[next].start < last->start) next++;
        bool has_awaited = next < request->awaits.count && awaits[next].start <= run->start;
        if (last && last->thread_id == run->thread_id && !has_awaited &&
            run->start - last->end <= LONGEST_RETURN)
            last->end = TL_MAX(last->end, run->end);
        else
            request->runs.items[kept++] = *run;
    }
    request->runs.count = kept;
}

// An await ends just before the run that it starts, so the middle of the gap is the time to look at.
bool tl_find_await_chains(tl_request_reader *reader, tl_open_request *request) {
    keep_ordered_awaits(request);
    join_resumed_runs(request);
    open_awaits open;
    open.count = 0;
    size_t next = 0;
    int64_t busy_until = request->start;
    TL_EACH(tl_request_run, run, &request->runs) {
        int64_t time = run->start - TL_MAX(run->start - busy_until, 0) / 2;
        for (size_t i = open.count; i-- > 0;)
            if (open.items[i]->end <= time) take(&open, i);
        for (; next < request->awaits.count && request->awaits.items[next].start <= time; next++)
            if (request->awaits.items[next].end > time) add_open(&open, &request->awaits.items[next]);
        if (open.count && (run->awaits = describe_chain(reader, &open)) == TL_NONE) return false;
        busy_until = TL_MAX(busy_until, run->end);
    }
    return true;
}
