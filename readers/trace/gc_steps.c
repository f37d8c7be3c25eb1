#include "readers/trace/gc_steps.h"

#include "base/saturate.h"

#include <string.h>

enum {
    // One thread can ask for a suspension before another has reported its restart.
    MOST_SUSPENSIONS = 8,
    // Twenty allocation events' worth, which chance does not explain.
    LEAST_UNREPORTED_BYTES = 2 << 20,
};

typedef struct {
    uint64_t thread_id;
    int64_t start;
    bool for_background;
} suspension;

typedef struct {
    tl_arena *arena;
    tl_gc_log *log;
    suspension suspensions[MOST_SUSPENSIONS]; // The oldest first.
    size_t suspension_count;
    uint32_t blocking, background, ended; // Collections: the two that can be running, and the last to end.
    uint32_t last_background;             // The server GC gives its history only after its end.
    uint32_t first_unpaused;              // Those from here on began after the last restart.
    int64_t restarted;
    uint64_t requester; // Of the collection that is about to start.
    uint32_t requester_stack;
    TL_ARRAY(tl_gc_history) histories; // By collection, summed over the heaps.
} replay;

static int compare_steps(const void *left, const void *right) {
    const tl_gc_step *a = left, *b = right;
    return a->time != b->time ? TL_COMPARE(a->time, b->time) : TL_COMPARE(a->position, b->position);
}

static void add_measure(int64_t *sum, int64_t amount) {
    *sum = tl_add_saturating(TL_MAX(*sum, 0), amount);
}

static suspension take_suspension(replay *r, size_t index) {
    suspension taken = r->suspensions[index];
    memmove(r->suspensions + index, r->suspensions + index + 1,
            (--r->suspension_count - index) * sizeof taken);
    return taken;
}

static size_t suspension_of(const replay *r, uint64_t thread_id) {
    size_t index = 0;
    while (index < r->suspension_count && r->suspensions[index].thread_id != thread_id) index++;
    return index;
}

static void suspend(replay *r, const tl_gc_step *step) {
    // An earlier one by this thread has lost its restart.
    size_t stale = suspension_of(r, step->thread_id);
    if (stale < r->suspension_count || stale == MOST_SUSPENSIONS)
        take_suspension(r, stale % MOST_SUSPENSIONS);
    r->suspensions[r->suspension_count++] =
        (suspension){step->thread_id, step->time, step->kind == TL_GC_STEP_SUSPEND_FOR_BACKGROUND};
}

// A background collection may begin with a young one in the same pause. Each then gets its part of it.
static uint32_t share_pause(replay *r, uint32_t first, int64_t start, int64_t end) {
    tl_collection *collections = r->log->collections.items;
    uint32_t count = (uint32_t)r->log->collections.count;
    while (first < count && collections[first].start < start) first++;
    for (uint32_t i = first; i < count; i++) {
        int64_t until = i + 1 < count ? collections[i + 1].start : end;
        add_measure(&collections[i].pause, until - start);
        start = until;
    }
    return first < count ? count - 1 : TL_NONE;
}

static bool restart(replay *r, const tl_gc_step *step) {
    if (!r->suspension_count) return true;
    // A background collection's own thread ends the pause that another thread began for it.
    size_t own = suspension_of(r, step->thread_id);
    suspension ended = take_suspension(r, own < r->suspension_count ? own : 0);
    int64_t start = TL_MAX(ended.start, r->restarted);
    tl_gc_pause pause = {start, step->time - start, share_pause(r, r->first_unpaused, start, step->time)};
    if (pause.collection == TL_NONE && ended.for_background && r->background != TL_NONE)
        add_measure(&r->log->collections.items[pause.collection = r->background].pause, pause.duration);
    r->first_unpaused = (uint32_t)r->log->collections.count;
    r->restarted = step->time;
    r->blocking = TL_NONE;
    return TL_PUSH(r->arena, &r->log->pauses, pause);
}

static bool start_collection(replay *r, const tl_gc_step *step) {
    const int64_t unknown = TL_NOT_MEASURED;
    tl_collection collection = {.number = step->collection.number,
                                .generation = step->collection.generation,
                                .reason = step->collection.reason,
                                .kind = step->collection.kind,
                                .start = step->time,
                                .end = r->log->duration,
                                .requester = r->requester,
                                .requester_stack = r->requester_stack,
                                .free_bytes = unknown,
                                .committed_before = unknown,
                                .pause = unknown,
                                .bytes_before = unknown,
                                .bytes_after = unknown,
                                .bytes_promoted = unknown,
                                .area_bytes = {unknown, unknown, unknown, unknown, unknown}};
    *(collection.kind == TL_GC_BACKGROUND ? &r->background : &r->blocking) =
        (uint32_t)r->log->collections.count;
    r->last_background = r->background;
    r->requester = 0;
    return TL_PUSH(r->arena, &r->log->collections, collection) &&
           TL_PUSH(r->arena, &r->histories, (tl_gc_history){0});
}

static void end_collection(replay *r, const tl_gc_step *step) {
    uint32_t *running[] = {&r->blocking, &r->background};
    r->ended = TL_NONE;
    for (size_t i = 0; i < TL_COUNT_OF(running) && r->ended == TL_NONE; i++) {
        if (*running[i] == TL_NONE) continue;
        tl_collection *collection = &r->log->collections.items[*running[i]];
        if (collection->number != step->collection.number) continue;
        collection->finished = true;
        collection->end = step->time;
        collection->generation = step->collection.generation;
        // One that was announced as background is done at once when no thread is ready to run it.
        if (collection->kind == TL_GC_BACKGROUND && *running[i] >= r->first_unpaused &&
            suspension_of(r, step->thread_id) < r->suspension_count)
            collection->kind = TL_GC_BLOCKING;
        r->ended = *running[i];
        *running[i] = TL_NONE;
    }
}

static void add_totals(replay *r, const tl_gc_totals *totals) {
    if (r->ended == TL_NONE) return;
    tl_collection *collection = &r->log->collections.items[r->ended];
    for (size_t area = 0; area < TL_HEAP_AREAS; area++) {
        collection->area_bytes[area] = totals->area_bytes[area];
        add_measure(&collection->bytes_after, TL_MAX(totals->area_bytes[area], 0));
    }
    collection->bytes_promoted = totals->promoted;
    r->ended = TL_NONE;
}

static void add_history(replay *r, const tl_gc_history *history) {
    uint32_t running = r->blocking != TL_NONE ? r->blocking : r->last_background;
    if (running == TL_NONE) return;
    add_measure(&r->log->collections.items[running].bytes_before, history->bytes_before);
    add_measure(&r->log->collections.items[running].free_bytes, history->free_after);
    for (size_t area = 0; area < TL_HEAP_AREAS; area++) {
        add_measure(&r->histories.items[running].objects_before[area], history->objects_before[area]);
        add_measure(&r->histories.items[running].objects_after[area], history->objects_after[area]);
    }
}

static void add_committed(replay *r, int64_t bytes) {
    if (!r->log->collections.count) return;
    tl_collection *latest = &TL_LAST(&r->log->collections);
    if (latest->committed_before == TL_NOT_MEASURED && !latest->finished) latest->committed_before = bytes;
}

// New objects go to generation 0 or to the large or pinned heap, so what those gain between collections is
// what was allocated. A background collection frees while the program allocates, which hides some large
// objects.
static int64_t growth_between(const replay *r, size_t earlier, size_t later) {
    static const size_t areas[] = {0, TL_LARGE_OBJECT_HEAP, TL_PINNED_OBJECT_HEAP};
    const tl_collection *collections = r->log->collections.items;
    const tl_gc_history *then = &r->histories.items[earlier], *now = &r->histories.items[later];
    int64_t growth = TL_NOT_MEASURED;
    if (collections[earlier].bytes_before == TL_NOT_MEASURED ||
        collections[later].bytes_before == TL_NOT_MEASURED)
        return growth;
    for (const size_t *area = areas; area < areas + TL_COUNT_OF(areas); area++)
        add_measure(&growth, TL_MAX(now->objects_before[*area] - then->objects_after[*area], 0));
    return growth;
}

// The runtime can leave out allocation events without counting them as lost. The heap's growth shows that,
// and stands in for the events where there are none at all.
static void measure_growth(const replay *r, const tl_allocated_array *events) {
    tl_gc_log *log = r->log;
    const tl_collection *collections = log->collections.items;
    size_t previous = SIZE_MAX, next_event = 0;
    for (size_t i = 0; i < log->collections.count; i++) {
        if (collections[i].kind == TL_GC_BACKGROUND) continue;
        int64_t growth = previous == SIZE_MAX ? TL_NOT_MEASURED : growth_between(r, previous, i),
                reported = 0;
        for (; next_event < events->count && events->items[next_event].time <= collections[i].start;
             next_event++)
            add_measure(&reported, events->items[next_event].bytes);
        if (events->count && reported < growth / 2 && growth - reported > LEAST_UNREPORTED_BYTES) {
            add_measure(&log->unreported_bytes, growth - reported);
        } else if (!events->count && growth != TL_NOT_MEASURED) {
            add_measure(&log->allocated_bytes, growth);
            log->allocation_span += collections[i].start - collections[previous].start;
            log->allocation_source = TL_ALLOCATION_HEAP_SIZES;
        }
        previous = i;
    }
}

static int compare_allocated(const void *left, const void *right) {
    const tl_allocated *a = left, *b = right;
    return a->time != b->time ? TL_COMPARE(a->time, b->time) : TL_COMPARE(a->bytes, b->bytes);
}

static bool apply(replay *r, const tl_gc_step *step) {
    switch (step->kind) {
    case TL_GC_STEP_SUSPEND:
    case TL_GC_STEP_SUSPEND_FOR_BACKGROUND: suspend(r, step); break;
    case TL_GC_STEP_RESTART: return restart(r, step);
    case TL_GC_STEP_REQUEST:
        r->requester = step->thread_id;
        r->requester_stack = step->requester_stack;
        break;
    case TL_GC_STEP_COMMITTED: add_committed(r, step->committed_bytes); break;
    case TL_GC_STEP_START: return start_collection(r, step);
    case TL_GC_STEP_END: end_collection(r, step); break;
    case TL_GC_STEP_TOTALS: add_totals(r, &step->totals); break;
    case TL_GC_STEP_HISTORY: add_history(r, &step->history); break;
    }
    return true;
}

bool tl_replay_gc_steps(tl_arena *arena, tl_gc_step_array *steps, tl_allocated_array *allocations,
                        tl_gc_log *log) {
    replay r = {.arena = arena,
                .log = log,
                .blocking = TL_NONE,
                .background = TL_NONE,
                .ended = TL_NONE,
                .last_background = TL_NONE};
    bool ok = true;
    TL_SORT(steps, compare_steps);
    for (size_t i = 0; ok && i < steps->count; i++) ok = apply(&r, &steps->items[i]);
    TL_SORT(allocations, compare_allocated);
    if (ok) measure_growth(&r, allocations);
    TL_RELEASE(arena, &r.histories);
    return ok;
}
