#include "readers/heap/entries.h"

#include "base/text.h"
#include "base/units.h"
#include "model/gcdump_format.h"

static size_t stem_length(const char *file) {
    const char *base = tl_base_name(file), *end = strstr(base, ".nettrace");
    if (!end) end = strstr(base, ".gcdump");
    return end ? (size_t)(end - file) : strlen(file);
}

// Our own .gcdump has the walk's time. That of dotnet-gcdump has only its name and its total to go by.
static bool are_twins(const tl_series_entry *walk, const tl_series_entry *dump) {
    const tl_snapshot *a = &walk->snapshot, *b = &dump->snapshot;
    if (b->unix_ns && a->process_id == b->process_id &&
        a->unix_ns / TL_GCDUMP_NS_PER_TICK == b->unix_ns / TL_GCDUMP_NS_PER_TICK)
        return true;
    if (a->bytes != b->bytes) return false;
    size_t length = stem_length(walk->file);
    return length == stem_length(dump->file) && memcmp(walk->file, dump->file, length) == 0;
}

static uint64_t clock_time(const tl_series_entry *walk) {
    return (uint64_t)walk->names->capture.start_clock_ns + (uint64_t)walk->time;
}

// A file that the user names twice counts twice. Every session that asks for heap walks gets each walk, also
// those that another session caused.
static bool are_copies(const tl_series_entry *a, const tl_series_entry *b) {
    const uint64_t same_moment = UINT64_C(10) * TL_NS_PER_MS;
    if (tl_same_session(&a->names->capture, &b->names->capture))
        return a->addition == b->addition && a->time == b->time && a->walk == b->walk;
    return clock_time(a) - clock_time(b) + same_moment < 2 * same_moment &&
           a->snapshot.bytes == b->snapshot.bytes && a->snapshot.objects == b->snapshot.objects &&
           tl_same_process(&a->names->capture, &b->names->capture);
}

static bool gives_way_to(const tl_series_entry *entry, const tl_series_entry *other) {
    if (entry == other || (!entry->names && !other->names)) return false;
    bool both_walks = entry->names && other->names;
    if (both_walks ? !are_copies(entry, other)
                   : !are_twins(entry->names ? entry : other, entry->names ? other : entry))
        return false;
    if (entry->snapshot.complete != other->snapshot.complete) return other->snapshot.complete;
    return both_walks ? other->order < entry->order : !entry->names;
}

// A busy program collects by itself while a snapshot's session is open. Such a walk would count as a step
// without growth, which hides a leak.
bool tl_is_stray_walk(tl_series_entry *const *walks, size_t count, size_t index) {
    const tl_series_entry *walk = walks[index];
    for (size_t i = 0; walk->cause != TL_WALK_ASKED_FOR && i < count; i++) {
        const tl_series_entry *other = walks[i];
        if (!other->snapshot.complete || other->cause >= walk->cause) continue;
        double gap =
            i < index ? (double)walk->time - (double)other->end : (double)other->time - (double)walk->end;
        if (walk->cause == TL_WALK_AFTER_PARTIAL_COLLECTION || gap < TL_NS_PER_SECOND) return true;
    }
    return false;
}

bool tl_may_be_one_process(const tl_series_entry *a, const tl_series_entry *b) {
    if (a->names && b->names) return tl_same_process(&a->names->capture, &b->names->capture);
    return !a->snapshot.process_id || !b->snapshot.process_id ||
           a->snapshot.process_id == b->snapshot.process_id;
}

static int compare_entries(const void *a, const void *b) {
    const tl_series_entry *x = *(tl_series_entry *const *)a, *y = *(tl_series_entry *const *)b;
    if (x->rank != y->rank) return TL_COMPARE(x->rank, y->rank);
    int by_name = tl_compare_natural(x->file, y->file);
    return by_name ? by_name : TL_COMPARE(x->order, y->order);
}

bool tl_order_snapshots(tl_arena *arena, const tl_series_entries *found, tl_series_entries *ordered) {
    ordered->count = 0;
    bool all_walks = true, all_timed = true, one_process = true, one_path = true, as_a_shell_sorts = true;
    for (size_t i = 0; i < found->count; i++) {
        tl_series_entry *entry = found->items[i];
        bool is_spare = false;
        for (size_t j = 0; j < found->count && !is_spare; j++)
            is_spare = gives_way_to(entry, found->items[j]);
        if (is_spare) continue;
        if (ordered->count) {
            const tl_series_entry *before = TL_LAST(ordered);
            one_process &= tl_may_be_one_process(before, entry);
            one_path &= before->addition == entry->addition;
            as_a_shell_sorts &= before->addition == entry->addition ||
                                (before->path && entry->path && strcmp(before->path, entry->path) < 0);
        }
        all_walks &= entry->names != NULL;
        all_timed &= entry->snapshot.unix_ns != 0;
        if (!TL_PUSH(arena, ordered, entry)) return false;
    }
    for (size_t i = 0; i < ordered->count; i++) {
        tl_series_entry *entry = ordered->items[i];
        if (all_walks && one_process)
            entry->rank = (int64_t)clock_time(entry);
        else if (all_timed && (one_process || one_path))
            entry->rank = entry->snapshot.unix_ns;
        else // A shell puts heap-10 before heap-2. Any other order is the user's own.
            entry->rank = as_a_shell_sorts ? 0 : (int64_t)entry->addition;
    }
    TL_SORT(ordered, compare_entries);
    return true;
}
