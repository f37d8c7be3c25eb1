#include "recorder/kernel/switches.h"

#include "base/os/time.h"
#include "base/units.h"

enum {
    // A switch costs the program about 3 µs to report, and 7 µs more with its stack. So these are some 2% of
    // a core.
    RECORDS_PER_SECOND = 5000,
    STACKS_PER_SECOND = 1000,
    // These are in time at the full rate: how much credit can be saved up, and how much ends a pause.
    MOST_SAVED = 2 * TL_NS_PER_SECOND,
    ENOUGH_TO_RESUME = TL_NS_PER_SECOND / 2,
};

static void open_source(tl_switches *switches, const tl_rings *timers, tl_ring_source kind,
                        int64_t per_second, tl_switch_source *source) {
    *source = (tl_switch_source){
        .per_second = per_second, .credit = per_second * MOST_SAVED, .updated = tl_os_monotonic_ns()};
    source->is_open = tl_open_switch_rings(&switches->arena, timers, kind, &source->rings);
    if (!source->is_open) tl_close_rings(&source->rings);
}

void tl_open_switches(const tl_rings *timers, tl_switches *switches) {
    switches->arena = tl_arena_new(&switches->refusal);
    open_source(switches, timers, TL_FROM_SWITCHES, RECORDS_PER_SECOND, &switches->records);
    if (switches->records.is_open)
        open_source(switches, timers, TL_FROM_SWITCH_STACKS, STACKS_PER_SECOND, &switches->stacks);
}

void tl_close_switches(tl_switches *switches) {
    if (switches->records.is_open) tl_close_rings(&switches->records.rings);
    if (switches->stacks.is_open) tl_close_rings(&switches->stacks.rings);
    tl_arena_free(&switches->arena);
    tl_diag_free(&switches->refusal);
}

bool tl_charge_switches(tl_switch_source *source, int64_t count, int64_t now) {
    if (!source->is_open) return false;
    source->credit += TL_MIN(now - source->updated, MOST_SAVED) * source->per_second;
    source->credit = TL_MIN(source->credit, source->per_second * MOST_SAVED);
    source->updated = now;
    if (!source->is_paused) source->credit -= count * TL_NS_PER_SECOND;
    bool pauses = source->credit < (source->is_paused ? source->per_second * ENOUGH_TO_RESUME : 0);
    if (pauses == source->is_paused) return false;
    tl_pause_rings(&source->rings, source->is_paused = pauses);
    return true;
}
