#include "analyzer/symbolizer/il_maps.h"

enum {
    JITTED = 0x8,        // A method's flag. Precompiled code has no map.
    MOST_ENTRIES = 7000, // The runtime cuts a map here.
    PROLOG = -2,
    IL_BIAS = 3 // Added to IL offsets, so that a real one sorts after the others at its native offset.
};

static int compare_keys(const tl_il_map *a, const tl_il_map *b) {
    if (a->method_id != b->method_id) return TL_COMPARE(a->method_id, b->method_id);
    return TL_COMPARE(a->rejit_id, b->rejit_id);
}

static int compare_maps(const void *left, const void *right) {
    const tl_il_map *a = *(const tl_il_map *const *)left, *b = *(const tl_il_map *const *)right;
    int order = compare_keys(a, b);
    return order ? order : a->time != b->time ? TL_COMPARE(a->time, b->time) : TL_COMPARE(a, b);
}

static bool sort_maps(tl_il_map_index *index) {
    size_t count = index->trace->il_maps.count;
    if (!(index->sorted = TL_NEW(index->arena, const tl_il_map *, count))) return false;
    for (size_t i = 0; i < count; i++) index->sorted[i] = &index->trace->il_maps.items[i];
    tl_sort((void *)index->sorted, count, sizeof *index->sorted, compare_maps);
    return true;
}

// A method's id is used again after an unload. A live map follows its method's event; a rundown's precedes
// it.
static const tl_il_map *find_map(const tl_il_map_index *index, const tl_code_range *range) {
    tl_il_map key = {.method_id = range->method_id, .rejit_id = range->rejit_id};
    bool is_live = range->change == TL_CODE_LOADED;
    size_t low = 0, count = index->trace->il_maps.count;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const tl_il_map *map = index->sorted[middle];
        int order = compare_keys(map, &key);
        if (order ? order < 0 : map->time < range->time || (!is_live && map->time == range->time))
            low = middle + 1;
        else
            high = middle;
    }
    const tl_il_map *before =
        low && !compare_keys(index->sorted[low - 1], &key) ? index->sorted[low - 1] : NULL;
    const tl_il_map *after =
        low < count && !compare_keys(index->sorted[low], &key) ? index->sorted[low] : NULL;
    return (is_live && after) || !before ? after : before;
}

bool tl_native_map_of(tl_il_map_index *index, const tl_code_range *range, tl_native_map *map) {
    *map = (tl_native_map){0};
    if (!index->sorted && !sort_maps(index)) return false;
    const tl_il_map *found = range->flags & JITTED ? find_map(index, range) : NULL;
    if (!found) return true;
    uint64_t *entries = TL_NEW(index->arena, uint64_t, found->count);
    if (!entries) return false;
    for (size_t i = 0; i < found->count; i++) {
        if (found->native_offsets[i] > range->size) return true; // It is another body's.
        entries[i] =
            tl_pair(found->native_offsets[i], (uint32_t)TL_MAX(found->il_offsets[i], -IL_BIAS) + IL_BIAS);
    }
    tl_sort(entries, found->count, sizeof *entries, tl_compare_u64);
    *map = (tl_native_map){entries, found->count, found->count == MOST_ENTRIES,
                           tl_tier_of(range) == TL_TIER_OSR};
    return true;
}

static int64_t il_offset_of(const tl_native_map *map, size_t entry) {
    return (int64_t)(uint32_t)map->entries[entry] - IL_BIAS;
}

// An epilog, and code with no IL of its own, belong to the code before. The method's prolog belongs to its
// start, because optimised code often has no entry for its first statement. Any other prolog (of a handler,
// or of OSR code) belongs to the code after it.
uint32_t tl_il_offset_at(const tl_native_map *map, uint32_t native_offset) {
    size_t end = 0;
    for (size_t high = map->count; end < high;) {
        size_t middle = end + (high - end) / 2;
        if (map->entries[middle] >> 32 <= native_offset)
            end = middle + 1;
        else
            high = middle;
    }
    if (map->is_cut && end == map->count) return TL_NONE;
    size_t before = end;
    for (; before > 0 && il_offset_of(map, before - 1) != PROLOG; before--)
        if (il_offset_of(map, before - 1) >= 0) return (uint32_t)il_offset_of(map, before - 1);
    bool is_start = before == 1 && !map->is_osr;
    for (size_t i = end; i < map->count; i++)
        if (il_offset_of(map, i) >= 0) return is_start ? 0 : (uint32_t)il_offset_of(map, i);
    return TL_NONE;
}

uint32_t tl_next_il_offset(const tl_native_map *map, uint32_t il_offset) {
    int64_t next = TL_NONE;
    for (size_t i = 0; i < map->count; i++)
        if (il_offset_of(map, i) > il_offset) next = TL_MIN(next, il_offset_of(map, i));
    return (uint32_t)next;
}
