#include "analyzer/leaks/growth.h"

#include "analyzer/leaks/tracer.h"
#include "base/hash.h"

static const tl_heap_summary *whole_at(const tl_growth *growth, size_t index) {
    return &growth->timeline->items[growth->whole.items[index]];
}

static uint64_t key_of(const tl_growth *growth, const tl_heap_summary *summary, uint32_t type) {
    return growth->is_mixed ? summary->types.items[type].loose_key : summary->types.items[type].key;
}

// NULL for a type that is gone in the end.
static tl_type_growth *row_of(const tl_growth *growth, const tl_heap_summary *summary, uint32_t type) {
    uint32_t row =
        type == TL_NONE ? TL_NONE : tl_map_get(&growth->types_by_key, key_of(growth, summary, type));
    return row == TL_NONE ? NULL : &growth->types[row];
}

static bool add_tracer_bytes(tl_arena *scratch, tl_growth *growth, const tl_heap_summary *summary,
                             size_t step, int64_t sign) {
    const bool *flags = tl_tracer_paths(scratch, summary);
    for (size_t i = 0; flags && i < summary->paths.paths.count; i++) {
        const tl_heap_path *path = &summary->paths.paths.items[i];
        tl_type_growth *row = flags[i] ? row_of(growth, summary, path->type) : NULL;
        if (!row) continue;
        row->steps[step] += sign * path->bytes;
        row->latest_objects += sign * path->count;
    }
    return flags != NULL;
}

static bool measure_step(tl_arena *scratch, tl_growth *growth, size_t step) {
    const tl_heap_summary *before = whole_at(growth, step - 1), *after = whole_at(growth, step);
    for (size_t i = 0; i < growth->last->types.count; i++) growth->types[i].latest_objects = 0;
    if (tl_is_tracer_step(before, after) && (!add_tracer_bytes(scratch, growth, before, step, -1) ||
                                             !add_tracer_bytes(scratch, growth, after, step, 1)))
        return false;
    for (size_t i = 0; i < growth->last->types.count; i++) {
        tl_type_growth *row = &growth->types[i];
        int64_t gained = row->sizes[growth->whole.items[step]] - row->sizes[growth->whole.items[step - 1]];
        int64_t the_tracers = TL_MIN(row->steps[step], gained);
        row->steps[step] = gained - TL_MAX(the_tracers, 0);
        row->latest_objects = row->counts[growth->whole.items[step]] -
                              row->counts[growth->whole.items[step - 1]] -
                              (the_tracers > 0 ? row->latest_objects : 0);
    }
    return true;
}

static bool add_rows(tl_arena *arena, tl_arena *scratch, tl_growth *growth) {
    size_t count = growth->last->types.count, length = growth->timeline->count;
    int64_t *figures = TL_NEW(arena, int64_t, 3 * count * length);
    if (!figures || !(growth->types = TL_NEW(scratch, tl_type_growth, count))) return false;
    for (uint32_t i = (uint32_t)count; i--; figures += 3 * length) {
        growth->types[i] = (tl_type_growth){figures, figures + length, figures + 2 * length, .path = TL_NONE};
        if (!tl_map_put(scratch, &growth->types_by_key, key_of(growth, growth->last, i), i)) return false;
    }
    for (size_t i = 0; i < length; i++) {
        const tl_heap_summary *summary = &growth->timeline->items[i];
        for (uint32_t type = 0; type < summary->types.count; type++) {
            tl_type_growth *row = row_of(growth, summary, type);
            if (!row) continue;
            row->counts[i] += summary->types.items[type].count;
            row->sizes[i] += summary->types.items[type].bytes;
        }
    }
    return true;
}

bool tl_measure_growth(tl_arena *arena, tl_arena *scratch, const tl_heap_timeline *timeline,
                       tl_growth *growth) {
    *growth = (tl_growth){.timeline = timeline};
    for (size_t i = 0; i < timeline->count; i++) {
        const tl_snapshot *snapshot = &timeline->items[i].snapshot;
        if (!snapshot->complete) continue;
        if (growth->last)
            growth->is_mixed |= strcmp(snapshot->format, growth->last->snapshot.format) != 0 ||
                                strcmp(snapshot->tool, growth->last->snapshot.tool) != 0;
        growth->last = &timeline->items[i];
        if (!TL_PUSH(scratch, &growth->whole, i)) return false;
    }
    if (growth->whole.count < 2) return true;
    bool ok = add_rows(arena, scratch, growth);
    for (size_t step = 1; ok && step < growth->whole.count; step++) ok = measure_step(scratch, growth, step);
    return ok;
}

// Objects have no identity between snapshots; a path is known by its root's label and its types.
static uint64_t *path_keys(tl_arena *scratch, const tl_growth *growth, const tl_heap_summary *summary) {
    uint64_t *keys = TL_BLOCK(scratch, uint64_t, summary->paths.paths.count);
    for (size_t i = 0; keys && i < summary->paths.paths.count; i++) {
        const tl_heap_path *path = &summary->paths.paths.items[i];
        uint64_t type = path->depth ? key_of(growth, summary, path->type) + path->elided : 0;
        keys[i] = path->depth ? XXH3_64bits_withSeed(&type, sizeof type, keys[path->parent])
                              : XXH3_64bits(path->root, strlen(path->root));
    }
    return keys;
}

static bool add_path_bytes(tl_arena *scratch, const tl_growth *growth, const tl_map *last_paths, size_t index,
                           int64_t *bytes) {
    const tl_heap_summary *summary = whole_at(growth, index);
    uint64_t *keys = path_keys(scratch, growth, summary);
    memset(bytes, 0, growth->last->paths.paths.count * sizeof *bytes);
    for (size_t i = 0; keys && i < summary->paths.paths.count; i++) {
        uint32_t path = tl_map_get(last_paths, keys[i]);
        if (path != TL_NONE) bytes[path] += summary->paths.paths.items[i].bytes;
    }
    tl_block_free(scratch, keys);
    return tl_ok(scratch->diag);
}

// A step counts for a path only up to what the type gained: the rest came over from another path.
static bool score_paths(tl_arena *scratch, const tl_growth *growth, int64_t *scores) {
    const tl_heap_summary *last = growth->last;
    uint32_t count = (uint32_t)last->paths.paths.count;
    const uint64_t *keys = path_keys(scratch, growth, last);
    int64_t *bytes[2] = {TL_NEW(scratch, int64_t, count), TL_NEW(scratch, int64_t, count)};
    tl_map last_paths = {0};
    if (!keys || !bytes[0] || !bytes[1]) return false;
    for (uint32_t i = count; i--;)
        if (!tl_map_put(scratch, &last_paths, keys[i], i)) return false;
    for (size_t step = 0; step < growth->whole.count; step++) {
        if (!add_path_bytes(scratch, growth, &last_paths, step, bytes[step % 2])) return false;
        bool is_tracers = step && tl_is_tracer_step(whole_at(growth, step - 1), whole_at(growth, step));
        const bool *left_behind = is_tracers ? tl_tracer_paths(scratch, last) : NULL;
        for (uint32_t i = 0; step && i < count; i++) {
            const tl_type_growth *row = row_of(growth, last, last->paths.paths.items[i].type);
            if (!row || !row->first_step || step < row->first_step || (left_behind && left_behind[i]))
                continue;
            int64_t gained = bytes[step % 2][i] - bytes[1 - step % 2][i];
            scores[i] += TL_MIN(gained, row->steps[step]);
        }
    }
    return tl_ok(scratch->diag);
}

static uint64_t holder_key(const tl_growth *growth, size_t snapshot, const tl_heap_summary *summary,
                           const tl_heap_path *path) {
    return XXH3_64bits_withSeed(path->root, strlen(path->root), key_of(growth, summary, path->type)) +
           snapshot;
}

static bool index_holders(tl_arena *scratch, tl_growth *growth) {
    for (size_t snapshot = 0; snapshot + 1 < growth->whole.count; snapshot++) {
        const tl_heap_summary *summary = whole_at(growth, snapshot);
        TL_EACH(const tl_heap_path, path, &summary->paths.paths) {
            if (path->depth != 1 || path->type == TL_NONE) continue;
            uint32_t *index =
                tl_map_at(scratch, &growth->holders, holder_key(growth, snapshot, summary, path));
            if (!index) return false;
            if (*index == TL_NONE) {
                *index = (uint32_t)growth->holder_bytes.count;
                if (!TL_PUSH(scratch, &growth->holder_bytes, 0)) return false;
            }
            growth->holder_bytes.items[*index] += path->total_bytes;
        }
    }
    return true;
}

static void consider_runner_up(const tl_growth *growth, tl_type_growth *row, uint32_t path) {
    const int64_t *gains = growth->path_gains;
    const uint32_t *holders = growth->path_holders;
    if (gains[path] <= 0 || holders[path] == holders[row->path]) return;
    uint32_t at = 0;
    while (at < row->runner_up_count && holders[row->runners_up[at]] != holders[path]) at++;
    at = TL_MIN(at, TL_RUNNERS_UP - 1);
    if (at < row->runner_up_count && gains[path] <= gains[row->runners_up[at]]) return;
    row->runner_up_count += at == row->runner_up_count;
    for (; at && gains[row->runners_up[at - 1]] < gains[path]; at--)
        row->runners_up[at] = row->runners_up[at - 1];
    row->runners_up[at] = path;
}

bool tl_blame_paths(tl_arena *scratch, tl_growth *growth) {
    const tl_path_tree *tree = &growth->last->paths;
    int64_t *scores = growth->path_gains = TL_NEW(scratch, int64_t, tree->paths.count);
    uint32_t *holders = growth->path_holders = TL_NEW(scratch, uint32_t, tree->paths.count);
    if (!scores || !holders || !score_paths(scratch, growth, scores) || !index_holders(scratch, growth))
        return false;
    for (uint32_t i = 0; i < tree->paths.count; i++) {
        tl_type_growth *row = row_of(growth, growth->last, tree->paths.items[i].type);
        if (row && (row->path == TL_NONE || scores[i] > scores[row->path])) row->path = i;
        holders[i] = tree->paths.items[i].depth > 1 ? holders[tree->paths.items[i].parent] : i;
    }
    for (uint32_t i = 0; i < tree->paths.count; i++) {
        tl_type_growth *row = row_of(growth, growth->last, tree->paths.items[i].type);
        if (row) consider_runner_up(growth, row, i);
    }
    return true;
}

int64_t tl_holder_growth(const tl_growth *growth, uint32_t path, size_t first_step) {
    const tl_heap_path *holder = &growth->last->paths.paths.items[path];
    uint32_t index = tl_map_get(&growth->holders, holder_key(growth, first_step - 1, growth->last, holder));
    return holder->total_bytes - (index == TL_NONE ? 0 : growth->holder_bytes.items[index]);
}
