#include "analyzer/leaks/blame.h"

#include "analyzer/heap/packing.h"
#include "analyzer/leaks/tracer.h"
#include "base/hash.h"

typedef struct {
    const tl_growth *growth;
    tl_blame *blame;
    tl_map paths_by_key;
    tl_u32_array suspected_paths; // Those of the last summary that end in a suspected type.
    const bool *is_tracers;       // By path.
    int64_t *before, *after;      // By path: its bytes at each end of the step.
} path_scorer;

// Objects have no identity between snapshots, so a path is known by its root's label and its types.
static uint64_t *path_keys(tl_arena *arena, const tl_growth *growth, const tl_heap_summary *summary) {
    uint64_t *keys = TL_BLOCK(arena, uint64_t, summary->paths.paths.count);
    for (size_t i = 0; keys && i < summary->paths.paths.count; i++) {
        const tl_heap_path *path = &summary->paths.paths.items[i];
        if (!path->depth) {
            keys[i] = XXH3_64bits(path->root, strlen(path->root));
            continue;
        }
        uint64_t type = tl_growth_key(growth, &summary->types.items[path->type]) + path->elided;
        keys[i] = tl_hash_with(&type, sizeof type, keys[path->parent]);
    }
    return keys;
}

static uint32_t type_on(const tl_growth *growth, uint32_t path) {
    return tl_last_type(growth, growth->last, growth->last->paths.paths.items[path].type);
}

static bool index_last_paths(tl_arena *scratch, path_scorer *self) {
    const tl_heap_summary *last = self->growth->last;
    uint32_t count = (uint32_t)last->paths.paths.count;
    const uint64_t *keys = path_keys(scratch, self->growth, last);
    for (uint32_t i = 0; keys && i < count; i++) {
        uint32_t type = type_on(self->growth, i);
        if (type == TL_NONE || !self->blame->types[type].first_step) continue;
        uint32_t *first = tl_map_at(scratch, &self->paths_by_key, keys[i]);
        if (!first || !TL_PUSH(scratch, &self->suspected_paths, i)) return false;
        if (*first == TL_NONE) *first = i;
    }
    return keys && (self->before = TL_NEW(scratch, int64_t, count)) &&
           (self->after = TL_NEW(scratch, int64_t, count)) &&
           (self->is_tracers = tl_tracer_paths(scratch, last));
}

static bool measure_paths(tl_arena *scratch, path_scorer *self, const tl_heap_summary *summary) {
    TL_EACH(const uint32_t, path, &self->suspected_paths) {
        self->before[*path] = self->after[*path];
        self->after[*path] = 0;
    }
    const uint64_t *keys = path_keys(scratch, self->growth, summary);
    for (size_t i = 0; keys && i < summary->paths.paths.count; i++) {
        uint32_t path = tl_map_get(&self->paths_by_key, keys[i]);
        if (path != TL_NONE) self->after[path] += summary->paths.paths.items[i].bytes;
    }
    return keys != NULL;
}

// Most of such a gain is objects that came over from another path, as when a shorter one to them appears.
static bool is_mostly_moved(int64_t path_gain, int64_t type_gain) {
    return path_gain > 0 && path_gain > 2 * type_gain;
}

static bool is_blamed_in(const path_scorer *self, uint32_t path, size_t step) {
    if (self->growth->steps.items[step].is_tracers && self->is_tracers[path]) return false;
    return step >= self->blame->types[type_on(self->growth, path)].first_step;
}

// A step counts for a path only up to what its type gained. A path that took objects over gets only what the
// others leave unexplained.
static bool score_step(tl_arena *scratch, path_scorer *self, size_t step) {
    int64_t *gains = TL_NEW(scratch, int64_t, self->growth->last->types.count);
    int64_t *explained = TL_NEW(scratch, int64_t, self->growth->last->types.count);
    tl_u32_array moved = {0};
    if (!gains || !explained) return false;
    tl_add_step_gains(self->growth, step, gains);
    TL_EACH(const uint32_t, path, &self->suspected_paths) {
        if (!is_blamed_in(self, *path, step)) continue;
        uint32_t type = type_on(self->growth, *path);
        int64_t gained = self->after[*path] - self->before[*path];
        if (is_mostly_moved(gained, gains[type])) {
            if (!TL_PUSH(scratch, &moved, *path)) return false;
            continue;
        }
        self->blame->path_gains[*path] += TL_MIN(gained, gains[type]);
        explained[type] += TL_MAX(gained, 0);
    }
    TL_EACH(const uint32_t, path, &moved) {
        uint32_t type = type_on(self->growth, *path);
        self->blame->path_gains[*path] += TL_MAX(gains[type] - explained[type], 0);
    }
    return true;
}

static void record_figures(const path_scorer *self, const tl_heap_summary *summary, size_t snapshot) {
    for (uint32_t i = 0; i < summary->types.count; i++) {
        uint32_t type = tl_last_type(self->growth, summary, i);
        if (type == TL_NONE || !self->blame->types[type].first_step) continue;
        self->blame->types[type].counts[snapshot] += summary->types.items[i].count;
        self->blame->types[type].sizes[snapshot] += summary->types.items[i].bytes;
    }
}

// Paths matter from the snapshot before the earliest blamed step.
static bool score_history(tl_diag *diag, path_scorer *self, size_t earliest_step) {
    const tl_heap_history *history = self->growth->history;
    bool ok = true;
    for (size_t i = 0, step = 0; ok && i < history->count; step += history->items[i++].snapshot.complete) {
        tl_arena scratch = tl_arena_new(diag);
        tl_heap_summary summary;
        bool needs_paths = history->items[i].snapshot.complete && step + 1 >= earliest_step;
        ok = tl_unpack_summary(&scratch, &history->items[i], needs_paths ? TL_UNPACK_PATHS : TL_UNPACK_TYPES,
                               &summary);
        if (ok) record_figures(self, &summary, i);
        if (ok && needs_paths)
            ok = measure_paths(&scratch, self, &summary) && score_step(&scratch, self, step);
        tl_arena_free(&scratch);
    }
    return ok;
}

// Keeps the runners-up sorted by gain, with at most one for each root object.
static void consider_runner_up(const tl_blame *blame, tl_type_blame *type, uint32_t path) {
    const int64_t *gains = blame->path_gains;
    const uint32_t *roots = blame->root_objects;
    if (gains[path] <= 0 || roots[path] == roots[type->path]) return;
    uint32_t at = 0;
    while (at < type->runner_up_count && roots[type->runners_up[at]] != roots[path]) at++;
    at = TL_MIN(at, TL_RUNNERS_UP - 1);
    if (at == type->runner_up_count)
        type->runner_up_count++;
    else if (gains[path] <= gains[type->runners_up[at]])
        return;
    for (; at && gains[type->runners_up[at - 1]] < gains[path]; at--)
        type->runners_up[at] = type->runners_up[at - 1];
    type->runners_up[at] = path;
}

static void choose_paths(const path_scorer *self) {
    tl_blame *blame = self->blame;
    const tl_path_tree *tree = &self->growth->last->paths;
    for (uint32_t i = 0; i < tree->paths.count; i++) {
        const tl_heap_path *path = &tree->paths.items[i];
        blame->root_objects[i] = path->depth > 1 ? blame->root_objects[path->parent] : i;
    }
    TL_EACH(const uint32_t, path, &self->suspected_paths) {
        tl_type_blame *type = &blame->types[type_on(self->growth, *path)];
        if (type->path == TL_NONE || blame->path_gains[*path] > blame->path_gains[type->path])
            type->path = *path;
    }
    TL_EACH(const uint32_t, path, &self->suspected_paths)
        consider_runner_up(blame, &blame->types[type_on(self->growth, *path)], *path);
}

bool tl_blame_paths(tl_arena *arena, tl_arena *scratch, const tl_growth *growth, tl_blame *blame) {
    size_t earliest_step = SIZE_MAX, length = growth->history->count;
    for (size_t i = 0; i < growth->last->types.count; i++) {
        tl_type_blame *type = &blame->types[i];
        type->path = TL_NONE;
        if (!type->first_step) continue;
        earliest_step = TL_MIN(earliest_step, type->first_step);
        if (!(type->counts = TL_NEW(arena, int64_t, length)) ||
            !(type->sizes = TL_NEW(arena, int64_t, length)))
            return false;
    }
    if (earliest_step == SIZE_MAX) return true;
    path_scorer self = {.growth = growth, .blame = blame};
    blame->path_gains = TL_NEW(scratch, int64_t, growth->last->paths.paths.count);
    blame->root_objects = TL_NEW(scratch, uint32_t, growth->last->paths.paths.count);
    if (!blame->path_gains || !blame->root_objects || !index_last_paths(scratch, &self) ||
        !score_history(scratch->diag, &self, earliest_step))
        return false;
    choose_paths(&self);
    return true;
}
