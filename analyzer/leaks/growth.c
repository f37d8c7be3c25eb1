#include "analyzer/leaks/growth.h"

#include "analyzer/leaks/tracer.h"
#include "base/hash.h"

static const tl_heap_summary *whole_at(const tl_growth *growth, size_t index) {
    return &growth->history->items[growth->whole.items[index]];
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
    size_t count = growth->last->types.count, length = growth->history->count;
    int64_t *figures = TL_NEW(arena, int64_t, 3 * count * length);
    if (!figures || !(growth->types = TL_NEW(scratch, tl_type_growth, count))) return false;
    for (uint32_t i = (uint32_t)count; i--; figures += 3 * length) {
        growth->types[i] = (tl_type_growth){figures, figures + length, figures + 2 * length, .path = TL_NONE};
        if (!tl_map_put(scratch, &growth->types_by_key, key_of(growth, growth->last, i), i)) return false;
    }
    for (size_t i = 0; i < length; i++) {
        const tl_heap_summary *summary = &growth->history->items[i];
        for (uint32_t type = 0; type < summary->types.count; type++) {
            tl_type_growth *row = row_of(growth, summary, type);
            if (!row) continue;
            row->counts[i] += summary->types.items[type].count;
            row->sizes[i] += summary->types.items[type].bytes;
        }
    }
    return true;
}

bool tl_measure_growth(tl_arena *arena, tl_arena *scratch, const tl_heap_history *history,
                       tl_growth *growth) {
    *growth = (tl_growth){.history = history};
    for (size_t i = 0; i < history->count; i++) {
        const tl_snapshot *snapshot = &history->items[i].snapshot;
        if (!snapshot->complete) continue;
        if (growth->last)
            growth->is_mixed |= strcmp(snapshot->format, growth->last->snapshot.format) != 0 ||
                                strcmp(snapshot->tool, growth->last->snapshot.tool) != 0;
        growth->last = &history->items[i];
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

// Most of such a gain is objects that came over from another path, as when a shorter one to them appears.
static bool is_mostly_moved(int64_t path_gain, int64_t type_gain) {
    return path_gain > 0 && path_gain > 2 * type_gain;
}

// A step counts for a path only up to what the type gained. A path that took objects over gets only what the
// others leave unexplained.
static bool score_step(tl_arena *scratch, const tl_growth *growth, size_t step, const int64_t *before,
                       const int64_t *after) {
    const tl_heap_summary *last = growth->last;
    bool is_tracers = tl_is_tracer_step(whole_at(growth, step - 1), whole_at(growth, step));
    const bool *left_behind = is_tracers ? tl_tracer_paths(scratch, last) : NULL;
    int64_t *explained = TL_BLOCK(scratch, int64_t, last->types.count);
    for (int moved = false; explained && moved <= true; moved++) {
        for (uint32_t i = 0; i < last->paths.paths.count; i++) {
            const tl_type_growth *row = row_of(growth, last, last->paths.paths.items[i].type);
            int64_t gained = after[i] - before[i];
            if (!row || !row->first_step || step < row->first_step || (left_behind && left_behind[i]) ||
                is_mostly_moved(gained, row->steps[step]) != moved)
                continue;
            int64_t *by_others = &explained[row - growth->types];
            growth->path_gains[i] +=
                moved ? TL_MAX(row->steps[step] - *by_others, 0) : TL_MIN(gained, row->steps[step]);
            if (!moved) *by_others += TL_MAX(gained, 0);
        }
    }
    tl_block_free(scratch, explained);
    return tl_ok(scratch->diag);
}

static bool score_paths(tl_arena *scratch, const tl_growth *growth) {
    uint32_t count = (uint32_t)growth->last->paths.paths.count;
    const uint64_t *keys = path_keys(scratch, growth, growth->last);
    int64_t *bytes[2] = {TL_NEW(scratch, int64_t, count), TL_NEW(scratch, int64_t, count)};
    tl_map last_paths = {0};
    if (!keys || !bytes[0] || !bytes[1]) return false;
    for (uint32_t i = count; i--;)
        if (!tl_map_put(scratch, &last_paths, keys[i], i)) return false;
    for (size_t step = 0; step < growth->whole.count; step++)
        if (!add_path_bytes(scratch, growth, &last_paths, step, bytes[step % 2]) ||
            (step && !score_step(scratch, growth, step, bytes[1 - step % 2], bytes[step % 2])))
            return false;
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
    if (!scores || !holders || !score_paths(scratch, growth)) return false;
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

// What one type gained under one holder.
typedef struct {
    tl_holder_growth *holder;
    const tl_type_growth *row; // NULL for the types that are gone in the end.
    int64_t bytes;
} holding;

typedef struct {
    tl_arena scratch;
    const tl_growth *growth;
    tl_holder_growth *holders;
    tl_map holders_by_key, holdings_by_key;
    TL_ARRAY(holding) holdings;
} holder_meter;

static uint64_t holder_key(const tl_growth *growth, const tl_heap_summary *summary,
                           const tl_heap_path *path) {
    return XXH3_64bits_withSeed(path->root, strlen(path->root), key_of(growth, summary, path->type));
}

static bool add_holdings(holder_meter *meter, const tl_heap_summary *summary, int64_t sign) {
    const tl_growth *growth = meter->growth;
    uint32_t *holder_of = tl_new_indices(&meter->scratch, summary->paths.paths.count);
    for (size_t i = 0; holder_of && i < summary->paths.paths.count; i++) {
        const tl_heap_path *path = &summary->paths.paths.items[i];
        if (!path->depth) continue;
        holder_of[i] = path->depth > 1
                           ? holder_of[path->parent]
                           : tl_map_get(&meter->holders_by_key, holder_key(growth, summary, path));
        if (holder_of[i] == TL_NONE) continue;
        holding held = {&meter->holders[holder_of[i]], row_of(growth, summary, path->type), 0};
        uint32_t *index =
            tl_map_at(&meter->scratch, &meter->holdings_by_key,
                      tl_pair(holder_of[i], held.row ? (uint32_t)(held.row - growth->types) : TL_NONE));
        if (!index || (*index == TL_NONE && !TL_PUSH(&meter->scratch, &meter->holdings, held))) return false;
        if (*index == TL_NONE) *index = (uint32_t)meter->holdings.count - 1;
        meter->holdings.items[*index].bytes += sign * path->bytes;
    }
    return holder_of != NULL;
}

// A holder gains or loses no more of a type than the whole heap did: the rest only changed its path.
static bool measure_holders_from(holder_meter *meter, size_t count, size_t first_step) {
    const tl_growth *growth = meter->growth;
    for (uint32_t i = 0; i < count; i++) {
        const tl_heap_path *path = &growth->last->paths.paths.items[meter->holders[i].path];
        if (meter->holders[i].first_step == first_step &&
            !tl_map_put(&meter->scratch, &meter->holders_by_key, holder_key(growth, growth->last, path), i))
            return false;
    }
    if (!meter->holders_by_key.count) return true;
    if (!add_holdings(meter, whole_at(growth, first_step - 1), -1) || !add_holdings(meter, growth->last, 1))
        return false;
    TL_EACH(const holding, held, &meter->holdings) {
        const tl_type_growth *row = held->row;
        int64_t in_heap = row ? 0 : held->bytes, bytes = held->bytes;
        for (size_t step = first_step; row && step < growth->whole.count; step++) in_heap += row->steps[step];
        // Objects that left for another path must not hide the one that grew.
        if (row && row->first_step == first_step && row->path != TL_NONE &&
            growth->path_holders[row->path] == held->holder->path)
            bytes = TL_MAX(bytes, growth->path_gains[row->path]);
        held->holder->gained += TL_MIN(TL_MAX(bytes, TL_MIN(in_heap, 0)), TL_MAX(in_heap, 0));
    }
    return true;
}

bool tl_measure_holders(tl_diag *diag, const tl_growth *growth, tl_holder_growth *holders, size_t count) {
    bool ok = true;
    for (size_t step = 1; ok && step < growth->whole.count; step++) {
        holder_meter meter = {.scratch = tl_arena_new(diag), .growth = growth, .holders = holders};
        ok = measure_holders_from(&meter, count, step);
        tl_arena_free(&meter.scratch);
    }
    return ok;
}
