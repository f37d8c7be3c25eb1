#include "analyzer/heap/summary.h"

#include "analyzer/heap/ownership.h"
#include "analyzer/heap/paths.h"
#include "analyzer/heap/retained_groups.h"
#include "analyzer/heap/types.h"

static bool add_retained(tl_arena *scratch, const tl_dominators *dominators, tl_heap_type_array *types) {
    const double *retained = tl_retained_by_group(scratch, dominators, NULL, types->count);
    for (size_t i = 0; retained && i < types->count; i++)
        types->items[i].retained_bytes = TL_MAX(tl_rounded(retained[i]), types->items[i].bytes);
    return retained != NULL;
}

static bool copy_snapshot(tl_arena *arena, const tl_snapshot *snapshot, tl_snapshot *copy) {
    *copy = *snapshot;
    return (copy->name = tl_copy_string(arena, snapshot->name)) &&
           (copy->tool = tl_copy_string(arena, snapshot->tool)) &&
           (!snapshot->loss || (copy->loss = tl_copy_string(arena, snapshot->loss)));
}

bool tl_summarize_heap(tl_arena *arena, const tl_heap *heap, unsigned parts, tl_heap_summary *summary) {
    *summary = (tl_heap_summary){.paths.first_root = TL_NONE, .holders.first_root = TL_NONE};
    if (!copy_snapshot(arena, &heap->snapshot, &summary->snapshot) ||
        !tl_copy_heap_types(arena, heap, &summary->types) ||
        (parts & TL_SUMMARY_PATHS && !tl_find_paths(arena, heap, &summary->paths, NULL)) ||
        (parts & TL_SUMMARY_OWNERSHIP && !tl_find_ownership(arena, heap, &summary->ownership)))
        return false;
    if (!(parts & (TL_SUMMARY_RETAINED | TL_SUMMARY_HOLDERS))) return true;
    tl_arena scratch = tl_arena_new(arena->diag);
    tl_dominators dominators;
    bool ok = tl_find_dominators(&scratch, heap, &dominators) &&
              (!(parts & TL_SUMMARY_RETAINED) || add_retained(&scratch, &dominators, &summary->types)) &&
              (!(parts & TL_SUMMARY_HOLDERS) || tl_find_holders(arena, &dominators, &summary->holders));
    tl_arena_free(&scratch);
    return ok;
}

static uint32_t frame_of(tl_profile *profile, const tl_heap_summary *summary, const tl_heap_path *path) {
    if (path->type == TL_NONE) return tl_profile_add_named_frame(profile, path->root);
    const tl_heap_type *type = &summary->types.items[path->type];
    tl_function function = {.name = type->name,
                            .module = type->module,
                            .type_length = (uint32_t)strlen(type->name),
                            .file = type->file,
                            .line = type->line};
    return tl_profile_add_frame(profile, (tl_frame){.function = tl_profile_add_function(profile, function),
                                                    .file = type->file,
                                                    .line = type->line});
}

static bool add_samples(tl_arena *scratch, const tl_heap_summary *summary, tl_profile *profile) {
    const tl_heap_path *paths = summary->holders.paths.items;
    uint32_t *frames = TL_NEW(scratch, uint32_t, summary->holders.paths.count);
    tl_u32_array stack = {0};
    for (uint32_t i = 0; frames && i < summary->holders.paths.count; i++) {
        if ((frames[i] = frame_of(profile, summary, &paths[i])) == TL_NONE) return false;
        if (!paths[i].bytes) continue;
        stack.count = 0;
        for (uint32_t at = i; at != TL_NONE; at = paths[at].parent)
            if (!TL_PUSH(scratch, &stack, frames[at]) ||
                (paths[at].elided &&
                 !TL_PUSH(scratch, &stack, tl_profile_add_named_frame(profile, TL_ELIDED_STEPS))))
                return false;
        tl_single_sample sample = {.stack = tl_profile_add_stack(profile, stack.items, stack.count),
                                   .label = TL_NONE,
                                   .weight = paths[i].bytes,
                                   .count = paths[i].count};
        if (!tl_profile_add_sample(profile, sample)) return false;
    }
    return tl_ok(scratch->diag);
}

bool tl_retained_profile(tl_arena *arena, const tl_heap_summary *summary, tl_profile *profile) {
    const tl_snapshot *snapshot = &summary->snapshot;
    *profile = tl_profile_new(arena, TL_METRIC_RETAINED);
    profile->counts_objects = true;
    tl_part part = {.name = tl_profile_string(profile, snapshot->name),
                    .command_line = "",
                    .runtime = "",
                    .sampler = "",
                    .process_id = snapshot->process_id,
                    .start_unix_ns = tl_snapshot_utc(snapshot),
                    .complete = snapshot->complete};
    tl_arena scratch = tl_arena_new(arena->diag);
    bool ok =
        TL_PUSH(arena, &profile->parts, part) &&
        TL_PUSH(arena, &profile->threads, (tl_thread){.process_id = snapshot->process_id, .name = "Heap"}) &&
        add_samples(&scratch, summary, profile);
    tl_arena_free(&scratch);
    return ok;
}
