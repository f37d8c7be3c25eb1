#include "analyzer/symbolizer/il_maps.h"

#include "base/bit_filter.h"
#include "base/key_sort.h"

enum {
    MOST_ENTRIES = 7000, // The runtime cuts a map here.
    PROLOG = -2,
    IL_BIAS = 3 // Added to IL offsets, so that a real one sorts after the others at its native offset.
};

static int compare_bodies(const tl_body_key *a, const tl_body_key *b) {
    if (a->method_id != b->method_id) return TL_COMPARE(a->method_id, b->method_id);
    return TL_COMPARE(a->rejit_id, b->rejit_id);
}

static int compare_keys(const void *left, const void *right) {
    const tl_body_key *a = left, *b = right;
    int order = compare_bodies(a, b);
    return order ? order : a->time != b->time ? TL_COMPARE(a->time, b->time) : TL_COMPARE(a->index, b->index);
}

static uint64_t method_of(const void *key) {
    return ((const tl_body_key *)key)->method_id;
}

static bool sort_by_method(tl_arena *arena, tl_body_keys *keys) {
    return tl_sort_with_keys(arena, keys->items, keys->count, sizeof *keys->items, method_of, compare_keys);
}

// A method's id is the address of its description, which is aligned.
static uint64_t filtered_as(uint64_t method_id) {
    return method_id / sizeof(uint64_t);
}

static bool add_key(tl_arena *arena, tl_bit_filter methods, tl_body_keys *keys, tl_body_key key) {
    return !tl_filter_may_hold(methods, filtered_as(key.method_id)) || TL_PUSH(arena, keys, key);
}

static bool add_keys(tl_arena *arena, tl_bit_filter methods, tl_il_map_index *index) {
    const tl_trace *trace = index->trace;
    for (uint32_t i = 0; i < trace->il_maps.count; i++) {
        const tl_il_map *map = &trace->il_maps.items[i];
        if (!add_key(arena, methods, &index->maps,
                     (tl_body_key){map->method_id, map->rejit_id, map->time, i}))
            return false;
    }
    for (uint32_t i = 0; i < trace->inlining.trees.count; i++) {
        const tl_inline_tree *tree = &trace->inlining.trees.items[i];
        if (!add_key(arena, methods, &index->trees,
                     (tl_body_key){tree->method_id, tree->rejit_id, tree->time, i}))
            return false;
    }
    return true;
}

bool tl_index_il_maps(tl_arena *arena, const tl_trace *trace, const tl_code_list *code,
                      tl_il_map_index *index) {
    *index = (tl_il_map_index){.trace = trace};
    tl_bit_filter methods;
    if (!tl_new_bit_filter(arena, &methods)) return false;
    TL_EACH(const tl_code_range *const, range, code) {
        if (tl_is_jitted(*range)) tl_add_to_filter(methods, filtered_as((*range)->method_id));
    }
    bool ok = add_keys(arena, methods, index);
    tl_block_free(arena, methods.bits);
    return ok && sort_by_method(arena, &index->maps) && sort_by_method(arena, &index->trees);
}

// A live record follows its method's event, and a rundown's precedes it. TL_NONE when there is none.
static uint32_t find_record(const tl_body_keys *keys, const tl_code_range *range) {
    if (!tl_is_jitted(range)) return TL_NONE;
    tl_body_key wanted = {.method_id = range->method_id, .rejit_id = range->rejit_id};
    bool is_live = range->change == TL_CODE_LOADED;
    size_t low = 0;
    for (size_t high = keys->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const tl_body_key *key = &keys->items[middle];
        int order = compare_bodies(key, &wanted);
        if (order ? order < 0 : key->time < range->time || (!is_live && key->time == range->time))
            low = middle + 1;
        else
            high = middle;
    }
    bool has_before = low && !compare_bodies(&keys->items[low - 1], &wanted);
    bool has_after = low < keys->count && !compare_bodies(&keys->items[low], &wanted);
    if (!has_before && !has_after) return TL_NONE;
    return keys->items[has_after && (is_live || !has_before) ? low : low - 1].index;
}

bool tl_sort_il_map(tl_arena *arena, const tl_il_map *found, const tl_code_range *range, tl_native_map *map) {
    *map = (tl_native_map){0};
    uint64_t *entries = TL_NEW(arena, uint64_t, found->count);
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

bool tl_native_map_of(tl_arena *arena, const tl_il_map_index *index, const tl_code_range *range,
                      tl_native_map *map) {
    *map = (tl_native_map){0};
    uint32_t found = find_record(&index->maps, range);
    return found == TL_NONE || tl_sort_il_map(arena, &index->trace->il_maps.items[found], range, map);
}

const tl_inline_tree *tl_inline_tree_of(const tl_il_map_index *index, const tl_code_range *range) {
    uint32_t record = find_record(&index->trees, range);
    const tl_inline_tree *found = record == TL_NONE ? NULL : &index->trace->inlining.trees.items[record];
    bool fits = !found || !found->mapping_count ||
                found->mappings[found->mapping_count - 1].native_offset <= range->size;
    return fits ? found : NULL;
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
