#include "analyzer/symbolizer/code_map.h"

#include "base/key_sort.h"
#include "base/units.h"

// Another thread may run new code just before its load event is written.
static const int64_t LATE_EVENT_NS = INT64_C(50) * TL_NS_PER_MS;

// How many overlapping places may be looked at: at first, and more with each address.
enum {
    FIRST_STEPS = 50 * 1000 * 1000,
    STEPS_PER_LOOKUP = 500
};

enum {
    STRIDE = 16
};

static int compare_places(const tl_code_range *a, const tl_code_range *b) {
    if (a->start != b->start) return TL_COMPARE(a->start, b->start);
    return a->size != b->size ? TL_COMPARE(a->size, b->size) : TL_COMPARE(!a->name, !b->name);
}

static int compare_ranges(const void *left, const void *right) {
    const tl_code_range *a = *(const tl_code_range *const *)left, *b = *(const tl_code_range *const *)right;
    int order = compare_places(a, b);
    return order ? order : a->time != b->time ? TL_COMPARE(a->time, b->time) : TL_COMPARE(a, b);
}

static int compare_modules(const void *left, const void *right) {
    const tl_module *a = *(const tl_module *const *)left, *b = *(const tl_module *const *)right;
    if (a->id != b->id) return TL_COMPARE(a->id, b->id);
    return a->time != b->time ? TL_COMPARE(a->time, b->time) : TL_COMPARE(a, b);
}

static bool find_places(tl_arena *arena, tl_code_map *map) {
    if (!TL_RESERVE(arena, &map->places, map->range_count) ||
        !TL_RESERVE(arena, &map->starts, map->range_count))
        return false;
    for (uint32_t i = 0; i < map->range_count; i++) {
        const tl_code_range *range = map->ranges[i];
        if (i && !compare_places(map->ranges[i - 1], range)) {
            TL_LAST(&map->places).count++;
            continue;
        }
        tl_code_place place = {range->start, range->start + range->size, i, 1,
                               (uint32_t)map->places.count - 1};
        while (place.outer != TL_NONE && map->places.items[place.outer].end <= place.end)
            place.outer = map->places.items[place.outer].outer;
        if (map->places.count % STRIDE == 0 && !TL_PUSH(arena, &map->some_starts, place.start)) return false;
        if (!TL_PUSH(arena, &map->places, place) || !TL_PUSH(arena, &map->starts, place.start)) return false;
    }
    return true;
}

static uint64_t start_of(const void *range) {
    return (*(const tl_code_range *const *)range)->start;
}

bool tl_map_code_list(tl_arena *arena, const char *capture_name, tl_code_list code,
                      const tl_module_array *modules, tl_code_map *map) {
    *map = (tl_code_map){.capture_name = capture_name,
                         .range_count = code.count,
                         .module_count = modules->count,
                         .diag = arena->diag,
                         .ranges = code.items,
                         .modules = TL_NEW(arena, const tl_module *, modules->count),
                         .spare_steps = FIRST_STEPS};
    if (!map->modules) return false;
    for (size_t i = 0; i < modules->count; i++) map->modules[i] = &modules->items[i];
    tl_sort((void *)map->modules, modules->count, sizeof *map->modules, compare_modules);
    return tl_sort_with_keys(arena, (void *)code.items, code.count, sizeof *code.items, start_of,
                             compare_ranges) &&
           find_places(arena, map);
}

bool tl_code_map_build(tl_arena *arena, const char *capture_name, const tl_code_array *code,
                       const tl_module_array *modules, tl_code_map *map) {
    tl_code_list all = {0};
    TL_EACH(const tl_code_range, range, code) {
        if (!TL_PUSH(arena, &all, range)) return false;
    }
    return tl_map_code_list(arena, capture_name, all, modules, map);
}

// Written so that it compiles without a branch, which would go either way at random.
static size_t starts_up_to(const uint64_t *starts, size_t count, uint64_t address) {
    size_t low = 0;
    if (!count) return 0;
    for (; count > 1; count -= count / 2) low = starts[low + count / 2] <= address ? low + count / 2 : low;
    return low + (starts[low] <= address);
}

static uint32_t places_up_to(const tl_code_map *map, uint64_t address) {
    size_t strides = starts_up_to(map->some_starts.items, map->some_starts.count, address);
    if (!strides) return 0;
    size_t first = (strides - 1) * STRIDE, count = TL_MIN(map->starts.count - first, STRIDE);
    for (size_t i = 0; i < count; i += 2) __builtin_prefetch(&map->places.items[first + i]);
    __builtin_prefetch(&map->ranges[map->places.items[first].first]);
    return (uint32_t)(first + starts_up_to(map->starts.items + first, count, address));
}

static size_t ranges_up_to(const tl_code_range *const *ranges, size_t count, int64_t time) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (ranges[middle]->time <= time)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

// Of two events at one time, that of the inner code counts, or else the later in the file.
static bool wins_tie(const tl_code_range *range, const tl_code_range *other) {
    return range->time == other->time && range->start == other->start && range > other;
}

// Narrows the last event up to the time, and the first after it, with those of one more place.
static void consider(const tl_code_range *const *ranges, size_t count, int64_t time,
                     const tl_code_range **before, const tl_code_range **after) {
    size_t past = ranges_up_to(ranges, count, time);
    const tl_code_range *last = past ? ranges[past - 1] : NULL;
    if (last && (!*before || last->time > (*before)->time || wins_tie(last, *before))) *before = last;
    if (past == count) return;
    const tl_code_range *next = ranges[ranges_up_to(ranges, count, ranges[past]->time) - 1];
    if (!*after || next->time < (*after)->time || wins_tie(next, *after)) *after = next;
}

// Decides from the last event before the time and the first after it.
static const tl_code_range *choose(const tl_code_range *before, const tl_code_range *after, int64_t time,
                                   tl_validity *validity) {
    *validity = (tl_validity){before ? before->time : INT64_MIN, after ? after->time : INT64_MAX};
    if (before && before->change != TL_CODE_UNLOADED) return before;
    if (!after || after->change != TL_CODE_LOADED) return after;
    int64_t early = after->time - LATE_EVENT_NS;
    if (time >= early)
        validity->from = TL_MAX(validity->from, early);
    else
        validity->until = early;
    return time >= early ? after : NULL;
}

const tl_code_range *tl_code_at(tl_code_map *map, uint64_t address, int64_t time, tl_validity *validity) {
    // Each holds an event without names, then one with: a runtime may write both for the same code.
    const tl_code_range *before[2] = {0}, *after[2] = {0};
    map->spare_steps += STEPS_PER_LOOKUP;
    for (uint32_t i = places_up_to(map, address) - 1; i != TL_NONE && tl_ok(map->diag);) {
        const tl_code_place *place = &map->places.items[i];
        const tl_code_range *const *ranges = map->ranges + place->first;
        bool covers = place->end > address, named = ranges[0]->name;
        if (covers) consider(ranges, place->count, time, &before[named], &after[named]);
        i = covers ? i - 1 : place->outer;
        if (--map->spare_steps < 0)
            tl_fail(map->diag, TL_ERROR_LIMIT_EXCEEDED,
                    "%s has thousands of different methods at one address, too many to tell apart. Record a "
                    "shorter capture.",
                    map->capture_name);
    }
    bool named = before[true] || after[true];
    return choose(before[named], after[named], time, validity);
}

// A module is loaded before its methods, and unloaded or listed after them.
const tl_module *tl_module_of(const tl_code_map *map, const tl_code_range *range) {
    size_t low = 0, count = map->module_count;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const tl_module *module = map->modules[middle];
        if (module->id != range->module_id ? module->id < range->module_id : module->time <= range->time)
            low = middle + 1;
        else
            high = middle;
    }
    const tl_module *before =
        low && map->modules[low - 1]->id == range->module_id ? map->modules[low - 1] : NULL;
    const tl_module *after =
        low < count && map->modules[low]->id == range->module_id ? map->modules[low] : NULL;
    return after && (!before || (!before->is_load && !after->is_load)) ? after : before;
}
