#include "library/snapshot_order.h"

#include "base/text.h"
#include "base/units.h"
#include "model/gcdump_format.h"

// Twins and copies are next to each other by name or by time. Only so many neighbours are compared, which
// keeps a long recording linear.
enum {
    NEIGHBOURS = 16
};

static const tl_snapshot *facts_of(const tl_listed_snapshot *listed) {
    return &listed->found->snapshot;
}

// NULL for a .gcdump.
static const tl_capture *capture_of(const tl_listed_snapshot *listed) {
    return listed->entry->capture;
}

static size_t argument_of(const tl_listed_snapshot *listed) {
    return listed->entry->file->argument;
}

static size_t stem_length(const char *file) {
    const char *base = tl_base_name(file), *end = strstr(base, ".nettrace");
    if (!end) end = strstr(base, ".gcdump");
    return end ? (size_t)(end - file) : strlen(file);
}

static int compare_stems(const tl_listed_snapshot *a, const tl_listed_snapshot *b) {
    size_t length = stem_length(a->found->file), other_length = stem_length(b->found->file);
    return length != other_length ? TL_COMPARE(length, other_length)
                                  : memcmp(a->found->file, b->found->file, length);
}

// Our own .gcdump has the walk's time. That of dotnet-gcdump has only its name and its total to go by.
static bool are_twins(const tl_listed_snapshot *walk, const tl_listed_snapshot *dump) {
    const tl_snapshot *a = facts_of(walk), *b = facts_of(dump);
    if (b->unix_ns && a->process_id == b->process_id &&
        a->unix_ns / TL_GCDUMP_NS_PER_TICK == b->unix_ns / TL_GCDUMP_NS_PER_TICK)
        return true;
    return a->bytes == b->bytes && compare_stems(walk, dump) == 0;
}

static uint64_t clock_time(const tl_listed_snapshot *walk) {
    return (uint64_t)capture_of(walk)->start_clock_ns + (uint64_t)walk->found->time;
}

static bool are_at_one_moment(const tl_listed_snapshot *a, const tl_listed_snapshot *b) {
    uint64_t earlier = TL_MIN(clock_time(a), clock_time(b)), later = TL_MAX(clock_time(a), clock_time(b));
    return later - earlier < UINT64_C(10) * TL_NS_PER_MS;
}

// A file that the user names twice counts twice. Every session that asks for heap walks gets each walk, also
// those that another session caused.
static bool are_copies(const tl_listed_snapshot *a, const tl_listed_snapshot *b) {
    if (tl_same_session(capture_of(a), capture_of(b)))
        return argument_of(a) == argument_of(b) && a->found->time == b->found->time &&
               a->found->walk == b->found->walk;
    return are_at_one_moment(a, b) && facts_of(a)->bytes == facts_of(b)->bytes &&
           facts_of(a)->objects == facts_of(b)->objects && a->entry->process == b->entry->process;
}

static bool are_of_one_heap(const tl_listed_snapshot *a, const tl_listed_snapshot *b) {
    if (capture_of(a) && capture_of(b)) return are_copies(a, b);
    return capture_of(a) ? are_twins(a, b) : capture_of(b) && are_twins(b, a);
}

// A whole one is better than an incomplete one, and a walk says more than a .gcdump.
static bool is_better(const tl_listed_snapshot *a, const tl_listed_snapshot *b) {
    if (facts_of(a)->complete != facts_of(b)->complete) return facts_of(a)->complete;
    return capture_of(a) && capture_of(b) ? a->order < b->order : capture_of(a) != NULL;
}

static void mark_spares(tl_snapshot_list *snapshots, int (*compare)(const void *, const void *)) {
    TL_SORT(snapshots, compare);
    for (size_t i = 0; i < snapshots->count; i++) {
        for (size_t j = i + 1; j < TL_MIN(i + NEIGHBOURS, snapshots->count); j++) {
            tl_listed_snapshot *a = snapshots->items[i], *b = snapshots->items[j];
            if (are_of_one_heap(a, b)) (is_better(a, b) ? b : a)->is_spare = true;
        }
    }
}

static int compare_by_order(const void *left, const void *right) {
    const tl_listed_snapshot *a = *(tl_listed_snapshot *const *)left,
                             *b = *(tl_listed_snapshot *const *)right;
    return TL_COMPARE(a->order, b->order);
}

static int compare_by_stem(const void *left, const void *right) {
    int order = compare_stems(*(tl_listed_snapshot *const *)left, *(tl_listed_snapshot *const *)right);
    return order ? order : compare_by_order(left, right);
}

static int compare_by_time(const void *left, const void *right) {
    const tl_listed_snapshot *a = *(tl_listed_snapshot *const *)left,
                             *b = *(tl_listed_snapshot *const *)right;
    int order = TL_COMPARE(facts_of(a)->unix_ns, facts_of(b)->unix_ns);
    return order ? order : compare_by_order(left, right);
}

static int compare_by_rank(const void *left, const void *right) {
    const tl_listed_snapshot *a = *(tl_listed_snapshot *const *)left,
                             *b = *(tl_listed_snapshot *const *)right;
    if (a->rank != b->rank) return TL_COMPARE(a->rank, b->rank);
    int by_name = tl_compare_natural(a->found->file, b->found->file);
    return by_name ? by_name : compare_by_order(left, right);
}

static void drop_spares(tl_snapshot_list *snapshots) {
    mark_spares(snapshots, compare_by_stem);
    mark_spares(snapshots, compare_by_time);
    TL_SORT(snapshots, compare_by_order);
    size_t kept = 0;
    TL_EACH(tl_listed_snapshot *const, listed, snapshots) {
        if (!(*listed)->is_spare) snapshots->items[kept++] = *listed;
    }
    snapshots->count = kept;
}

bool tl_may_be_one_process(const tl_snapshot *a, const tl_snapshot *b) {
    if (a->process != TL_NONE && b->process != TL_NONE) return a->process == b->process;
    return !a->process_id || !b->process_id || a->process_id == b->process_id;
}

typedef enum {
    BY_MONOTONIC_CLOCK,
    BY_DATE,
    BY_NAME, // A shell puts heap-10 before heap-2.
    AS_GIVEN
} ordering;

static bool are_as_a_shell_sorts(const tl_string_array *paths, const tl_listed_snapshot *a,
                                 const tl_listed_snapshot *b) {
    return argument_of(a) == argument_of(b) ||
           (!a->entry->file->is_pipe && !b->entry->file->is_pipe &&
            strcmp(paths->items[argument_of(a)], paths->items[argument_of(b)]) < 0);
}

static ordering best_ordering(const tl_string_array *paths, const tl_snapshot_list *snapshots) {
    bool all_walks = true, all_dated = true, one_process = true, one_path = true, shell_sorted = true;
    for (size_t i = 0; i < snapshots->count; i++) {
        const tl_listed_snapshot *listed = snapshots->items[i], *before = snapshots->items[i ? i - 1 : 0];
        all_walks &= capture_of(listed) != NULL;
        all_dated &= tl_share_a_clock(facts_of(before), facts_of(listed));
        one_process &= tl_may_be_one_process(facts_of(before), facts_of(listed));
        one_path &= argument_of(before) == argument_of(listed);
        shell_sorted &= are_as_a_shell_sorts(paths, before, listed);
    }
    if (all_walks && one_process) return BY_MONOTONIC_CLOCK;
    if (all_dated && (one_process || one_path)) return BY_DATE;
    return shell_sorted ? BY_NAME : AS_GIVEN;
}

static int64_t rank_of(const tl_listed_snapshot *listed, ordering by) {
    if (by == BY_MONOTONIC_CLOCK) return (int64_t)clock_time(listed);
    if (by == BY_DATE) return facts_of(listed)->unix_ns;
    return by == BY_NAME ? 0 : (int64_t)argument_of(listed);
}

void tl_order_snapshots(const tl_string_array *paths, tl_snapshot_list *snapshots) {
    for (size_t i = 0; i < snapshots->count; i++) {
        snapshots->items[i]->order = i;
        snapshots->items[i]->is_spare = false;
    }
    drop_spares(snapshots);
    ordering by = best_ordering(paths, snapshots);
    TL_EACH(tl_listed_snapshot *const, listed, snapshots) (*listed)->rank = rank_of(*listed, by);
    TL_SORT(snapshots, compare_by_rank);
}
