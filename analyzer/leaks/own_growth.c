#include "analyzer/leaks/own_growth.h"

#include "analyzer/heap/packing.h"
#include "base/hash.h"
#include "dotnet/heap_types.h"

enum {
    AGES = 3 // The last whole snapshot has age 0.
};

typedef enum {
    KEPT_BY_ROOT,
    KEPT_BY_OWN_TYPE,
    KEPT_BY_REFLECTION,
} keeper;

// The objects of one type under one root label. The shortest path to the user's own objects changes between
// snapshots, so all that lies under those is one share.
typedef struct {
    uint32_t type;
    int64_t bytes[AGES];
} share;

typedef struct {
    tl_arena scratch;
    const tl_growth *growth;
    TL_ARRAY(share) shares;
    tl_map shares_by_key;
} share_table;

typedef struct {
    keeper kept_by;
    uint64_t root;
    bool has_own_root;
} path_facts;

// For a path of depth 1. A static without its declaration may be the user's.
static path_facts facts_of_root(const tl_heap_path *path) {
    bool may_be_own =
        path->field ? path->field->is_own : strstr(path->root, "static ") || strcmp(path->root, "stack") == 0;
    return (path_facts){KEPT_BY_ROOT, XXH3_64bits(path->root, strlen(path->root)), may_be_own};
}

// The last summary says whose a type is, so that all snapshots agree. One MethodInfo leads to the runtime's
// cache of its whole type, but whoever holds it does not fill that cache.
static keeper keeper_below(const tl_growth *growth, keeper above, uint32_t last_type) {
    if (last_type == TL_NONE) return above;
    const tl_heap_type *type = &growth->last->types.items[last_type];
    if (type->owner == TL_CATEGORY_OWN) return KEPT_BY_OWN_TYPE;
    return tl_is_reflection_cache(type) ? KEPT_BY_REFLECTION : above;
}

static uint64_t key_of(const path_facts *facts, uint32_t type) {
    return tl_hash_with(&type, sizeof type, facts->kept_by == KEPT_BY_ROOT ? facts->root : 0);
}

static bool open_share(share_table *self, const path_facts *facts, uint32_t type) {
    if (facts->kept_by == KEPT_BY_ROOT && !facts->has_own_root) return true;
    uint32_t *index = tl_map_at(&self->scratch, &self->shares_by_key, key_of(facts, type));
    if (!index || *index != TL_NONE) return index != NULL;
    *index = (uint32_t)self->shares.count;
    return TL_PUSH(&self->scratch, &self->shares, (share){.type = type});
}

static path_facts *facts_of_paths(share_table *self, const tl_heap_summary *summary) {
    path_facts *facts = TL_NEW(&self->scratch, path_facts, summary->paths.paths.count);
    for (size_t i = 0; facts && i < summary->paths.paths.count; i++) {
        const tl_heap_path *path = &summary->paths.paths.items[i];
        if (!path->depth) continue;
        facts[i] = path->depth == 1 ? facts_of_root(path) : facts[path->parent];
        facts[i].kept_by =
            keeper_below(self->growth, facts[i].kept_by, tl_last_type(self->growth, summary, path->type));
    }
    return facts;
}

// The type of a path that can be part of a share; otherwise TL_NONE.
static uint32_t grown_type(const tl_growth *growth, const tl_heap_summary *summary, const path_facts *facts,
                           size_t path) {
    uint32_t type = tl_last_type(growth, summary, summary->paths.paths.items[path].type);
    bool counts = type != TL_NONE && growth->types[type].streak && facts[path].kept_by != KEPT_BY_REFLECTION;
    return counts ? type : TL_NONE;
}

static bool add_summary(share_table *self, const tl_heap_summary *summary, size_t age) {
    const path_facts *facts = facts_of_paths(self, summary);
    for (size_t i = 0; facts && !age && i < summary->paths.paths.count; i++) {
        uint32_t type = grown_type(self->growth, summary, facts, i);
        if (type != TL_NONE && !open_share(self, &facts[i], type)) return false;
    }
    for (size_t i = 0; facts && i < summary->paths.paths.count; i++) {
        uint32_t type = grown_type(self->growth, summary, facts, i);
        uint32_t index =
            type == TL_NONE ? TL_NONE : tl_map_get(&self->shares_by_key, key_of(&facts[i], type));
        if (index != TL_NONE) self->shares.items[index].bytes[age] += summary->paths.paths.items[i].bytes;
    }
    return facts != NULL;
}

static bool measure_shares(share_table *self) {
    const tl_growth *growth = self->growth;
    bool ok = add_summary(self, growth->last, 0);
    for (size_t age = 1; ok && age < TL_MIN(growth->steps.count, AGES); age++) {
        size_t snapshot = growth->steps.items[growth->steps.count - 1 - age].snapshot;
        tl_arena unpacked = tl_arena_new(self->scratch.diag);
        tl_heap_summary summary;
        ok = tl_unpack_summary(&unpacked, &growth->history->items[snapshot], TL_UNPACK_PATHS, &summary) &&
             add_summary(self, &summary, age);
        tl_arena_free(&unpacked);
    }
    return ok;
}

// In a streak, a share counts with the smaller of its last two gains: statics that are each filled once, one
// after the other, are no leak. One share's loss does not excuse another's gain.
static int64_t gain_of(const tl_growth *growth, const share *part) {
    int64_t gain = part->bytes[0] - part->bytes[1];
    if (growth->types[part->type].streak > 1) gain = TL_MIN(gain, part->bytes[1] - part->bytes[2]);
    return TL_MAX(gain, 0);
}

int64_t *tl_measure_own_gains(tl_arena *arena, const tl_growth *growth) {
    share_table self = {.scratch = tl_arena_new(arena->diag), .growth = growth};
    int64_t *gains = measure_shares(&self) ? TL_NEW(arena, int64_t, growth->last->types.count) : NULL;
    for (size_t i = 0; gains && i < self.shares.count; i++)
        gains[self.shares.items[i].type] += gain_of(growth, &self.shares.items[i]);
    tl_arena_free(&self.scratch);
    return gains;
}
