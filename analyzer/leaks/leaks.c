#include "analyzer/leaks/leaks.h"

#include "analyzer/leaks/accumulation.h"
#include "analyzer/leaks/growth.h"

#include <inttypes.h>
#include <string.h>

enum {
    LARGE_GROWTH = 10 << 20,
    MINOR_PART = 10, // Less than one part in this many of a type's growth is not worth a line.
};

typedef struct {
    tl_arena *arena, scratch;
    tl_growth growth;
    int64_t min_growth;
    tl_leak_report *report;
} leak_finder;

static uint32_t streak_of(const leak_finder *finder, const tl_type_growth *row) {
    uint32_t streak = 0;
    for (size_t step = finder->growth.whole.count - 1; step && row->steps[step] >= finder->min_growth; step--)
        streak++;
    return streak;
}

// A backing array doubles, and then rests while it fills.
static bool is_resting_array(const leak_finder *finder, const tl_heap_type *type, const tl_type_growth *row) {
    size_t growths = 0;
    for (size_t step = 1; step < finder->growth.whole.count; step++) {
        if (row->steps[step] <= -finder->min_growth) return false;
        growths += row->steps[step] >= finder->min_growth;
    }
    return type->is_array && growths >= 2;
}

static const char *badge_of(tl_arena *arena, tl_confidence confidence, int64_t bytes, int64_t objects) {
    static const char *const marks[] = {"○ LOW", "● MEDIUM", "⚠ HIGH"};
    objects = TL_MAX(objects, 0);
    return tl_format(arena, "%s +%s leak (%" PRId64 " object%s)", marks[confidence],
                     tl_show_bytes(bytes).text, objects, tl_plural((uint64_t)objects));
}

// The nearest of the program's own types above a framework type or an array; else the nearest that is no
// array.
static const tl_heap_type *owner_on(const tl_heap_summary *summary, uint32_t path) {
    const tl_heap_path *paths = summary->paths.paths.items;
    const tl_heap_type *type = &summary->types.items[paths[path].type], *nearest = NULL;
    if (!type->is_array && !tl_is_framework_type(type)) return NULL;
    for (uint32_t at = paths[path].parent; paths[at].depth; at = paths[at].parent) {
        type = &summary->types.items[paths[at].type];
        if (type->is_array || paths[at].type == paths[path].type) continue;
        if (!tl_is_framework_type(type)) return type;
        if (!nearest) nearest = type;
    }
    return nearest;
}

// A service's singleton hangs from whichever of the framework's statics is nearest, and that root tells the
// reader nothing. This is the nearest lone object of the program's own on such a path; NULL if there is none.
static const tl_heap_type *singleton_on(const leak_finder *finder, uint32_t path) {
    const tl_heap_summary *summary = finder->growth.last;
    const tl_heap_path *paths = summary->paths.paths.items;
    if (!tl_is_framework_type(&summary->types.items[paths[finder->growth.path_holders[path]].type]))
        return NULL;
    for (uint32_t at = paths[path].parent; paths[at].depth > 1; at = paths[at].parent) {
        const tl_heap_type *type = &summary->types.items[paths[at].type];
        if (paths[at].count == 1 && !type->is_array && !tl_is_framework_type(type)) return type;
    }
    return NULL;
}

// Two leaks of one type, such as String, are one suspect. The smaller must not go unseen.
static bool add_further_growth(leak_finder *finder, const tl_type_growth *row, tl_suspect *suspect) {
    const tl_growth *growth = &finder->growth;
    const tl_heap_summary *summary = growth->last;
    for (uint32_t i = 0; i < row->runner_up_count; i++) {
        uint32_t path = row->runners_up[i];
        int64_t gained = growth->path_gains[path] / (int64_t)(growth->whole.count - row->first_step);
        if (gained < TL_MAX(finder->min_growth, suspect->bytes_per_snapshot / MINOR_PART)) break;
        tl_further_growth further = {summary->paths.paths.items[path].root,
                                     tl_path_chain(finder->arena, &summary->types, &summary->paths, path),
                                     gained};
        if (!TL_PUSH(finder->arena, &suspect->also_grew, further)) return false;
    }
    return tl_ok(finder->arena->diag);
}

static bool add_suspect(leak_finder *finder, uint32_t type) {
    const tl_growth *growth = &finder->growth;
    const tl_type_growth *row = &growth->types[type];
    const tl_heap_summary *summary = growth->last;
    size_t steps = growth->whole.count - 1, first = growth->whole.items[0], last = growth->whole.items[steps];
    tl_suspect suspect = {.type = summary->types.items[type],
                          .streak = streak_of(finder, row),
                          .count_delta = row->counts[last] - row->counts[first],
                          .bytes_delta = row->sizes[last] - row->sizes[first],
                          .counts = row->counts,
                          .sizes = row->sizes,
                          .root = summary->paths.paths.items[row->path].root,
                          .path = tl_path_chain(finder->arena, &summary->types, &summary->paths, row->path),
                          .owner = owner_on(summary, row->path),
                          .singleton = singleton_on(finder, row->path),
                          .group = type}; // Until the suspects are grouped.
    for (size_t step = row->first_step; step <= steps; step++) suspect.bytes_per_snapshot += row->steps[step];
    suspect.bytes_per_snapshot /= (int64_t)(steps + 1 - row->first_step);
    if (suspect.streak >= 3)
        suspect.confidence = TL_CONFIDENCE_HIGH;
    else if (suspect.streak == 2 || (suspect.streak && row->steps[steps] > LARGE_GROWTH))
        suspect.confidence = TL_CONFIDENCE_MEDIUM;

    if (suspect.streak)
        suspect.badge = badge_of(finder->arena, suspect.confidence, row->steps[steps], row->latest_objects);
    return add_further_growth(finder, row, &suspect) &&
           TL_PUSH(finder->arena, &finder->report->suspects, suspect);
}

static int compare_suspects(const void *a, const void *b) {
    const tl_suspect *x = a, *y = b;
    if (x->confidence != y->confidence) return TL_COMPARE(y->confidence, x->confidence);
    if (!x->streak != !y->streak) return TL_COMPARE(y->streak, x->streak);
    if (x->bytes_per_snapshot != y->bytes_per_snapshot)
        return TL_COMPARE(y->bytes_per_snapshot, x->bytes_per_snapshot);
    int by_name = strcmp(x->type.name, y->type.name);
    return by_name ? by_name : TL_COMPARE(x->group, y->group);
}

// The singleton that has most of what a group's suspects gained; NULL if none has.
static const tl_heap_type *chief_singleton(const tl_leak_report *report, const tl_suspect_group *group) {
    const tl_heap_type *chief = NULL;
    int64_t gained = 0;
    TL_EACH(const tl_suspect, suspect, &report->suspects) {
        if (&report->groups.items[suspect->group] != group || !suspect->singleton) continue;
        if (!chief) chief = suspect->singleton;
        if (suspect->singleton == chief) gained += suspect->bytes_per_snapshot;
    }
    return gained > group->bytes_per_snapshot / 2 ? chief : NULL;
}

// The root's own growth, unless it lost as much of other things as its suspects gained.
static bool describe_group(leak_finder *finder, tl_suspect_group *group, const tl_holder_growth *holder) {
    int64_t gained = holder->gained / (int64_t)(finder->growth.whole.count - holder->first_step);
    const char *name = tl_short_type_name(finder->arena, group->holder);
    const tl_heap_type *singleton = chief_singleton(finder->report, group);
    const char *inside = singleton ? tl_short_type_name(finder->arena, singleton->name) : "";
    if (!name || !inside) return false;
    const char *count =
        tl_format(finder->arena, "%u growing type%s%s%s", group->suspect_count,
                  tl_plural(group->suspect_count), singleton ? ", chiefly inside " : "", inside);
    if (!count) return false;
    if (gained < finder->min_growth) {
        group->sentence = tl_format(finder->arena, "%s (%s) holds %s", group->root, name, count);
    } else {
        group->bytes_per_snapshot = gained;
        group->sentence = tl_format(finder->arena, "%s (%s) grew by %s per snapshot and holds %s",
                                    group->root, name, tl_show_bytes(gained).text, count);
    }
    return group->sentence != NULL;
}

typedef struct {
    tl_suspect_group group;
    uint32_t index;
    bool is_growing; // It holds more than resting arrays.
} ranked_group;

static int compare_groups(const void *a, const void *b) {
    const ranked_group *x = a, *y = b;
    int order = TL_COMPARE(y->group.confidence, x->group.confidence);
    if (!order) order = TL_COMPARE(y->is_growing, x->is_growing);
    if (!order) order = TL_COMPARE(y->group.bytes_per_snapshot, x->group.bytes_per_snapshot);
    return order ? order : TL_COMPARE(x->index, y->index);
}

// The root that grew most leads, even when its growth is spread over many types.
static bool rank_groups(leak_finder *finder) {
    tl_leak_report *report = finder->report;
    size_t count = report->groups.count;
    ranked_group *ranked = TL_NEW(&finder->scratch, ranked_group, count);
    uint32_t *places = TL_NEW(&finder->scratch, uint32_t, count);
    if (!ranked || !places) return false;
    for (uint32_t i = 0; i < count; i++) ranked[i] = (ranked_group){report->groups.items[i], i, false};
    TL_EACH(const tl_suspect, suspect, &report->suspects)
        ranked[suspect->group].is_growing |= suspect->streak > 0;
    tl_sort(ranked, count, sizeof *ranked, compare_groups);
    for (uint32_t i = 0; i < count; i++) {
        report->groups.items[i] = ranked[i].group;
        places[ranked[i].index] = i;
    }
    TL_EACH(tl_suspect, suspect, &report->suspects) suspect->group = places[suspect->group];
    return true;
}

// A group is measured over the streak of its first suspect.
static bool group_suspects(leak_finder *finder) {
    tl_leak_report *report = finder->report;
    const tl_heap_summary *summary = finder->growth.last;
    uint32_t *group_of = tl_new_indices(&finder->scratch, summary->paths.paths.count);
    TL_ARRAY(tl_holder_growth) holders = {0};
    if (!group_of) return false;
    TL_EACH(tl_suspect, suspect, &report->suspects) {
        const tl_type_growth *row = &finder->growth.types[suspect->group];
        uint32_t holder = finder->growth.path_holders[row->path];
        if (group_of[holder] == TL_NONE) {
            group_of[holder] = (uint32_t)report->groups.count;
            tl_suspect_group group = {
                .root = suspect->root, .holder = suspect->path[0], .confidence = suspect->confidence};
            if (!TL_PUSH(finder->arena, &report->groups, group) ||
                !TL_PUSH(&finder->scratch, &holders, (tl_holder_growth){holder, row->first_step, 0}))
                return false;
        }
        suspect->group = group_of[holder];
        report->groups.items[suspect->group].suspect_count++;
        report->groups.items[suspect->group].bytes_per_snapshot += suspect->bytes_per_snapshot;
    }
    if (!tl_measure_holders(finder->arena->diag, &finder->growth, holders.items, holders.count)) return false;
    for (size_t i = 0; i < holders.count; i++)
        if (!describe_group(finder, &report->groups.items[i], &holders.items[i])) return false;
    return true;
}

static bool rank_suspects(leak_finder *finder) {
    tl_growth *growth = &finder->growth;
    const tl_heap_type_array *types = &growth->last->types;
    for (size_t i = 0; i < types->count; i++) {
        tl_type_growth *row = &growth->types[i];
        uint32_t streak = types->items[i].never_suspect ? 0 : streak_of(finder, row);
        row->first_step =
            streak ? growth->whole.count - streak : is_resting_array(finder, &types->items[i], row);
    }
    if (!tl_blame_paths(&finder->scratch, growth)) return false;
    for (uint32_t i = 0; i < types->count; i++)
        if (growth->types[i].first_step && growth->types[i].path != TL_NONE && !add_suspect(finder, i))
            return false;
    TL_SORT(&finder->report->suspects, compare_suspects);
    return group_suspects(finder) && rank_groups(finder);
}

bool tl_find_leaks(tl_arena *arena, const tl_heap_history *history, int64_t min_growth,
                   tl_leak_report *report) {
    leak_finder finder = {.arena = arena,
                          .scratch = tl_arena_new(arena->diag),
                          .min_growth = TL_MAX(min_growth, 1),
                          .report = report};
    bool ok = tl_measure_growth(arena, &finder.scratch, history, &finder.growth);
    *report = (tl_leak_report){.whole_snapshots = finder.growth.whole.count};
    if (ok && report->whole_snapshots)
        ok = report->whole_snapshots == 1 ? tl_find_accumulations(arena, finder.growth.last, report)
                                          : rank_suspects(&finder);
    tl_arena_free(&finder.scratch);
    return ok;
}
