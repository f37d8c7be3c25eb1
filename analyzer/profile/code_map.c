#include "analyzer/profile/code_map.h"

#include "base/units.h"

// Another thread may run new code just before its load event is written.
static const int64_t LATE_EVENT_NS = INT64_C(50) * TL_NS_PER_MS;

static int compare_entries(const void *left, const void *right) {
    const tl_code_entry *a = left, *b = right;
    return a->start != b->start ? TL_COMPARE(a->start, b->start) : TL_COMPARE(a->range, b->range);
}

bool tl_code_map_build(tl_arena *arena, const tl_trace *trace, tl_code_map *map) {
    *map = (tl_code_map){.trace = trace, .next_module = TL_NEW(arena, uint32_t, trace->modules.count)};
    if (!map->next_module || !TL_RESERVE(arena, &map->entries, trace->code.count)) return false;
    TL_EACH(const tl_code_range, range, &trace->code) {
        map->entries.items[map->entries.count++] = (tl_code_entry){.start = range->start, .range = range};
    }
    TL_SORT(&map->entries, compare_entries);
    uint64_t reach = 0;
    TL_EACH(tl_code_entry, entry, &map->entries) {
        entry->reach = reach = TL_MAX(reach, entry->start + entry->range->size);
    }
    for (uint32_t i = 0; i < trace->modules.count; i++) {
        uint32_t *first = tl_map_at(arena, &map->first_module, trace->modules.items[i].id);
        if (!first) return false;
        map->next_module[i] = *first;
        *first = i;
    }
    return true;
}

static size_t entries_up_to(const tl_code_map *map, uint64_t address) {
    size_t low = 0;
    for (size_t high = map->entries.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (map->entries.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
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

const tl_code_range *tl_code_at(const tl_code_map *map, uint64_t address, int64_t time,
                                tl_validity *validity) {
    // Each holds an event without names, then one with: a runtime may write both for the same code.
    const tl_code_range *before[2] = {0}, *after[2] = {0};
    for (size_t i = entries_up_to(map, address); i-- > 0 && map->entries.items[i].reach > address;) {
        const tl_code_range *range = map->entries.items[i].range;
        if (address - range->start >= range->size) continue;
        bool named = range->name;
        if (range->time > time) {
            if (!after[named] || range->time < after[named]->time) after[named] = range;
        } else if (!before[named] || range->time > before[named]->time) {
            before[named] = range;
        }
    }
    bool named = before[true] || after[true];
    return choose(before[named], after[named], time, validity);
}

// A module is loaded before its methods, and unloaded or listed after them.
const tl_module *tl_module_of(const tl_code_map *map, const tl_code_range *range) {
    const tl_module *before = NULL, *after = NULL;
    for (uint32_t i = tl_map_get(&map->first_module, range->module_id); i != TL_NONE;
         i = map->next_module[i]) {
        const tl_module *module = &map->trace->modules.items[i];
        if (module->time > range->time) {
            if (!after || module->time < after->time) after = module;
        } else if (!before || module->time > before->time) {
            before = module;
        }
    }
    return after && (!before || (!before->is_load && !after->is_load)) ? after : before;
}
