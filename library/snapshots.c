#include "library/snapshots.h"

#include "library/recorded_warnings.h"
#include "library/snapshot_order.h"
#include "readers/trace/allocation_events.h"

static bool has_whole_walk(const tl_catalogue_entry *entry) {
    return entry->role == TL_ROLE_WALK && entry->heaps.snapshots.count &&
           TL_LAST(&entry->heaps.snapshots)->snapshot.complete;
}

// A twin comes just before its walk, by name.
static bool misses_a_walk(const tl_entry_array *entries) {
    for (size_t i = 0; i < entries->count; i++) {
        const tl_catalogue_entry *twin = entries->items[i];
        if (twin->role != TL_ROLE_GCDUMP || twin->heaps.file) continue;
        const tl_catalogue_entry *next = i + 1 < entries->count ? entries->items[i + 1] : NULL;
        size_t stem = strcspn(twin->base_name, ".");
        if (!next || !has_whole_walk(next) || strncmp(twin->base_name, next->base_name, stem + 1) != 0)
            return true;
    }
    return false;
}

static bool has_allocation_samples(const tl_entry_array *entries) {
    TL_EACH(tl_catalogue_entry *const, entry, entries) {
        if ((*entry)->role == TL_ROLE_TRACE && (*entry)->capture && tl_samples_allocations((*entry)->capture))
            return true;
    }
    return false;
}

// Nothing may be read again while a graph is in use, so all that naming one can need is read now.
static bool read_what_snapshots_need(tl_catalogue *catalogue) {
    if (!tl_require(catalogue, TL_NEED_SNAPSHOTS | TL_NEED_WALKS_AMONG_SAMPLES, 0)) return false;
    if (misses_a_walk(&catalogue->entries) && !tl_require(catalogue, TL_NEED_TWINS, 0)) return false;
    return !(catalogue->options.needs & TL_NEED_GRAPHS) || !has_allocation_samples(&catalogue->entries) ||
           tl_require(catalogue, TL_NEED_ALLOCATION_SAMPLES, TL_READ_ALLOCATIONS);
}

static bool report_damage_beside_walks(const tl_catalogue *catalogue) {
    tl_diag *diag = tl_catalogue_diag(catalogue);
    TL_EACH(tl_catalogue_entry *const, entry, &catalogue->entries) {
        if (!has_whole_walk(*entry)) continue;
        if ((*entry)->capture->cut_off)
            TL_DAMAGE(diag, cut_after_walk, (*entry)->name);
        else if ((*entry)->capture->damaged_bytes)
            TL_DAMAGE(diag, damaged_beside_walk, (*entry)->name);
    }
    return tl_ok(diag);
}

static bool is_of_child(const tl_catalogue *catalogue, const tl_catalogue_entry *entry) {
    const tl_recording_notes *notes = tl_notes_of(catalogue, entry);
    return notes && notes->is_child;
}

// The heaps of several processes are no series, so those of children count only when there are no others.
static bool has_snapshot_of_parent(const tl_catalogue *catalogue) {
    TL_EACH(tl_catalogue_entry *const, entry, &catalogue->entries) {
        if ((*entry)->heaps.snapshots.count && !is_of_child(catalogue, *entry)) return true;
    }
    return false;
}

static bool gather_snapshots(tl_catalogue *catalogue) {
    tl_arena *arena = &catalogue->derived.arena;
    tl_snapshot_list *list = TL_NEW(arena, tl_snapshot_list, 1);
    if (!list) return false;
    bool skips_children = has_snapshot_of_parent(catalogue);
    TL_EACH(tl_catalogue_entry *const, entry, &catalogue->entries) {
        if (skips_children && is_of_child(catalogue, *entry)) continue;
        for (size_t i = 0; i < (*entry)->heaps.snapshots.count; i++) {
            tl_listed_snapshot *listed = &(*entry)->snapshots[i];
            listed->found->snapshot.recording = (*entry)->recording;
            listed->found->snapshot.process = (*entry)->process;
            if (!TL_PUSH(arena, list, listed)) return false;
        }
    }
    tl_order_snapshots(&catalogue->options.paths, list);
    catalogue->derived.snapshots = list;
    return true;
}

bool tl_list_snapshots(tl_catalogue *catalogue) {
    return read_what_snapshots_need(catalogue) && report_damage_beside_walks(catalogue) &&
           tl_replay_recorded_warnings(catalogue, true) &&
           (catalogue->derived.snapshots || gather_snapshots(catalogue));
}

bool tl_require_snapshots(tl_catalogue *catalogue) {
    if (!tl_list_snapshots(catalogue)) return false;
    const char *path = catalogue->options.paths.items[0];
    return tl_snapshot_count(catalogue) || TL_FAIL(tl_catalogue_diag(catalogue), no_snapshot,
                                                   strcmp(path, "-") == 0 ? "standard input" : path);
}

size_t tl_snapshot_count(const tl_catalogue *catalogue) {
    return catalogue->derived.snapshots->count;
}

const tl_snapshot *tl_snapshot_at(const tl_catalogue *catalogue, size_t index) {
    return &catalogue->derived.snapshots->items[index]->found->snapshot;
}

size_t tl_last_whole_snapshot(const tl_catalogue *catalogue) {
    size_t count = tl_snapshot_count(catalogue), whole = count;
    while (whole && !tl_snapshot_at(catalogue, whole - 1)->complete) whole--;
    return (whole ? whole : count) - 1;
}

bool tl_choose_snapshot(const tl_catalogue *catalogue, size_t number, size_t *index) {
    tl_diag *diag = tl_catalogue_diag(catalogue);
    size_t count = tl_snapshot_count(catalogue);
    if (number > count)
        return count == 1 ? TL_FAIL(diag, only_one_snapshot) : TL_FAIL(diag, no_such_snapshot, count);
    *index = number ? number - 1 : tl_last_whole_snapshot(catalogue);
    const tl_snapshot *last = tl_snapshot_at(catalogue, count - 1);
    return number || *index == count - 1 || TL_DAMAGE(diag, last_snapshot_incomplete, last->name, last->loss);
}

bool tl_report_snapshot(tl_diag *diag, const tl_snapshot *snapshot) {
    if (!snapshot->complete) TL_DAMAGE(diag, snapshot_incomplete, snapshot->name, snapshot->loss);
    if (snapshot->estimated) TL_WARN(diag, snapshot_sampled, snapshot->name);
    return tl_ok(diag);
}

void tl_check_snapshot_order(const tl_catalogue *catalogue) {
    tl_diag *diag = tl_catalogue_diag(catalogue);
    const tl_snapshot_list *list = catalogue->derived.snapshots;
    for (size_t i = 1; i < list->count; i++) {
        const tl_snapshot *before = tl_snapshot_at(catalogue, i - 1),
                          *snapshot = tl_snapshot_at(catalogue, i);
        if (tl_may_be_one_process(before, snapshot)) continue;
        TL_WARN(diag, snapshots_of_several_processes, before->name, snapshot->name);
        break;
    }
    for (size_t i = 1; i < list->count; i++) {
        const tl_listed_snapshot *before = list->items[i - 1], *listed = list->items[i];
        if (before->entry->file->argument <= listed->entry->file->argument || before->rank == listed->rank)
            continue;
        TL_WARN(diag, snapshots_reordered, before->found->snapshot.name, listed->found->snapshot.name);
        break;
    }
}
