#include "analyzer/leaks/root_groups.h"

#include "analyzer/heap/packing.h"
#include "base/hash.h"

// A group is measured over the streak of its first suspect.
typedef struct {
    tl_suspect_group group;
    uint32_t index;
    uint32_t root_object; // A path of depth 1 in the last summary.
    size_t first_step;
    int64_t gained;
    int64_t in_singleton; // Per snapshot, by the suspects inside `group.singleton`.
    bool is_growing;      // It holds more than resting arrays.
} draft_group;

typedef struct {
    tl_arena scratch;
    const tl_growth *growth;
    const tl_blame *blame;
    TL_ARRAY(draft_group) drafts;
} grouper;

// What one type gained under one root object.
typedef struct {
    uint32_t group, type; // The type is TL_NONE for those that are gone in the end.
    int64_t bytes;
} holding;

// Measures the groups that share a first step.
typedef struct {
    tl_arena scratch;
    const grouper *grouper;
    tl_map groups_by_key, holdings_by_key;
    TL_ARRAY(holding) holdings;
} root_meter;

static uint64_t root_object_key(const tl_growth *growth, const tl_heap_summary *summary,
                                const tl_heap_path *path) {
    return tl_hash_with(path->root, strlen(path->root),
                        tl_growth_key(growth, &summary->types.items[path->type]));
}

static bool add_holding(root_meter *meter, holding held) {
    uint32_t *index = tl_map_at(&meter->scratch, &meter->holdings_by_key, tl_pair(held.group, held.type));
    if (!index) return false;
    if (*index != TL_NONE) {
        meter->holdings.items[*index].bytes += held.bytes;
        return true;
    }
    *index = (uint32_t)meter->holdings.count;
    return TL_PUSH(&meter->scratch, &meter->holdings, held);
}

static bool add_holdings(root_meter *meter, const tl_heap_summary *summary, int64_t sign) {
    const tl_growth *growth = meter->grouper->growth;
    uint32_t *group_of = tl_new_indices(&meter->scratch, summary->paths.paths.count);
    for (size_t i = 0; group_of && i < summary->paths.paths.count; i++) {
        const tl_heap_path *path = &summary->paths.paths.items[i];
        if (path->depth == 1)
            group_of[i] = tl_map_get(&meter->groups_by_key, root_object_key(growth, summary, path));
        if (path->depth > 1) group_of[i] = group_of[path->parent];
        if (group_of[i] != TL_NONE &&
            !add_holding(
                meter, (holding){group_of[i], tl_last_type(growth, summary, path->type), sign * path->bytes}))
            return false;
    }
    return group_of != NULL;
}

// A root object gains or loses no more of a type than the whole heap did: the rest only changed its path.
static int64_t gain_of(const grouper *self, const holding *held, const int64_t *heap_gains) {
    if (held->type == TL_NONE) return held->bytes;
    const draft_group *draft = &self->drafts.items[held->group];
    const tl_type_blame *type = &self->blame->types[held->type];
    bool is_blamed_here = type->first_step == draft->first_step && type->path != TL_NONE &&
                          self->blame->root_objects[type->path] == draft->root_object;
    // Objects that left for another root must not hide the path that grew.
    int64_t bytes = is_blamed_here ? TL_MAX(held->bytes, self->blame->path_gains[type->path]) : held->bytes;
    return tl_clamp_towards_zero(bytes, heap_gains[held->type]);
}

static bool measure_groups_from(root_meter *meter, size_t first_step, const int64_t *heap_gains) {
    const grouper *self = meter->grouper;
    const tl_growth *growth = self->growth;
    TL_EACH(const draft_group, draft, &self->drafts) {
        if (draft->first_step != first_step) continue;
        uint64_t key =
            root_object_key(growth, growth->last, &growth->last->paths.paths.items[draft->root_object]);
        if (!tl_map_put(&meter->scratch, &meter->groups_by_key, key, draft->index)) return false;
    }
    if (!meter->groups_by_key.count) return true;
    tl_heap_summary start;
    const tl_heap_summary *stored = &growth->history->items[growth->steps.items[first_step - 1].snapshot];
    if (!tl_unpack_summary(&meter->scratch, stored, TL_UNPACK_PATHS, &start) ||
        !add_holdings(meter, &start, -1) || !add_holdings(meter, growth->last, 1))
        return false;
    TL_EACH(const holding, held, &meter->holdings)
        self->drafts.items[held->group].gained += gain_of(self, held, heap_gains);
    return true;
}

static bool measure_groups(grouper *self) {
    int64_t *heap_gains = TL_NEW(&self->scratch, int64_t, self->growth->last->types.count);
    bool ok = heap_gains != NULL;
    for (size_t step = self->growth->steps.count - 1; ok && step; step--) {
        root_meter meter = {.scratch = tl_arena_new(self->scratch.diag), .grouper = self};
        tl_add_step_gains(self->growth, step, heap_gains);
        ok = measure_groups_from(&meter, step, heap_gains);
        tl_arena_free(&meter.scratch);
    }
    return ok;
}

static void join_group(draft_group *draft, tl_suspect *suspect) {
    suspect->group = draft->index;
    draft->group.suspect_count++;
    draft->group.bytes_per_snapshot += suspect->bytes_per_snapshot;
    draft->is_growing |= suspect->streak > 0;
    if (!draft->group.singleton) draft->group.singleton = suspect->singleton;
    if (suspect->singleton == draft->group.singleton) draft->in_singleton += suspect->bytes_per_snapshot;
}

static bool draft_groups(grouper *self, const uint32_t *types, tl_leak_report *report) {
    uint32_t *group_of = tl_new_indices(&self->scratch, self->growth->last->paths.paths.count);
    for (size_t i = 0; group_of && i < report->suspects.count; i++) {
        tl_suspect *suspect = &report->suspects.items[i];
        const tl_type_blame *type = &self->blame->types[types[i]];
        uint32_t root_object = self->blame->root_objects[type->path];
        if (group_of[root_object] == TL_NONE) {
            draft_group draft = {.group = {.root = suspect->path.root,
                                           .holder = suspect->path.steps[0].type,
                                           .confidence = suspect->confidence},
                                 .index = (uint32_t)self->drafts.count,
                                 .root_object = root_object,
                                 .first_step = type->first_step};
            if (!TL_PUSH(&self->scratch, &self->drafts, draft)) return false;
            group_of[root_object] = draft.index;
        }
        join_group(&self->drafts.items[group_of[root_object]], suspect);
    }
    return group_of != NULL;
}

static void settle_group(const grouper *self, draft_group *draft) {
    tl_suspect_group *group = &draft->group;
    if (draft->in_singleton <= group->bytes_per_snapshot / 2) group->singleton = NULL;
    int64_t gained = draft->gained / (int64_t)(self->growth->steps.count - draft->first_step);
    group->has_grown = gained >= self->growth->min_growth;
    if (group->has_grown) group->bytes_per_snapshot = gained;
}

// The root that grew most leads, even when its growth is spread over many types.
static int compare_drafts(const void *a, const void *b) {
    const draft_group *x = a, *y = b;
    int order = TL_COMPARE(y->group.confidence, x->group.confidence);
    if (!order) order = TL_COMPARE(y->is_growing, x->is_growing);
    if (!order) order = TL_COMPARE(y->group.bytes_per_snapshot, x->group.bytes_per_snapshot);
    return order ? order : TL_COMPARE(x->index, y->index);
}

static bool publish_groups(tl_arena *arena, grouper *self, tl_leak_report *report) {
    uint32_t *places = TL_NEW(&self->scratch, uint32_t, self->drafts.count);
    if (!places) return false;
    TL_EACH(draft_group, draft, &self->drafts) settle_group(self, draft);
    TL_SORT(&self->drafts, compare_drafts);
    TL_EACH(const draft_group, draft, &self->drafts) {
        places[draft->index] = (uint32_t)report->groups.count;
        if (!TL_PUSH(arena, &report->groups, draft->group)) return false;
    }
    TL_EACH(tl_suspect, suspect, &report->suspects) suspect->group = places[suspect->group];
    return true;
}

bool tl_group_suspects(tl_arena *arena, const tl_growth *growth, const tl_blame *blame, const uint32_t *types,
                       tl_leak_report *report) {
    grouper self = {.scratch = tl_arena_new(arena->diag), .growth = growth, .blame = blame};
    bool ok =
        draft_groups(&self, types, report) && measure_groups(&self) && publish_groups(arena, &self, report);
    tl_arena_free(&self.scratch);
    return ok;
}
