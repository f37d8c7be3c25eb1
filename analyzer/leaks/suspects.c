#include "analyzer/leaks/suspects.h"

#include "analyzer/leaks/own_growth.h"
#include "analyzer/leaks/root_groups.h"

enum {
    LARGE_GROWTH = 10 << 20,
    LEAST_OWN_GAIN = 1 << 10, // A larger least growth is about the whole type, not a share of it.
    MINOR_PART = 10,          // Less than one part in this many of a type's growth is not worth a line.
};

typedef struct {
    tl_suspect suspect;
    uint32_t type; // In the last summary.
} ranked_suspect;

typedef struct {
    tl_arena *arena, scratch;
    const tl_growth *growth;
    const tl_leak_report *report;
    uint32_t *leak_of;        // By type: the leak that has most of its growth.
    const int64_t *own_gains; // By type.
    tl_blame blame;
    TL_ARRAY(ranked_suspect) ranked;
} suspect_finder;

tl_confidence tl_confidence_of(uint32_t streak, int64_t latest_bytes) {
    if (streak >= 3) return TL_CONFIDENCE_HIGH;
    return streak == 2 || (streak && latest_bytes > LARGE_GROWTH) ? TL_CONFIDENCE_MEDIUM : TL_CONFIDENCE_LOW;
}

// The first step of the growth that makes the type a suspect; 0 if it is none.
static size_t first_step_of(const tl_growth *growth, uint32_t index) {
    const tl_heap_type *type = &growth->last->types.items[index];
    const tl_type_growth *grown = &growth->types[index];
    if (type->is_unnamed) return 0;
    if (grown->streak && !type->never_suspect) return growth->steps.count - grown->streak;
    // A backing array doubles, and then rests while it fills.
    bool is_resting_array = type->is_array && grown->growths >= 2 && !grown->has_shrunk;
    return is_resting_array ? 1 : 0;
}

// For a library's type or an array: the nearest of the program's own types above it, or else the nearest
// type that is no array.
static const tl_heap_type *owner_on(const tl_heap_summary *summary, uint32_t path) {
    const tl_heap_path *paths = summary->paths.paths.items;
    const tl_heap_type *type = &summary->types.items[paths[path].type], *nearest = NULL;
    if (tl_is_own_class(type)) return NULL;
    for (uint32_t at = paths[path].parent; paths[at].depth; at = paths[at].parent) {
        type = &summary->types.items[paths[at].type];
        if (type->is_array || paths[at].type == paths[path].type) continue;
        if (tl_is_own_class(type)) return type;
        if (!nearest) nearest = type;
    }
    return nearest;
}

// A service's singleton hangs from whichever of the framework's statics is nearest, and that root tells the
// reader nothing. This is the nearest lone object of the program's own on such a path; NULL if there is none.
static const tl_heap_type *singleton_on(const suspect_finder *self, uint32_t path) {
    const tl_heap_summary *summary = self->growth->last;
    const tl_heap_path *paths = summary->paths.paths.items;
    if (summary->types.items[paths[self->blame.root_objects[path]].type].owner == TL_CATEGORY_OWN)
        return NULL;
    for (uint32_t at = paths[path].parent; paths[at].depth > 1; at = paths[at].parent) {
        const tl_heap_type *type = &summary->types.items[paths[at].type];
        if (paths[at].count == 1 && tl_is_own_class(type)) return type;
    }
    return NULL;
}

static bool trace_path(const suspect_finder *self, uint32_t index, tl_reference_path *path) {
    const tl_heap_summary *summary = self->growth->last;
    return tl_trace_path(self->arena, &summary->types, &summary->paths, index, path);
}

// Two leaks of one type, such as String, are one suspect. The smaller must not go unseen.
static bool add_further_growth(suspect_finder *self, const tl_type_blame *blame, tl_suspect *suspect) {
    int64_t steps = (int64_t)(self->growth->steps.count - blame->first_step);
    int64_t least = TL_MAX(self->growth->min_growth, suspect->bytes_per_snapshot / MINOR_PART);
    for (uint32_t i = 0; i < blame->runner_up_count; i++) {
        tl_further_growth further = {.bytes_per_snapshot =
                                         self->blame.path_gains[blame->runners_up[i]] / steps};
        if (further.bytes_per_snapshot < least) break;
        if (!trace_path(self, blame->runners_up[i], &further.path) ||
            !TL_PUSH(self->arena, &suspect->also_grew, further))
            return false;
    }
    return true;
}

// A type such as String grows in many places at once, and the libraries' caches fill a little at a time. They
// must not keep a streak going once the user's share of the type is flat.
static bool is_warm_up(const suspect_finder *self, uint32_t type) {
    if (self->leak_of[type] != TL_NONE || self->report->has_unexplained_growth) return false;
    return self->own_gains[type] < TL_MIN(self->growth->min_growth, LEAST_OWN_GAIN);
}

static bool add_suspect(suspect_finder *self, uint32_t type) {
    const tl_growth *growth = self->growth;
    const tl_type_growth *grown = &growth->types[type];
    const tl_type_blame *blame = &self->blame.types[type];
    size_t first = growth->steps.items[0].snapshot, last = TL_LAST(&growth->steps).snapshot;
    int64_t gained = blame->first_step == 1 ? grown->all_bytes : grown->streak_bytes;
    tl_suspect suspect = {.type = growth->last->types.items[type],
                          .confidence = tl_confidence_of(grown->streak, grown->bytes),
                          .streak = grown->streak,
                          .latest_bytes = grown->bytes,
                          .latest_objects = TL_MAX(grown->objects, 0),
                          .count_delta = blame->counts[last] - blame->counts[first],
                          .bytes_delta = blame->sizes[last] - blame->sizes[first],
                          .bytes_per_snapshot = gained / (int64_t)(growth->steps.count - blame->first_step),
                          .leak = self->leak_of[type],
                          .counts = blame->counts,
                          .sizes = blame->sizes,
                          .owner = owner_on(growth->last, blame->path),
                          .singleton = singleton_on(self, blame->path)};
    if (!trace_path(self, blame->path, &suspect.path) || !add_further_growth(self, blame, &suspect))
        return false;
    if (is_warm_up(self, type)) suspect.confidence = TL_CONFIDENCE_LOW;
    return TL_PUSH(&self->scratch, &self->ranked, (ranked_suspect){suspect, type});
}

static int compare_suspects(const void *a, const void *b) {
    const ranked_suspect *first = a, *second = b;
    const tl_suspect *x = &first->suspect, *y = &second->suspect;
    int order = TL_COMPARE(y->confidence, x->confidence);
    if (!order) order = TL_COMPARE(y->streak > 0, x->streak > 0);
    if (!order) order = TL_COMPARE(y->bytes_per_snapshot, x->bytes_per_snapshot);
    if (!order) order = strcmp(x->type.name, y->type.name);
    return order ? order : TL_COMPARE(first->type, second->type);
}

static bool publish_suspects(suspect_finder *self, tl_leak_report *report) {
    uint32_t *types = TL_NEW(&self->scratch, uint32_t, self->ranked.count);
    if (!types) return false;
    TL_SORT(&self->ranked, compare_suspects);
    TL_EACH(const ranked_suspect, ranked, &self->ranked) {
        types[report->suspects.count] = ranked->type;
        if (!TL_PUSH(self->arena, &report->suspects, ranked->suspect)) return false;
    }
    return tl_group_suspects(self->arena, self->growth, &self->blame, types, report);
}

static bool find_leaks_of_types(suspect_finder *self) {
    const tl_heap_type_array *types = &self->growth->last->types;
    int64_t *most = TL_NEW(&self->scratch, int64_t, types->count);
    if (!most || !(self->leak_of = tl_new_indices(&self->scratch, types->count))) return false;
    for (uint32_t i = 0; i < self->report->leaks.count; i++) {
        TL_EACH(const tl_leaked_type, leaked, &self->report->leaks.items[i].types) {
            size_t type = (size_t)(leaked->type - types->items);
            if (leaked->bytes_per_snapshot > most[type]) self->leak_of[type] = i;
            most[type] = TL_MAX(most[type], leaked->bytes_per_snapshot);
        }
    }
    return true;
}

static bool find_suspects(suspect_finder *self, tl_leak_report *report) {
    size_t count = self->growth->last->types.count;
    if (!(self->blame.types = TL_NEW(&self->scratch, tl_type_blame, count))) return false;
    for (uint32_t i = 0; i < count; i++) self->blame.types[i].first_step = first_step_of(self->growth, i);
    if (!find_leaks_of_types(self) ||
        !(self->own_gains = tl_measure_own_gains(&self->scratch, self->growth)) ||
        !tl_blame_paths(self->arena, &self->scratch, self->growth, &self->blame))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (self->blame.types[i].path != TL_NONE && !add_suspect(self, i)) return false;
    return publish_suspects(self, report);
}

bool tl_find_suspects(tl_arena *arena, const tl_growth *growth, tl_leak_report *report) {
    suspect_finder self = {
        .arena = arena, .scratch = tl_arena_new(arena->diag), .growth = growth, .report = report};
    bool ok = find_suspects(&self, report);
    tl_arena_free(&self.scratch);
    return ok;
}
